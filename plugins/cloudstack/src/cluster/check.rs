//! Checks a cluster's failure domains, and that one of them can carry its endpoint.

use super::{ClusterPass, await_endpoint};
use crate::check::Place;
use crate::failure_domain::check::{Carrier, network};
use capwasm_sdk::{Checklist, prelude::*};

pub fn cluster(pass: &ClusterPass, list: &mut Checklist) -> Result<()> {
    let (spec, mut carriers) = (&pass.object.spec, Vec::new());
    for (index, entry) in spec.failure_domains.iter().enumerate() {
        carriers.push(match Place::of_entry(pass, list, index, entry)? {
            Some(place) => network(list, &place, &spec.control_plane_endpoint.host)?,
            None => Carrier::Unknown,
        });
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
