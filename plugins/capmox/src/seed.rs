//! What goes into a guest's seed ISO.

use crate::network::{Assigned, Layout, netplan, networkd};
use capwasm_proxmox_common::{record, seed};
use capwasm_sdk::{Bootstrap, prelude::*};
use serde_json::{Value, json};

const IGNITION_VERSIONS: [&str; 4] = ["2.0.", "2.1.", "2.2.", "2.3."];

/// All that a guest is told.
pub struct Guest<'a> {
    pub name: &'a str,
    pub uuid: &'a str,
    pub node: &'a str,
    pub zone: &'a str,
    pub kubernetes_version: Option<&'a str>,
    pub tells_provider_id: bool,
    pub addresses: &'a [Assigned],
    pub layout: &'a Layout,
    /// In the order of the layout's interfaces.
    pub macs: &'a [String],
}

impl Guest<'_> {
    pub fn iso(&self, bootstrap: &Bootstrap) -> Result<Vec<u8>> {
        let mut meta_data = seed::meta_data(self.name, self.uuid);
        meta_data["kubernetes-version"] = json!(self.kubernetes_version);
        meta_data["provider-id"] = json!(self.tells_provider_id.then(|| record::provider_id(self.uuid)));
        (meta_data["proxmox_node"], meta_data["zone"]) = (json!(self.node), json!(self.zone));
        let meta_data = seed::without_nulls(meta_data);
        Ok(match ignition_config(bootstrap)? {
            Some(config) => seed::build(
                &meta_data,
                &json!({"version": 1, "config": []}),
                self.extend(config).to_string().as_bytes(),
            ),
            None => seed::build(&meta_data, &netplan::document(self.layout, self.macs), &bootstrap.data),
        })
    }

    /// Ignition reads neither the meta-data nor the network configuration, so both go into its own.
    fn extend(&self, mut config: Value) -> Value {
        let file = |path: &str, text: &str| json!({"filesystem": "root", "path": path, "mode": 0o644, "overwrite": true, "contents": {"source": format!("data:,{}", http::encode(text))}});
        let files = [file("/etc/hostname", self.name), file("/etc/proxmox-env", &self.environment())];
        let units = networkd::units(self.layout, self.macs)
            .into_iter()
            .map(|(name, text)| json!({"name": name, "contents": text}));
        config["ignition"]["version"] = json!("2.3.0");
        append(&mut config["storage"]["files"], files);
        append(&mut config["networkd"]["units"], units);
        append(&mut config["systemd"]["units"], [json!({"name": "systemd-resolved.service", "enabled": true})]);
        config
    }

    fn environment(&self) -> String {
        let address = |is_ipv6| {
            let found = self.addresses.iter().find(|one| one.is_default && one.address.addr().is_ipv6() == is_ipv6);
            found.map(|one| one.address.to_string())
        };
        let values = [
            ("HOSTNAME", Some(self.name.to_owned())),
            ("INSTANCE_ID", Some(self.uuid.to_owned())),
            ("PROVIDER_ID", Some(record::provider_id(self.uuid))),
            ("PRIVATE_IPV4", address(false)),
            ("PRIVATE_IPV6", address(true)),
        ];
        values.into_iter().filter_map(|(name, value)| Some(format!("COREOS_CUSTOM_{name}={}\n", value?))).collect()
    }
}

/// The configuration in bootstrap data that is for Ignition. An error shows none of it, since it is secret.
pub fn ignition_config(bootstrap: &Bootstrap) -> Result<Option<Value>> {
    if !bootstrap.is_ignition() {
        return Ok(None);
    }
    let config: Value = serde_json::from_slice(&bootstrap.data).unwrap_or_default();
    let version = config["ignition"]["version"].as_str().unwrap_or_default();
    let has_sections =
        ["storage", "networkd", "systemd"].into_iter().all(|name| config[name].is_object() || config[name].is_null());
    if !has_sections || !IGNITION_VERSIONS.iter().any(|known| version.starts_with(known)) {
        let message = "the Machine's bootstrap data is not an Ignition configuration of a version from 2.0 to 2.3";
        return Err(Stop::permanent("InvalidBootstrapData", message));
    }
    Ok(Some(config))
}

fn append(list: &mut Value, items: impl IntoIterator<Item = Value>) {
    *list = list.as_array_mut().map(std::mem::take).unwrap_or_default().into_iter().chain(items).collect();
}
