//! CloudStackMachineTemplate: what its machines would offer, for scaling from zero.

use crate::api::{CloudStackCluster, CloudStackMachineTemplate, MachineSpec, OptionalText};
use crate::client::records::Template;
use crate::machine::{Size, template_and_offering};
use crate::{check::Place, connection::Site};
use capwasm_sdk::{Capacity, Checklist, prelude::*};

impl Reconcile for CloudStackMachineTemplate {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        let (spec, cluster) = (&pass.object.spec.template.spec, pass.infra_cluster::<CloudStackCluster>()?);
        let site = Site::open(pass, failure_domain(spec, &cluster))?;
        let size = Size::of(&site.client.service_offering((&spec.offering).into(), Some(&site.zone_id))?, spec);
        let image = site.client.template((&spec.template).into(), Some(&site.zone_id))?;
        pass.set_capacity(capacity(&size, &image));
        Ok(())
    }

    /// The rest is checked on the machines that stand in for it.
    fn check(pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        let Some(cluster) = pass.try_infra_cluster::<CloudStackCluster>()? else { return Ok(()) };
        let spec = &pass.object.spec.template.spec;
        let place = Place::named(pass, list, "spec.template.spec.failureDomainName", failure_domain(spec, &cluster))?;
        place.map_or(Ok(()), |place| template_and_offering(list, &place, "spec.template.spec", spec).map(drop))
    }
}

fn failure_domain<'a>(spec: &'a MachineSpec, cluster: &'a Object<CloudStackCluster>) -> &'a str {
    let first = cluster.spec.failure_domains.first().map(|entry| entry.name.as_str());
    spec.failure_domain_name.given().or(first).unwrap_or_default()
}

fn capacity(size: &Size, image: &Template) -> Capacity {
    let amounts = [("cpu", size.cpus, ""), ("memory", size.memory_mib, "Mi")];
    let known = amounts.into_iter().filter(|&(_, amount, _)| amount > 0);
    let architecture = match image.arch.as_str() {
        "x86_64" => Some("amd64"),
        "aarch64" => Some("arm64"),
        "s390x" => Some("s390x"),
        _ => None,
    };
    Capacity {
        resources: known.map(|(name, amount, unit)| (name.to_owned(), format!("{amount}{unit}"))).collect(),
        architecture: architecture.map(str::to_owned),
        operating_system: Some(if image.ostypename.contains("Windows") { "windows" } else { "linux" }.to_owned()),
    }
}
