//! Which hosts a machine may take. Only a summary of each is kept, since an inventory can be large.

use crate::api::host::{self, Host};
use crate::api::machine::Metal3Machine;
use crate::names::{FAILURE_DOMAIN_LABEL, HOST_PAUSED, HOST_UNHEALTHY, HOST_UNHEALTHY_OLD, NODE_REUSE};
use capwasm_sdk::{descriptor::Selector, kinds::CLUSTER_NAME_LABEL, prelude::*};
use std::collections::BTreeSet;

const NOT_AVAILABLE: &str = "not in state available";

#[derive(Debug, PartialEq)]
pub enum Choice {
    /// This host names the machine as its consumer already.
    Held(String),
    /// One or more that are equally good.
    AnyOf(Vec<Candidate>),
    /// Why the machine has to wait.
    None(String),
}

#[derive(Debug, PartialEq)]
pub struct Candidate {
    pub name: String,
    pub version: String,
    reserved_for: Option<String>,
    available: bool,
    in_failure_domain: bool,
}

pub struct Search<'a> {
    machine: &'a Object<Metal3Machine>,
    cluster: &'a Object<Cluster>,
    selector: Selector,
    failure_domain: Option<&'a str>,
    held: Option<String>,
    candidates: Vec<Candidate>,
    objections: BTreeSet<&'static str>,
}

impl<'a> Search<'a> {
    pub fn new(
        machine: &'a Object<Metal3Machine>,
        cluster: &'a Object<Cluster>,
        selector: Selector,
        failure_domain: Option<&'a str>,
    ) -> Self {
        let (held, candidates, objections) = Default::default();
        Self { machine, cluster, selector, failure_domain, held, candidates, objections }
    }

    pub fn consider(&mut self, host: &Host) {
        if host.spec.is_consumed_by(self.machine) {
            self.held.get_or_insert_with(|| host.name().to_owned());
        } else if let Some(objection) = self.objection(host) {
            self.objections.insert(objection);
        } else {
            self.candidates.push(Candidate {
                name: host.name().to_owned(),
                version: host.metadata.resource_version.clone(),
                reserved_for: host.label(NODE_REUSE).map(str::to_owned),
                available: host.status.is_available(),
                in_failure_domain: self
                    .failure_domain
                    .is_some_and(|ours| host.label(FAILURE_DOMAIN_LABEL) == Some(ours)),
            });
        }
    }

    /// Whether the machine could have this host, if not now then once it has been inspected or wiped. One that another
    /// machine of the cluster has counts too, since a template's machines are among those.
    pub fn could_take(&mut self, host: &Host) -> bool {
        let is_of_cluster = host.spec.consumer::<Metal3Machine>().is_some()
            && host.label(CLUSTER_NAME_LABEL) == Some(self.cluster.name())
            && self.selector.matches(&host.metadata.labels);
        if is_of_cluster || host.spec.is_consumed_by(self.machine) {
            return true;
        }
        let stays_out = matches!(host.status.state(), "unmanaged" | "externally provisioned");
        let objection = self.objection(host).or(stays_out.then_some(NOT_AVAILABLE));
        self.objections.extend(objection);
        objection.is_none()
    }

    /// Whether [`Search::finish`] needs to know the machine's group.
    pub fn met_reserved_host(&self) -> bool {
        self.candidates.iter().any(|host| host.reserved_for.is_some())
    }

    pub fn finish(mut self, group: Option<&str>) -> Choice {
        if let Some(name) = self.held {
            return Choice::Held(name);
        }
        let (mut kept, mut free) = (Vec::new(), Vec::new());
        for host in std::mem::take(&mut self.candidates) {
            match host.reserved_for.as_deref() {
                Some(owner) if Some(owner) == group => kept.push(host),
                Some(_) => _ = self.objections.insert("kept for another group"),
                None if host.available => free.push(host),
                None => _ = self.objections.insert(NOT_AVAILABLE),
            }
        }
        if let Some(first) = kept.first().filter(|_| !kept.iter().any(|host| host.available)) {
            return Choice::None(format!("BareMetalHost {} is kept for reuse, but is not available yet", first.name));
        }
        kept.retain(|host| host.available);
        let mut best = if kept.is_empty() { free } else { kept };
        if best.iter().any(|host| host.in_failure_domain) {
            best.retain(|host| host.in_failure_domain);
        }
        if best.is_empty() { Choice::None(self.explain()) } else { Choice::AnyOf(best) }
    }

