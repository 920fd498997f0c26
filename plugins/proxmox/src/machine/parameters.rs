//! A machine's hardware and options as Proxmox's settings.

use crate::api::{Checked, Hardware, MachineSpec, Options, devices, given, invalid};
use crate::client::Parameters;

/// The settings that only root@pam may make, with the options that they come from.
const ROOT_ONLY: [(&str, &str); 5] = [
    ("arch", "arch"),
    ("hugepages", "hugePages"),
    ("keephugepages", "keepHugePages"),
    ("lock", "lock"),
    ("vmgenid", "vmGenerationID"),
];

/// All but the description and the tags.
pub fn from_spec(spec: &MachineSpec) -> Checked<Parameters> {
    let mut settings = Parameters::one("agent", "enabled=1");
    add_hardware(&mut settings, &spec.hardware);
    add_options(&mut settings, &spec.options);
    for (index, (path, device)) in devices(spec).enumerate() {
        settings.set(&format!("net{index}"), device.setting(&path)?);
    }
    Ok(settings)
}

pub fn tags(spec: &MachineSpec) -> Option<String> {
    nonzero(Some(spec.options.tags.join(";")))
}

pub fn check_privilege(settings: &Parameters, is_root: bool) -> Checked<()> {
    match ROOT_ONLY.iter().find(|(key, _)| !is_root && settings.has(key)) {
        Some((_, option)) => Err(invalid(
            &format!("options.{option}"),
            "Proxmox lets only root@pam set it, with a password and not with a token",
        )),
        None => Ok(()),
    }
}

fn nonzero<T: Default + PartialEq>(number: Option<T>) -> Option<T> {
    number.filter(|number| *number != T::default())
}

fn add_hardware(settings: &mut Parameters, hardware: &Hardware) {
    settings.set("cores", hardware.cpu);
    settings.set("memory", hardware.memory);
    settings.set_if_some("sockets", nonzero(hardware.sockets));
    settings.set_if_some("cpulimit", nonzero(hardware.cpu_limit));
    settings.set_if_some("cpu", given(&hardware.cpu_type));
    settings.set_if_some("bios", given(&hardware.bios));
}

fn add_options(settings: &mut Parameters, options: &Options) {
    for (key, switch) in [
        ("acpi", options.acpi),
        // Only root may send it, even as false.
        ("keephugepages", nonzero(options.keep_huge_pages)),
        ("kvm", options.kvm),
        ("localtime", options.local_time),
        ("numa", options.numa),
        ("onboot", options.on_boot),
        ("protection", options.protection),
        ("reboot", options.reboot),
        ("tablet", options.tablet),
        ("tdf", options.time_drift_fix),
        ("template", nonzero(options.template)),
    ] {
        settings.set_if_some(key, switch.map(u8::from));
    }
    settings.set_if_some("balloon", options.balloon);
    settings.set_if_some("shares", options.shares);
    settings.set_if_some("vcpus", nonzero(options.vcpus));
    for (key, text) in [
        ("arch", &options.arch),
        ("lock", &options.lock),
        ("ostype", &options.os_type),
        ("vmgenid", &options.vm_generation_id),
    ] {
        settings.set_if_some(key, given(text));
    }
    let page_size = |size| if size == 0 { "any".to_owned() } else { format!("{size}") };
    settings.set_if_some("hugepages", options.huge_pages.map(page_size));
}
