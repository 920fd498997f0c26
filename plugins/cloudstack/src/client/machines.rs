//! VMs, their volumes, their affinity groups and their quotas.

use super::records::{Account, AffinityGroup, Capabilities, Domain, Network, Project, Vm, Volume};
use super::{Client, Command, Result, the_only, unexpected};
use capwasm_sdk::tasks::{self, Progress};
use std::collections::BTreeMap;

pub struct Deployment<'a> {
    pub name: &'a str,
    pub display_name: &'a str,
    pub zone_id: &'a str,
    pub offering_id: String,
    pub template_id: String,
    /// A network's ID and perhaps a fixed address, for each NIC.
    pub nics: Vec<(String, Option<String>)>,
    /// A disk offering's ID and perhaps a size in GB.
    pub data_disk: Option<(String, Option<i64>)>,
    pub key_pair: Option<&'a str>,
    pub affinity_group_ids: Vec<String>,
    pub details: BTreeMap<String, String>,
    /// In base64.
    pub user_data: String,
}

/// What an account, domain or project may still use. Each amount is a number or `Unlimited`.
pub struct Room {
    pub holder: String,
    pub vms: String,
    pub cpus: String,
    pub memory: String,
}

macro_rules! room {
    ($kind:literal, $holder:expr) => {
        Room {
            holder: format!("{} {}", $kind, $holder.name),
            vms: $holder.vmavailable,
            cpus: $holder.cpuavailable,
            memory: $holder.memoryavailable,
        }
    };
}

impl Client {
    /// Without `details`, the server also gathers statistics.
    pub(super) fn vms(&self) -> Command {
        self.scoped("listVirtualMachines").with("details", "nics")
    }

    pub fn vm(&self, id: &str) -> Result<Option<Vm>> {
        self.get(self.vms().with("listall", true), id)
    }

    pub fn vm_named(&self, name: &str, zone_id: &str, network_id: Option<&str>) -> Result<Option<Vm>> {
        let mut vms: Vec<Vm> = self.named(self.vms().with("zoneid", zone_id), "name", name)?;
        vms.retain(|vm| vm.may_be_in(network_id));
        the_only("VM", name, vms)
    }

    pub fn vms_in(&self, network: &Network) -> Result<Vec<Vm>> {
        self.list(self.vms().with("networkid", &network.id).with("listall", true))
    }

    /// Returns the new VM's ID. It is listed at once, and starts later.
    pub fn deploy(&self, deployment: &Deployment) -> Result<String> {
        let disk = deployment.data_disk.as_ref();
        let mut command = (self.scoped("deployVirtualMachine").with("name", deployment.name))
            .with("displayname", deployment.display_name)
            .with("zoneid", deployment.zone_id)
            .with("serviceofferingid", &deployment.offering_id)
            .with("templateid", &deployment.template_id)
            .with("userdata", &deployment.user_data)
            .maybe("diskofferingid", disk.map(|(id, _)| id))
            .maybe("size", disk.and_then(|(_, size)| *size))
            .maybe("keypair", deployment.key_pair)
            .with_list("affinitygroupids", &deployment.affinity_group_ids);
        for (index, (key, value)) in deployment.details.iter().enumerate() {
            command = command.with(&format!("details[{index}].{key}"), value);
        }
        let command = with_nics(command, &deployment.nics);
        let reply = self.send(&command)?;
        let id: String = reply.field("id").map_err(|error| unexpected(&command, error))?;
        self.started(tasks::CREATING, &format!("deploying VM {}", deployment.name), &command, &id, &reply)?;
        Ok(id)
    }

    pub fn deployment_progress(&self, vm: &Vm) -> Progress {
        self.job_progress("deployVirtualMachine", &vm.id)
    }

    pub fn start(&self, vm: &Vm) -> Result<()> {
        self.run(Command::new("startVirtualMachine").with("id", &vm.id), &vm.id)
    }

    /// Also on the router that serves it to a running VM. `user_data` is in base64.
    pub fn replace_user_data(&self, vm: &Vm, user_data: &str) -> Result<()> {
        self.send(&Command::new("updateVirtualMachine").with("id", &vm.id).with("userdata", user_data)).map(drop)
    }

