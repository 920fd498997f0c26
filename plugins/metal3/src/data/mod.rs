//! A Metal3Data takes one machine's addresses from the pools, and renders its Secrets.

mod addresses;
pub mod check;
mod meta_data;
mod network_data;
mod secrets;
mod sources;
#[cfg(test)]
mod tests;

use crate::api::data::{DataSpec, DataTemplateSpec, Metal3Data, Metal3DataClaim, Metal3DataTemplate, note_error};
use crate::api::host::BareMetalHost;
use crate::api::machine::{Metal3Machine, host_name};
use crate::api::{Reference, invalid, local, name_in};
use crate::names::{CLAIM_FINALIZER, PREALLOCATION_SETTING};
use capwasm_sdk::{kinds::CLUSTER_NAME_LABEL, prelude::*};
use serde_json::Value;
use sources::{Pools, Sources};

type DataPass = Pass<Metal3Data>;

impl Reconcile for Metal3Data {
    fn reconcile(pass: &mut DataPass) -> Result<()> {
        let result = ensure_secrets(pass);
        note_error(&mut pass.object.status.error_message, &result);
        result?;
        pass.object.status.ready = Some(true);
        Ok(())
    }

    fn delete(pass: &mut DataPass) -> Result<()> {
        // Nothing is installed from data that has not been rendered, so its claim can take another.
        let Object { spec, status, .. } = &pass.object;
        let is_rendered = status.ready == Some(true) || spec.meta_data.is_some() || spec.network_data.is_some();
        if is_rendered && let Some(claim) = holder(&pass.object)? {
            pass.object.status.ready.get_or_insert(true);
            return Err(Stop::waiting("InUse", format!("Metal3DataClaim {} still uses it", claim.name())));
        }
        addresses::release_all(pass.object.name())?;
        pass.update(|data| data.metadata.remove_finalizer(CLAIM_FINALIZER))
    }
}

/// Data that was removed by force has left its addresses claimed, which is right only while its host runs.
pub fn release_addresses_if_gone(data: &Option<Reference>) -> Result<()> {
    match name_in(data) {
        Some(name) if Api::<Metal3Data>::local().get(name)?.is_none() => addresses::release_all(name),
        _ => Ok(()),
    }
}

/// The claim that has not let go of the data.
fn holder(data: &Object<Metal3Data>) -> Result<Option<Object<Metal3DataClaim>>> {
    let name = name_in(&data.spec.claim).filter(|_| data.metadata.has_finalizer(CLAIM_FINALIZER));
    name.map_or(Ok(None), |name| Api::local().get(name))
}

/// A part of a template, which becomes one Secret.
#[derive(Clone, Copy)]
pub enum Section {
    MetaData,
    NetworkData,
}

impl Section {
    const ALL: [Self; 2] = [Self::MetaData, Self::NetworkData];

    pub fn secret_name(self, machine: &str) -> String {
        format!("{machine}-{}", self.key().to_lowercase())
    }

    fn key(self) -> &'static str {
        match self {
            Self::MetaData => "metaData",
            Self::NetworkData => "networkData",
        }
    }

    fn is_in(self, template: &DataTemplateSpec) -> bool {
        match self {
            Self::MetaData => template.meta_data.is_some(),
            Self::NetworkData => template.network_data.is_some(),
        }
    }

    fn reference(self, spec: &mut DataSpec) -> &mut Option<Reference> {
        match self {
            Self::MetaData => &mut spec.meta_data,
            Self::NetworkData => &mut spec.network_data,
        }
    }

    fn render(self, template: &DataTemplateSpec, sources: &Sources, pools: &mut Pools) -> Result<Option<Value>> {
        let rendered = match self {
            Self::MetaData => template.meta_data.as_ref().map(|part| meta_data::render(part, sources, pools)),
            Self::NetworkData => template.network_data.as_ref().map(|part| network_data::render(part, sources, pools)),
        };
        rendered.transpose().map_err(|stop| stop.context(format_args!("the template's spec.{}", self.key())))
    }
}

