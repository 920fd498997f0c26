//! `capwasm check` for a VM that is yet to be made: the lookups of its clone, and the privileges for its whole life.

use super::{addresses, allocation, creation, deployment, disks, metadata, storage, vapp, vcenter::address};
use crate::api::{CloneSpec, VSphereCluster};
use crate::checker::Checker;
use crate::client::{Name, NewVm, ObjectType, Ref, Template};
use crate::connection;
use crate::inventory::{self, Source};
use crate::zone::Placement;
use capwasm_sdk::{Checklist, prelude::*};

pub fn new_vm<K: Resource>(
    pass: &Pass<K>,
    spec: &CloneSpec,
    placement: Option<&Placement>,
    list: &mut Checklist,
) -> Result<()> {
    let vcenter = connection::check::log_in(pass, &pass.infra_cluster::<VSphereCluster>()?, address(spec), list)?;
    let checker = &mut Checker { list, vcenter: &vcenter, placement, datacenter: inventory::datacenter(spec) };
    checker.attempt("spec.resources", allocation::of(spec))?;
    addressing(spec, checker)?;
    tags(spec, checker)?;
    if let Some(name) = inventory::encryption_policy_name(spec) {
        checker.found(name, vcenter.storage_policy(name))?;
    }
    if datacenter(checker)?.is_none() {
        return Ok(());
    }
    let folder = checker.found(inventory::folder_name(spec), inventory::folder(spec, &vcenter))?;
    let pool = checker.found(inventory::pool_name(spec), inventory::pool(spec, &vcenter))?;
    let source = source(spec, checker)?;
    let (grows_disks, cloned) = match &source {
        Some(Source::Template(found)) => (template(spec, found, checker)?, Some(&found.object)),
        Some(Source::Ovf(item)) => (ovf_package(spec, item, folder.as_ref(), pool.as_ref(), checker)?, None),
        None => (false, None),
    };
    let name = pass.object.name();
    let vm = folder.as_ref().zip(pool.as_ref()).map(|(folder, pool)| NewVm { name, folder, pool, template: cloned });
    datastores(spec, vm, checker)?;
    networks(spec, checker)?;
    let (Some(folder), Some(pool)) = (&folder, &pool) else { return Ok(()) };
    checker.privileges("spec.resourcePool", "the resource pool", &[pool], &["Resource.AssignVMToPool"])?;
    let is_deployed = matches!(source, Some(Source::Ovf(_)));
    // A VM inherits from both.
    checker.privileges("spec.folder", "the folder", &[folder, pool], &privileges_on_vm(spec, is_deployed, grows_disks))
}

pub fn datacenter(checker: &mut Checker) -> Result<Option<Ref>> {
    let name = checker.datacenter;
    checker.found(name, checker.vcenter.find(ObjectType::Datacenter, name, name))
}

pub fn networks(spec: &CloneSpec, checker: &mut Checker) -> Result<()> {
    let (vcenter, datacenter) = (checker.vcenter, checker.datacenter);
    for (card, device) in spec.network.devices.iter().enumerate() {
        let field = inventory::network_field(card);
        let name = Name::new(&field, &*device.network_name);
        let network = vcenter.network(datacenter, name).and_then(|_| vcenter.find_network(datacenter, name));
        if let Some(network) = checker.found(name, network)? {
            checker.privileges(&field, "the network", &[&network], &["Network.Assign"])?;
        }
    }
    Ok(())
}

fn addressing(spec: &CloneSpec, checker: &mut Checker) -> Result<()> {
    let devices = &spec.network.devices;
    checker.attempt("spec.network.devices", addresses::check_static(devices))?;
    // Which card a route goes to can depend on a pool's address.
    if devices.iter().all(|device| device.addresses_from_pools.is_empty()) {
        checker.attempt("spec.network.routes", metadata::cards_for(&spec.network.routes, devices))?;
    }
    Ok(())
}

fn tags(spec: &CloneSpec, checker: &mut Checker) -> Result<()> {
    for (index, id) in spec.tag_ids.iter().enumerate() {
        let field = format!("spec.tagIDs[{index}]");
        if checker.attempt(&field, checker.vcenter.is_tag(id))? == Some(false) {
            checker.list.unknown(field, "tag with the ID", id, [""; 0]);
        }
    }
    Ok(())
}

fn source(spec: &CloneSpec, checker: &mut Checker) -> Result<Option<Source>> {
    let source = inventory::source(spec, checker.vcenter);
    let library =
        inventory::library_name(spec).filter(|library| source.as_ref().is_err_and(|error| error.is_about(*library)));
    checker.found(library.unwrap_or(inventory::template_name(spec)), source)
}

