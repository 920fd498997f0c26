//! Finding, creating and starting a machine's server.

use super::{MachinePass, Site, addresses, busy, deletion, image, lan, lookup, record, zone};
use crate::api::{IonosCloudMachine, NicInfo, Zone};
use crate::client::{Server, Write};
use crate::names;
use crate::tasks::{CREATING_SERVER, Requests};
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_sdk::prelude::*;
use serde_json::{Value, json};

/// The machine's server, whose ID is then stored. `deployment` is the one whose failover block it is to share.
pub fn ensure(
    pass: &mut MachinePass,
    site: &Site,
    requests: &mut Requests,
    deployment: Option<&str>,
) -> Result<Server> {
    if let Some(provider_id) = pass.object.provider_id() {
        let server = known(&pass.object, site, lookup::server_id(provider_id)?)?;
        record::store(pass, &server, deployment)?;
        return Ok(server);
    }
    site.lock()?;
    let server = find_or_create(pass, site, requests)?;
    // A provider ID can never change, so it is set only when the creation can no longer fail.
    wait_until_at_rest(&server)?;
    record::adopt(pass, &server, deployment)?;
    Ok(server)
}

fn find_or_create(pass: &mut MachinePass, site: &Site, requests: &mut Requests) -> Result<Server> {
    let networks = lan::ensure(pass, site)?;
    lookup::wait_for_creation(&networks.queue, pass.object.name())?;
    let lookup::Namesakes { own, doubtful } = lookup::namesakes(pass, site)?;
    let mut own = own.into_iter();
    match (own.next(), own.next()) {
        // A server without a NIC is left from a creation that failed. Trying again could leave more of them.
        (Some(server), None) if server.nics().is_empty() => {
            let message = format!("the creation of server {} failed half-way: delete it, or the Machine", server.id);
            Err(Stop::transient("ServerNameTaken", message))
        }
        (Some(server), None) => Ok(server),
        // A frozen host or a very slow reply let a second creation through. The older server booted first.
        (Some(_), Some(twin)) => Err(deletion::remove_unknown(pass, site, requests, &networks.queue, &twin)?),
        (None, _) => {
            let is_lookalike = |server: &&Server| lookup::is_lookalike(&pass.object, server, &[&networks.primary]);
            if let Some(Server { id, .. }) = doubtful.iter().find(is_lookalike) {
                let message = format!(
                    "server {id} has this machine's name, and nothing shows that it was made for it: \
                     delete or rename it or, if it was, set spec.providerID to ionos://{id}"
                );
                return Err(Stop::transient("ServerNameTaken", message));
            }
            let write = creation(pass, site, &networks)?;
            Err(requests.send(&format!("{CREATING_SERVER} {}", pass.object.name()), &write))
        }
    }
}

/// The same second creation may also arrive after the provider ID is set. Looking for it takes a list of every server
/// in the datacenter, so that stops after a day.
pub fn remove_late_twin(pass: &MachinePass, site: &Site, requests: &mut Requests, server: &Server) -> Result<()> {
    let (name, created) = (pass.object.name(), server.metadata.created_date);
    let is_young = created.is_some_and(|created| system::now().duration_since(created).as_hours() < 24);
    let Some(nic) = server.nic(&names::primary_nic(name)).filter(|_| is_young && pass.object.is_provisioned()) else {
        return Ok(());
    };
    let lookup::Namesakes { own, doubtful } = lookup::namesakes(pass, site)?;
    let is_other = |other: &&Server| other.id != server.id && other.is_at_rest();
    if let Some(twin) = own.iter().find(is_other) {
        return Err(deletion::remove_unknown(pass, site, requests, &site.queue()?, twin)?);
    }
    let lan = nic.properties.lan.to_string();
    let others = doubtful.iter().filter(is_other);
    others.filter(|other| lookup::is_lookalike(&pass.object, other, &[&lan])).for_each(lookup::report_lookalike);
    Ok(())
}

