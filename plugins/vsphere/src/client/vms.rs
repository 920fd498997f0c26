//! Finding, reading, powering and destroying VMs.

use super::devices::{self, Disk, Nic, PciDevice};
use super::error::{Result, unexpected};
use super::properties::{Found, Properties, Query};
use super::soap::method;
use super::tasks::{Task, running_tasks};
use super::xml::{Element, Ref};
use super::{Name, VCenter, vapps};
use capwasm_sdk::log;
use capwasm_sdk::names::is_uuid;
use std::collections::BTreeMap;

const VM: &str = "VirtualMachine";
const DEVICES: &str = "config.hardware.device";
const NOTES: &str = "config.annotation";
pub(super) const POWER_STATE: &str = "runtime.powerState";
const GUEST_NICS: &str = "guest.net";

/// Where a VM's advanced configuration holds its bootstrap data: for cloud-init, and for Ignition.
pub const BOOTSTRAP_KEYS: [&str; 2] = ["guestinfo.userdata", "guestinfo.ignition.config.data"];

/// Searching for a template reads the name of every VM, and a remembered one is checked each time it is used.
const TEMPLATE_SECONDS: u32 = 10 * 60;
/// Machines that are made at the same moment share one reading. A clone request takes about as long to follow it.
const TEMPLATE_CONTENTS_SECONDS: u32 = 2;

/// What a VM is read for. The fields that only the other purpose needs are left empty.
#[derive(Clone, Copy)]
pub enum Detail {
    /// With `host`, `hardware_version` and `guest_nics`.
    Operation,
    /// With `can_shut_down`.
    Teardown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Power {
    Off,
    On,
    Suspended,
}

pub struct Vm {
    pub object: Ref,
    pub name: String,
    /// Empty while the VM is being made, or its files are out of reach.
    pub bios_uuid: String,
    pub instance_uuid: String,
    pub is_template: bool,
    pub notes: String,
    /// It was deployed from an OVF package, and still has that package's hardware. The caller tells from the notes.
    pub is_unfinished: bool,
    /// Its .vmx file, such as `[datastore] m1/m1.vmx`.
    pub file: String,
    pub power: Power,
    pub host: Option<String>,
    /// Such as `vmx-21`.
    pub hardware_version: String,
    pub pci_devices: Vec<PciDevice>,
    pub disks: Vec<Disk>,
    pub nics: Vec<Nic>,
    pub extra_config: BTreeMap<String, String>,
    pub guest_nics: Vec<GuestNic>,
    /// Whether VMware Tools would pass on a request to shut down.
    pub can_shut_down: bool,
    /// Whether any task is running on it.
    pub is_busy: bool,
}

/// A network interface as VMware Tools reports it.
pub struct GuestNic {
    pub mac_address: String,
    pub addresses: Vec<String>,
    pub network: String,
    pub connected: bool,
}

/// A VM or a vApp, as a list of all has it.
pub struct Listed {
    pub object: Ref,
    pub name: String,
    /// `None` for a vApp.
    pub bios_uuid: Option<String>,
    pub is_template: bool,
    pub notes: String,
    /// Those entries of its advanced configuration that were asked for.
    pub extra_config: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Template {
    pub object: Ref,
    name: String,
    /// False for an ordinary VM.
    pub is_template: bool,
    pub disks: Vec<Disk>,
    pub nics: Vec<Nic>,
    pub(super) devices: Vec<Element>,
    snapshots: Element,
}

impl Vm {
    fn new(Found { own, linked }: Found) -> Self {
        let options = own.items("config.extraConfig").iter();
        Self {
            object: own.object.clone(),
            name: own.text("name").to_owned(),
            bios_uuid: own.text("config.uuid").to_owned(),
            instance_uuid: own.text("config.instanceUuid").to_owned(),
            is_template: own.text("config.template") == "true",
            notes: own.text(NOTES).to_owned(),
            is_unfinished: false,
            file: own.text("config.files.vmPathName").to_owned(),
            power: power(&own),
            host: host(&linked),
            hardware_version: own.text("config.version").to_owned(),
            pci_devices: devices::pci_devices(own.items(DEVICES)),
            disks: devices::disks(own.items(DEVICES)),
            nics: devices::nics(own.items(DEVICES)),
            extra_config: options
                .map(|option| (option.text_at("key").into(), option.text_at("value").into()))
                .collect(),
            guest_nics: guest_nics(&own),
            can_shut_down: own.text("guest.toolsRunningStatus") == "guestToolsRunning"
                && own.text("guest.guestStateChangeSupported") == "true",
            is_busy: running_tasks(&linked).next().is_some(),
        }
    }
}

pub(super) fn power(vm: &Properties) -> Power {
    match vm.text(POWER_STATE) {
        "poweredOn" => Power::On,
        "suspended" => Power::Suspended,
        _ => Power::Off,
    }
}

fn guest_nics(vm: &Properties) -> Vec<GuestNic> {
    let nics = vm.items(GUEST_NICS).iter().map(|nic| GuestNic {
        mac_address: nic.text_at("macAddress").to_owned(),
        addresses: nic.all("ipAddress").map(|address| address.text.clone()).collect(),
        network: nic.text_at("network").to_owned(),
        connected: nic.text_at("connected") == "true",
    });
    nics.collect()
}

fn host(linked: &[Properties]) -> Option<String> {
    Some(linked.iter().find(|linked| linked.object.kind == "HostSystem")?.get("name")?.text.clone())
}

impl Query {
    fn with_host(self) -> Self {
        self.follow_once(VM, "runtime.host").properties("HostSystem", &["name"])
    }
}

impl Template {
    /// The snapshots of that name, path or ID or, given none, the current one.
    pub fn snapshots(&self, wanted: Option<&str>) -> Vec<Ref> {
        let Some(wanted) = wanted else {
            return Vec::from_iter(self.snapshots.get("currentSnapshot").and_then(Element::to_ref));
        };
        let mut unvisited: Vec<_> = self.snapshots.all("rootSnapshotList").map(|root| (String::new(), root)).collect();
        let mut found = Vec::new();
        while let Some((parents, node)) = unvisited.pop() {
            let path = format!("{parents}{}", node.text_at("name"));
            if [path.as_str(), node.text_at("name"), node.text_at("snapshot")].contains(&wanted) {
                found.extend(node.get("snapshot").and_then(Element::to_ref));
            }
            unvisited.extend(node.all("childSnapshotList").map(|child| (format!("{path}/"), child)));
        }
        found
    }
}

impl VCenter {
    /// All that a pass needs to know of a VM, in one call. `None` if it is gone.
    pub fn vm(&self, vm: &Ref, detail: Detail) -> Result<Option<Vm>> {
        let identity = ["name", "config.uuid", "config.instanceUuid", "config.template", "config.files.vmPathName"];
        let query = |more: [&str; 2]| {
            let state = [NOTES, "config.extraConfig", DEVICES, POWER_STATE];
            Query::new(vm).properties(VM, &[&identity[..], &state, &more].concat())
        };
        let query = match detail {
            Detail::Operation => query(["config.version", GUEST_NICS]).with_host(),
            Detail::Teardown => query(["guest.toolsRunningStatus", "guest.guestStateChangeSupported"]),
        };
        let vm = self.read(&query.with_recent_tasks(VM))?.map(Vm::new);
        for key in BOOTSTRAP_KEYS {
            vm.iter().filter_map(|vm| vm.extra_config.get(key)).for_each(|secret| log::mask(secret));
        }
        Ok(vm)
    }

