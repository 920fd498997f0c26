//! Pauses hosts with their Cluster, so that `clusterctl move` can take them without baremetal-operator reacting.

use super::{MachinePass, held_host, saved_status};
use crate::api::host::Host;
use crate::names::{BLOCK_MOVE, HOST_PAUSED, HOST_PAUSED_BY_US};
use capwasm_sdk::{kinds::CLUSTER_NAME_LABEL, prelude::*};

/// Only the Cluster's pause reaches the host, not an annotation on the machine alone.
pub fn follow_cluster(pass: &MachinePass) -> Result<()> {
    let Some(cluster) = pass.try_cluster()? else { return Ok(()) };
    let Some(mut host) = held_host(&pass.object)? else { return Ok(()) };
    if cluster.spec.paused {
        // A pause would stop baremetal-operator halfway. The machine holds the move back meanwhile.
        if host.status.is_being_serviced() && host.annotation(HOST_PAUSED).is_none() {
            let message = format!("BareMetalHost {} is being serviced, and is paused afterwards", host.name());
            return Err(Stop::waiting("WaitingForBareMetalHost", message));
        }
        let paused = Api::local().update(&mut host, |host| {
            saved_status::reconstruct(&pass.object, host);
            impose(host);
        });
        paused.map_err(|stop| stop.with_reason("BareMetalHostPauseAnnotationSetFailed"))
    } else {
        let resumed = Api::local().update(&mut host, |host| lift(host, cluster.name()));
        resumed.map_err(|stop| stop.with_reason("BareMetalHostPauseAnnotationRemoveFailed"))
    }
}

/// Lets clusterctl go on, now that the host is paused. A host that moved before then would arrive without its status,
/// and be installed again.
pub fn unblock_move(pass: &mut MachinePass) -> Result<()> {
    if !pass.try_cluster()?.is_some_and(|cluster| cluster.spec.paused) {
        return Ok(());
    }
    pass.update(|machine| machine.metadata.annotations.retain(|key, _| key != BLOCK_MOVE))
}

/// The status is saved whoever has paused the host: that pause may be lifted after the move.
fn impose(host: &mut Host) {
    saved_status::save(host);
    host.metadata.annotations.remove(BLOCK_MOVE);
    host.metadata.annotations.entry(HOST_PAUSED.to_owned()).or_insert_with(|| HOST_PAUSED_BY_US.to_owned());
}

/// Ends a pause that the provider imposed for this cluster, and no other.
pub fn lift(host: &mut Host, cluster: &str) {
    if host.annotation(HOST_PAUSED) == Some(HOST_PAUSED_BY_US) && host.label(CLUSTER_NAME_LABEL) == Some(cluster) {
        host.metadata.annotations.remove(HOST_PAUSED);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixtures::host, names::HOST_STATUS};
    use serde_json::json;

    #[test]
    fn pausing_saves_the_status_and_unblocks_the_move() {
        let status = json!({"poweredOn": true});
        let mut host = host("h", json!({"metadata": {"annotations": {BLOCK_MOVE: ""}}, "status": status}));
        impose(&mut host);
        let expected = json!({HOST_PAUSED: HOST_PAUSED_BY_US, HOST_STATUS: r#"{"poweredOn":true}"#});
        assert_eq!(json!(host.metadata.annotations), expected);
    }

    #[test]
    fn a_pause_by_somebody_else_is_neither_replaced_nor_lifted() {
        for (value, cluster) in [("maintenance", "c"), (HOST_PAUSED_BY_US, "other")] {
            let metadata = json!({"annotations": {HOST_PAUSED: value}, "labels": {CLUSTER_NAME_LABEL: cluster}});
            let mut host = host("h", json!({"metadata": metadata}));
            impose(&mut host);
            lift(&mut host, "c");
            assert_eq!(host.annotation(HOST_PAUSED), Some(value));
            assert!(host.annotation(HOST_STATUS).is_some());
        }
    }
}
