//! What the plugin asks its grant for.

use crate::api::{ProxmoxCluster, ZONE_LABEL};
use crate::connection::{SECRET_FINALIZER, SHARED_SECRET, UPSTREAM_NAMESPACE};
use crate::machine::CLAIM_FINALIZER;
use crate::pools::{ANNOTATIONS, GlobalInClusterIPPool, InClusterIPPool, PLAIN_METRIC};
use capwasm_sdk::kinds::CLUSTER_NAME_LABEL;
use capwasm_sdk::kinds::ipam::{IPAddress, IPAddressClaim};
use capwasm_sdk::prelude::*;

pub fn ask(provider: Provider) -> Provider {
    let claims = ObjectRule::new(
        IPAddressClaim::group_kind(),
        &[Verb::Get, Verb::List, Verb::Create, Verb::Patch, Verb::Delete],
    )
    .fields(&["spec", "metadata.ownerReferences"])
    .labels(&[CLUSTER_NAME_LABEL, ZONE_LABEL])
    .annotations(&[ANNOTATIONS])
    .finalizers(&[CLAIM_FINALIZER]);
    let pools = ObjectRule::new(InClusterIPPool::group_kind(), &[Verb::Get, Verb::Create, Verb::Patch])
        .fields(&["spec", "metadata.ownerReferences"])
        .labels(&[ZONE_LABEL])
        .annotations(&[ANNOTATIONS, PLAIN_METRIC]);
    let reference =
        SecretReference::new(ProxmoxCluster::group_kind(), "spec.credentialsRef.name").namespace_field("namespace");
    provider
        .endpoint("Each Proxmox VE API that a Secret names", None)
        .reads(capwasm_proxmox_common::client::reads)
        .objects(claims)
        .objects(ObjectRule::new(IPAddress::group_kind(), &[Verb::Get]))
        .objects(pools)
        .objects(ObjectRule::new(GlobalInClusterIPPool::group_kind(), &[Verb::Get]))
        .secrets(
            SecretRule::referenced(reference, &[SecretVerb::Read, SecretVerb::EditMetadata])
                .finalizers(&[SECRET_FINALIZER]),
        )
        .secrets(SecretRule::named(SHARED_SECRET, &[SecretVerb::Read]).in_namespace(UPSTREAM_NAMESPACE))
}
