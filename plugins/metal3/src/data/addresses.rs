//! Claims on IP pools: Metal3's own, and any that follows Cluster API's contract. Either may not be installed.

use crate::api::data::Metal3Data;
use crate::api::foreign::{self, ClaimedAddress, IPClaim, IpClaimSpec};
use crate::api::machine::{Metal3Machine, refuse_if_it_has_run};
use crate::api::{Reference, meta_data::PoolReference};
use crate::names::{DATA_FINALIZER, DATA_NAME_LABEL, MOVE, POOL_NAME_LABEL};
use capwasm_sdk::api::Error;
use capwasm_sdk::kinds::ipam::{self, ClaimSpec, FAILED_CLAIM_SECONDS, IPAddressClaim};
use capwasm_sdk::kinds::{CLUSTER_NAME_LABEL, ContractReference};
use capwasm_sdk::names::label_value;
use capwasm_sdk::prelude::*;
use std::collections::BTreeMap;

const WAITING: &str = "WaitingForIPAddress";
const FAILED: &str = "IPAllocationFailed";

type Data = Object<Metal3Data>;

/// What the two kinds of claim differ in.
trait PoolClaim: Resource {
    type Address: Resource;
    /// Whether the pool can pin an address to a claim's name.
    const PREALLOCATES: bool;

    fn spec(pool: &PoolReference, data: &Data) -> Self::Spec;
    /// The names of its pool and of its address. The latter is empty until there is one.
    fn names(claim: &Object<Self>) -> (&str, &str);
    /// Why the pool gave no address, if it will not try again.
    fn failure(claim: &Object<Self>) -> Option<String>;
    fn release(claim: Object<Self>) -> Result<()>;
}

impl PoolClaim for IPClaim {
    type Address = foreign::IPAddress;
    const PREALLOCATES: bool = true;

    fn spec(pool: &PoolReference, data: &Data) -> IpClaimSpec {
        IpClaimSpec { pool: Reference::new(data.namespace(), &pool.name) }
    }

    fn names(claim: &Object<Self>) -> (&str, &str) {
        (&claim.spec.pool.name, &claim.status.address.name)
    }

    fn failure(claim: &Object<Self>) -> Option<String> {
        Some(claim.status.error_message.clone())
            .filter(|error| !error.is_empty() && claim.status.address.name.is_empty())
    }

    fn release(claim: Object<Self>) -> Result<()> {
        let is_answered = !claim.status.address.name.is_empty() || Self::failure(&claim).is_some();
        ipam::delete_metal3_claim(claim, DATA_FINALIZER, is_answered)
    }
}

impl PoolClaim for IPAddressClaim {
    type Address = ipam::IPAddress;
    const PREALLOCATES: bool = false;

    fn spec(pool: &PoolReference, data: &Data) -> ClaimSpec {
        let PoolReference { name, api_group, kind } = pool.clone();
        let cluster_name = data.label(CLUSTER_NAME_LABEL).map(str::to_owned);
        ClaimSpec { cluster_name, pool_ref: ContractReference { api_group, kind, name } }
    }

    fn names(claim: &Object<Self>) -> (&str, &str) {
        (&claim.spec.pool_ref.name, &claim.status.address_ref.name)
    }

    fn failure(claim: &Object<Self>) -> Option<String> {
        ipam::lasting_failure(claim)
    }

    fn release(claim: Object<Self>) -> Result<()> {
        ipam::give_back(claim, DATA_FINALIZER)
    }
}

pub struct Claimant<'a> {
    pub data: &'a Data,
    pub machine: &'a Object<Metal3Machine>,
    pub host: &'a str,
    /// Whether new IPClaims are named after the host.
    pub by_host_name: bool,
}

