//! Reading a vApp, which is what an OVF package of several VMs becomes.

use super::error::Result;
use super::properties::{Found, Query};
use super::tasks::running_tasks;
use super::vms::{POWER_STATE, power};
use super::xml::Element;
use super::{Power, Ref, VCenter};
use capwasm_sdk::jiff::Timestamp;

const VAPP: &str = "VirtualApp";
const INNER_VAPPS: &str = "resourcePool";
const CREATED: &str = "config.createDate";
pub(super) const NOTES: &str = "vAppConfig.annotation";

pub struct VApp {
    pub name: String,
    pub notes: String,
    /// Its VMs, with those of the vApps inside it.
    pub members: Vec<Member>,
    /// Whether any task is running on it.
    pub is_busy: bool,
}

pub struct Member {
    pub name: String,
    pub power: Power,
    pub created: Option<Timestamp>,
}

impl VCenter {
    /// `None` if it is gone.
    pub fn vapp(&self, vapp: &Ref) -> Result<Option<VApp>> {
        let query = Query::new(vapp).properties(VAPP, &["name", NOTES, INNER_VAPPS]).with_recent_tasks(VAPP);
        let query = query.follow_once(VAPP, "vm").properties("VirtualMachine", &["name", POWER_STATE, CREATED]);
        let Some(Found { own, linked }) = self.read(&query)? else { return Ok(None) };
        let mut members = Vec::from_iter(linked.iter().filter(|found| found.object.is_vm()).map(|vm| Member {
            name: vm.text("name").to_owned(),
            power: power(vm),
            // vCenter gives the start of 1970 for a date that it does not know.
            created: vm.text(CREATED).parse().ok().filter(|date| *date > Timestamp::UNIX_EPOCH),
        }));
        for inner in own.items(INNER_VAPPS).iter().filter_map(Element::to_ref) {
            members.extend(self.vapp(&inner)?.into_iter().flat_map(|inner| inner.members));
        }
        let (name, notes) = (own.text("name").to_owned(), own.text(NOTES).to_owned());
        Ok(Some(VApp { name, notes, members, is_busy: running_tasks(&linked).next().is_some() }))
    }
}
