//! Addresses from Cluster API's IP address management.
//!
//! Call [`Provider::ip_address_claims`](crate::Provider::ip_address_claims), and mark
//! the claiming kind `woken_by::<IPAddressClaim>()`.
//!
//! ```
//! use capwasm_sdk::kinds::{ContractReference, ipam::{ClaimSet, Lease}};
//! use capwasm_sdk::prelude::*;
//!
//! const FINALIZER: &str = "examplemachine.infrastructure.cluster.x-k8s.io/address";
//!
//! fn claims<K: Resource>(pass: &Pass<K>, pool: ContractReference) -> Result<ClaimSet> {
//!     ClaimSet::new(pass, FINALIZER, [(pass.object.name().to_owned(), pool)])
//! }
//!
//! fn before_the_server_is_made(claims: &ClaimSet) -> Result<Vec<Lease>> {
//!     claims.require()
//! }
//!
//! fn once_the_server_is_gone(claims: &ClaimSet) -> Result<()> {
//!     claims.release(|_| false)
//! }
//! ```

use super::{CLUSTER_NAME_LABEL, ContractReference, NameReference, cluster_selector};
use crate::descriptor::{ObjectRule, Verb};
use crate::{Api, Empty, Metadata, Object, OwnerReference, Pass, Resource, Result, Stop, log, resource, system};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Metal3's address manager never looks at a claim again once it has failed, so one that is this old is made anew.
pub const FAILED_CLAIM_SECONDS: i64 = 120;
/// A claim that Metal3's address manager has ignored for this long has no pool, or the manager does not run.
const ANSWER_SECONDS: i64 = 120;
const METAL3_GROUP: &str = "ipam.metal3.io";
const HELD: &str = "AddressesHeld";
const NOT_HELD: &str = "AddressNotHeld";
const WAITING: &str = "WaitingForIPAddress";

resource!(
    /// A request for one address from a pool.
    IPAddressClaim, "ipam.cluster.x-k8s.io/v1beta2", ClaimSpec, ClaimStatus
);

resource!(
    /// An address that a pool gave to a claim.
    IPAddress, "ipam.cluster.x-k8s.io/v1beta2", Lease, Empty
);

/// The spec of an [`IPAddressClaim`], which can never change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSpec {
    /// How the pool's controller learns of a pause.
    pub cluster_name: Option<String>,
    /// The pool.
    pub pool_ref: ContractReference,
}

/// The status of an [`IPAddressClaim`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimStatus {
    /// The [`IPAddress`], once there is one.
    pub address_ref: NameReference,
}

/// The spec of an [`IPAddress`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lease {
    /// The address, without a prefix length.
    pub address: String,
    /// The prefix length.
    pub prefix: u8,
    /// The gateway, if the pool has one.
    pub gateway: Option<String>,
}

pub(crate) fn rules(finalizer: &str) -> [ObjectRule; 2] {
    let verbs = [Verb::Get, Verb::List, Verb::Create, Verb::Patch, Verb::Delete];
    let claims = ObjectRule::new(IPAddressClaim::group_kind(), &verbs)
        .fields(&["spec", "metadata.ownerReferences"])
        .labels(&[CLUSTER_NAME_LABEL])
        .finalizers(&[finalizer]);
    [claims, ObjectRule::new(IPAddress::group_kind(), &[Verb::Get])]
}

/// One address that an object needs.
pub struct Claim<'a> {
    /// Derive it from the owner's name, so that a retry finds the claim.
    pub name: &'a str,
    /// The pool to draw from.
    pub pool: ContractReference,
    /// The Cluster's name.
    pub cluster: &'a str,
    /// From [`Object::as_controller`].
    pub owner: OwnerReference,
    /// Keeps the address until [`release`].
    pub finalizer: &'a str,
}

