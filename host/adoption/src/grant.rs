//! The grant that the stored objects need, with the settings that upstream ran with.

use crate::controller::{self, Controller};
use crate::endpoints::{endpoint, origin};
use crate::sharing::Fleet;
use crate::survey::{StoredKind, Survey};
use crate::{crds, credentials, plan::Plan, some_of};
use capwasm_contract::ObjectExt;
use capwasm_grant::{Endpoint, GrantSpec, SettingValue};
use capwasm_operator::Origin;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Those that decide which objects a controller acts on, and how hard it works. The host takes them too.
const HOST_FLAGS: [&str; 5] = ["namespace", "watch-filter", "sync-period", "kube-api-qps", "kube-api-burst"];

pub fn needed(survey: &Survey, plan: &mut Plan) -> GrantSpec {
    let mut grant = credentials::requested_with_secrets_in(survey, credentials::home(survey));
    add_endpoints(survey, &mut grant, plan);
    add_secret_namespaces(survey, &mut grant, plan);
    let secret = |namespace: &str, name: &str| survey.secret(namespace, name);
    let fleet = Fleet { plugin: &survey.descriptor, objects: survey.watched().collect(), secret: &secret };
    plan.notes.extend(fleet.admit_users(&mut grant));
    add_settings(survey, &mut grant, plan);
    drop_unused_modes(survey, &mut grant);
    // Applying the printed grant must not let other files run.
    if let Some(applied) = survey.wasm_provider.as_ref().and_then(|provider| GrantSpec::of(provider).ok()) {
        (grant.digest, grant.public_keys) = (applied.digest, applied.public_keys);
    }
    let unwatched = some_of(survey.unwatched().filter(|object| !survey.is_template(object)).map(Value::key));
    if !unwatched.is_empty() {
        plan.notes.push(format!("The grant has nothing for {unwatched}, which upstream does not look after"));
    }
    grant
}

fn drop_unused_modes(survey: &Survey, grant: &mut GrantSpec) {
    // The host installs the CRDs of every mode.
    let is_the_fleets = |StoredKind { crd, objects, .. }: &StoredKind| {
        !objects.is_empty() || !crds::is_hosts(crd, &survey.plugin) || Origin::of(crd).is_some()
    };
    for mode in &survey.predecessor.modes {
        if !survey.kinds.iter().any(|stored| stored.crd["spec"]["group"] == *mode.group && is_the_fleets(stored)) {
            grant.turn_off(mode);
        }
    }
}

/// Each server that one of these objects names, with the place that names it.
pub fn servers<'a>(
    survey: &'a Survey,
    grant: &GrantSpec,
    objects: impl Iterator<Item = &'a Value> + Clone,
) -> Vec<(&'a Value, &'a str, Result<Endpoint, String>)> {
    let mut servers = Vec::new();
    for source in &survey.predecessor.endpoints {
        for object in objects.clone().filter(|object| object.group_kind() == source.kind) {
            let named = grant.secrets_named_by(object).into_iter();
            let mut secrets: Vec<_> =
                named.filter_map(|(_, namespace, name)| survey.secret(&namespace, &name)).collect();
            if grant.secrets_named_by(object).is_empty() {
                secrets.extend(controller_wide(survey, grant));
            }
            if secrets.is_empty() {
                secrets.push(&Value::Null);
            }
            let found = secrets.into_iter().filter_map(|secret| endpoint(source, object, secret));
            servers.extend(found.map(|found| (object, source.url.as_str(), found)));
        }
    }
    servers
}

/// The Secrets that serve objects which name none.
fn controller_wide<'a>(survey: &'a Survey, grant: &GrantSpec) -> Vec<&'a Value> {
    grant.secrets.iter().filter_map(|rule| survey.secret(rule.namespace.as_ref()?, rule.name.as_ref()?)).collect()
}

/// A controller whose own Secret names a server may have used that one, whatever an object's Secret says.
fn note_other_servers(survey: &Survey, grant: &GrantSpec, plan: &mut Plan) {
    for secret in controller_wide(survey, grant) {
        let is_elsewhere = |(object, place, found): &(&Value, &str, Result<Endpoint, String>)| {
            let sources = survey.predecessor.endpoints.iter().filter(|source| source.url == *place);
            let mut wide = sources.filter_map(|source| endpoint(source, object, secret)?.ok());
            found.as_ref().is_ok_and(|own| wide.any(|wide| origin(&wide) != origin(own)))
        };
        let objects = servers(survey, grant, survey.watched()).into_iter().filter(is_elsewhere);
        let objects = some_of(objects.map(|(object, ..)| object.key()));
        if !objects.is_empty() {
            plan.notes.push(format!(
                "{objects} will use another server than the one in {}. If upstream made the machines at that one, \
                 correct the Secret that each names first",
                secret.key()
            ));
        }
    }
}

