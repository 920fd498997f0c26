//! The specs of clones and reconfigurations. Elements follow the schema's order, on which vCenter insists.

use super::devices::{self, Disk, NewDisk, Nic, PciDevice};
use super::error::{Result, unexpected};
use super::networks::Network;
use super::soap::method;
use super::xml::{Element, Ref};
use super::{Template, VCenter};
use capwasm_sdk::Stop;

/// A new VM, left powered off.
pub struct CloneRequest<'a> {
    pub name: &'a str,
    pub folder: Ref,
    pub pool: Ref,
    pub datastore: Ref,
    /// Makes it a linked clone.
    pub snapshot: Option<Ref>,
    pub configuration: Configuration<'a>,
}

/// How a new VM differs from its template.
pub struct Configuration<'a> {
    pub template: &'a Template,
    pub instance_uuid: &'a str,
    pub cpus: i32,
    pub cores_per_socket: Option<i32>,
    pub memory_mib: i64,
    /// Those of the template's disks that grow, at their new size.
    pub resized_disks: Vec<Disk>,
    pub new_disks: DiskAdditions,
    /// Each card's network and fixed MAC address.
    pub nics: Vec<(Network, Option<&'a str>)>,
    pub extra_config: Vec<(String, String)>,
    pub cpu_allocation: Allocation,
    pub memory_allocation: Allocation,
    pub reserves_all_memory: bool,
    pub nested_hypervisor: Option<bool>,
    /// The ID of a storage policy.
    pub encryption_policy: Option<String>,
    pub encryption_key: Option<EncryptionKey>,
    pub migrate_encryption: Option<&'a str>,
    pub ft_encryption_mode: Option<&'a str>,
}

/// New disks, each in a slot of its own.
pub struct DiskAdditions(Vec<Element>);

/// In MHz or MiB.
#[derive(Debug, Default, PartialEq)]
pub struct Allocation {
    pub reservation: Option<i64>,
    pub limit: Option<i64>,
    pub shares: Option<i32>,
}

pub struct EncryptionKey(Element);

/// A change to an existing VM.
#[derive(Default)]
pub struct Reconfiguration<'a> {
    pub extra_config: Vec<(String, String)>,
    /// A storage policy's ID, for the VM and these disks.
    pub storage_policy: Option<(String, &'a [Disk])>,
    pub new_pci_devices: &'a [PciDevice],
    pub detached_disks: &'a [Disk],
}

impl Template {
    /// `None` if the controller of the first disk has no room for them.
    pub fn place_disks(&self, disks: &[NewDisk]) -> Option<DiskAdditions> {
        let (controller, free) = devices::free_disk_slots(&self.devices).unwrap_or_default();
        let placed = disks.iter().zip(free.get(..disks.len())?);
        Some(DiskAdditions(placed.map(|(disk, &unit)| disk.addition(controller, unit)).collect()))
    }

    /// The slots of all the disks that a clone with these additions has.
    pub fn slots_with(&self, additions: &DiskAdditions) -> Vec<String> {
        let added = additions.0.iter().filter_map(|change| change.get("device")).map(devices::slot);
        self.disks.iter().map(Disk::slot).chain(added).collect()
    }
}

impl Allocation {
    fn to_element(&self, name: &str) -> Option<Element> {
        let shares = self.shares.map(|shares| Element::new("shares").field("shares", shares).field("level", "custom"));
        let element = Element::new(name).fields("reservation", self.reservation).fields("limit", self.limit);
        (*self != Self::default()).then(|| element.with_all(shares))
    }
}

impl CloneRequest<'_> {
    fn to_call(&self) -> Element {
        let spec =
            Element::new("spec").with(self.location()).field("template", false).with(self.configuration.to_element());
        let spec = self.snapshot.iter().fold(spec.field("powerOn", false), |spec, id| spec.reference("snapshot", id));
        method("CloneVM_Task", &self.configuration.template.object)
            .reference("folder", &self.folder)
            .field("name", self.name)
            .with(spec)
    }

    fn location(&self) -> Element {
        let (vm_move, disk_move) = match self.snapshot {
            Some(_) => ("createNewChildDiskBacking", "createNewChildDiskBacking"),
            None => ("moveAllDiskBackingsAndConsolidate", "moveAllDiskBackingsAndDisallowSharing"),
        };
        // A disk that is not named here would stay on the template's datastore.
        let disks = self.configuration.template.disks.iter().map(|disk| {
            Element::new("disk")
                .field("diskId", disk.key())
                .reference("datastore", &self.datastore)
                .field("diskMoveType", disk_move)
                .with_all(disk.flat_backing().map(|backing| backing.clone().renamed("diskBackingInfo")))
        });
        Element::new("location")
            .reference("folder", &self.folder)
            .reference("datastore", &self.datastore)
            .field("diskMoveType", vm_move)
            .reference("pool", &self.pool)
            .with_all(disks)
    }
}