impl Claim<'_> {
    /// Creates the claim, or restores its owner and finalizer. Returns the address once the pool has given one.
    ///
    /// # Errors
    ///
    /// `IPAllocationFailed` if the pool has given up on the claim. It is then made anew after a while.
    pub fn ensure(self) -> Result<Option<Lease>> {
        self.ask(true, None)
    }

    /// Like [`Claim::ensure`], but makes no claim that is missing: a server that has booted would not take its address.
    pub fn keep(self) -> Result<Option<Lease>> {
        self.ask(false, None)
    }

    fn ask(self, may_create: bool, metadata: Option<&Metadata>) -> Result<Option<Lease>> {
        let claims = Api::<IPAddressClaim>::local();
        let adopt = |claim: &mut Object<IPAddressClaim>| {
            claim.metadata.labels.insert(CLUSTER_NAME_LABEL.to_owned(), self.cluster.to_owned());
            claim.metadata.set_owner(self.owner.clone());
            claim.metadata.add_finalizer(self.finalizer);
        };
        let Some(mut claim) = Api::<IPAddressClaim>::local().cached().get(self.name)? else {
            if !may_create {
                return Ok(None);
            }
            let spec = ClaimSpec { cluster_name: Some(self.cluster.to_owned()), pool_ref: self.pool.clone() };
            let mut claim = Object::new(self.name, spec);
            claim.metadata = Metadata { name: self.name.to_owned(), ..metadata.cloned().unwrap_or_default() };
            adopt(&mut claim);
            return claims.create(&claim).map(|_| None);
        };
        if let Some(other) = other_owner(&claim, &self.owner) {
            let message = format!("IPAddressClaim {} belongs to {} {}", self.name, other.kind, other.name);
            return Err(Stop::waiting("IPAddressClaimInUse", message));
        }
        if !claim.is_deleting() {
            claims.update(&mut claim, adopt)?;
        } else if !claim.metadata.has_finalizer(self.finalizer) {
            // Its address is about to return to the pool; a new claim follows once it has gone.
            return Ok(None);
        } else if may_create && claim.status.address_ref.name.is_empty() {
            // No pool answers a claim that is being deleted.
            return give_back(claim, self.finalizer).map(|()| None);
        }
        let address = &claim.status.address_ref.name;
        if address.is_empty() {
            let Some(failure) = lasting_failure(&claim).filter(|_| may_create) else { return Ok(None) };
            let made = claim.metadata.creation_timestamp.unwrap_or_default();
            if system::now().duration_since(made).as_secs() >= FAILED_CLAIM_SECONDS {
                give_back(claim, self.finalizer)?;
            }
            return Err(Stop::transient("IPAllocationFailed", format!("IPAddressClaim {}: {failure}", self.name)));
        }
        match Api::<IPAddress>::local().get(address)? {
            Some(address) => Ok(Some(address.spec)),
            None => Err(Stop::transient(WAITING, format!("IPAddress {address} not found"))),
        }
    }
}

/// Why a claim has no address, if its pool will not try again.
pub fn lasting_failure(claim: &Object<IPAddressClaim>) -> Option<String> {
    let is_final = claim.spec.pool_ref.api_group == METAL3_GROUP && claim.status.address_ref.name.is_empty();
    claim.condition("Ready").filter(|ready| is_final && ready.status == "False").map(|ready| ready.message)
}

/// All the addresses that one object needs.
pub struct ClaimSet {
    wanted: Vec<(String, ContractReference)>,
    owner: OwnerReference,
    cluster: Option<String>,
    finalizer: &'static str,
    metadata: Vec<Metadata>,
}

impl ClaimSet {
    /// `wanted` has each claim's name and pool. Derive the names from the object's, so that a retry finds the claims.
    pub fn new<K: Resource>(
        pass: &Pass<K>,
        finalizer: &'static str,
        wanted: impl IntoIterator<Item = (String, ContractReference)>,
    ) -> Result<Self> {
        let cluster = match pass.object.cluster_name() {
            Some(name) => Some(name.to_owned()),
            None => pass.try_cluster()?.map(|cluster| cluster.metadata.name),
        };
        let (wanted, owner) = (wanted.into_iter().collect(), pass.object.as_controller());
        Ok(Self { wanted, owner, cluster, finalizer, metadata: Vec::new() })
    }