    fn capabilities(&self) -> Option<Capabilities> {
        self.send(&Command::new("listCapabilities")).ok()?.field("capability").ok()
    }

    pub fn may_expunge(&self) -> bool {
        self.capabilities().is_none_or(|capabilities| capabilities.allowuserexpungerecovervm)
    }

    pub fn hides_destroyed_vms(&self) -> bool {
        self.capabilities().is_some_and(|capabilities| capabilities.allowuserviewdestroyedvm == Some(false))
    }

    pub fn volume(&self, id: &str) -> Result<Option<Volume>> {
        self.get(self.scoped("listVolumes"), id)
    }

    pub fn delete_volume(&self, volume: &Volume) -> Result<()> {
        self.send(&Command::new("deleteVolume").with("id", &volume.id)).map(drop)
    }

    pub fn volumes(&self, vm: &Vm) -> Result<Vec<Volume>> {
        self.list(self.scoped("listVolumes").with("virtualmachineid", &vm.id).with("listall", true))
    }

    /// Data disks that are not among `volume_ids` are only detached.
    pub fn destroy(&self, vm: &Vm, expunge: bool, volume_ids: &[String]) -> Result<()> {
        let command = Command::new("destroyVirtualMachine").with("id", &vm.id).with("expunge", expunge);
        let step = format!("{} VM {}", if expunge { "destroying and expunging" } else { "destroying" }, vm.name);
        self.run_step(tasks::DESTROYING, &step, command.with_list("volumeids", volume_ids), &vm.id)
    }

    pub fn has_tried_to_destroy(&self, vm: &Vm) -> bool {
        self.job_progress("destroyVirtualMachine", &vm.id) != Progress::Unknown
    }

    /// The job goes on to delete volumes when the VM is no longer listed.
    pub fn await_destruction(&self, vm_id: &str) -> Result<()> {
        self.await_job("destroyVirtualMachine", vm_id).map(drop)
    }

    pub fn affinity_group(&self, id: &str) -> Result<Option<AffinityGroup>> {
        self.get(self.scoped("listAffinityGroups"), id)
    }

    pub fn affinity_group_named(&self, name: &str) -> Result<Option<AffinityGroup>> {
        the_only("affinity group", name, self.named(self.scoped("listAffinityGroups"), "name", name)?)
    }

    pub fn create_affinity_group(&self, name: &str, r#type: &str, description: &str) -> Result<()> {
        let command = self.scoped("createAffinityGroup").with("name", name).with("type", r#type);
        self.run(command.with("description", description), name)
    }

    pub fn delete_affinity_group(&self, group: &AffinityGroup) -> Result<()> {
        self.run(self.scoped("deleteAffinityGroup").with("id", &group.id), &group.id)
    }

    /// The quotas that a new VM counts towards, as far as they can be read. In a project, the account's does not count.
    pub fn rooms(&self) -> Vec<Room> {
        let owner = match &self.project_id {
            Some(id) => (self.get::<Project>(Command::new("listProjects").with("listall", true), id).ok().flatten())
                .map(|project| (project.domainid, room!("project", project))),
            None => (self.list::<Account>(Command::new("listAccounts")).ok().filter(|accounts| accounts.len() == 1))
                .and_then(|mut accounts| accounts.pop())
                .map(|account| (account.domainid, room!("account", account))),
        };
        let Some((domain_id, room)) = owner else { return Vec::new() };
        let domain = self.with_own_keys().get::<Domain>(Command::new("listDomains"), &domain_id).ok().flatten();
        [room].into_iter().chain(domain.map(|domain| room!("domain", domain))).collect()
    }
}

fn with_nics(mut command: Command, nics: &[(String, Option<String>)]) -> Command {
    if nics.iter().all(|(_, address)| address.is_none()) {
        return command.with_list("networkids", &nics.iter().map(|(id, _)| id.clone()).collect::<Vec<_>>());
    }
    for (index, (id, address)) in nics.iter().enumerate() {
        let key = |field| format!("iptonetworklist[{index}].{field}");
        command = command.with(&key("networkid"), id).maybe(&key("ip"), address.as_ref());
    }
    command
}
