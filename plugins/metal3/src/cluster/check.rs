//! What `capwasm check` looks at in a cluster.

use crate::api::{cluster::Metal3Cluster, host::BareMetalHost};
use crate::machine::label_sync_prefixes;
use crate::names::{FAILURE_DOMAIN_LABEL, LABEL_SYNC_ANNOTATION};
use capwasm_sdk::{Checklist, prelude::*};
use std::collections::BTreeSet;

pub fn run(cluster: &Object<Metal3Cluster>, list: &mut Checklist) -> Result<()> {
    if let Some(prefixes) = cluster.annotation(LABEL_SYNC_ANNOTATION) {
        list.attempt(format_args!("metadata.annotations[{LABEL_SYNC_ANNOTATION}]"), label_sync_prefixes(prefixes))?;
    }
    let mut domains = BTreeSet::new();
    for host in Api::<BareMetalHost>::local().scan(FAILURE_DOMAIN_LABEL)? {
        domains.extend(host?.label(FAILURE_DOMAIN_LABEL).map(str::to_owned));
    }
    // Where no host has the label, domains are not meant to choose hosts.
    for (index, domain) in cluster.spec.failure_domains.iter().enumerate().filter(|_| !domains.is_empty()) {
        let field = format!("spec.failureDomains[{index}].name");
        list.among(field, "BareMetalHost in failure domain", &domain.name, &domains);
    }
    Ok(())
}