    /// Has new claims start with these labels and annotations, in the order of `wanted`. The plugin must ask for their
    /// prefixes too.
    pub fn with_metadata(self, metadata: impl IntoIterator<Item = Metadata>) -> Self {
        Self { metadata: metadata.into_iter().collect(), ..self }
    }

    /// Makes every claim, and returns the addresses so far, in the order of `wanted`.
    pub fn ensure(&self) -> Result<Vec<Option<Lease>>> {
        self.ask(true)
    }

    /// Like [`ClaimSet::ensure`], but waits until every pool has answered.
    pub fn require(&self) -> Result<Vec<Lease>> {
        let leases = self.ensure()?.into_iter().zip(&self.wanted);
        let wait = |(name, pool): &(String, ContractReference)| {
            Stop::waiting(WAITING, format!("IPAddressClaim {name} has no address from {} {} yet", pool.kind, pool.name))
        };
        leases.map(|(lease, wanted)| lease.ok_or_else(|| wait(wanted))).collect()
    }

    /// For a server that has booted: restores owners and finalizers, and makes no claim. See [`Claim::keep`].
    pub fn keep(&self) -> Result<Vec<Option<Lease>>> {
        self.ask(false)
    }

    /// [`ClaimSet::keep`], with a Warning Event and the condition `AddressesHeld` if a claim or its address is missing.
    pub fn keep_or_warn<K: Resource>(&self, pass: &mut Pass<K>) -> Result<Vec<Option<Lease>>> {
        let (leases, earlier) = (self.keep()?, pass.object.condition(HELD));
        let Some(lost) = leases.iter().position(Option::is_none) else {
            earlier.inspect(|_| pass.clear_condition(HELD));
            return Ok(leases);
        };
        let message = format!(
            "IPAddressClaim {} is missing or has no address, so its pool may give the server's to another. Restore the \
             claim and its IPAddress, or replace the Machine",
            self.wanted[lost].0
        );
        if earlier.is_none_or(|earlier| earlier.message != message) {
            log::warning_event(NOT_HELD, &message);
        }
        pass.mark_false(HELD, NOT_HELD, message);
        Ok(leases)
    }

    /// Gives every address back. Call it only once the server is gone.
    ///
    /// That covers the claims that the spec no longer names: those that the object owns, and those without an owner, as
    /// after a restore, whose name `is_own` accepts.
    pub fn release(&self, is_own: impl Fn(&str) -> bool) -> Result<()> {
        let mut names = BTreeSet::from_iter(self.wanted.iter().map(|(name, _)| name.clone()));
        let selector = self.cluster.as_deref().map(cluster_selector).unwrap_or_default();
        for claim in Api::<IPAddressClaim>::local().cached().scan(&selector)? {
            let claim = claim?;
            if claim.metadata.has_owner(&self.owner) || is_own(claim.name()) {
                names.insert(claim.metadata.name);
            }
        }
        names.iter().try_for_each(|name| release(name, &self.owner, self.finalizer))
    }

    /// Every claim is asked for before any failure is returned.
    fn ask(&self, may_create: bool) -> Result<Vec<Option<Lease>>> {
        let answers = self.wanted.iter().enumerate().map(|(index, (name, pool))| {
            let cluster = self.cluster.as_deref();
            let cluster = cluster.ok_or_else(|| Stop::waiting("WaitingForCluster", "its Cluster is not there"))?;
            Claim { name, pool: pool.clone(), cluster, owner: self.owner.clone(), finalizer: self.finalizer }
                .ask(may_create, self.metadata.get(index))
        });
        Vec::from_iter(answers).into_iter().collect()
    }
}

