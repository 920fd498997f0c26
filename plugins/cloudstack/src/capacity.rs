//! CloudStackMachineTemplate: what its machines would offer, for scaling from zero.

use crate::api::{CloudStackCluster, CloudStackMachineTemplate, OptionalText};
use crate::client::records::Template;
use crate::{connection::Site, machine::Size};
use capwasm_sdk::{Capacity, Checklist, prelude::*};

impl Reconcile for CloudStackMachineTemplate {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        let (spec, cluster) = (&pass.object.spec.template.spec, pass.infra_cluster::<CloudStackCluster>()?);
        let first = cluster.spec.failure_domains.first().map(|entry| entry.name.as_str());
        let site = Site::open(pass, spec.failure_domain_name.given().or(first).unwrap_or_default())?;
        let size = Size::of(&site.client.service_offering((&spec.offering).into(), Some(&site.zone_id))?, spec);
        let image = site.client.template((&spec.template).into(), Some(&site.zone_id))?;
        pass.set_capacity(capacity(&size, &image));
        Ok(())
    }

    /// The machines that stand in for it are checked.
    fn check(_: &mut Pass<Self>, _: &mut Checklist) -> Result<()> {
        Ok(())
    }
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
