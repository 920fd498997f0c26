//! The tags that say who made a resource and which clusters use it.

use super::NetworkPass;
use crate::api::CloudStackCluster;
use crate::client::{Client, Taggable};
use crate::{cluster::first_uid, family, names};
use capwasm_sdk::prelude::*;

pub const CREATED: &str = "created_by_CAPC";
const CLUSTER_PREFIX: &str = "CAPC_cluster_";
const ANNOTATION: &str = "cloudstack.wasm.cluster.x-k8s.io/cluster-tag";

/// The cluster in the [display text](ClusterTag::display_text) of a network or VPC, unless another cluster uses that
/// too or it was given to the user. One whose creation was cut short has no tags yet, and looks like the latter.
pub fn sole_user<'a>(resource: &impl Taggable, display_text: &'a str) -> Option<&'a str> {
    let (description, tag) = display_text.strip_suffix(')')?.rsplit_once(" (")?;
    let is_alone = resource.has_tag(CREATED) && !ClusterTag(tag.to_owned()).has_rival(resource);
    names::described_cluster(description).filter(|_| is_alone)
}

/// The tag of this cluster. The network keeps a copy, in case the CloudStackCluster is removed by force.
pub struct ClusterTag(pub String);

impl ClusterTag {
    pub fn of(pass: &NetworkPass) -> Result<Self> {
        if let Some(stored) = pass.object.annotation(ANNOTATION) {
            return Ok(Self(stored.to_owned()));
        }
        let cluster = pass.try_infra_cluster::<CloudStackCluster>()?;
        Ok(Self(format!("{CLUSTER_PREFIX}{}", cluster.as_ref().map_or("", first_uid))))
    }

    pub fn record(pass: &mut NetworkPass) -> Result<Self> {
        pass.infra_cluster::<CloudStackCluster>()?;
        let tag = Self::of(pass)?;
        pass.update(|network| drop(network.metadata.annotations.insert(ANNOTATION.to_owned(), tag.0.clone())))?;
        Ok(tag)
    }

    /// Goes into the command that creates a network or VPC, which a tag cannot.
    pub fn display_text(&self, pass: &NetworkPass) -> Result<String> {
        Ok(format!("{} ({})", family::description(pass)?, self.0))
    }

    /// Marks a resource as in use, unless it is the user's. `claimed` says that this object has just created it.
    pub fn apply(&self, client: &Client, resource: &impl Taggable, claimed: bool) -> Result<()> {
        if claimed || resource.has_tag(CREATED) { Ok(client.tag(resource, &[CREATED, &self.0])?) } else { Ok(()) }
    }

    /// Gives a resource up, and tells whether it should be deleted: the provider made it, and no other cluster uses it.
    pub fn remove<R: Taggable>(&self, client: &Client, resource: &R, claimed: bool) -> Result<bool> {
        client.untag(resource, &self.0)?;
        if let Some(rival) = self.rival(resource) {
            let (kind, id) = (R::RESOURCE_TYPE, resource.id());
            log::event("Kept", &format!("Keeping {kind} {id}, which has another cluster's tag {rival}"));
            return Ok(false);
        }
        Ok(claimed || resource.has_tag(CREATED))
    }

    pub fn has_rival(&self, resource: &impl Taggable) -> bool {
        self.rival(resource).is_some()
    }

    fn rival<'a>(&self, resource: &'a impl Taggable) -> Option<&'a str> {
        let mut keys = resource.tags().iter().map(|tag| tag.key.as_str());
        keys.find(|key| key.starts_with(CLUSTER_PREFIX) && *key != self.0)
    }
}