/// The names of an owner's claims, among those of one Cluster or else of the namespace. [`release`] these besides the
/// ones that the spec names: a pool may have left the spec, and a restore may have dropped an owner reference.
pub fn owned_by(owner: &OwnerReference, cluster: Option<&str>) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for claim in Api::<IPAddressClaim>::local().cached().scan(&cluster.map(cluster_selector).unwrap_or_default())? {
        let claim = claim?;
        if claim.metadata.has_owner(owner) {
            names.push(claim.metadata.name);
        }
    }
    Ok(names)
}

/// Gives an address back. Call it only once the server is gone. A missing claim, or another object's, is left alone.
pub fn release(name: &str, owner: &OwnerReference, finalizer: &str) -> Result<()> {
    match Api::<IPAddressClaim>::local().get(name)? {
        Some(claim) if other_owner(&claim, owner).is_none() => give_back(claim, finalizer),
        _ => Ok(()),
    }
}

/// [`release`] for a claim that has been read already.
pub fn give_back(claim: Object<IPAddressClaim>, finalizer: &str) -> Result<()> {
    let is_answered = !claim.status.address_ref.name.is_empty() || lasting_failure(&claim).is_some();
    if claim.spec.pool_ref.api_group == METAL3_GROUP {
        delete_metal3_claim(claim, finalizer, is_answered)
    } else {
        delete_claim(claim, finalizer)
    }
}

/// Takes the finalizer off a claim of any kind, and deletes it. If it has changed since it was read, as when it has
/// just been given an address, the pass ends and runs again.
pub fn delete_claim<K: Resource>(mut claim: Object<K>, finalizer: &str) -> Result<()> {
    Api::local().update(&mut claim, |claim| claim.metadata.remove_finalizer(finalizer))?;
    Api::local().delete(&claim)
}

/// [`delete_claim`] for a pool of Metal3's address manager. `is_answered` says whether the claim shows an address or
/// a failure.
///
/// That manager takes an address first, and only then puts its own finalizer on the claim. If the claim is deleted in
/// between, the address is never freed. So this waits for the answer to a new claim. If someone has deleted the claim
/// already, it makes another of the same name, to which the manager gives that same address.
pub fn delete_metal3_claim<K: Resource>(claim: Object<K>, finalizer: &str, is_answered: bool) -> Result<()> {
    let Metadata { creation_timestamp, deletion_timestamp, finalizers, .. } = &claim.metadata;
    let lifetime =
        deletion_timestamp.unwrap_or_else(system::now).duration_since(creation_timestamp.unwrap_or_default());
    let manager_will_free_it =
        finalizers.iter().any(|other| other.contains(METAL3_GROUP)) || (is_answered && !claim.is_deleting());
    if manager_will_free_it || lifetime.as_secs() >= ANSWER_SECONDS || !claim.metadata.has_finalizer(finalizer) {
        return delete_claim(claim, finalizer);
    }
    let message = format!("{} {} is deleted once its pool has answered, or after two minutes", K::KIND, claim.name());
    // The name is free for a successor only once the garbage collector has let go.
    if claim.is_deleting() && !claim.metadata.has_finalizer("foregroundDeletion") {
        // With an owner that is being deleted, the garbage collector would delete this one too.
        let mut successor = claim.clone();
        successor.metadata.owner_references.clear();
        successor.metadata.finalizers = vec![finalizer.to_owned()];
        delete_claim(claim, finalizer)?;
        Api::local().create(&successor)?;
    }
    Err(Stop::waiting(WAITING, message).after_seconds(5))
}

fn other_owner<'a>(claim: &'a Object<IPAddressClaim>, owner: &OwnerReference) -> Option<&'a OwnerReference> {
    let is_rival = |other: &&OwnerReference| other.controller == Some(true) || other.kind == owner.kind;
    claim.metadata.owner_references.iter().filter(is_rival).find(|other| !other.names_same_object(owner))
}