    /// Reads a task and, in the same call, what a power-on changes in `vm`. `None` if the VM is gone.
    pub fn power_on_task(&self, id: &str, vm: &mut Vm) -> Result<Option<Task>> {
        let task = Ref::new("Task", id);
        let query = Query::new(&vm.object).properties(VM, &[POWER_STATE, GUEST_NICS]).with_host();
        let Some(Found { own, linked }) = self.read(&query.also(task.clone()).properties("Task", &["info"]))? else {
            return Ok(None);
        };
        vm.power = power(&own);
        vm.guest_nics = guest_nics(&own);
        vm.host = host(&linked);
        Task::read(linked.iter().find(|found| found.object == task).ok_or_else(|| unexpected("the task"))?).map(Some)
    }

    /// Of the advanced configuration it reads only these entries, since others hold secrets.
    pub fn all_vms_and_vapps(&self, keys: &[&str]) -> Result<Vec<Listed>> {
        let entries = Vec::from_iter(keys.iter().map(|key| format!("config.extraConfig[{key:?}]")));
        let paths = ["name", "config.uuid", "config.template", NOTES].into_iter();
        let found = self.read_all_vms(&Vec::from_iter(paths.chain(entries.iter().map(String::as_str))))?;
        let listed = found.into_iter().map(|one| {
            let values = keys
                .iter()
                .zip(&entries)
                .filter_map(|(&key, path)| Some((key.to_owned(), one.get(path)?.text_at("value").trim().to_owned())));
            Listed {
                name: one.text("name").to_owned(),
                bios_uuid: one.object.is_vm().then(|| one.text("config.uuid").to_owned()),
                is_template: one.text("config.template") == "true",
                notes: one.text(if one.object.is_vm() { NOTES } else { vapps::NOTES }).to_owned(),
                extra_config: values.filter(|(_, value)| !value.is_empty()).collect(),
                object: one.object,
            }
        });
        Ok(listed.collect())
    }

    /// Copies of a VM, such as replicas, share its BIOS UUID.
    pub fn vms_by_bios_uuid(&self, uuid: &str) -> Result<Vec<Ref>> {
        self.search(|index| by_uuid("FindAllByUuid", index, uuid, false))
    }

    pub fn vm_by_instance_uuid(&self, uuid: &str) -> Result<Option<Ref>> {
        Ok(self.search(|index| by_uuid("FindByUuid", index, uuid, true))?.pop())
    }

    pub fn vm_in_folder(&self, folder: &Ref, name: &str) -> Result<Option<Ref>> {
        Ok(self.search(|index| method("FindChild", index).reference("entity", folder).field("name", name))?.pop())
    }

