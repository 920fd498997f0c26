//! Whether the grant that will be in force can serve a fleet, after an adoption or a move.

use crate::sharing::{Fleet, Use};
use crate::{Problems, endpoints};
use capwasm_contract::{ObjectExt, TreeExt, names};
use capwasm_grant::{Endpoint, Endpoints, GrantSpec, Route, Target, is_bound_to, serves};
use serde_json::Value;
use std::collections::BTreeMap;

/// A fleet under one grant.
pub struct Side<'a> {
    pub fleet: Fleet<'a>,
    pub grant: &'a GrantSpec,
}

impl<'a> Side<'a> {
    fn uses(&self) -> impl Iterator<Item = Use<'a>> {
        let is_admitted =
            |one: &Use| serves(&self.grant.secrets[one.rule], one.user.namespace(), one.secret.namespace());
        self.fleet.uses(self.grant).into_iter().filter(is_admitted)
    }
}

/// What `coming` lacks of that which the fleet uses under `working`. `servers` has each object with a server that it
/// calls, and with the TLS settings that this takes.
pub fn gaps(working: &Side, coming: &Side, servers: &[(&Value, Endpoint)], namespaces: &[Value]) -> Vec<String> {
    let routes = match Endpoints::new(&coming.grant.endpoints) {
        Ok(routes) => routes,
        Err(problem) => return vec![problem],
    };
    let mut problems = Problems::default();
    for (user, server) in servers {
        let namespace = namespaces.iter().find(|namespace| namespace.name() == user.namespace());
        if let Some(problem) = server_gap(&routes, server, namespace) {
            problems.add(user.key(), problem);
        }
    }
    let mut urls = Vec::from_iter(servers.iter().filter_map(|(_, server)| endpoints::url(server)));
    urls.sort();
    urls.dedup();
    let opened = BTreeMap::from_iter(coming.uses().map(|one| ((one.user.key(), one.secret.name()), one)));
    for needed in working.uses().filter(|one| one.is_likely) {
        let problem = match opened.get(&(needed.user.key(), needed.secret.name())) {
            None => Some(format!("spec.secrets does not open {}", needed.secret.key())),
            Some(found) => setting_gap(working, coming, &needed, found).or_else(|| binding_gap(coming, found, &urls)),
        };
        if let Some(problem) = problem {
            problems.add(needed.user.key(), problem);
        }
    }
    problems.lines()
}

fn server_gap(endpoints: &Endpoints, server: &Endpoint, namespace: Option<&Value>) -> Option<String> {
    let target = Target::parse(&endpoints::url(server)?).ok()?;
    let routes = endpoints.routes(&target, &[]);
    let admits = |route: &&&Route| {
        route.namespaces.as_ref().is_none_or(|selector| namespace.is_some_and(|one| selector.matches(&one.labels())))
    };
    let has_trust = |one: &Endpoint| one.allow_unchecked_tls || one.ca_bundle.is_some() || one.thumbprint.is_some();
    match (routes.iter().find(admits), routes.first()) {
        (Some(route), _) => (has_trust(server) && !has_trust(&route.endpoint))
            .then(|| format!("spec.endpoints[{}] needs a thumbprint, a caBundle or allowUncheckedTLS", route.index)),
        (None, Some(route)) => {
            Some(format!("spec.endpoints[{}].namespaceSelector does not select the namespace", route.index))
        }
        (None, None) => Some(format!("spec.endpoints lacks {}", target.entry())),
    }
}

/// A plugin learns from a setting where its shared Secrets are, so that has to agree with the rule which opens them.
fn setting_gap(working: &Side, coming: &Side, needed: &Use, found: &Use) -> Option<String> {
    let home = working.grant.secrets[needed.rule].namespace.as_deref()?;
    let mut settings = working.grant.settings.iter().filter(|(_, value)| value.0 == home);
    settings.find_map(|(name, _)| {
        let given = &coming.grant.settings.get(name)?.0;
        (*given != found.secret.namespace())
            .then(|| format!("spec.settings.{name} is {given}, but spec.secrets opens {}", found.secret.key()))
    })
}

fn binding_gap(coming: &Side, found: &Use, urls: &[String]) -> Option<String> {
    let (secret, annotation) = (found.secret.key(), names::ENDPOINT_ANNOTATION);
    match found.secret.annotation(annotation) {
        Some(bound) => (!urls.is_empty() && !urls.iter().any(|url| is_bound_to(bound, url)))
            .then(|| format!("{secret} is only for {bound}, as its annotation {annotation} says")),
        None => (found.borrows() && coming.grant.allows_several_servers()).then(|| {
            format!("spec.endpoints has several servers, so {secret} needs the annotation {annotation} with its own")
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Plan, fixtures};
    use capwasm_contract::merge;
    use serde_json::json;

    #[test]
    fn each_thing_that_the_coming_grant_lacks_is_named_with_its_users() {
        let mut survey = fixtures::survey();
        let grant = crate::grant::needed(&survey, &mut Plan::default());
        fixtures::add_secret(&mut survey, "other", "identity", json!({}));
        fixtures::add_secret(&mut survey, "bound", "identity", json!({}))["metadata"]["annotations"] =
            json!({names::ENDPOINT_ANNOTATION: "b.example"});
        let (object, secret) =
            (&survey.kinds[0].objects[0], |namespace: &str, name: &str| survey.secret(namespace, name));
        let side =
            |grant| Side { fleet: Fleet { plugin: &survey.descriptor, objects: vec![object], secret: &secret }, grant };
        let server = Endpoint { allow_unchecked_tls: true, ..Endpoint::for_url("a.example").unwrap() };
        let namespaces = [json!({"metadata": {"name": "team", "labels": {"tier": "gold"}}})];

        let at = |host: &str| json!({"host": host, "allowUncheckedTLS": true});
        let selecting =
            |tier| merge::applied(&at("a.example"), &json!({"namespaceSelector": {"matchLabels": {"tier": tier}}}));
        let moved = |rule: &str, setting: &str| {
            let mut secrets = json!(grant.secrets);
            secrets[1]["namespace"] = json!(rule);
            json!({"endpoints": [at("a.example")], "secrets": secrets, "settings": {"home": setting}})
        };
        let cases = [
            (json!({"endpoints": [selecting("gold")]}), ""),
            (moved("other", "other"), ""),
            (
                json!({"endpoints": [at("b.example")]}),
                "spec.endpoints lacks {scheme: https, host: \"a.example\", port: 443}",
            ),
            (json!({"endpoints": [selecting("tin")]}), "spec.endpoints[0].namespaceSelector does not select"),
            (json!({"endpoints": [{"host": "a.example"}]}), "spec.endpoints[0] needs a thumbprint"),
            (
                json!({"endpoints": [at("*.example")]}),
                "spec.endpoints has several servers, so Secret old-system/identity",
            ),
            (moved("empty", "empty"), "spec.secrets does not open Secret old-system/identity"),
            (moved("old-system", "other"), "spec.settings.home is \"other\", but"),
            (moved("bound", "bound"), "Secret bound/identity is only for b.example"),
        ]
        .map(|(patch, gap)| (GrantSpec::of(&json!({"spec": merge::applied(&json!(grant), &patch)})).unwrap(), gap));
        for (coming, expected) in &cases {
            let found = gaps(&side(&grant), &side(coming), &[(object, server.clone())], &namespaces);
            assert_eq!(found.len(), usize::from(!expected.is_empty()), "{expected}: {found:?}");
            assert!(found.iter().all(|gap| gap.starts_with(&format!("Box team/a: {expected}"))), "{found:?}");
        }
    }
}
