//! A machine is one server. A pass may be cut off after any step, so each begins by looking at what exists.

use crate::{api::*, cloud::*};
use capwasm_sdk::{Checklist, Mark, Marked, prelude::*};
use serde_json::json;

pub const ID_PREFIX: &str = "{{name}}://";

type MachinePass = Pass<{{Name}}Machine>;

impl Reconcile for {{Name}}Machine {
    fn reconcile(pass: &mut MachinePass) -> Result<()> {
        let (cloud, installation) = connect(pass)?;
        let server = match stored_id(pass) {
            // Its bootstrap data is spent, so it is never built again. Cluster API replaces the whole Machine.
            Some(id) => {
                let gone = Stop::permanent("ServerGone", format!("server {id} no longer exists"));
                cloud.servers("id", id)?.pop().ok_or(gone)?
            }
            None => find_or_create(pass, &cloud, &installation)?,
        };
        check_owner(pass, &server)?;
        // The record may have been edited away.
        pass.bind_installation(&installation)?;
        pass.set_provider_id(format!("{ID_PREFIX}{}", server.id));
        if server.state != "running" {
            return Err(Stop::waiting("NotRunning", format!("the server is {}", server.state)).after_seconds(2));
        }
        pass.set_addresses(vec![Address { type_: AddressType::InternalIp, address: server.address }]);
        Ok(())
    }

    fn delete(pass: &mut MachinePass) -> Result<()> {
        let (cloud, _) = connect(pass)?;
        // A list that lags behind a create can lead to twins, and they go too.
        let mut servers = cloud.servers("owner", Mark::of(&pass.object).as_str())?;
        if let Some(id) = stored_id(pass).filter(|id| servers.iter().all(|server| server.id != *id)) {
            servers.extend(cloud.servers("id", id)?);
        }
        servers.retain(|server| check_owner(pass, server).inspect_err(Stop::warn).is_ok());
        servers.iter().try_for_each(|server| cloud.delete_server(server))?;
        // Only a lookup that finds nothing of its own lets the finalizer go.
        if servers.is_empty() { Ok(()) } else { Err(Stop::waiting("Deleting", "its server remains").after_seconds(1)) }
    }

    /// For `capwasm check`: looks up each name in the spec, and goes on after a mistake.
    fn check(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
        let (cloud, _) = connect(pass)?;
        list.among("spec.size", "size", &pass.object.spec.size, cloud.sizes()?);
        Ok(())
    }
}

/// Another installation would truthfully say that it has no such server, so only the recorded one is asked.
fn connect(pass: &MachinePass) -> Result<(Cloud, String)> {
    let cloud = Cloud::of(&pass.infra_cluster::<{{Name}}Cluster>()?.spec)?;
    let installation = cloud.installation()?;
    pass.object.check_installation(&installation)?;
    Ok((cloud, installation))
}

fn find_or_create(pass: &mut MachinePass, cloud: &Cloud, installation: &str) -> Result<Server> {
    let mark = Mark::of(&pass.object);
    // Its own comes first. Any other with the mark may be its own too, if the token was lost, so none is made then.
    let servers = cloud.servers("owner", mark.as_str())?;
    if let Some(server) = servers.into_iter().min_by_key(|server| check_owner(pass, server).is_err()) {
        return Ok(server);
    }
    let user_data = String::from_utf8(pass.bootstrap_data()?.data)
        .map_err(|_| Stop::permanent("InvalidBootstrapData", "the cloud takes only text"))?;
    // Stored first, since the reply may be lost.
    pass.update(|machine| {
        machine.draw_creation_token();
        machine.record_installation(installation);
    })?;
    cloud.create_server(&json!({
        "name": pass.object.name(),
        "owner": mark.as_str(),
        "tag": pass.object.creation_token(),
        "size": pass.object.spec.size,
        "zone": pass.machine()?.spec.failure_domain,
        "userData": user_data,
    }))
}

/// Anybody can type an ID into a spec, and another management cluster can use the same mark. So it takes the mark,
/// and with it the ID or the token.
fn check_owner(pass: &MachinePass, server: &Server) -> Result<()> {
    let has_token = server.tag.is_some() && server.tag.as_deref() == pass.object.creation_token();
    let what = format!("server {}", server.id);
    match Mark::of(&pass.object).judge(server.owner.as_deref()) {
        Marked::Own if has_token || stored_id(pass) == Some(&server.id) => Ok(()),
        Marked::Own => Err(Stop::not_owned(what, "it was made for another machine of this namespace and name")),
        Marked::Other(holder) => Err(Stop::marked_for(what, &holder)),
        Marked::Unmarked => Err(Stop::not_owned(what, "it was not made by this provider")),
    }
}

fn stored_id(pass: &MachinePass) -> Option<&str> {
    pass.object.provider_id().map(|id| id.trim_start_matches(ID_PREFIX))
}
