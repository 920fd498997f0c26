//! Gives a VM that has never run the processors, memory, network devices, tags and disk that its spec asks for.

use super::{MachinePass, seed};
use crate::api::{BootVolume, Device, MachineSpec, ProxmoxMachine};
use capwasm_proxmox_common::client::{Client, Config, Drive, Parameters, Vm, bytes, is_name, property};
use capwasm_proxmox_common::disk::{self, DiskSize};
use capwasm_proxmox_common::seed::require_no_disk;
use capwasm_proxmox_common::{cloning, given, templates::Template};
use capwasm_sdk::prelude::*;

const DISK_FIELD: &str = "spec.disks.bootVolume.disk";
const SIZE_FIELD: &str = "spec.disks.bootVolume.sizeGb";

/// Why a clone of this template could never be finished. Each message begins with its field.
pub fn faults(spec: &MachineSpec, template: &Template) -> impl Iterator<Item = Stop> {
    let (config, field) = (&template.config, spec.source().map_or("spec", |source| source.field()));
    let disk = spec.boot_volume().map(|volume| {
        let original = boot_disk(config, volume)?.size().and_then(bytes).unwrap_or(0);
        size(volume).applied_to(original, SIZE_FIELD).map(drop)
    });
    let devices = spec.network.devices().map(|(field, device)| device_setting(&field, device, config).map(drop));
    let drive = require_no_disk(template.id, config, seed::DRIVE).map_err(|stop| stop.context(field));
    Vec::from_iter(disk.into_iter().chain(devices).chain([drive]).filter_map(Result::err)).into_iter()
}

/// Makes one change, with all that differs. A fresh clone also gets its UUID, and any other VM keeps its own.
pub fn configure(machine: &Object<ProxmoxMachine>, client: &Client, vm: &mut Vm) -> Result<()> {
    cloning::lift_inherited_protection(machine, client, vm)?;
    let (spec, config, is_fresh) = (&machine.spec, &vm.config, cloning::is_fresh(machine, vm));
    let mut settings = Parameters::default();
    for (key, wanted) in [("sockets", spec.num_sockets), ("cores", spec.num_cores), ("memory", spec.memory())] {
        let current = config.get(key).and_then(|text| text.trim_start_matches("current=").parse().ok());
        settings.set_if_some(key, wanted.filter(|_| wanted != current));
    }
    spec.memory().inspect(|&memory| cloning::fit_balloon(&mut settings, vm, memory));
    if !spec.network.network_devices.iter().all(|device| is_like(device, config)) {
        for (field, device) in spec.network.devices() {
            settings.set(&device.name, device_setting(&field, device, config)?);
        }
    }
    if !spec.tags.iter().all(|tag| config.tags().any(|held| held.eq_ignore_ascii_case(tag))) {
        settings.set("tags", Vec::from_iter(config.tags().chain(spec.tags.iter().map(String::as_str))).join(";"));
    }
    settings.set_if_some("agent", (spec.waits_for_agent() && config.get("agent").is_none()).then_some("enabled=1"));
    let inherited = config.drive(seed::DRIVE).filter(|drive| is_fresh && drive.is_cdrom() && !drive.is_cloud_init());
    settings.delete(config.cloud_init_drives().chain(inherited.map(|drive| drive.key)));
    if is_fresh {
        cloning::add_identity(&mut settings, machine, vm, given(&spec.description));
    }
    if settings.is_empty() {
        return Ok(());
    }
    client.configure(vm, settings).map_err(|stop| stop.context("setting the clone up"))
}

pub fn grow_disk(pass: &mut MachinePass, client: &Client, vm: &Vm) -> Result<()> {
    let Some(volume) = pass.object.spec.boot_volume().cloned() else { return Ok(()) };
    disk::grow(pass, client, vm, Some(boot_disk(&vm.config, &volume)?), size(&volume), SIZE_FIELD)
}

fn size(volume: &BootVolume) -> DiskSize {
    DiskSize::Total(u64::from(volume.size_gb) << 30)
}

fn boot_disk<'a>(config: &'a Config, volume: &BootVolume) -> Result<Drive<'a>> {
    let disks = || config.drives().filter(|drive| !drive.is_cdrom());
    disks().find(|disk| disk.key == volume.disk).ok_or_else(|| {
        let keys = Vec::from_iter(disks().map(|disk| disk.key)).join(", ");
        Stop::invalid_spec(DISK_FIELD, format!("the template has no disk {:?}, but it has {keys}", volume.disk))
    })
}

/// The properties that the spec sets, but for the model and the bridge.
fn options(device: &Device) -> impl Iterator<Item = (&'static str, String)> {
    let all = [("mtu", device.mtu), ("tag", device.vlan), ("queues", device.queues)];
    all.into_iter().filter_map(|(name, value)| Some((name, value?.to_string())))
}

fn is_like(device: &Device, config: &Config) -> bool {
    config.get(&device.name).is_some_and(|current| {
        property(current, &device.model).is_some()
            && given(&device.bridge).is_none_or(|bridge| property(current, "bridge") == Some(bridge))
            && options(device).all(|(name, value)| property(current, name) == Some(&value))
    })
}

fn device_setting(field: &str, device: &Device, config: &Config) -> Result<String> {
    let bridge =
        given(&device.bridge).or_else(|| property(config.get(&device.name)?, "bridge")).filter(|name| is_name(name));
    let missing = || {
        Stop::invalid_spec(
            format!("{field}.bridge"),
            format!("must name a bridge, since the template has none for {}", device.name),
        )
    };
    let options = String::from_iter(options(device).map(|(name, value)| format!(",{name}={value}")));
    Ok(format!("{},bridge={}{options}", device.model, bridge.ok_or_else(missing)?))
}
