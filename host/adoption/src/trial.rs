//! What it takes to run `capwasm plan` on a fleet that is still upstream's.
//!
//! Until a grant is applied, the plan runs under one that nobody has read and that tenants had a say in. So it is held
//! to what upstream does: it calls only for the objects that upstream watches, and only the servers that those name.

use crate::endpoints;
use crate::plan::Plan;
use crate::survey::Survey;
use capwasm_contract::{ObjectExt, merge, names};
use capwasm_grant::{Endpoint, Endpoints, GrantSpec, Target};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

#[derive(Default)]
pub struct Trial {
    pub grant: GrantSpec,
    /// Objects as the passes must see them: with what the adoption is about to write, or paused.
    pub staged: Vec<Value>,
    /// The objects that upstream has not provisioned either, as messages name them.
    pub unprovisioned: BTreeSet<String>,
    /// Those for which no plugin is called, each with whether it may stand for a server, as a template does not.
    pub held_back: BTreeMap<String, bool>,
    /// The servers that are not called.
    pub out_of_bounds: Vec<String>,
}

impl Trial {
    pub(crate) fn under_applied(survey: &Survey, grant: GrantSpec, plan: &Plan) -> Self {
        let unprovisioned = survey.objects().filter(|object| !object.is_provisioned());
        Self {
            grant,
            staged: plan.patched(survey.secrets.values().chain(&survey.namespaces)).collect(),
            unprovisioned: unprovisioned.map(|object| object.key().to_string()).collect(),
            ..Self::default()
        }
    }

    pub(crate) fn under_derived(survey: &Survey, grant: GrantSpec, plan: &Plan) -> Self {
        let mut trial = Self::under_applied(survey, grant, plan);
        let pause = json!({"metadata": {"annotations": {names::PAUSED_ANNOTATION: ""}}});
        for object in survey.unwatched() {
            trial.staged.push(merge::applied(object, &pause));
            trial.held_back.insert(object.key().to_string(), !survey.is_template(object));
        }
        let (far, near): (Vec<_>, Vec<_>) = std::mem::take(&mut trial.grant.endpoints)
            .into_iter()
            .partition(|endpoint| is_the_same_from_here(endpoint, survey.is_local));
        (trial.grant.endpoints, trial.out_of_bounds) = (far, near.iter().filter_map(endpoints::url).collect());
        trial
    }
}

pub(crate) fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// A loopback or link-local address is another server from this machine than from upstream's pod. Those are the
/// addresses that no wildcard reaches. A cluster that runs on this machine may well have its cloud here too.
fn is_the_same_from_here(endpoint: &Endpoint, is_cluster_local: bool) -> bool {
    let any = Endpoint { host: "*".to_owned(), scheme: endpoint.scheme, port: endpoint.port, ..Endpoint::default() };
    let target = endpoints::url(endpoint).and_then(|url| Target::parse(&url).ok());
    let is_reached =
        Endpoints::new(&[any]).ok().zip(target).is_some_and(|(any, target)| !any.routes(&target, &[]).is_empty());
    is_reached || (is_cluster_local && is_loopback(&endpoint.host))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixtures, takeover};

    #[test]
    fn an_object_that_upstream_does_not_watch_gets_no_server_no_secret_and_no_pass() {
        type Change = fn(&mut Survey);
        let scopes: [Change; 3] = [
            |s| *fixtures::container(s, "args") = json!(["--namespace=team"]),
            |s| *fixtures::container(s, "args") = json!(["--watch-filter=blue"]),
            |s| s.deployments.clear(),
        ];
        for scope in scopes {
            let (mut survey, mut stray) =
                (fixtures::survey(), fixtures::object(json!({"server": "b.example", "identity": "identity"})));
            stray["metadata"]["namespace"] = json!("tenant");
            let watched =
                json!({"metadata": {"labels": {names::WATCH_FILTER_LABEL: "blue"}}, "status": {"ready": true}});
            fixtures::edit(&mut survey.kinds[0].objects[0], watched);
            survey.kinds[0].objects.push(stray);
            scope(&mut survey);

            let (plan, grant, trial) = takeover::plan(&survey);
            let Trial { grant: used, staged, held_back, .. } = trial.unwrap();
            let everything = json!([grant, used]).to_string();
            assert!(
                everything.contains("a.example") && !everything.contains("b.example") && !everything.contains("tenant")
            );
            assert_eq!(staged[0].annotation(names::ENDPOINT_ANNOTATION), Some("https://a.example:443"));
            assert!(staged[1].annotation(names::PAUSED_ANNOTATION).is_some() && held_back["Box tenant/a"]);
            assert!(plan.to_string().contains("The grant has nothing for Box tenant/a"), "{plan}");
        }
    }

    #[test]
    fn a_tenant_cannot_have_this_machine_or_its_link_called() {
        for (url, from_afar, from_a_local_cluster) in [
            ("https://vcenter.example", true, true),
            ("http://10.0.0.1:8080", true, true),
            ("https://127.0.0.1:8443", false, true),
            ("https://[::1]", false, true),
            ("http://localhost", false, true),
            ("http://169.254.169.254", false, false),
        ] {
            let found = [false, true].map(|is_local| is_the_same_from_here(&Endpoint::for_url(url).unwrap(), is_local));
            assert_eq!(found, [from_afar, from_a_local_cluster], "{url}");
        }
    }
}
