//! The affinity groups that a VM joins.

use super::MachinePass;
use crate::api::*;
use crate::names;
use crate::{connection::Site, family};
use capwasm_sdk::{Metadata, OwnerReference, prelude::*};

/// The word in a group's name and its type, unless `spec.affinity` asks for no group.
pub fn wanted(spec: &MachineSpec) -> Result<Option<(&'static str, &'static str)>> {
    match spec.affinity.text().to_lowercase().as_str() {
        _ if !spec.affinity_group_ids.is_empty() => Ok(None),
        "" | "no" => Ok(None),
        "pro" => Ok(Some(("Pro", "host affinity"))),
        "anti" => Ok(Some(("Anti", "host anti-affinity"))),
        other => Err(Stop::permanent("InvalidSpec", format!("spec.affinity is {other:?}, not pro, anti or no"))),
    }
}

/// Makes the object of a running VM's group again if that is lost, since nothing else would delete the group.
pub fn keep_group(pass: &MachinePass, site: &Site) -> Result<()> {
    let name = pass.object.spec.affinity_ref.as_ref().and_then(|reference| reference.name.given());
    let (Some(name), Ok(Some((_, r#type)))) = (name, wanted(&pass.object.spec)) else { return Ok(()) };
    ensure_group(pass, site, name.to_owned(), r#type).map(drop)
}

pub fn group_ids(pass: &mut MachinePass, site: &Site, machine: &Object<Machine>) -> Result<Vec<String>> {
    let spec = &pass.object.spec;
    let Some((word, r#type)) = wanted(spec)? else { return Ok(spec.affinity_group_ids.clone()) };
    let name = match spec.affinity_ref.as_ref().and_then(|reference| reference.name.given()) {
        Some(name) => name.to_owned(),
        None => group_name(&pass.cluster()?, machine, word, &site.domain.name)?,
    };
    let group = ensure_group(pass, site, name, r#type)?;
    pass.update(|machine| {
        machine.spec.affinity_ref = Some(ObjectReference {
            kind: Some(CloudStackAffinityGroup::KIND.to_owned()),
            name: Some(group.name().to_owned()),
            namespace: Some(group.namespace().to_owned()),
            uid: Some(group.metadata.uid.clone()),
            ..ObjectReference::default()
        });
    })?;
    family::await_ready(&group, "WaitingForAffinityGroup", &format!("affinity group {}", group.name()))?;
    // The non-strict types end in the same words.
    let found = group.spec.r#type.text();
    if !found.ends_with(r#type) {
        let message = format!("spec.affinity asks for {}, but group {} is of type {found}", r#type, group.name());
        return Err(Stop::permanent("InvalidSpec", message));
    }
    Ok(Vec::from_iter(group.spec.id))
}

fn managing_owner(metadata: &Metadata) -> Option<&OwnerReference> {
    let kinds = ["KubeadmControlPlane", "EtcdadmCluster", "MachineSet"];
    metadata.owner_references.iter().find(|owner| kinds.contains(&owner.kind.as_str()))
}

fn group_name(cluster: &Object<Cluster>, machine: &Object<Machine>, word: &str, domain: &str) -> Result<String> {
    let owner = managing_owner(&machine.metadata).ok_or_else(|| {
        let message = "spec.affinity needs a Machine of a KubeadmControlPlane, EtcdadmCluster or MachineSet, \
                       or a name in spec.cloudstackAffinityRef";
        Stop::permanent("InvalidSpec", message)
    })?;
    let owner = if owner.kind == "MachineSet" { format!("{}-{}", owner.name, owner.uid) } else { owner.kind.clone() };
    Ok(names::affinity_group(cluster.name(), &cluster.metadata.uid, word, &owner, domain))
}

fn ensure_group(
    pass: &MachinePass,
    site: &Site,
    name: String,
    r#type: &str,
) -> Result<Object<CloudStackAffinityGroup>> {
    let (api, object_name) = (Api::<CloudStackAffinityGroup>::local().cached(), name.to_lowercase());
    if let Some(group) = api.get(&object_name)? {
        return Ok(group);
    }
    let spec = AffinityGroupSpec {
        name: Some(name),
        id: None,
        r#type: Some(r#type.to_owned()),
        failure_domain_name: Some(site.domain.name.clone()),
    };
    let mut group = family::child(pass, &object_name, spec)?;
    if let Some(owner) = managing_owner(&pass.object.metadata) {
        group.metadata.owner_references =
            vec![OwnerReference { controller: Some(true), block_owner_deletion: None, ..owner.clone() }];
    }
    let domains = Api::<CloudStackFailureDomain>::local().cached();
    if let Some(domain) = domains.get(&family::domain_object_name(pass, &site.domain.name)?)? {
        group.metadata.set_owner(domain.as_owner());
    }
    api.create(&group)
}
