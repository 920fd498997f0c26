//! `capwasm orphans`: the VMs and vApps that carry a mark.

use super::ClusterPass;
use crate::api::VSphereVM;
use crate::client::sdk_url;
use crate::connection::{self, Override, must_propagate};
use crate::vm::notes;
use capwasm_sdk::{Inventory, kinds::cluster_selector, prelude::*};
use std::collections::BTreeMap;

pub fn list_marked(pass: &ClusterPass, inventory: &mut Inventory) -> Result<()> {
    list_in(pass, Override::default(), inventory)?;
    for (url, address) in other_vcenters(pass)? {
        match list_in(pass, address, inventory) {
            Err(stop) if !must_propagate(&stop) => inventory.unchecked(stop.context(url)),
            other => other?,
        }
    }
    Ok(())
}

fn list_in(pass: &ClusterPass, address: Override, inventory: &mut Inventory) -> Result<()> {
    for listed in connection::of_cluster(pass, &pass.object, address)?.all_vms_and_vapps(&notes::MARKING_KEYS)? {
        let Some(mark) = notes::mark_on(&listed).filter(|_| !listed.is_template) else { continue };
        let kind = if listed.object.is_vm() { "VM" } else { "vApp" };
        inventory.add::<VSphereVM>(kind, &listed.object.id, &listed.name, mark, listed.bios_uuid.clone());
    }
    Ok(())
}

/// Those that the cluster's VMs name in place of its own.
fn other_vcenters(pass: &ClusterPass) -> Result<BTreeMap<String, Override>> {
    let mut others = BTreeMap::new();
    let Some(selector) = pass.object.cluster_name().map(cluster_selector) else { return Ok(others) };
    for vm in Api::<VSphereVM>::local().cached().scan(&selector)? {
        let spec = vm?.spec.vm;
        if let Some(url) = spec.server.as_deref().map(sdk_url).filter(|url| *url != sdk_url(&pass.object.spec.server)) {
            others.insert(url, Override { server: spec.server, thumbprint: spec.thumbprint });
        }
    }
    Ok(others)
}