impl Claimant<'_> {
    /// An address from every pool, by pool name. All claims are made before any is waited for.
    pub fn ensure_all<'a>(
        &self,
        pools: impl Iterator<Item = &'a PoolReference>,
    ) -> Result<BTreeMap<String, ClaimedAddress>> {
        let ensure = |pool: &PoolReference| {
            let address =
                if pool.is_metal3() { self.ensure::<IPClaim>(pool) } else { self.ensure::<IPAddressClaim>(pool) };
            address.map(|address| (pool.name.clone(), address))
        };
        let mut results: Vec<_> = pools.map(ensure).collect();
        // A failure must be reported, and retried, even while another pool is merely slow.
        results.sort_by_key(|result| match result {
            Err(Stop { cause: Cause::Transient, .. }) => 0,
            Err(Stop { cause: Cause::Permanent, .. }) => 1,
            _ => 2,
        });
        results.into_iter().collect()
    }

    fn ensure<K: PoolClaim>(&self, pool: &PoolReference) -> Result<ClaimedAddress> {
        let claims = Api::<K>::local();
        let [by_data, by_host] = [self.data.name(), self.host].map(|owner| format!("{owner}-{}", pool.name));
        let claim = match claims.get(&by_data)? {
            None if K::PREALLOCATES => claims.get(&by_host)?,
            found => found,
        };
        let mut claim = match claim {
            Some(claim) => claim,
            None if K::PREALLOCATES && self.by_host_name => {
                let labels = [(DATA_NAME_LABEL, self.data.name()), (POOL_NAME_LABEL, &pool.name)];
                self.create(&by_host, pool, &labels)?
            }
            None => self.create(&by_data, pool, &[])?,
        };
        let has_run = self.machine.provider_id().is_some();
        if (has_run || !claim.is_deleting()) && belongs_to(&claim, self.data.name()) {
            adopt(self.data, &mut claim)?;
        }
        let wait = |claim: &Object<K>, why: &str| Stop::waiting(WAITING, format!("{} {} {why}", K::KIND, claim.name()));
        // Indexes and hosts are reused, so a claim of this name may be an earlier machine's, about to give up its
        // address.
        let is_ours = claim.metadata.owner_references.iter().any(|owner| owner.uid == self.data.metadata.uid);
        let is_in_use = is_ours && (self.data.spec.meta_data.is_some() || self.data.spec.network_data.is_some());
        if claim.is_deleting() && !is_in_use {
            let stop = wait(&claim, "is being deleted").after_seconds(5);
            if is_ours { K::release(claim) } else { ipam::delete_claim(claim, DATA_FINALIZER) }?;
            return Err(stop);
        }
        if !is_ours {
            return Err(wait(&claim, "belongs to something else"));
        }
        if let Some(failure) = K::failure(&claim) {
            let age = claim.metadata.creation_timestamp.map_or(0, |made| system::now().as_second() - made.as_second());
            if !has_run && !is_in_use && age >= FAILED_CLAIM_SECONDS {
                K::release(claim.clone())?;
            }
            return Err(Stop::transient(FAILED, format!("{} {}: {failure}", K::KIND, claim.name())));
        }
        let (_, name) = K::names(&claim);
        if name.is_empty() {
            return Err(wait(&claim, &format!("has no address from {} {} yet", pool.kind, pool.name)));
        }
        // Addresses are not watched, and a claim may name one a moment before it exists.
        let address =
            Api::<foreign::IPAddress>::local().of_kind(K::Address::API_VERSION, K::Address::KIND).get(name)?;
        Ok(address.ok_or_else(|| Stop::transient(WAITING, format!("IPAddress {name} not found")))?.spec)
    }

    fn create<K: PoolClaim>(&self, name: &str, pool: &PoolReference, names: &[(&str, &str)]) -> Result<Object<K>> {
        refuse_if_it_has_run(self.machine, &format!("its {} on pool {}", K::KIND, pool.name))?;
        let mut claim = Object::new(name, K::spec(pool, self.data));
        claim.metadata.labels = self.data.metadata.labels.clone();
        claim.metadata.labels.extend(names.iter().map(|&(key, name)| (key.to_owned(), label_value(name))));
        claim.metadata.labels.insert(MOVE.to_owned(), String::new());
        claim.metadata.set_owner(self.data.as_controller());
        claim.metadata.add_finalizer(DATA_FINALIZER);
        Api::local().create(&claim)
    }
}

/// Gives back every address of this data, whatever has become of its template.
pub fn release_all(data: &str) -> Result<()> {
    claims_of::<IPClaim>(data)?.into_iter().try_for_each(IPClaim::release)?;
    claims_of::<IPAddressClaim>(data)?.into_iter().try_for_each(IPAddressClaim::release)
}

/// Puts back the owner references that a restore from backup has dropped.
pub fn adopt_all(data: &Data) -> Result<()> {
    claims_of::<IPClaim>(data.name())?.iter_mut().try_for_each(|claim| adopt(data, claim))?;
    claims_of::<IPAddressClaim>(data.name())?.iter_mut().try_for_each(|claim| adopt(data, claim))
}

fn adopt<K: PoolClaim>(data: &Data, claim: &mut Object<K>) -> Result<()> {
    if claim.metadata.owner::<Metal3Data>().is_some() {
        return Ok(());
    }
    Api::local().update(claim, |claim| claim.metadata.set_owner(data.as_controller()))
}

fn claims_of<K: PoolClaim>(data: &str) -> Result<Vec<Object<K>>> {
    let is_wanted =
        |claim: &std::result::Result<_, _>| claim.as_ref().map_or(true, |claim| belongs_to::<K>(claim, data));
    match Api::<K>::local().typed_errors().scan("").and_then(|claims| claims.filter(is_wanted).collect()) {
        Err(Error::KindNotServed(_)) => Ok(Vec::new()),
        claims => Ok(claims?),
    }
}

/// A restore from backup may have dropped the owner reference.
fn belongs_to<K: PoolClaim>(claim: &Object<K>, data: &str) -> bool {
    if let Some(owner) = claim.metadata.owner::<Metal3Data>() {
        return owner.name == data;
    }
    let is_named_for_it = claim.name() == format!("{data}-{}", K::names(claim).0)
        || claim.label(DATA_NAME_LABEL) == Some(&label_value(data));
    is_named_for_it && claim.metadata.has_finalizer(DATA_FINALIZER)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    #[test]
    fn a_claim_is_released_only_by_the_data_that_made_it() {
        let is_released = |name: &str, metadata: Value| {
            let fields = json!({"metadata": metadata, "spec": {"pool": {"name": "p"}}});
            belongs_to(&crate::fixtures::object::<IPClaim>(name, fields), "t-0")
        };
        let owned_by = |name| json!({"ownerReferences": [{"apiVersion": Metal3Data::API_VERSION, "kind": "Metal3Data", "name": name}]});
        assert!(is_released("host-p", owned_by("t-0")));
        assert!(!is_released("t-0-p", owned_by("t-1")));
        assert!(is_released("t-0-p", json!({"finalizers": [DATA_FINALIZER]})));
        assert!(is_released("host-p", json!({"finalizers": [DATA_FINALIZER], "labels": {DATA_NAME_LABEL: "t-0"}})));
        assert!(!is_released("t-0-1-p", json!({"finalizers": [DATA_FINALIZER]})));
        assert!(!is_released("t-0-p", json!({})));
    }
}
