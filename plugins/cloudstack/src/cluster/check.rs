//! Checks a cluster's failure domains, and that one of them can carry its endpoint.

use super::{ClusterPass, await_endpoint};
use crate::check::{Place, privileges};
use crate::failure_domain::check::{Carrier, network};
use crate::kubernetes_service;
use capwasm_sdk::{Checklist, prelude::*};

pub fn cluster(pass: &ClusterPass, list: &mut Checklist) -> Result<()> {
    let (spec, mut carriers) = (&pass.object.spec, Vec::new());
    for (index, entry) in spec.failure_domains.iter().enumerate() {
        let Some(place) = Place::of_entry(pass, list, index, entry)? else {
            carriers.push(Carrier::Unknown);
            continue;
        };
        carriers.push(network(list, &place, &spec.control_plane_endpoint.host)?);
        if index == 0 && kubernetes_service::is_wanted(pass, &pass.object) {
            place.field_needs_commands(list, "spec.syncWithACS", privileges::KUBERNETES_SERVICE)?;
        }
    }
    if carriers.iter().any(|carrier| matches!(carrier, Carrier::Able | Carrier::Unknown)) {
        return Ok(());
    }
    for carrier in &carriers {
        if let Carrier::Unable(why) = carrier {
            list.mistake("spec.controlPlaneEndpoint.host", why);
            return Ok(());
        }
    }
    // Other control planes may bring an endpoint of their own.
    if pass.cluster()?.spec.control_plane_ref.is_none_or(|it| it.kind == "KubeadmControlPlane") {
        list.attempt("spec.controlPlaneEndpoint", await_endpoint(pass))?;
    }
    Ok(())
}
