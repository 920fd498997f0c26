//! What the plugin asks for beyond its own kinds. It needs no endpoint.

use crate::api::foreign::{IPAddress, IPClaim, IPPool, KubeadmControlPlane, MachineSet, Node, Pod, VolumeAttachment};
use crate::api::{data::Metal3Data, host::BareMetalHost};
use crate::names::*;
use Verb::{Create, Delete, Get, List, Patch, PatchStatus};
use capwasm_sdk::kinds::{CLUSTER_NAME_LABEL, ipam};
use capwasm_sdk::prelude::*;

/// For labels whose keys users choose.
const ANY_KEY: &str = "";

pub fn request(provider: Provider) -> Provider {
    let bmc_credentials = SecretReference::new(BareMetalHost::group_kind(), "spec.bmc.credentialsName");
    provider
        .objects(hosts())
        .objects(rule::<IPPool>(&[List]))
        .objects(pool_claims::<IPClaim>())
        .objects(rule::<IPAddress>(&[Get]))
        .objects(pool_claims::<ipam::IPAddressClaim>())
        .objects(rule::<ipam::IPAddress>(&[Get]))
        .objects(
            rule::<Machine>(&[Get, List, PatchStatus])
                .fields(&["status.conditions", "status.deprecated.v1beta1.conditions"]),
        )
        .objects(rule::<MachineSet>(&[Get]))
        .objects(rule::<KubeadmControlPlane>(&[Get]))
        .secrets(SecretRule::referenced(bmc_credentials, &[SecretVerb::EditMetadata]).labels(&[CLUSTER_NAME_LABEL]))
        .secrets(SecretRule::controlled(&[SecretVerb::Create, SecretVerb::EditMetadata]))
        .secrets(rendered_secrets("spec.metaData.name"))
        .secrets(rendered_secrets("spec.networkData.name"))
        .workload(rule::<Node>(&[Get, List, Patch]).fields(&["spec.providerID", "spec.taints"]).labels(&[ANY_KEY]))
        .workload(rule::<Pod>(&[List]))
        .workload(rule::<VolumeAttachment>(&[List]))
}

fn hosts() -> ObjectRule {
    rule::<BareMetalHost>(&[Get, List, Patch])
        .fields(&[
            "metadata.ownerReferences",
            "spec.automatedCleaningMode",
            "spec.consumerRef",
            "spec.customDeploy",
            "spec.image",
            "spec.metaData",
            "spec.networkData",
            "spec.online",
            "spec.userData",
        ])
        .labels(&[CLUSTER_NAME_LABEL, NODE_REUSE, MOVE_HIERARCHY])
        .annotations(&[HOST_PAUSED, HOST_STATUS, HOST_UNHEALTHY, HOST_REBOOT, HOST_REBOOT_REQUESTED, BLOCK_MOVE])
}

/// A restore from backup leaves them without a controller.
fn rendered_secrets(path: &str) -> SecretRule {
    SecretRule::referenced(SecretReference::new(Metal3Data::group_kind(), path), &[SecretVerb::EditMetadata])
}

fn pool_claims<K: Resource>() -> ObjectRule {
    rule::<K>(&[Get, List, Create, Patch, Delete])
        .fields(&["metadata.ownerReferences", "spec"])
        .labels(&[ANY_KEY])
        .finalizers(&[DATA_FINALIZER])
}

fn rule<K: Resource>(verbs: &[Verb]) -> ObjectRule {
    ObjectRule::new(K::group_kind(), verbs)
}
