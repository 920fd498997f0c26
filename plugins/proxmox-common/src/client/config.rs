//! A VM's configuration, and the property strings in it.

use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;

const DRIVES: [&str; 6] = ["scsi", "virtio", "sata", "ide", "efidisk", "tpmstate"];

/// Every value as text.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Config(BTreeMap<String, String>);

impl TryFrom<Map<String, Value>> for Config {
    type Error = &'static str;

    fn try_from(settings: Map<String, Value>) -> Result<Self, Self::Error> {
        // Otherwise a stray reply would pass for the VM of somebody else.
        if !settings.contains_key("digest") {
            return Err("a VM's configuration has a digest");
        }
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Ok(Self(settings.into_iter().map(|(key, value)| (key, text(value))).collect()))
    }
}

impl Config {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Makes a change conditional on this very configuration.
    pub fn digest(&self) -> &str {
        &self.0["digest"]
    }

    pub fn is_protected(&self) -> bool {
        self.get("protection") == Some("1")
    }

    pub fn is_template(&self) -> bool {
        self.get("template") == Some("1")
    }

    /// The UUID that the guest sees, in lower case.
    pub fn uuid(&self) -> Option<String> {
        property(self.get("smbios1")?, "uuid").map(str::to_lowercase)
    }

    /// The MAC address of a network device, in lower case.
    pub fn mac_address(&self, index: usize) -> Option<String> {
        let mut values = self.get(&format!("net{index}"))?.split([',', '=']);
        values.find(|value| value.split(':').count() == 6).map(str::to_lowercase)
    }

    /// The keys such as `net0` that have this stem, with their numbers.
    pub fn numbered<'a>(&'a self, stem: &'a str) -> impl Iterator<Item = (&'a str, usize)> {
        self.0.keys().filter_map(move |key| Some((key.as_str(), key.strip_prefix(stem)?.parse().ok()?)))
    }

    pub fn drives(&self) -> impl Iterator<Item = Drive<'_>> {
        DRIVES.iter().flat_map(|stem| self.numbered(stem)).map(|(key, _)| Drive { key, text: &self.0[key] })
    }

    pub fn drive(&self, key: &str) -> Option<Drive<'_>> {
        self.drives().find(|drive| drive.key == key)
    }

    /// The keys of the drives that Proxmox generates for cloud-init. They have the same label as a seed ISO.
    pub fn cloud_init_drives(&self) -> impl Iterator<Item = &str> {
        self.drives().filter(Drive::is_cloud_init).map(|drive| drive.key)
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        split_tags(self.get("tags").unwrap_or_default())
    }

    /// The keys of the devices to boot from, separated by semicolons, if the VM lists them.
    pub fn boot_order(&self) -> Option<&str> {
        property(self.get("boot")?, "order")
    }

    /// The first disk in the boot order, or else the first disk.
    pub fn boot_disk(&self) -> Option<Drive<'_>> {
        let order = self.boot_order().unwrap_or_default();
        order.split(';').filter_map(|key| self.drive(key)).chain(self.drives()).find(|drive| !drive.is_cdrom())
    }
}

pub struct Drive<'a> {
    pub key: &'a str,
    text: &'a str,
}

impl<'a> Drive<'a> {
    /// Such as `local-lvm:vm-100-disk-0`, or `none`.
    pub fn volume(&self) -> &'a str {
        property(self.text, "file").unwrap_or_else(|| self.text.split(',').next().unwrap_or_default())
    }

    pub fn size(&self) -> Option<&'a str> {
        property(self.text, "size")
    }

    pub fn is_cdrom(&self) -> bool {
        property(self.text, "media") == Some("cdrom") || self.is_cloud_init()
    }

    /// Whether Proxmox generates it from the VM's own cloud-init settings.
    pub fn is_cloud_init(&self) -> bool {
        // A storage may have any name.
        let name = self.volume().split_once(':').map_or(self.volume(), |(_, name)| name);
        name.contains("-cloudinit") && !name.starts_with("iso/")
    }
}

