//! A cluster names the credentials, and offers the cloud's zones as failure domains. It outlasts its machines.

use crate::{api::*, cloud::Cloud, machine::ID_PREFIX};
use capwasm_sdk::{Checklist, FailureDomain, Inventory, prelude::*};

impl Reconcile for {{Name}}Cluster {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        let zones = Cloud::of(&pass.object.spec)?.zones()?;
        let domain = |name| FailureDomain { name, control_plane: true, attributes: Vec::new() };
        pass.set_failure_domains(zones.into_iter().map(domain).collect());
        Ok(())
    }

    /// For `capwasm check`.
    fn check(pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        let cloud = list.needs("spec.credentialsSecret", Cloud::of(&pass.object.spec))?;
        cloud.installation().map(drop)
    }

    /// For `capwasm orphans`. The host works out which of them no machine holds.
    fn list_marked(pass: &mut Pass<Self>, inventory: &mut Inventory) -> Result<()> {
        for server in Cloud::of(&pass.object.spec)?.all_servers()? {
            let Some(mark) = &server.owner else { continue };
            let provider_id = format!("{ID_PREFIX}{}", server.id);
            inventory.add::<{{Name}}Machine>("server", &server.id, &server.name, mark, Some(provider_id));
        }
        Ok(())
    }
}
