//! Every end-to-end test, in one binary so that it is linked once.

mod adoption;
mod cloudstack;
mod contract;
mod fleet;
mod ionos;
mod lifecycle;
mod metal3;
mod operations;
mod proxmox;
mod recording;
mod sandbox;
mod scaffold;
mod status;
mod vsphere;
