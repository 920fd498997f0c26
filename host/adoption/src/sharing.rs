//! Who uses a Secret in another namespace, and with which server. An adoption and an upgrade both learn that from the
//! stored objects.

use crate::{endpoints, items, some_of};
use capwasm_contract::{ObjectExt, links, names};
use capwasm_descriptor::{Descriptor, Role, SecretRule};
use capwasm_grant::{GrantSpec, is_bound_to, secret_uses};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub struct Fleet<'a> {
    /// An empty one will do for a command that has no plugin's file.
    pub plugin: &'a Descriptor,
    /// Of the plugin's kinds, in all namespaces.
    pub objects: Vec<&'a Value>,
    /// Finds a Secret by namespace and name.
    pub secret: &'a dyn Fn(&str, &str) -> Option<&'a Value>,
}

pub(crate) struct Use<'a> {
    /// The position in `spec.secrets`.
    pub rule: usize,
    pub secret: &'a Value,
    pub user: &'a Value,
    /// False for an InfraCluster that may read a Secret for all objects, but names credentials of its own.
    pub is_likely: bool,
}

impl Use<'_> {
    pub fn borrows(&self) -> bool {
        !["", self.secret.namespace()].contains(&self.user.namespace())
    }
}

impl<'a> Fleet<'a> {
    /// Adds to each `usedBy` the namespaces that use the rule's Secrets. Returns notes on those that it left out.
    pub fn admit_users(&self, grant: &mut GrantSpec) -> Vec<String> {
        let mut uses = self.uses(grant);
        uses.retain(Use::borrows);
        uses.sort_by_key(|one| (!one.is_likely, one.user.namespace()));
        let mut left_out = BTreeMap::<_, BTreeSet<_>>::new();
        for Use { rule, secret, user, is_likely } in uses {
            let used_by = &mut grant.secrets[rule].used_by;
            if used_by.iter().any(|listed| listed == "*" || listed == user.namespace()) {
                continue;
            }
            if is_likely {
                used_by.push(user.namespace().to_owned());
            } else {
                left_out.entry((rule, secret.key())).or_default().insert(user.namespace());
            }
        }
        let note = |((rule, secret), namespaces)| {
            let namespaces = some_of(namespaces);
            format!(
                "The clusters in {namespaces} have credentials of their own, so the grant does not let them use {secret}. \
                 If one of them ever needs it, add its namespace to spec.secrets[{rule}].usedBy"
            )
        };
        left_out.into_iter().map(note).collect()
    }

    /// Each borrowed Secret that is not bound yet, with the value for its annotation; and notes on those that a person
    /// must bind.
    pub fn bindings(&self, grant: &GrantSpec) -> (Vec<(&'a Value, String)>, Vec<String>) {
        let mut by_secret = BTreeMap::<_, Vec<_>>::new();
        for one in self.uses(grant).into_iter().filter(|one| one.is_likely) {
            by_secret.entry(one.secret.key()).or_default().push(one);
        }
        let (mut bindings, mut notes, annotation) = (Vec::new(), Vec::new(), names::ENDPOINT_ANNOTATION);
        for (key, uses) in by_secret.iter().filter(|(_, uses)| uses.iter().any(Use::borrows)) {
            let (secret, servers) = (uses[0].secret, self.servers(uses));
            match secret.annotation(annotation) {
                Some(bound) => {
                    let others = servers.iter().filter(|server| !is_bound_to(bound, server));
                    notes.extend(others.map(|server| format!("The annotation {annotation} of {key} lacks {server}")));
                }
                None if !servers.is_empty() => bindings.push((secret, Vec::from_iter(servers).join(","))),
                None if grant.allows_several_servers() => notes.push(format!(
                    "Other namespaces use {key}, but its server is unknown: give it the annotation {annotation} with that server's URL"
                )),
                None => {}
            }
        }
        (bindings, notes)
    }

    /// Of the Secrets that exist.
    pub(crate) fn uses(&self, grant: &GrantSpec) -> Vec<Use<'a>> {
        let mut uses = Vec::new();
        for &object in &self.objects {
            let is_cluster = match self.plugin.kind(&object.group_kind()) {
                Some(kind) => kind.role == Role::Cluster,
                None => links::core_owner(object, "Cluster").is_some() && object.is_provisioned(),
            };
            for named in secret_uses(&grant.secrets, object) {
                let Some(secret) = (self.secret)(&named.namespace, &named.name) else { continue };
                let (rule, is_for_all) = (named.rule, grant.secrets[named.rule].name.is_some());
                if !is_for_all || is_cluster || object.namespace().is_empty() {
                    let is_likely = !(is_for_all && is_cluster && names_credentials(&grant.secrets, object));
                    uses.push(Use { rule, secret, user: object, is_likely });
                }
                // An identity lends its Secret to the objects that name it.
                if !is_for_all && object.namespace().is_empty() {
                    let users = self.objects.iter().filter(|user| refers_to(&user["spec"], object));
                    uses.extend(users.map(|&user| Use { rule, secret, user, is_likely: true }));
                }
            }
        }
        uses
    }

