//! Keeps a Node's labels under chosen prefixes equal to its host's.

use super::MachinePass;
use crate::api::{cluster::Metal3Cluster, foreign::Node, host::Host, invalid};
use crate::names::{HOST_PAUSED, LABEL_SYNC_ANNOTATION};
use capwasm_sdk::{names::is_object_name, prelude::*};
use std::collections::BTreeMap;

const SYNCED: &str = "NodeLabelsSynced";
const PERIOD_SECONDS: u32 = 60;

type Labels = BTreeMap<String, String>;

/// A failure shows in its own condition: the machine is ready all the same.
pub fn run(pass: &mut MachinePass, cluster: &Object<Metal3Cluster>, host: &Host) -> Result<()> {
    let Some(annotation) = cluster.annotation(LABEL_SYNC_ANNOTATION) else {
        pass.clear_condition(SYNCED);
        return Ok(());
    };
    let Some(node) = pass.machine()?.status.node_ref.filter(|_| host.annotation(HOST_PAUSED).is_none()) else {
        return Ok(());
    };
    pass.recheck_after_seconds(PERIOD_SECONDS);
    let result = pass.track(SYNCED, "Synced", |_| {
        let (prefixes, nodes) = (prefixes(annotation)?, Api::<Node>::workload());
        let mut node = nodes.require(&node.name)?;
        nodes.update(&mut node, |node| sync(&prefixes, &host.metadata.labels, &mut node.metadata.labels))
    });
    if result.is_err_and(|stop| stop.is_contention()) {
        pass.recheck_after_seconds(1);
    }
    Ok(())
}

pub fn prefixes(annotation: &str) -> Result<Vec<&str>> {
    let prefixes: Vec<_> = annotation.split(',').map(str::trim).filter(|prefix| !prefix.is_empty()).collect();
    match prefixes.iter().find(|prefix| !is_object_name(prefix)) {
        Some(bad) => {
            Err(invalid(format!("the Metal3Cluster's {LABEL_SYNC_ANNOTATION}: {bad:?} is not a DNS subdomain")))
        }
        None => Ok(prefixes),
    }
}

fn sync(prefixes: &[&str], host: &Labels, node: &mut Labels) {
    let is_synced = |key: &str| key.split_once('/').is_some_and(|(prefix, _)| prefixes.contains(&prefix));
    node.retain(|key, _| !is_synced(key));
    node.extend(host.clone().into_iter().filter(|(key, _)| is_synced(key)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn prefixes_are_trimmed_and_one_bad_prefix_spoils_all() {
        assert_eq!(prefixes(" a.io , b-2.example.com,"), Ok(vec!["a.io", "b-2.example.com"]));
        for bad in ["A.io", "a..io", "-a.io", "a.io/", "a_b", &"a".repeat(254)] {
            assert!(prefixes(&format!("a.io,{bad}")).unwrap_err().message.contains(&format!("{bad:?}")));
        }
    }

    fn labels() -> impl Strategy<Value = Labels> {
        prop::collection::btree_map(r"(a\.io/|b\.a\.io/|a\.io|)[xy]", "[12]", 0..6)
    }

    proptest! {
        #![proptest_config(crate::fixtures::fixed_seed())]

        #[test]
        fn labels_with_the_prefix_come_from_the_host_and_all_others_stay(host in labels(), before in labels()) {
            let mut after = before.clone();
            sync(&["a.io"], &host, &mut after);
            for key in host.keys().chain(before.keys()).chain(after.keys()) {
                let source = if key.starts_with("a.io/") { &host } else { &before };
                prop_assert_eq!(after.get(key), source.get(key));
            }
        }
    }
}
