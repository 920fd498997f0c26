//! Lists what carries the provider's mark, for `capwasm orphans`.

use super::ClusterPass;
use crate::api::{CloudStackMachine, PROVIDER_ID_PREFIX};
use crate::client::records::{AffinityGroup, BalancerRule, KubernetesCluster, Network, Record, Vpc, is_destroyed};
use crate::client::{self, Client};
use crate::connection::connect;
use crate::isolated_network::sole_user;
use crate::kubernetes_service;
use crate::names::{MARK_DETAIL, described_cluster};
use capwasm_sdk::{Inventory, prelude::*};
use std::collections::BTreeSet;

pub fn list(pass: &ClusterPass, inventory: &mut Inventory) -> Result<()> {
    let mut scopes = BTreeSet::new();
    for entry in &pass.object.spec.failure_domains {
        // The lists cover every zone, so failure domains with the same credentials need them only once.
        let listed = connect(entry).and_then(|client| match scopes.insert(client.scope()) {
            true => list_scope(&client, inventory).and_then(|()| list_entries(pass, &client, inventory)),
            false => Ok(()),
        });
        match listed {
            Err(stop) if stop.cause != Cause::CredentialsRejected => {
                inventory.unchecked(format_args!("failure domain {}: {stop}", entry.name));
            }
            listed => listed?,
        }
    }
    Ok(())
}

fn list_scope(client: &Client, inventory: &mut Inventory) -> Result<()> {
    for vm in client.all_vms()?.iter().filter(|vm| !is_destroyed(&vm.state)) {
        if let Some(mark) = vm.detail(MARK_DETAIL).map(str::trim).filter(|mark| !mark.is_empty()) {
            let provider_id = format!("{PROVIDER_ID_PREFIX}{}", vm.id);
            inventory.add::<CloudStackMachine>("VM", &vm.id, &vm.name, mark, Some(provider_id));
        }
    }
    add(inventory, "network", client.all("listNetworks"), |it: &Network| sole_user(it, &it.displaytext))?;
    add(inventory, "VPC", client.all("listVPCs"), |it: &Vpc| sole_user(it, &it.displaytext))?;
    let rules = client.all("listLoadBalancerRules");
    add(inventory, "load balancer rule", rules, |it: &BalancerRule| described_cluster(&it.description))?;
    let groups = client.all("listAffinityGroups");
    add(inventory, "affinity group", groups, |it: &AffinityGroup| described_cluster(&it.description))
}

fn list_entries(pass: &ClusterPass, client: &Client, inventory: &mut Inventory) -> Result<()> {
    let entries = match client.all_entries() {
        // Many clouds have no Kubernetes service.
        Err(error) if error.is_forbidden() && !kubernetes_service::is_wanted(pass, &pass.object) => return Ok(()),
        entries => entries.map(|entries| entries.iter().map(|entry| KubernetesCluster::clone(entry)).collect()),
    };
    add(inventory, "Kubernetes cluster", entries, |it: &KubernetesCluster| described_cluster(&it.description))
}

/// For resources whose mark names a Cluster.
fn add<R: Record>(
    inventory: &mut Inventory,
    kind: &str,
    rows: client::Result<Vec<R>>,
    mark: fn(&R) -> Option<&str>,
) -> Result<()> {
    match rows {
        Err(error) if error.is_refusal() => inventory.unchecked(error.into_message()),
        rows => {
            for row in &rows? {
                mark(row).into_iter().for_each(|mark| inventory.add::<Cluster>(kind, row.id(), row.name(), mark, None));
            }
        }
    }
    Ok(())
}
