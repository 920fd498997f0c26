//! Clones a VM template. Proxmox gives a clone a UUID of its own, so until that is replaced its description tells it.

use super::{MachinePass, inventory::Inventory, parameters, record, tasks};
use crate::api::{self, MachineSpec, ProxmoxMachine, given};
use crate::client::{Guest, Parameters, Vm};
use crate::connection::Connection;
use crate::notes;
use capwasm_sdk::prelude::*;

#[derive(Clone)]
pub struct Template {
    pub node: String,
    pub id: u64,
    /// That of its boot disk.
    pub storage: String,
    /// Whether all its disks are on shared storage, so that it can be cloned to another node.
    is_portable: bool,
    pub has_cloud_init_drive: bool,
}

/// The templates that a spec selects: at least one, and at most one on each node.
pub struct Templates(Vec<Template>);

impl Templates {
    /// `None` for a machine that imports an image.
    pub fn find(spec: &MachineSpec, proxmox: &Connection, inventory: &Inventory) -> Result<Option<Self>> {
        let field = match (spec.template_id, &spec.template_selector) {
            (None, None) => return Ok(None),
            (Some(_), _) => "spec.templateID",
            (None, Some(_)) => "spec.templateSelector",
        };
        let mut templates: Vec<Template> = Vec::new();
        for (node, guest) in inventory.vms().filter(|(node, guest)| is_selected(spec, node, guest)) {
            if templates.iter().any(|other| other.node == node) {
                let message = format!("{field}: several templates on {node} match");
                return Err(Stop::transient("TemplateAmbiguous", message));
            }
            templates.push(inspect(proxmox, &proxmox.client.vm(node, guest.id)?)?);
        }
        if templates.is_empty() {
            let place = given(&spec.source_node).unwrap_or("any live node");
            return Err(Stop::transient("TemplateNotFound", format!("{field}: found no such template on {place}")));
        }
        Ok(Some(Self(templates)))
    }

    pub fn all(&self) -> &[Template] {
        &self.0
    }

    pub fn for_node(&self, node: &str) -> Option<&Template> {
        match &self.0[..] {
            [only] if only.is_portable => Some(only),
            all => all.iter().find(|template| template.node == node),
        }
    }
}

fn is_selected(spec: &MachineSpec, node: &str, guest: &Guest) -> bool {
    let has_tag = |tag: &String| guest.has_tag(tag);
    let by_tags = spec.template_selector.as_ref().is_some_and(|wanted| wanted.match_tags.iter().all(has_tag));
    // A deleted template's ID soon belongs to somebody's VM, which is cloned only from a snapshot named in the spec.
    let by_id = spec.template_id == Some(guest.id) && (guest.template || given(&spec.snap_name).is_some());
    given(&spec.source_node).is_none_or(|source| source == node) && (by_id || (guest.template && by_tags))
}

fn inspect(proxmox: &Connection, template: &Vm) -> Result<Template> {
    let storages = proxmox.client.node_storages(&template.node)?;
    let is_shared = |id| storages.iter().any(|storage| storage.id == id && storage.shared);
    let storage_of = |volume: &str| volume.split_once(':').map(|(storage, _)| storage.to_owned());
    let storage = template.config.boot_disk().and_then(|disk| storage_of(disk.volume()));
    let storage =
        storage.ok_or_else(|| Stop::transient("TemplateNotFound", format!("VM {} has no disk", template.id)))?;
    let is_portable = template.config.drives().filter_map(|drive| storage_of(drive.volume())).all(is_shared);
    let has_cloud_init_drive = template.config.drives().any(|drive| drive.is_cloud_init());
    Ok(Template { node: template.node.clone(), id: template.id, storage, is_portable, has_cloud_init_drive })
}

pub fn start(pass: &mut MachinePass, proxmox: &Connection, template: &Template, node: &str, id: u64) -> Stop {
    let (machine, spec) = (&pass.object, &pass.object.spec);
    let is_full = spec.full != Some(false);
    let mut request = Parameters::one("newid", id);
    request.set("name", machine.name());
    request.set("description", notes::for_fresh_clone(machine, &record::uuid(machine)));
    request.set("full", u8::from(is_full));
    request.set_if_some("target", Some(node).filter(|&node| node != template.node));
    request.set_if_some("storage", record::user_choices(machine).storage.filter(|_| is_full));
    request.set_if_some("format", given(&spec.format));
    request.set_if_some("snapname", given(&spec.snap_name));
    request.set_if_some("pool", proxmox.pool(spec));
    let step = format!("cloning template {} to VM {id} on {node}", template.id);
    tasks::start(pass, tasks::CREATING, step, || proxmox.client.clone_vm(&template.node, template.id, &request))
}

/// A fresh clone has its template's protection, which would bar the removal of its drives and of itself.
pub fn lift_inherited_protection(machine: &Object<ProxmoxMachine>, proxmox: &Connection, vm: &mut Vm) -> Result<()> {
    if notes::is_fresh_clone(vm, &record::uuid(machine)) && vm.config.is_protected() {
        proxmox.client.configure(vm, Parameters::one("delete", "protection"))?;
    }
    Ok(())
}

/// Gives a fresh clone the machine's UUID and hardware, in one change. It does nothing to any other VM.
pub fn finish(machine: &Object<ProxmoxMachine>, proxmox: &Connection, vm: &mut Vm) -> Result<()> {
    let uuid = record::uuid(machine);
    if !notes::is_fresh_clone(vm, &uuid) {
        return Ok(());
    }
    lift_inherited_protection(machine, proxmox, vm)?;
    let mut settings = parameters::from_spec(&machine.spec)?;
    settings.set("description", notes::description(machine, given(&machine.spec.options.description)));
    settings.set_if_some("tags", parameters::tags(&machine.spec));
    let smbios = vm.config.get("smbios1").unwrap_or_default().split(',');
    let kept: String =
        smbios.filter(|part| !part.is_empty() && !part.starts_with("uuid=")).map(|part| format!(",{part}")).collect();
    settings.set("smbios1", format!("uuid={uuid}{kept}"));

    let devices = api::devices(&machine.spec).count();
    let spare_devices = vm.config.numbered("net").filter(|&(_, index)| index >= devices).map(|(key, _)| key);
    // Such a drive has the same label as the seed ISO.
    let cloud_init_drives = vm.config.drives().filter(|drive| drive.is_cloud_init()).map(|drive| drive.key);
    let exceeds_memory = |size: &str| size.parse().is_ok_and(|size: u32| size > machine.spec.hardware.memory);
    // Proxmox compares the two before it deletes anything, so the template's value has to be replaced.
    if !settings.has("balloon") && vm.config.get("balloon").is_some_and(exceeds_memory) {
        settings.set("balloon", machine.spec.hardware.memory);
    }
    let unwanted = ["sockets", "vcpus"].into_iter().filter(|key| vm.config.get(key).is_some() && !settings.has(key));
    let removed = unwanted.chain(spare_devices).chain(cloud_init_drives).collect::<Vec<_>>().join(",");
    settings.set_if_some("delete", Some(removed).filter(|keys| !keys.is_empty()));
    proxmox.client.configure(vm, settings).map_err(|stop| stop.context("setting the clone up"))
}