    fn objection(&self, host: &Host) -> Option<&'static str> {
        let has = |annotation| host.annotation(annotation).is_some();
        let objections = [
            (!self.selector.matches(&host.metadata.labels), "ruled out by spec.hostSelector"),
            (host::rival(host, self.cluster).is_some(), "in use"),
            (host.spec.has_installation(), "set to install something else"),
            (host.is_deleting(), "being deleted"),
            (!host.status.error_message.is_empty(), "reporting an error"),
            (has(HOST_PAUSED), "paused"),
            (host::is_detached(host), "detached"),
            (has(HOST_UNHEALTHY) || has(HOST_UNHEALTHY_OLD), "marked unhealthy"),
        ];
        objections.into_iter().find_map(|(applies, objection)| applies.then_some(objection))
    }

    fn explain(&self) -> String {
        format!("waiting for an available BareMetalHost in namespace {}: {}", self.machine.namespace(), self.why_none())
    }

    /// Without counts, or each change to any host would be a write to every waiting machine.
    pub fn why_none(&self) -> String {
        let objections = Vec::from_iter(self.objections.iter().copied()).join(" or ");
        if objections.is_empty() { "there are none".to_owned() } else { format!("each is {objections}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::host::Consumer;
    use crate::fixtures::{host, machine, object};
    use serde_json::{Value, json};

    /// The names that a machine of group `md-a` in failure domain `east` may take, or why it waits.
    fn choose(hosts: &[Host]) -> String {
        let (machine, cluster) = (machine(json!({})), object("c", json!({})));
        let selector = serde_json::from_value(json!({"matchExpressions": [{"key": "spare", "operator": "!"}]}));
        let selector = crate::machine::selector::from_spec(Some(&selector.unwrap())).unwrap();
        let mut search = Search::new(&machine, &cluster, selector, Some("east"));
        hosts.iter().for_each(|host| search.consider(host));
        match search.finish(Some("md-a")) {
            Choice::Held(name) => format!("holds {name}"),
            Choice::AnyOf(hosts) => hosts.into_iter().map(|host| host.name).collect::<Vec<_>>().join(" "),
            Choice::None(why) => why,
        }
    }

    fn labelled(name: &str, labels: Value) -> Host {
        host(name, json!({"metadata": {"labels": labels}}))
    }

    fn in_state(mut host: Host, state: &str) -> Host {
        host.status.provisioning.state = state.to_owned();
        host
    }

    #[test]
    fn unfit_hosts_are_passed_over_and_the_wait_says_why() {
        let annotated = |key: &str| host("h", json!({"metadata": {"annotations": {key: ""}}}));
        let mut hosts = vec![
            labelled("h", json!({"spare": ""})),
            host("h", json!({"spec": {"consumerRef": {"kind": "Other", "name": "m"}}})),
            host("h", json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})),
            host("h", json!({"status": {"errorMessage": "no BMC", "provisioning": {"state": "available"}}})),
            annotated(HOST_PAUSED),
            annotated(HOST_UNHEALTHY),
            annotated(HOST_UNHEALTHY_OLD),
            labelled("h", json!({NODE_REUSE: "md-b"})),
            in_state(host("h", json!({})), "inspecting"),
        ];
        assert_eq!(
            choose(&hosts),
            "waiting for an available BareMetalHost in namespace ns: each is being deleted or in use or kept for \
             another group or marked unhealthy or not in state available or paused or reporting an error or ruled out \
             by spec.hostSelector"
        );
        hosts.extend([host("a", json!({})), in_state(host("b", json!({})), "ready")]);
        assert_eq!(choose(&hosts), "a b");
    }

    #[test]
    fn a_host_that_its_owner_has_staged_is_left_alone() {
        for spec in [json!({"image": {"url": "u"}}), json!({"customDeploy": {"method": "m"}})] {
            assert!(choose(&[host("h", json!({"spec": spec}))]).ends_with("each is set to install something else"));
        }
    }

    #[test]
    fn a_host_that_names_the_machine_wins_in_any_state_and_with_any_labels() {
        let mut held = in_state(labelled("b", json!({"spare": ""})), "provisioning");
        held.spec.consumer_ref = Some(Consumer::of(&machine(json!({}))));
        assert_eq!(choose(&[host("a", json!({})), held]), "holds b");
    }

    #[test]
    fn the_failure_domain_is_preferred_but_not_required() {
        let [east, west] = ["east", "west"].map(|name| labelled(name, json!({FAILURE_DOMAIN_LABEL: name})));
        assert_eq!(choose(&[east, west.clone(), host("a", json!({}))]), "east");
        assert_eq!(choose(&[west, host("a", json!({}))]), "west a");
    }

    #[test]
    fn a_host_kept_for_the_group_goes_first_and_is_waited_for() {
        let (kept, east) = (labelled("kept", json!({NODE_REUSE: "md-a"})), json!({FAILURE_DOMAIN_LABEL: "east"}));
        assert_eq!(choose(&[labelled("a", east), kept.clone()]), "kept");
        assert_eq!(
            choose(&[host("a", json!({})), in_state(kept, "preparing")]),
            "BareMetalHost kept is kept for reuse, but is not available yet"
        );
    }

    #[test]
    fn a_host_parked_on_the_cluster_is_taken_only_by_its_group() {
        let parked = |name: &str, cluster: &str, labels: Value| {
            let consumer = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": cluster, "namespace": "ns"});
            host(name, json!({"metadata": {"labels": labels}, "spec": {"consumerRef": consumer}}))
        };
        let hosts = [
            parked("ours", "c", json!({NODE_REUSE: "md-a"})),
            parked("other-group", "c", json!({NODE_REUSE: "md-b"})),
            parked("other-cluster", "d", json!({NODE_REUSE: "md-a"})),
            parked("no-label", "c", json!({})),
        ];
        assert_eq!(choose(&hosts), "ours");
        assert!(choose(&hosts[1..]).ends_with("each is in use or kept for another group"));
    }
}