    /// The VM that an instance UUID, name, path, pattern or ID stands for.
    pub fn template(&self, datacenter: Name, value: Name) -> Result<Template> {
        let question = ["template", datacenter.text(), value.text()];
        let locate = || self.remember(&question, TEMPLATE_SECONDS, || self.locate_template(datacenter, value));
        let (object, name) = locate()?;
        // Images are often replaced by renaming the old one.
        match self.read_template(&object)? {
            Some(template) if name.is_none_or(|name| name == template.name) => Ok(template),
            _ => {
                self.forget(&question);
                self.template_at(&locate()?.0)
            }
        }
    }

    pub fn template_at(&self, vm: &Ref) -> Result<Template> {
        self.read_template(vm)?.ok_or_else(|| unexpected("the template").into())
    }

    /// With the name by which it was found, if it was.
    fn locate_template(&self, datacenter: Name, value: Name) -> Result<(Ref, Option<String>)> {
        if is_uuid(value.text())
            && let Some(template) = self.vm_by_instance_uuid(value.text())?
        {
            return Ok((template, None));
        }
        if let Some(path) = value.text().strip_prefix('/')
            && let Some(template) =
                self.search(|index| method("FindByInventoryPath", index).field("inventoryPath", path))?.pop()
        {
            return Ok((template, path.rsplit('/').next().map(str::to_owned)));
        }
        self.search_vms(datacenter, value).map(|(template, name)| (template, Some(name)))
    }

    fn read_template(&self, template: &Ref) -> Result<Option<Template>> {
        let found = self.remember(&["template's contents", &template.id], TEMPLATE_CONTENTS_SECONDS, || {
            let found =
                self.read(&Query::new(template).properties(VM, &["name", "config.template", DEVICES, "snapshot"]))?;
            Ok(found.map(|Found { own, .. }| {
                let snapshots = own.get("snapshot").cloned().unwrap_or_default();
                (
                    own.text("name").to_owned(),
                    own.text("config.template") == "true",
                    own.items(DEVICES).to_vec(),
                    snapshots,
                )
            }))
        })?;
        Ok(found.map(|(name, is_template, devices, snapshots)| Template {
            object: template.clone(),
            name,
            is_template,
            disks: devices::disks(&devices),
            nics: devices::nics(&devices),
            devices,
            snapshots,
        }))
    }

    fn search(&self, call: impl FnOnce(&Ref) -> Element) -> Result<Vec<Ref>> {
        let response = self.call(&call(&self.content()?.search_index))?;
        Ok(response.all("returnval").filter_map(Element::to_ref).filter(|found| found.kind == VM).collect())
    }

    pub fn start_power_on(&self, vm: &Ref) -> Result<String> {
        self.start_task(&method("PowerOnVM_Task", vm))
    }

    pub fn start_power_off(&self, vm: &Ref) -> Result<String> {
        self.start_task(&method("PowerOffVM_Task", vm))
    }

    pub fn start_upgrade(&self, vm: &Ref, hardware_version: &str) -> Result<String> {
        self.start_task(&method("UpgradeVM_Task", vm).field("version", hardware_version))
    }

    /// A vApp is destroyed with all that is in it.
    pub fn start_destroy(&self, vm_or_vapp: &Ref) -> Result<String> {
        self.start_task(&method("Destroy_Task", vm_or_vapp))
    }

    /// Asks the guest to shut down. There is no task to follow.
    pub fn shut_down_guest(&self, vm: &Ref) -> Result<()> {
        self.call(&method("ShutdownGuest", vm)).map(drop)
    }
}

/// Names no datacenter, so that a VM is still found after it has been moved to another.
fn by_uuid(call: &str, index: &Ref, uuid: &str, is_instance_uuid: bool) -> Element {
    method(call, index)
        .field("uuid", uuid.to_lowercase())
        .field("vmSearch", true)
        .field("instanceUuid", is_instance_uuid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_is_found_anywhere_in_the_tree_by_name_path_or_id() {
        let snapshot = |id| Ref::new("VirtualMachineSnapshot", id);
        let node = |list, id, name| Element::new(list).reference("snapshot", &snapshot(id)).field("name", name);
        let leaf = node("childSnapshotList", "s-3", "base");
        let tree = node("rootSnapshotList", "s-1", "base").with(node("childSnapshotList", "s-2", "patched").with(leaf));
        let snapshots = Element::new("val").reference("currentSnapshot", &snapshot("s-2")).with(tree);
        let template = Template { snapshots, ..Template::default() };
        let ids = |wanted| template.snapshots(wanted).into_iter().map(|found| found.id).collect::<Vec<_>>();
        assert_eq!(ids(None), ["s-2"]);
        assert_eq!(ids(Some("patched")), ["s-2"]);
        assert_eq!(ids(Some("base/patched/base")), ["s-3"]);
        assert_eq!(ids(Some("s-1")), ["s-1"]);
        assert_eq!(ids(Some("base")), ["s-1", "s-3"]);
        assert!(ids(Some("other")).is_empty());
    }
}