impl Configuration<'_> {
    fn to_element(&self) -> Element {
        let new_nics = self.nics.iter().enumerate().map(|(index, (network, mac))| Nic::addition(index, network, *mac));
        let encrypt = |key: &EncryptionKey| Element::new("crypto").typed("CryptoSpecEncrypt").with(key.0.clone());
        Element::new("config")
            .field("instanceUuid", self.instance_uuid)
            .with(Element::new("flags").field("diskUuidEnabled", true))
            .field("numCPUs", self.cpus)
            .fields("numCoresPerSocket", self.cores_per_socket)
            .field("memoryMB", self.memory_mib)
            .with_all(self.resized_disks.iter().map(Disk::edit))
            .with_all(self.new_disks.0.clone())
            .with_all(self.template.nics.iter().map(Nic::removal))
            .with_all(new_nics)
            .with_all(self.cpu_allocation.to_element("cpuAllocation"))
            .with_all(self.memory_allocation.to_element("memoryAllocation"))
            .with_all(options(&self.extra_config))
            // Without this, cloud-init would prefer the OVF environment to guestinfo.
            .field("vAppConfigRemoved", true)
            .fields("memoryReservationLockedToMax", self.reserves_all_memory.then_some(true))
            .fields("nestedHVEnabled", self.nested_hypervisor)
            .with_all(self.encryption_policy.as_ref().map(|id| profile("vmProfile", id)))
            .with_all(self.encryption_key.as_ref().map(encrypt))
            .fields("migrateEncryption", self.migrate_encryption)
            .fields("ftEncryptionMode", self.ft_encryption_mode)
    }
}

impl Reconfiguration<'_> {
    fn to_spec(&self) -> Element {
        let policy = self.storage_policy.as_ref();
        let disks = policy.into_iter().flat_map(|(id, disks)| disks.iter().map(move |disk| (id, disk)));
        Element::new("spec")
            .with_all(disks.map(|(id, disk)| disk.edit().with(profile("profile", id))))
            .with_all(self.detached_disks.iter().map(Disk::detachment))
            .with_all(self.new_pci_devices.iter().enumerate().map(|(index, device)| device.addition(index)))
            .with_all(options(&self.extra_config))
            .with_all(policy.map(|(id, _)| profile("vmProfile", id)))
    }
}

fn profile(name: &str, id: &str) -> Element {
    Element::new(name).typed("VirtualMachineDefinedProfileSpec").field("profileId", id)
}

fn options(entries: &[(String, String)]) -> impl Iterator<Item = Element> {
    entries.iter().map(|(key, value)| {
        Element::new("extraConfig").field("key", key).with(Element::leaf("value", value).typed("xsd:string"))
    })
}

impl VCenter {
    /// A new key from that key provider.
    pub fn generate_key(&self, provider: &str) -> Result<EncryptionKey> {
        let manager = self.content()?.crypto_manager.as_ref().ok_or_else(|| unexpected("a crypto manager"))?;
        let reply =
            self.call(&method("GenerateKey", manager).with(Element::new("keyProvider").field("id", provider)))?;
        let key = reply.get("returnval.keyId").filter(|_| reply.text_at("returnval.success") == "true");
        key.map(|key| EncryptionKey(key.clone().renamed("cryptoKeyId"))).ok_or_else(|| {
            let reason = reply.text_at("returnval.reason");
            Stop::transient("NotProvisioned", format!("key provider {provider:?} gave no key: {reason}")).into()
        })
    }

    pub fn start_clone(&self, request: &CloneRequest) -> Result<String> {
        self.start_task(&request.to_call())
    }

    /// For a VM that is its own `configuration.template`.
    pub fn start_configuration(&self, vm: &Ref, configuration: &Configuration) -> Result<String> {
        self.start_task(&method("ReconfigVM_Task", vm).with(configuration.to_element().renamed("spec")))
    }

    pub fn start_reconfiguration(&self, vm: &Ref, change: &Reconfiguration) -> Result<String> {
        self.start_task(&method("ReconfigVM_Task", vm).with(change.to_spec()))
    }
}