pub(super) fn split_tags(text: &str) -> impl Iterator<Item = &str> {
    text.split([';', ',', ' ']).filter(|tag| !tag.is_empty())
}

/// Whether the text can be the name of a bridge or the like. A property string has no escapes for any other.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

/// One value from text such as `a=1,b=2`.
pub fn property<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.split(',').find_map(|part| part.strip_prefix(name)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;
    use capwasm_artifacts::fuzz::Fuzzer;
    use serde_json::json;

    #[test]
    fn the_boot_disk_is_the_first_in_the_order_that_is_no_cdrom() {
        let config = Config::deserialize(json!({
            "digest": "d", "boot": "order=ide2;net0;virtio1", "ide2": "none,media=cdrom", "scsihw": "lsi",
            "scsi0": "a:data,size=1G", "virtio1": "a:root,size=2G",
        }));
        assert_eq!(config.unwrap().boot_disk().map(|disk| (disk.volume(), disk.size())), Some(("a:root", Some("2G"))));
    }

    #[test]
    fn identifiers_are_read_in_lower_case() {
        let settings =
            json!({"digest": "d", "smbios1": "base64=1,uuid=AB-CD", "net0": "e1000=BC:24:11:00:00:0A,tag=2"});
        let config = Config::deserialize(settings).unwrap();
        assert_eq!((config.uuid(), config.mac_address(0)), (Some("ab-cd".into()), Some("bc:24:11:00:00:0a".into())));
    }

    #[test]
    fn an_empty_reply_is_no_configuration() {
        assert!(Config::deserialize(json!({})).is_err());
    }

    #[test]
    fn the_name_of_its_storage_does_not_make_a_disk_a_cloud_init_drive() {
        let is_cloud_init = |text| Drive { key: "scsi0", text }.is_cloud_init();
        assert!(!is_cloud_init("ceph-cloudinit:vm-100-disk-0,size=2G"));
        assert!(!is_cloud_init("local:iso/my-cloudinit.iso,media=cdrom"));
        assert!(is_cloud_init("local:100/vm-100-cloudinit.qcow2,media=cdrom"));
    }

    #[test]
    fn fuzz_a_property_is_the_first_of_its_name_and_the_boot_disk_is_a_disk() {
        let corpus = &[
            "digest d\nboot order=ide2;net0;virtio1\nide2 none,media=cdrom\nscsi0 a:data,size=1G\nvirtio1 file=a:root",
            "digest d\nsmbios1 base64=1,uuid=AB-CD\nnet0 e1000=BC:24:11:00:00:0A,tag=2\nide0 a:vm-100-cloudinit",
        ];
        let tokens = &[",", "=", ";", ":", "\n", " ", "size", "size=", "file=", "media=cdrom", "scsi", "net", ":iso/"];
        Fuzzer { corpus, tokens, cases: 2000 }.run_text(|text| {
            let lines = text.lines().filter_map(|line| line.split_once(' '));
            let settings: Map<String, Value> = lines.map(|(key, value)| (key.to_owned(), json!(value))).collect();
            let Ok(config) = Config::try_from(settings) else { return false };
            assert_eq!(config.get("digest"), Some(config.digest()));
            for value in config.0.values() {
                let mut first = BTreeMap::new();
                for (name, found) in value.split(',').filter_map(|part| part.split_once('=')) {
                    first.entry(name).or_insert(found);
                }
                for name in first.keys().copied().take(8).chain(["size", "file", "uuid"]) {
                    assert_eq!(property(value, name), first.get(name).copied(), "{name}");
                }
            }
            let macs = config.numbered("net").filter_map(|(_, index)| config.mac_address(index));
            for identifier in macs.chain(config.uuid()) {
                assert!(!identifier.contains(',') && identifier == identifier.to_lowercase(), "{identifier}");
            }
            let disks: Vec<_> = config.drives().filter(|drive| !drive.is_cdrom()).map(|drive| drive.key).collect();
            assert!(config.boot_disk().map_or(disks.is_empty(), |disk| disks.contains(&disk.key)));
            true
        });
    }
}
