//! Whether the host is alive: its Leases and its pods.

use super::troubles::{State, Trouble, cause_of, is_older, time};
use crate::leases::{self, Lease};
use crate::management::Management;
use capwasm_contract::{Cause, ObjectExt, Selector, TreeExt, items, text};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::ObjectStore;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use std::time::Duration;

#[derive(Default, Serialize)]
pub struct Host {
    pub namespace: String,
    pub leases: Vec<Lease>,
    pub pods: Vec<Pod>,
    /// Each kind that could not be listed, and why.
    #[serde(skip)]
    unread: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pod {
    pub name: String,
    pub is_ready: bool,
    pub restarts: u64,
    /// Why a container last ended, such as OOMKilled, and when.
    pub last_exit: Option<String>,
    pub last_exit_time: Option<Timestamp>,
    pub created: Option<Timestamp>,
    #[serde(skip)]
    pub object: Value,
}

pub fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    ["initContainerStatuses", "containerStatuses"].into_iter().flat_map(|list| items(&pod["status"][list]))
}

impl Pod {
    fn of(object: Value) -> Self {
        let exits =
            containers(&object).map(|container| &container["lastState"]["terminated"]).filter(|exit| exit.is_object());
        let exit = exits.max_by_key(|exit| time(&exit["finishedAt"]));
        Self {
            name: object.name().to_owned(),
            is_ready: cause_of(&object, "Ready", &["True"]).is_some(),
            restarts: containers(&object).filter_map(|container| container["restartCount"].as_u64()).sum(),
            last_exit: exit.map(|exit| format!("{}, code {}", text(&exit["reason"]), exit["exitCode"])),
            last_exit_time: exit.and_then(|exit| time(&exit["finishedAt"])),
            created: object.created(),
            object,
        }
    }

    /// A pod that is new or on its way out is part of a rollout.
    fn trouble(&self, now: Timestamp, grace: Duration) -> Option<Trouble> {
        let pod = &self.object;
        let is_over = pod.is_deleting() || matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed");
        let has_just_crashed = !is_older(self.last_exit_time, now, grace);
        let cause = if is_over || (self.is_ready && !has_just_crashed) {
            return None;
        } else if self.is_ready {
            (Cause::new("Restarted", format!("it ended with {}", self.last_exit.as_deref()?)), self.last_exit_time)
        } else {
            let unready =
                cause_of(pod, "PodScheduled", &["False"]).or_else(|| cause_of(pod, "Ready", &["False", "Unknown"]));
            let (general, since) =
                unready.unwrap_or_else(|| (Cause::new("Pending", "it has not started"), self.created));
            let waiting = containers(pod)
                .map(|container| &container["state"]["waiting"])
                .find(|state| state.text_at("/reason").is_some());
            (waiting.map_or(general, |state| Cause::new(text(&state["reason"]), text(&state["message"]))), since)
        };
        let is_starting = self.restarts == 0 && !is_older(cause.1, now, grace);
        Some(Trouble::of(if is_starting { State::NotReady } else { State::Impaired }, pod, cause))
    }
}

impl Host {
    pub async fn read(cluster: &Management, namespace: &str) -> Self {
        let (kind, selector) = (ApiKind::new("v1", "Pod"), Selector::equal("app.kubernetes.io/name", "capwasm"));
        let (leases, pods) = tokio::join!(
            leases::read(cluster, Some(namespace)),
            cluster.api.list_trees(&kind, Some(namespace), &selector)
        );
        let mut host = Self { namespace: namespace.to_owned(), ..Self::default() };
        match leases {
            Ok(leases) => host.leases = leases,
            Err(error) => host.unread.push(("Lease", format!("{error:#}"))),
        }
        match pods {
            Ok(pods) => host.pods.extend(pods.into_iter().map(Pod::of)),
            Err(error) => host.unread.push(("Pod", error.message)),
        }
        host
    }

    pub fn troubles(&self, now: Timestamp, grace: Duration) -> Vec<Trouble> {
        let mut found = Vec::from_iter(self.pods.iter().filter_map(|pod| pod.trouble(now, grace)));
        found.extend(
            self.unread
                .iter()
                .map(|(kind, why)| Trouble::new(State::Unchecked, kind, "", Cause::new("CannotList", why))),
        );
        let message = match self.leases.iter().any(|lease| lease.is_held) {
            true => {
                "no host renews it, so its shard's objects are not looked after; if that shard is retired, delete it"
            }
            false => "no host renews it, so nothing is looked after, and the statuses here may be out of date",
        };
        let lapsed = self.leases.iter().filter(|lease| !lease.is_held);
        found.extend(lapsed.map(|lease| {
            Trouble::of(State::Impaired, &lease.object, (Cause::new("HostDown", message), lease.renewed))
        }));
        if self.leases.is_empty() && self.unread.is_empty() && !self.pods.iter().any(|pod| pod.is_ready) {
            let message =
                "it has no Lease and no ready pod of a host; pass --host-namespace if the host runs elsewhere";
            found.push(Trouble::new(
                State::Impaired,
                "Namespace",
                &self.namespace,
                Cause::new("HostNotFound", message),
            ));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_pod_that_crashes_is_a_finding_at_once_and_one_that_starts_is_not() {
        let (now, grace) = ("2030-01-01T12:00:00Z".parse().unwrap(), Duration::from_mins(5));
        let (lately, long_ago) = ("2030-01-01T11:59:00Z", "2030-01-01T10:00:00Z");
        let judged = |ready: &str, since: &str, container: Value| {
            let conditions =
                json!([{"type": "Ready", "status": ready, "reason": "Unready", "lastTransitionTime": since}]);
            let pod = Pod::of(json!({"status": {"conditions": conditions, "containerStatuses": [container]}}));
            pod.trouble(now, grace).map(|trouble| format!("{} {}", trouble.reason, trouble.is_finding(now, grace)))
        };
        let crashed =
            |when| json!({"restartCount": 1, "lastState": {"terminated": {"reason": "OOMKilled", "finishedAt": when}}});
        let looping = json!({"restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}}});
        assert_eq!(judged("True", long_ago, crashed(long_ago)), None);
        assert_eq!(judged("True", lately, crashed(lately)).unwrap(), "Restarted true");
        assert_eq!(judged("False", lately, looping).unwrap(), "CrashLoopBackOff true");
        assert_eq!(judged("False", lately, json!({})).unwrap(), "Unready false");
        assert_eq!(judged("False", long_ago, json!({})).unwrap(), "Unready true");
    }
}