fn add_endpoints(survey: &Survey, grant: &mut GrantSpec, plan: &mut Plan) {
    note_other_servers(survey, grant, plan);
    for (object, place, found) in servers(survey, grant, survey.watched()) {
        // The text is not shown, since it may come from a Secret.
        let Ok(found) = found else {
            plan.notes.push(format!("{}: {place} is not a URL, so the grant has no endpoint for it", object.key()));
            continue;
        };
        match grant.endpoints.iter_mut().find(|known| origin(known) == origin(&found)) {
            Some(known) => known.allow_unchecked_tls |= found.allow_unchecked_tls,
            None => grant.endpoints.push(found),
        }
    }
    for Endpoint { host, .. } in grant.endpoints.iter().filter(|endpoint| endpoint.allow_unchecked_tls) {
        plan.notes.push(format!(
            "The certificate of {host} goes unchecked, as before. A thumbprint in the grant would end that"
        ));
    }
}

/// Upstream may read any Secret, so its objects may name one in any namespace.
fn add_secret_namespaces(survey: &Survey, grant: &mut GrantSpec, plan: &mut Plan) {
    let upstreams = &survey.origin.namespace;
    let fixed = grant.secrets.iter().filter(|rule| rule.namespace.as_ref() == Some(upstreams));
    let mut stay: BTreeSet<_> =
        fixed.filter_map(|rule| rule.name.clone()).filter(|name| survey.secret(upstreams, name).is_some()).collect();
    for object in survey.watched() {
        for (rule, namespace, name) in grant.secrets_named_by(object) {
            let rule = &mut grant.secrets[rule];
            let is_reached = rule.namespace.as_deref().unwrap_or(object.namespace()) == namespace
                || rule.namespaces.iter().any(|granted| *granted == namespace || granted == "*");
            if namespace == *upstreams {
                stay.insert(name);
            }
            if !is_reached {
                rule.namespaces.push(namespace);
            }
        }
    }
    if !stay.is_empty() {
        plan.notes
            .push(format!("Keep namespace {upstreams}, because the plugin may need its Secrets {}", some_of(stay)));
    }
    if let Some(setting) = &survey.predecessor.namespace_setting {
        grant.settings.insert(setting.clone(), SettingValue(json!(credentials::home(survey))));
    }
}

