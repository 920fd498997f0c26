//! vCenter's SOAP and REST interfaces. Nothing here knows about Kubernetes.

mod compute;
mod devices;
mod error;
mod inventory;
mod library;
mod modules;
mod names;
mod networks;
mod privileges;
mod properties;
mod reads;
mod rest;
mod session;
mod soap;
mod specs;
mod storage;
mod storage_drs;
mod tags;
mod tasks;
mod vapps;
mod vms;
mod xml;

pub use compute::COMPUTE_CLUSTER;
pub use devices::{Disk, NewDisk, PciDevice};
pub use error::{Error, FaultKind, NameProblem, Result};
pub use library::{DeployRequest, Deployment, LibraryItem, OvfSummary};
pub use names::{Name, ObjectType};
pub use networks::Network;
pub use reads::reads;
pub use session::{Credentials, VCenter};
pub use soap::{Endpoint, sdk_url};
pub use specs::{Allocation, CloneRequest, Configuration, DiskAdditions, Reconfiguration};
pub use storage_drs::NewVm;
pub use tasks::{Operation, Task, TaskState};
#[cfg(test)]
pub use vapps::Member;
pub use vapps::VApp;
pub use vms::{BOOTSTRAP_KEYS, Detail, GuestNic, Listed, Power, Template, Vm};
pub use xml::Ref;