fn known(machine: &Object<IonosCloudMachine>, site: &Site, id: &str) -> Result<Server> {
    let mut found = site.datacenter.server(id)?;
    if found.is_none() {
        site.require_datacenter()?;
        // An earlier controller may have stored the ID of a server that is still being made.
        lookup::wait_for_creation(&site.queue()?, machine.name())?;
        found = site.datacenter.server(id)?;
    }
    let server = found.ok_or_else(|| {
        Stop::permanent("ServerGone", format!("server {id} no longer exists, and is not rebuilt: replace the Machine"))
    })?;
    lookup::check_owned(machine, &server)?;
    Ok(server)
}

fn creation(pass: &mut MachinePass, site: &Site, networks: &lan::Networks) -> Result<Write> {
    networks.wait_until_usable(&pass.object.spec, site)?;
    let leased = addresses::lease(pass)?;
    // The cloud sets no host name.
    let user_data = pass.bootstrap_data()?.with_hostname(pass.object.name())?.data;
    let image = image::resolve(pass, site)?;
    let lan = networks.primary.parse().map_err(|_| Stop::transient("UnexpectedReply", "a LAN's ID is not a number"))?;
    let no_owner = || Stop::waiting("WaitingForMachine", "its Machine is not there");
    let volume = record::boot_volume_name(pass)?.ok_or_else(no_owner)?;
    let zone = zone::choose(pass, site)?;
    Ok(Write::create_server(&site.datacenter, body(&pass.object, zone, lan, &leased, &volume, &image, &user_data)))
}

/// `leased` has an entry for each NIC, the primary one first.
fn body(
    machine: &Object<IonosCloudMachine>,
    zone: Option<Zone>,
    lan: u32,
    leased: &[NicInfo],
    volume: &str,
    image: &str,
    user_data: &[u8],
) -> Value {
    let (name, spec) = (machine.name(), &machine.spec);
    let server = json!({
        "name": name,
        "type": spec.r#type,
        "cores": spec.num_cores,
        "cpuFamily": spec.cpu_family.as_ref().filter(|family| !family.is_empty()),
        "ram": spec.memory_mb,
        "availabilityZone": zone.map_or(json!(spec.availability_zone), |zone| json!(zone)),
    });
    let volume = json!({
        "name": volume,
        "type": spec.disk.disk_type,
        "size": spec.disk.size_gb,
        "availabilityZone": zone::of_disk(&spec.disk, zone),
        "image": image,
        "userData": BASE64_STANDARD.encode(user_data),
    });
    let primary = json!({"name": names::primary_nic(name), "lan": lan, "dhcp": true});
    let additional = spec.additional_networks.iter();
    let additional =
        additional.map(|network| json!({"lan": network.network_id, "dhcp": network.dhcp, "vnet": network.vnet}));
    let nics = [primary].into_iter().chain(additional).zip(leased).map(|(mut nic, leased)| {
        nic["ips"] = json!(leased.ipv4_addresses);
        nic["ipv6Ips"] = json!(leased.ipv6_addresses);
        entity(nic)
    });
    let mut body = entity(server);
    body["entities"] = json!({"volumes": {"items": [entity(volume)]}, "nics": {"items": nics.collect::<Vec<_>>()}});
    body
}

/// Leaves out the properties that have no value, for the cloud to choose.
fn entity(mut properties: Value) -> Value {
    if let Some(properties) = properties.as_object_mut() {
        properties.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    json!({"properties": properties})
}

pub fn power_on(site: &Site, requests: &mut Requests, server: &Server) -> Result<()> {
    wait_until_at_rest(server)?;
    if server.is_running() {
        return Ok(());
    }
    Err(requests.send(&format!("starting server {}", server.id), &Write::start_server(&site.datacenter, &server.id)))
}

fn wait_until_at_rest(server: &Server) -> Result<()> {
    if server.is_at_rest() {
        Ok(())
    } else {
        Err(busy("ServerBusy", format!("the server is {}", server.metadata.state)))
    }
}