    /// Those that one Secret's users name, or the other objects of their clusters.
    fn servers(&self, uses: &[Use]) -> BTreeSet<String> {
        let cluster =
            |object: &Value| Some((object.namespace().to_owned(), links::claimed_cluster(object)?.to_owned()));
        let clusters: BTreeSet<_> = uses.iter().filter_map(|one| cluster(one.user)).collect();
        let members = self.objects.iter().copied().filter(|one| cluster(one).is_some_and(|of| clusters.contains(&of)));
        let sources = self.plugin.replaces.as_ref().map_or(&[][..], |predecessor| &predecessor.endpoints);
        let mut servers = BTreeSet::new();
        for object in uses.iter().map(|one| one.user).chain(members) {
            let sources = sources.iter().filter(|source| source.kind == object.group_kind());
            servers.extend(
                sources
                    .filter_map(|source| endpoints::url(&endpoints::endpoint(source, object, uses[0].secret)?.ok()?)),
            );
        }
        servers
    }
}

/// Whether the object has a value where some rule looks for a Secret's name, be it of a Secret or of an identity.
fn names_credentials(rules: &[SecretRule], object: &Value) -> bool {
    let mut rules = rules.to_vec();
    rules.iter_mut().filter_map(|rule| rule.referenced_by.as_mut()).for_each(|reference| reference.when.clear());
    !GrantSpec { secrets: rules, ..GrantSpec::default() }.secrets_named_by(object).is_empty()
}

fn refers_to(value: &Value, target: &Value) -> bool {
    let mut within = value.as_object().into_iter().flat_map(|fields| fields.values()).chain(items(value));
    (value["kind"] == target["kind"] && value["name"] == target.name()) || within.any(|inner| refers_to(inner, target))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures;
    use capwasm_descriptor::{SecretReference, SecretVerb};
    use serde_json::json;

    fn cluster(namespace: &str, spec: Value) -> Value {
        let mut object = fixtures::object(spec);
        object["metadata"]["namespace"] = json!(namespace);
        object
    }

    #[test]
    fn a_secret_is_opened_only_to_those_who_use_it_and_bound_to_their_servers() {
        let mut survey = fixtures::survey();
        survey.descriptor.kinds[0].role = Role::Cluster;
        let reference =
            |kind, path| SecretReference::new(format!("{kind}.{}", names::INFRASTRUCTURE_GROUP).as_str(), path);
        let secrets = vec![
            SecretRule::referenced(reference("Box", "spec.ref.name").when("kind", "Secret"), &[SecretVerb::Read]),
            SecretRule::referenced(reference("Lid", "spec.secret"), &[SecretVerb::Read]).in_namespace("old-system"),
            SecretRule::named("global", &[SecretVerb::Read]).in_namespace("old-system"),
        ];
        let mut identity = cluster("", json!({"secret": "identity"}));
        identity["kind"] = json!("Lid");
        let objects = [
            cluster("plain", json!({"server": "2001:db8::1"})),
            cluster("plain", json!({"server": "a';b"})),
            cluster("lent", json!({"server": "b.example", "ref": {"kind": "Lid", "name": "a"}})),
            cluster("own", json!({"server": "c.example", "ref": {"kind": "Secret", "name": "mine"}})),
            identity,
        ];
        let secret = |namespace: &str, name: &str| survey.secret(namespace, name);
        let fleet = Fleet { plugin: &survey.descriptor, objects: objects.iter().collect(), secret: &secret };
        let mut grant = GrantSpec { secrets, ..GrantSpec::default() };

        let notes = fleet.admit_users(&mut grant);
        assert_eq!(Vec::from_iter(grant.secrets.iter().map(|rule| rule.used_by.join(","))), ["", "lent", "plain"]);
        let [note] = &notes[..] else { panic!("{notes:?}") };
        assert!(note.contains("clusters in lent, own have") && note.contains("use Secret old-system/global"), "{note}");
        let bindings = fleet.bindings(&grant).0;
        let bound = Vec::from_iter(bindings.iter().map(|(secret, servers)| (secret.name(), servers.as_str())));
        assert_eq!(bound, [("global", "https://[2001:db8::1]:443"), ("identity", "https://b.example:443")]);
    }
}
