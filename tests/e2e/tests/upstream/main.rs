//! Tests that need the upstream providers' own templates and CRDs. The scripts in `.ci/checks` run them.

mod adoption;
mod capmox;
mod cloudstack;
mod ionos;
mod metal3;
mod proxmox;
mod vsphere;