/// Returns whether any of its disks may grow. Their sizes show only once it is deployed.
fn ovf_package(
    spec: &CloneSpec,
    item: &str,
    folder: Option<&Ref>,
    pool: Option<&Ref>,
    checker: &mut Checker,
) -> Result<bool> {
    checker.list.extend(deployment::violations(spec));
    if let Some(pool) = pool
        && let Some(summary) =
            checker.attempt("spec.template", checker.vcenter.ovf_summary(item, pool).map_err(Stop::from))?
    {
        checker.attempt("spec.template", vapp::check_summary(&summary))?;
    }
    for (field, place, object) in
        [("spec.folder", "the folder", folder), ("spec.resourcePool", "the resource pool", pool)]
    {
        object.into_iter().try_for_each(|object| checker.privileges(field, place, &[object], &["VApp.Import"]))?;
    }
    Ok(spec.disk_gib.is_some() || !spec.additional_disks_gib.is_empty())
}

/// Returns whether any of its disks would grow.
fn template(spec: &CloneSpec, template: &Template, checker: &mut Checker) -> Result<bool> {
    let privilege = match template.is_template {
        true => "VirtualMachine.Provisioning.DeployTemplate",
        false => "VirtualMachine.Provisioning.Clone",
    };
    checker.privileges("spec.template", "the template", &[&template.object], &[privilege])?;
    checker.attempt("spec.dataDisks", disks::additions(spec, template))?;
    if checker.attempt("spec.snapshot", creation::snapshot(spec, template))? != Some(None) {
        return Ok(false);
    }
    let grown = checker.attempt("spec.diskGiB", creation::resized_disks(spec, &template.disks))?;
    Ok(grown.is_some_and(|grown| !grown.is_empty()))
}

fn datastores(spec: &CloneSpec, vm: Option<NewVm>, checker: &mut Checker) -> Result<()> {
    let (vcenter, policy) = (checker.vcenter, inventory::storage_policy_name(spec));
    let mut are_known = true;
    if let Some(name) = policy {
        are_known &= checker.found(name, vcenter.storage_policy(name))?.is_some();
    }
    let (object_type, name) = match inventory::datastore_cluster_name(spec) {
        Some(name) => (ObjectType::DatastoreCluster, name),
        None => (ObjectType::Datastore, inventory::datastore_name(spec)),
    };
    if name.value.is_some() || policy.is_none() {
        are_known &= checker.found(name, vcenter.find(object_type, checker.datacenter, name))?.is_some();
    }
    let Some(vm) = vm.filter(|_| are_known) else { return Ok(()) };
    for datastore in checker.attempt(name.field, storage::candidates(spec, &vm, vcenter))?.unwrap_or_default() {
        checker.privileges(name.field, "the datastore", &[&datastore], &["Datastore.AllocateSpace"])?;
    }
    Ok(())
}

fn privileges_on_vm(spec: &CloneSpec, is_deployed: bool, grows_disks: bool) -> Vec<&'static str> {
    let has_resources = spec.resources.is_some() || !spec.pci_devices.is_empty();
    let is_encrypted = spec.crypto_key_id.is_some();
    let privileges = [
        (!is_deployed, "VirtualMachine.Inventory.CreateFromExisting"),
        (true, "VirtualMachine.Inventory.Delete"),
        (true, "VirtualMachine.Interact.PowerOn"),
        (true, "VirtualMachine.Interact.PowerOff"),
        (true, "VirtualMachine.Interact.DeviceConnection"),
        (true, "VirtualMachine.Config.AddRemoveDevice"),
        (true, "VirtualMachine.Config.AdvancedConfig"),
        (true, "VirtualMachine.Config.CPUCount"),
        (true, "VirtualMachine.Config.Memory"),
        (true, "VirtualMachine.Config.Settings"),
        (true, "VirtualMachine.Config.RemoveDisk"),
        (true, "VApp.ApplicationConfig"),
        (grows_disks, "VirtualMachine.Config.DiskExtend"),
        (grows_disks || spec.storage_policy_name.is_some(), "VirtualMachine.Config.EditDevice"),
        (is_deployed || !spec.data_disks.is_empty(), "VirtualMachine.Config.AddNewDisk"),
        (has_resources, "VirtualMachine.Config.Resource"),
        (spec.hardware_version.is_some(), "VirtualMachine.Config.UpgradeVirtualHardware"),
        (is_encrypted, "Cryptographer.EncryptNew"),
    ];
    privileges.into_iter().filter_map(|(is_needed, privilege)| is_needed.then_some(privilege)).collect()
}