fn add_settings(survey: &Survey, grant: &mut GrantSpec, plan: &mut Plan) {
    let Some(deployment) = survey.deployments.first() else {
        plan.notes.push("Upstream has no Deployment to read flags from, so the settings are the defaults".to_owned());
        return;
    };
    let controller = Controller { deployment, config_maps: &survey.config_maps };
    for setting in &survey.descriptor.settings {
        let Some(knob) = survey.predecessor.settings.get(&setting.name) else { continue };
        let value = match controller.value(knob) {
            Ok(None) => continue,
            Ok(Some(value)) if setting.values == ["true", "false"] => Ok(controller::is_true(&value).to_string()),
            Ok(Some(value)) if setting.values.is_empty() || setting.values.contains(&value) => Ok(value),
            Ok(Some(value)) => Err(format!("{value} is not one of {}", setting.values.join(", "))),
            Err(problem) => Err(problem.to_owned()),
        };
        match value {
            Ok(value) => drop(grant.settings.insert(setting.name.clone(), SettingValue(json!(value)))),
            Err(problem) => plan.refusals.push(format!(
                "{} cannot become the setting {}, since {problem}: change it in {}",
                controller::shown(knob),
                setting.name,
                deployment.key()
            )),
        }
    }
    let concurrency = survey.descriptor.kinds.iter().map(|kind| format!("{}-concurrency", kind.kind.to_lowercase()));
    let flags = HOST_FLAGS.map(str::to_owned).into_iter().chain(concurrency);
    let given = flags
        .filter_map(|flag| Some(format!("--{flag}={}", controller.flag(&flag).filter(|value| !value.is_empty())?)));
    let given = Vec::from_iter(given.collect::<BTreeSet<_>>());
    if !given.is_empty() {
        plan.notes
            .push(format!("Upstream ran with {}. These are flags of `capwasm run`, not settings", given.join(" ")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures;
    use base64::Engine;
    use capwasm_descriptor::ObjectRule;

    fn grant_for(survey: &Survey) -> (Value, Plan) {
        let mut plan = Plan::default();
        (json!(needed(survey, &mut plan)), plan)
    }

    #[test]
    fn the_grant_has_each_endpoint_once_and_reaches_the_secrets_that_objects_name() {
        let mut survey = fixtures::survey();
        let specs = [
            json!({"server": "https://a.example/sdk"}),
            json!({"server": "2001:db8::1", "pin": "AB"}),
            json!({"server": "http://plain.example"}),
            json!({"server": "user:hunter2@b.example"}),
            json!({"keys": {"name": "keys", "namespace": "shared"}}),
        ];
        survey.kinds[0].objects.extend(specs.map(fixtures::object));
        fixtures::add_secret(
            &mut survey,
            "shared",
            "keys",
            json!({"url": base64::prelude::BASE64_STANDARD.encode("c.example:8443\n")}),
        );
        let (grant, plan) = grant_for(&survey);
        let expected = json!([
            {"scheme": "https", "host": "a.example", "port": 443, "allowUncheckedTLS": true},
            {"scheme": "https", "host": "2001:db8::1", "port": 443},
            {"scheme": "http", "host": "plain.example", "port": 80},
            {"scheme": "https", "host": "c.example", "port": 8443},
        ]);
        assert_eq!(grant["endpoints"], expected);
        assert_eq!(grant["secrets"][0]["namespaces"], json!(["shared"]));
        assert_eq!([1, 2].map(|rule| &grant["secrets"][rule]["namespace"]), ["old-system", "old-system"]);
        assert_eq!([0, 1].map(|rule| &grant["secrets"][rule]["usedBy"]), [&json!(["team"]); 2]);
        let notes = plan.notes.join("\n");
        assert!(notes.contains("spec.server is not a URL") && !notes.contains("hunter2"), "{notes}");
    }

    #[test]
    fn a_controller_wide_secret_names_the_server_of_objects_without_one_and_a_difference_is_pointed_out() {
        let (mut survey, url) =
            (fixtures::survey(), |host| json!({"url": base64::prelude::BASE64_STANDARD.encode(host)}));
        fixtures::add_secret(&mut survey, "old-system", "global", url("wide.example"));
        survey.kinds[0].objects.push(fixtures::object(json!({})));
        let (grant, plan) = grant_for(&survey);
        assert!(
            grant["endpoints"].to_string().contains("wide.example") && !plan.to_string().contains("another server")
        );

        survey.kinds[0].objects.push(fixtures::object(json!({"keys": {"name": "keys", "namespace": "shared"}})));
        fixtures::add_secret(&mut survey, "shared", "keys", url("own.example"));
        assert!(grant_for(&survey).1.to_string().contains("will use another server than the one in"));
    }

    #[test]
    fn an_applied_pin_is_kept_and_secrets_that_stay_with_upstream_are_pointed_out() {
        let (mut survey, digest) = (fixtures::survey(), capwasm_grant::digest(b""));
        survey.wasm_provider = Some(json!({"spec": {"digest": digest}}));
        survey.kinds[0].objects.push(fixtures::object(json!({"keys": {"name": "keys", "namespace": "old-system"}})));
        let (grant, plan) = grant_for(&survey);
        assert_eq!(grant["digest"], digest);
        let note = "Keep namespace old-system, because the plugin may need its Secrets global, identity, keys";
        assert!(plan.notes.contains(&note.to_owned()), "{plan}");
    }

    #[test]
    fn secrets_are_granted_where_upstream_ran_unless_an_earlier_adoption_copied_them() {
        let mut survey = fixtures::survey();
        survey.origin.namespace = "elsewhere".into();
        let places = |survey: &Survey| {
            let grant = grant_for(survey).0;
            [&grant["secrets"][1]["namespace"], &grant["settings"]["home"]].map(Value::clone)
        };
        assert_eq!(places(&survey), ["elsewhere"; 2]);
        fixtures::add_secret(&mut survey, "host", "identity", json!({}))["metadata"]["annotations"] =
            json!({"wasm.cluster.x-k8s.io/copied-from": "elsewhere"});
        assert_eq!(places(&survey), ["host"; 2]);
    }

    #[test]
    fn a_mode_whose_crds_upstream_lacks_is_off_and_has_no_rights() {
        let mut survey = fixtures::survey();
        survey.descriptor.permissions.objects =
            ["Host.a.io", "Rack.a.io"].map(|kind| ObjectRule::new(kind, &[])).into();
        survey.predecessor = survey.predecessor.mode("fast", "other.example", ["Host.a.io".into()]);
        *fixtures::container(&mut survey, "args") = json!(["--feature-gates=Fast=true"]);
        let facts = |survey: &Survey| {
            let grant = grant_for(survey).0;
            json!([grant["settings"]["fast"], grant["objects"][0]["kind"]])
        };
        assert_eq!(facts(&survey), json!(["false", "Rack.a.io"]));
        survey.kinds[1].crd["spec"]["group"] = json!("other.example");
        assert_eq!(facts(&survey), json!(["true", "Host.a.io"]));
    }

    #[test]
    fn flags_become_settings() {
        let mut survey = fixtures::survey();
        *fixtures::container(&mut survey, "args") =
            json!(["--feature-gates=Fast=1", "--net", "b", "--watch-filter=blue"]);
        let (grant, plan) = grant_for(&survey);
        assert_eq!(grant["settings"], json!({"fast": "true", "net": "b", "home": "old-system"}));
        assert!(plan.to_string().contains("--watch-filter=blue"), "{plan}");

        *fixtures::container(&mut survey, "args") = json!(["--net=c"]);
        assert!(grant_for(&survey).1.refusals[0].starts_with("--net cannot become the setting net, since c is not"));
    }
}
