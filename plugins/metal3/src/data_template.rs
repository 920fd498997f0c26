//! A Metal3DataTemplate lists the indexes in use, and stays for as long as anything needs it.

use crate::api::data::{IndexEntry, Metal3Data, Metal3DataClaim, Metal3DataTemplate};
use crate::api::{Time, name_in};
use crate::names::MACHINE_FINALIZER;
use capwasm_sdk::{Checklist, prelude::*};

/// Each write to a template wakes all its claims and data, so the list lags rather than change with every machine.
const SECONDS_BETWEEN_WRITES: u32 = 15;

impl Reconcile for Metal3DataTemplate {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        let cluster = pass.cluster()?;
        if !cluster.is_deleting() {
            pass.update(|template| template.metadata.set_owner(cluster.as_owner()))?;
        }
        publish(pass, indexes(pass.object.name(), Api::local().cached())?);
        Ok(())
    }

    fn delete(pass: &mut Pass<Self>) -> Result<()> {
        // Claims first: a Metal3Data is only ever made for a claim that exists.
        let claim = live_claim(pass.object.name())?;
        let indexes = indexes(pass.object.name(), Api::local())?;
        let user = claim.or_else(|| indexes.first().map(|entry| entry.name.clone()));
        publish(pass, indexes);
        match user {
            Some(claim) => Err(Stop::waiting("InUse", format!("Metal3DataClaim {claim} still uses it"))),
            None => Ok(()),
        }
    }

    fn check(pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        crate::data::check::run(&pass.object, list);
        Ok(())
    }
}

fn indexes(template: &str, datas: Api<Metal3Data>) -> Result<Vec<IndexEntry>> {
    let mut indexes = Vec::new();
    for data in datas.scan("")? {
        let data = data?;
        if name_in(&data.spec.template) == Some(template) {
            let name = name_in(&data.spec.claim).unwrap_or(data.name()).to_owned();
            indexes.push(IndexEntry { name, index: data.spec.index.unwrap_or(0) });
        }
    }
    indexes.sort_by_key(|entry| entry.index);
    Ok(indexes)
}

fn publish(pass: &mut Pass<Metal3DataTemplate>, indexes: Vec<IndexEntry>) {
    let (status, now) = (&mut pass.object.status, Time::now());
    if status.indexes == indexes {
        return;
    }
    let age = status.last_updated.and_then(|then| u32::try_from(now.0.as_second() - then.0.as_second()).ok());
    match age.filter(|age| *age < SECONDS_BETWEEN_WRITES) {
        Some(age) => pass.recheck_after_seconds(SECONDS_BETWEEN_WRITES - age),
        None => (status.indexes, status.last_updated) = (indexes, Some(now)),
    }
}

fn live_claim(template: &str) -> Result<Option<String>> {
    for claim in Api::<Metal3DataClaim>::local().scan("")? {
        let claim = claim?;
        let is_live = !claim.is_deleting() || claim.metadata.has_finalizer(MACHINE_FINALIZER);
        if is_live && name_in(&claim.spec.template) == Some(template) {
            return Ok(Some(claim.metadata.name));
        }
    }
    Ok(None)
}
