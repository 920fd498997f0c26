//! The grant that is applied already. The host will start with it, and it may be from before anybody looked at the fleet.

use crate::coverage::{self, Side};
use crate::sharing::Fleet;
use crate::survey::Survey;
use crate::{endpoints, grant, plan::Plan};
use capwasm_contract::ObjectExt;
use capwasm_grant::{Endpoint, Grant, GrantSpec, SettingValue};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Refuses one that would cut off objects which work under upstream, and returns one that would not. Objects that
/// do not work have no say, or any tenant could force its own server into the grant.
pub fn check(survey: &Survey, provider: &Value, needed: &GrantSpec, plan: &mut Plan) -> Option<GrantSpec> {
    let name = &survey.plugin;
    let Grant { mut spec, settings, .. } = match GrantSpec::of(provider)
        .and_then(|spec| Grant::new(spec, &survey.descriptor))
    {
        Ok(grant) => grant,
        Err(cause) => {
            plan.refusals.push(format!("WasmProvider {name} is unusable ({}): apply the printed grant", cause.message));
            return None;
        }
    };
    spec.settings = settings.into_iter().map(|(name, value)| (name, SettingValue(json!(value)))).collect();

    let bound = BTreeMap::from_iter(plan.patched(survey.secrets.values()).map(|secret| (secret.key(), secret)));
    let secret = |namespace: &str, name: &str| {
        survey.secret(namespace, name).map(|stored| bound.get(&stored.key()).unwrap_or(stored))
    };
    let working = Vec::from_iter(survey.watched().filter(|object| object.is_provisioned()));
    let side =
        |grant| Side { fleet: Fleet { plugin: &survey.descriptor, objects: working.clone(), secret: &secret }, grant };
    // Only the plugin knows whether it would ask for an unchecked certificate.
    let servers = grant::servers(survey, needed, working.iter().copied()).into_iter();
    let servers =
        servers.filter_map(|(user, _, found)| Some((user, Endpoint { allow_unchecked_tls: false, ..found.ok()? })));
    let gaps = coverage::gaps(&side(needed), &side(&spec), &Vec::from_iter(servers), &survey.namespaces);
    plan.refusals.extend(
        gaps.iter().map(|gap| format!("WasmProvider {name} cannot serve {gap}. Compare it with the printed grant")),
    );
    if !gaps.is_empty() {
        return None;
    }
    let differences = differences(survey, &spec, needed).join(", ");
    if !differences.is_empty() {
        plan.notes.push(format!("WasmProvider {name} differs from the printed grant in {differences}"));
    }
    Some(spec)
}

fn differences(survey: &Survey, applied: &GrantSpec, needed: &GrantSpec) -> Vec<String> {
    let settings = needed.settings.iter().filter(|(name, value)| applied.settings.get(*name) != Some(value));
    let is_granted = |endpoint: &Endpoint| {
        let covers = |granted: &Endpoint| {
            granted.host.contains(['*', '/']) || endpoints::origin(granted) == endpoints::origin(endpoint)
        };
        applied.endpoints.iter().any(covers)
    };
    let endpoints = needed.endpoints.iter().filter(|endpoint| !is_granted(endpoint));
    let left_out = needed.missing(&survey.descriptor);
    let rules = applied.missing(&survey.descriptor).into_iter().filter(|rule| !left_out.contains(rule));
    settings
        .map(|(name, _)| format!("the setting {name}"))
        .chain(endpoints.map(|endpoint| format!("the endpoint {}", endpoint.host)))
        .chain(rules.map(|rule| format!("the rule {rule}")))
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::{fixtures, takeover};
    use serde_json::json;

    #[test]
    fn a_grant_must_serve_what_works_under_upstream_and_may_leave_out_the_rest() {
        let mut survey = fixtures::survey();
        let mut spec = json!(takeover::plan(&survey).1);
        survey.kinds[0].objects.push(fixtures::object(json!({"server": "tenants.example"})));
        spec["settings"]["fast"] = json!(true);
        survey.wasm_provider = Some(json!({"spec": spec}));
        let plan = takeover::plan(&survey).0;
        assert_eq!(plan.refusals, [""; 0]);
        assert!(plan.to_string().contains("grant in the setting fast, the endpoint tenants.example\n"), "{plan}");

        survey.kinds[0].objects[1]["status"] = json!({"ready": true});
        let (plan, _, trial) = takeover::plan(&survey);
        assert!(
            plan.refusals[0].contains("cannot serve Box team/a: spec.endpoints lacks") && trial.is_none(),
            "{plan}"
        );

        survey.wasm_provider = Some(json!({"spec": {}}));
        assert!(takeover::plan(&survey).0.refusals[0].contains("is unusable (spec.kinds lacks"));
    }
}
