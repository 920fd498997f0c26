//! Parses replies that were recorded from a real CloudStack with the plugin's own types.
//!
//! Each file in ../shared is `<command>.json`; for an async command, its finished job. `.ci/checks/cloudstack.sh` runs this.

#![allow(dead_code, reason = "the plugin uses the rest of these modules")]

#[path = "../src/client/records.rs"]
mod records;
#[path = "../src/client/reply.rs"]
mod reply;
#[path = "../src/client/signing.rs"]
mod signing;

use records::*;
use reply::Reply;
use std::{error::Error, fs};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[test]
fn every_recorded_reply_has_what_the_plugin_relies_on() -> Outcome {
    let mut count = 0;
    for entry in fs::read_dir(capwasm_artifacts::root().join("../shared/reference/cloudstack/api/responses"))? {
        let path = entry?.path();
        let command = path.file_stem().unwrap_or_default().to_string_lossy();
        parse(&command, &fs::read(&path)?).map_err(|error| format!("{}: {error}", path.display()))?;
        count += 1;
    }
    ensure(count > 0)
}

fn ensure(holds: bool) -> Outcome {
    holds.then_some(()).ok_or("something that the plugin relies on is missing".into())
}

fn first<R: Record>(reply: &Reply) -> Outcome<R> {
    Ok(reply.rows(R::KEY)?.into_iter().next().ok_or("the list is empty")?)
}

fn finished(reply: &Reply) -> Outcome<Reply> {
    Ok(reply.job_result()?.ok_or("the job still runs")?.map_err(|error| error.to_string())?)
}

fn is_up(vm: Vm) -> bool {
    vm.state == "Running" && vm.nic.iter().any(|nic| nic.ipaddress.is_some())
}

fn parse(command: &str, body: &[u8]) -> Outcome {
    let reply = &Reply::open(body).ok_or("no envelope")?.map_err(|error| error.to_string())?;
    ensure(match command {
        "associateIpAddress" => finished(reply)?.field::<PublicAddress>("ipaddress")?.associatednetworkid.is_some(),
        "createAffinityGroup" => finished(reply)?.field::<AffinityGroup>(AffinityGroup::KEY)?.r#type == "host affinity",
        "createEgressFirewallRule" => finished(reply)?.field::<FirewallRule>(FirewallRule::KEY)?.is_for("tcp"),
        "createKubernetesCluster" => finished(reply)?.field::<KubernetesCluster>(KubernetesCluster::KEY).is_ok(),
        "createLoadBalancerRule" => !finished(reply)?.field::<BalancerRule>("loadbalancer")?.publicport.is_empty(),
        "createNetwork" => reply.field::<Network>(Network::KEY)?.gateway.is_some(),
        "createTags" | "deleteTags" | "deleteNetwork" | "disassociateIpAddress" => finished(reply)?.field("success")?,
        "deployVirtualMachine" => is_up(finished(reply)?.field(Vm::KEY)?),
        "getUserKeys" => !reply.field::<signing::Keys>("userkeys")?.secretkey.is_empty(),
        "listAccounts" => !first::<Account>(reply)?.cpuavailable.is_empty(),
        "listCapabilities" => reply.field::<Capabilities>("capability")?.allowuserexpungerecovervm,
        "listDiskOfferings" => first::<DiskOffering>(reply)?.iscustomized,
        "listDomains" => first::<Domain>(reply)?.path.starts_with("ROOT"),
        "listKubernetesClusters" => {
            first::<KubernetesCluster>(reply)?.virtualmachines.iter().any(|vm| vm.state == "Running")
        }
        "listNetworkOfferings" => !first::<NetworkOffering>(reply)?.name.is_empty(),
        "listNetworks" => first::<Network>(reply)?.r#type == "Isolated",
        "listUsers" => first::<User>(reply)?.state == "enabled",
        "listVPCs" => !first::<Vpc>(reply)?.tags.is_empty(),
        "listVirtualMachines" => is_up(first(reply)?),
        _ => return Err("no type is known for this command".into()),
    })
}