fn ensure_secrets(pass: &mut DataPass) -> Result<()> {
    let template = template(&pass.object)?;
    let machine = machine(&pass.object, &template)?;
    let mut spec = pass.object.spec.clone();
    let mut missing = Vec::new();
    for section in Section::ALL.into_iter().filter(|section| section.is_in(&template.spec)) {
        let recorded = local(section.reference(&mut spec), machine.namespace(), &format!("spec.{}", section.key()))?;
        let name = recorded.as_ref().map_or_else(|| section.secret_name(machine.name()), |secret| secret.name.clone());
        if !secrets::exists(&pass.object, &name, recorded.is_some())? {
            missing.push((section, name.clone()));
        }
        section.reference(&mut spec).get_or_insert_with(|| Reference::new(machine.namespace(), &name));
    }
    if !missing.is_empty() {
        pass.object.status.ready = Some(false);
        render(pass, &template, machine, &missing)?;
    }
    pass.update(|data| data.spec = spec)
}

fn template(data: &Object<Metal3Data>) -> Result<Object<Metal3DataTemplate>> {
    let template: Object<Metal3DataTemplate> = referenced(data, &data.spec.template, "spec.template")?;
    require_for_cluster(&template, data.label(CLUSTER_NAME_LABEL).unwrap_or_default())?;
    Ok(template)
}

pub fn require_for_cluster(template: &Object<Metal3DataTemplate>, cluster: &str) -> Result<()> {
    let (name, wanted) = (template.name(), &template.spec.cluster_name);
    if cluster != wanted {
        return Err(invalid(format!("Metal3DataTemplate {name} is for cluster {wanted:?}, not {cluster:?}")));
    }
    Ok(())
}

fn machine(data: &Object<Metal3Data>, template: &Object<Metal3DataTemplate>) -> Result<Object<Metal3Machine>> {
    let claim: Object<Metal3DataClaim> = referenced(data, &data.spec.claim, "spec.claim")?;
    let owner = claim.metadata.owner::<Metal3Machine>();
    let owner = owner.ok_or_else(|| invalid(format!("no Metal3Machine owns Metal3DataClaim {}", claim.name())))?;
    let machine = Api::<Metal3Machine>::local().cached().require(&owner.name)?;
    if name_in(&machine.spec.data_template) != Some(template.name()) {
        return Err(invalid(format!("spec.dataTemplate of Metal3Machine {} is not {}", owner.name, template.name())));
    }
    Ok(machine)
}

fn referenced<K: Resource>(data: &Object<Metal3Data>, reference: &Option<Reference>, field: &str) -> Result<Object<K>> {
    let reference = local(reference, data.namespace(), field)?;
    Api::local().cached().require(&reference.ok_or_else(|| invalid(format!("{field}.name is not set")))?.name)
}

fn render(
    pass: &DataPass,
    template: &Object<Metal3DataTemplate>,
    metal3_machine: Object<Metal3Machine>,
    missing: &[(Section, String)],
) -> Result<()> {
    let data = &pass.object;
    let host =
        host_name(&metal3_machine).map(|name| Api::<BareMetalHost>::local().cached().require(name)).transpose()?;
    let Some(host) = host.filter(|host| host.spec.is_consumed_by(&metal3_machine) && !metal3_machine.is_deleting())
    else {
        let message = format!("Metal3Machine {} has no host", metal3_machine.name());
        return Err(Stop::waiting("WaitingForBareMetalHost", message));
    };
    let sources = Sources { index: data.spec.index.unwrap_or(0), machine: pass.machine()?, metal3_machine, host };

    // A dry run finds the pools, and the template's faults before any address is taken.
    let mut pools = Pools::default();
    for section in Section::ALL {
        section.render(&template.spec, &sources, &mut pools)?;
    }
    let claimant = addresses::Claimant {
        data,
        machine: &sources.metal3_machine,
        host: sources.host.name(),
        by_host_name: pass.is_on(PREALLOCATION_SETTING),
    };
    pools.addresses = claimant.ensure_all(pools.used.values())?;

    let mut documents = Vec::new();
    for (section, name) in missing {
        documents.push((section.key(), name, yaml(section.render(&template.spec, &sources, &mut pools)?.into())?));
    }
    let cluster = template.label(CLUSTER_NAME_LABEL).unwrap_or(&template.spec.cluster_name);
    documents.into_iter().try_for_each(|(key, name, text)| secrets::create(data, name, cluster, key, &text))
}

/// All text is quoted: readers use YAML 1.1, in which `no`, `010` and some MAC addresses are not text.
fn yaml(mut document: Value) -> Result<String> {
    document.sort_all_objects();
    let options = serde_saphyr::ser_options! { quote_all: true, prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(&document, options).map_err(|error| invalid(error.to_string()))
}
