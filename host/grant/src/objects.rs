//! Which differences a write may make.

use super::{API_GROUP, GrantSpec};
use capwasm_contract::{ObjectExt, OwnerRef, merge, names};
use capwasm_descriptor::{Descriptor, GroupKind, MetadataPrefixes, ObjectRule, Verb};
use serde_json::Value;

const OWNERS: &str = "metadata.ownerReferences";
/// Writing these groups' kinds is control of the API server or of the host, and so a way to every Secret.
const CONTROLLING_GROUPS: [&str; 8] = [
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "authentication.k8s.io",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "rbac.authorization.k8s.io",
    "runtime.cluster.x-k8s.io",
];
/// These copy whichever Secret they are told to into a plugin's machines.
const SECRET_COPYING_GROUPS: [&str; 3] =
    ["addons.cluster.x-k8s.io", "bootstrap.cluster.x-k8s.io", "controlplane.cluster.x-k8s.io"];

/// Why no entry of `spec.objects` or `spec.workload` can allow this.
pub fn ungrantable(kind: &GroupKind, verb: Verb, workload: bool) -> Option<&'static str> {
    let leads_to_secrets = CONTROLLING_GROUPS.iter().chain(&SECRET_COPYING_GROUPS).any(|group| kind.group == *group);
    if kind.group.is_empty() && kind.kind.eq_ignore_ascii_case("secret") {
        Some("Secrets are granted only under spec.secrets")
    } else if kind.group == API_GROUP {
        Some("no grant can give access to WasmProviders")
    } else {
        let writes = !workload && !matches!(verb, Verb::Get | Verb::List);
        (writes && leads_to_secrets)
            .then_some("this kind may only be read, because a plugin that could write it could get at any Secret")
    }
}

pub(crate) fn check_rules(spec: &GrantSpec) -> Result<(), String> {
    for (list, rules, workload) in [("objects", &spec.objects, false), ("workload", &spec.workload, true)] {
        for (index, rule) in rules.iter().enumerate() {
            if let Some(why) = rule.verbs.iter().find_map(|&verb| ungrantable(&rule.kind, verb, workload)) {
                return Err(format!("spec.{list}[{index}].kind: {why}"));
            }
        }
    }
    Ok(())
}

/// Whether a rule's `namespaces` includes one namespace, or all for `*`.
pub fn covers_namespace(granted: &[String], namespace: &str) -> bool {
    granted.iter().any(|entry| entry == "*" || entry == namespace)
}

/// Whether one of the plugin's kinds is the object's controlling owner.
pub fn is_controlled(object: &impl ObjectExt, plugin: &Descriptor) -> bool {
    object.owners().iter().any(|owner| owner.controller && plugin.kind(&owner.kind).is_some())
}

/// One thing that a write changes.
enum Difference<'a> {
    Label(String),
    Annotation(String),
    Finalizer(&'a str),
    Owner(OwnerRef<'a>),
    /// The path's steps, kept apart because a key may hold dots.
    Field(Vec<String>),
}

fn differences<'a>(before: &'a Value, after: &'a Value) -> Vec<Difference<'a>> {
    let changed_items = |field: &str| {
        let items = |object: &'a Value| object["metadata"][field].as_array().map_or(&[][..], Vec::as_slice);
        let (old, new) = (items(before), items(after));
        old.iter().filter(|item| !new.contains(item)).chain(new.iter().filter(|item| !old.contains(item)))
    };
    let mut found: Vec<_> =
        changed_items("ownerReferences").map(|entry| Difference::Owner(OwnerRef::of(entry))).collect();
    found.extend(changed_items("finalizers").map(|entry| Difference::Finalizer(entry.as_str().unwrap_or_default())));
    let mut paths = Vec::new();
    changed_paths(before, after, &mut Vec::new(), &mut paths);
    for path in paths {
        match path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["metadata", "ownerReferences" | "finalizers"] => {}
            ["metadata", "labels", key] => found.push(Difference::Label(key.to_owned())),
            ["metadata", "annotations", key] => found.push(Difference::Annotation(key.to_owned())),
            _ => found.push(Difference::Field(path)),
        }
    }
    found
}

/// The leaves that differ. Removing a whole object counts as changing each leaf in it.
fn changed_paths(before: &Value, after: &Value, path: &mut Vec<String>, found: &mut Vec<Vec<String>>) {
    if merge::diff(before, after).is_none() {
        return;
    }
    let keys = |value: &Value| value.as_object().map(|fields| fields.keys().cloned().collect::<Vec<_>>());
    let keys: std::collections::BTreeSet<_> = [before, after].into_iter().filter_map(keys).flatten().collect();
    let is_branch = [before, after].iter().all(|side| side.is_object() || side.is_null());
    let is_key_map = matches!(&path[..], [parent, _] if parent == "metadata");
    if !is_branch || (keys.is_empty() && !is_key_map) {
        return found.push(path.clone());
    }
    for key in keys {
        path.push(key.clone());
        changed_paths(&before[&key], &after[&key], path, found);
        path.pop();
    }
}

impl Difference<'_> {
    /// What the rule would need in order to allow this, or `None` if it does.
    fn missing_from(&self, fields: &[String], prefixes: &MetadataPrefixes) -> Option<String> {
        let lacks = |granted: &[String], key: &str, list: &str| {
            let allowed = granted.iter().any(|prefix| key.starts_with(prefix));
            (!allowed).then(|| format!("{key} under prefixes.{list}"))
        };
        let lacks_field = |path: &[String]| {
            let covers = |field: &String| path.starts_with(&field.split('.').map(str::to_owned).collect::<Vec<_>>());
            (!fields.iter().any(covers)).then(|| format!("{} under fields", path.join(".")))
        };
        match self {
            Self::Label(key) => lacks(&prefixes.labels, key, "labels"),
            Self::Annotation(key) => lacks(&prefixes.annotations, key, "annotations"),
            Self::Finalizer(name) => lacks(&prefixes.finalizers, name, "finalizers"),
            Self::Owner(_) => lacks_field(&OWNERS.split('.').map(str::to_owned).collect::<Vec<_>>()),
            Self::Field(path) => lacks_field(path),
        }
    }

    /// Why no grant can allow this on an object that is not the plugin's.
    fn forbidden(&self, plugin: &Descriptor, is_core: bool) -> Option<String> {
        match self {
            Self::Owner(_) if is_core => Some("a plugin may never change the owners of Cluster API's objects".into()),
            Self::Owner(owner) if plugin.kind(&owner.kind).is_none() => Some(format!(
                "the reference to owner {} {} is not to one of the plugin's kinds",
                owner.kind, owner.name
            )),
            Self::Field(path) if is_core && path.first().is_none_or(|top| top != "status") => {
                Some(format!("a plugin may never change {} of Cluster API's objects", path.join(".")))
            }
            _ => self.reserved(),
        }
    }

    fn reserved(&self) -> Option<String> {
        let Self::Field(path) = self else { return None };
        let is_reserved = path.first().is_none_or(|top| matches!(top.as_str(), "metadata" | "apiVersion" | "kind"));
        is_reserved.then(|| format!("a plugin may never change {}", path.join(".")))
    }
}

/// Checks a write to a foreign kind: one of the rules, which are in `spec.<list>`, must allow all of it.
pub fn check_foreign_write(
    rules: &[&ObjectRule],
    list: &str,
    plugin: &Descriptor,
    before: &Value,
    after: &Value,
) -> Result<(), String> {
    let (kind, differences) = (before.group_kind(), differences(before, after));
    let is_core = kind.group == names::CORE_GROUP;
    if let Some(problem) = differences.iter().find_map(|difference| difference.forbidden(plugin, is_core)) {
        return Err(problem);
    }
    let mut problem = String::new();
    for rule in rules {
        match differences.iter().find_map(|difference| difference.missing_from(&rule.fields, &rule.prefixes)) {
            Some(missing) => problem = format!("the rule for {kind} in spec.{list} would need {missing}"),
            None => return Ok(()),
        }
    }
    Err(problem)
}

/// Checks a write to one of the plugin's own kinds, where only other controllers' finalizers are out of reach.
pub fn check_own_write(rules: &[ObjectRule], plugin: &Descriptor, before: &Value, after: &Value) -> Result<(), String> {
    let kind = before.group_kind();
    let is_ours = |name: &str| {
        let mut granted = rules.iter().filter(|rule| rule.kind == kind).flat_map(|rule| &rule.prefixes.finalizers);
        plugin.kinds.iter().any(|kind| kind.finalizer.as_deref() == Some(name)) || granted.any(|p| name.starts_with(p))
    };
    let problem = differences(before, after).into_iter().find_map(|difference| match difference {
        Difference::Finalizer(name) if !is_ours(name) => Some(format!(
            "finalizer {name} is not the plugin's; a rule for {kind} in spec.objects would need it under prefixes.finalizers"
        )),
        other => other.reserved(),
    });
    problem.map_or(Ok(()), Err)
}

/// Checks an edit of a Secret's metadata.
pub fn check_secret_edit(
    prefixes: &MetadataPrefixes,
    plugin: &Descriptor,
    before: &Value,
    after: &Value,
) -> Result<(), String> {
    // Becoming its controller would turn the right to edit into the right to read.
    if is_controlled(after, plugin) && !is_controlled(before, plugin) {
        return Err("a plugin cannot make itself the controlling owner of a Secret that it did not create".to_owned());
    }
    let problem = differences(before, after).into_iter().find_map(|difference| match &difference {
        Difference::Owner(_) => difference.forbidden(plugin, false),
        Difference::Field(path) => Some(format!("a plugin may never change {} of a Secret", path.join("."))),
        _ => difference
            .missing_from(&[], prefixes)
            .map(|missing| format!("its rule in spec.secrets would need {missing}")),
    });
    problem.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::plugin;
    use serde_json::json;

    fn object(api_version: &str, kind: &str) -> Value {
        let metadata = json!({"name": "x", "labels": {"theirs": "1"}, "finalizers": ["theirs.io/hold"]});
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": {"image": {"url": "a"}, "bmc": "b"}})
    }

    fn owner(group: &str, controller: bool) -> Value {
        let owner = json!({"apiVersion": format!("{group}/v1"), "kind": "Toy", "name": "t", "controller": controller});
        json!({"metadata": {"ownerReferences": [owner]}})
    }

    fn foreign(before: Value, patch: Value) -> Result<(), String> {
        let fields = ["spec.image", "status.note", OWNERS];
        let rule = ObjectRule::new("Any", &[Verb::Patch]).fields(&fields).labels(&["toy/"]).finalizers(&["toy/"]);
        check_foreign_write(&[&rule], "objects", &plugin(), &before, &merge::applied(&before, &patch))
    }

    #[test]
    fn kinds_that_lead_to_any_secret_can_be_granted_for_reading_only() {
        let check = |kind, verb| {
            check_rules(&GrantSpec { objects: vec![ObjectRule::new(kind, &[verb])], ..GrantSpec::default() })
        };
        for kind in [
            "KubeadmConfig.bootstrap.cluster.x-k8s.io",
            "CustomResourceDefinition.apiextensions.k8s.io",
            "RoleBinding.rbac.authorization.k8s.io",
        ] {
            assert_eq!(check(kind, Verb::Get), Ok(()));
            assert!(check(kind, Verb::Patch).unwrap_err().contains("may only be read"));
        }
        assert_eq!(check("IPAddressClaim.ipam.cluster.x-k8s.io", Verb::Patch), Ok(()));
        assert!(check("SECRET", Verb::Get).unwrap_err().contains("only under spec.secrets"));
    }

    #[test]
    fn a_foreign_write_may_change_only_what_its_rule_names() {
        let write = |patch| foreign(object("a.io/v1", "Host"), patch);
        for patch in [
            json!({"spec": {"image": {"url": "c", "sum": "d"}, "bmc": "b"}}),
            json!({"spec": {"image": null}}),
            json!({"metadata": {"labels": {"toy/a.b": "1"}, "annotations": {}}}),
            json!({"metadata": {"finalizers": ["theirs.io/hold", "toy/hold"]}}),
            owner(names::INFRASTRUCTURE_GROUP, true),
        ] {
            assert_eq!(write(patch.clone()), Ok(()), "{patch}");
        }
        for (patch, problem) in [
            (json!({"spec": {"bmc": "c"}}), "would need spec.bmc under fields"),
            (json!({"spec": null}), "spec.bmc under fields"),
            (json!({"spec": {"imageX": 1}}), "spec.imageX"),
            (json!({"spec": {"image.url": 1}}), "under fields"),
            (json!({"spec": {"other": {}}}), "spec.other"),
            (json!({"metadata": {"labels": null}}), "theirs under prefixes.labels"),
            (json!({"metadata": {"annotations": {"toy/a": "1"}}}), "toy/a under prefixes.annotations"),
            (json!({"metadata": {"finalizers": null}}), "theirs.io/hold under prefixes.finalizers"),
            (json!({"metadata": {"managedFields": [{}]}}), "never"),
            (json!(1), "never"),
            (owner("other.io", false), "not to one of the plugin's kinds"),
        ] {
            let error = write(patch).unwrap_err();
            assert!(error.contains(problem), "{error}");
        }
    }

    #[test]
    fn no_rule_opens_the_spec_or_owners_of_a_core_object() {
        let write = |patch| foreign(object(names::CORE_API_VERSION, "Machine"), patch);
        assert_eq!(write(json!({"metadata": {"labels": {"toy/a": "1"}}, "status": {"note": 1}})), Ok(()));
        assert!(write(json!({"spec": {"image": null}})).unwrap_err().contains("never"));
        assert!(write(owner(names::INFRASTRUCTURE_GROUP, false)).unwrap_err().contains("never"));
    }

    #[test]
    fn on_its_own_kinds_a_plugin_may_change_all_but_foreign_finalizers() {
        let before = object("infrastructure.cluster.x-k8s.io/v1", "Toy");
        let write = |patch| check_own_write(&[], &plugin(), &before, &merge::applied(&before, &patch));
        let finalizers = ["theirs.io/hold", "toy.infrastructure.cluster.x-k8s.io"];
        assert_eq!(write(json!({"spec": null, "metadata": {"labels": null, "finalizers": finalizers}})), Ok(()));
        assert!(
            write(json!({"metadata": {"finalizers": []}})).unwrap_err().contains("theirs.io/hold is not the plugin's")
        );
    }

    #[test]
    fn editing_a_secret_cannot_lead_to_reading_or_changing_it() {
        let before = object("v1", "Secret");
        let edit = |patch| check_secret_edit(&Default::default(), &plugin(), &before, &merge::applied(&before, &patch));
        assert_eq!(edit(owner(names::INFRASTRUCTURE_GROUP, false)), Ok(()));
        assert!(edit(owner(names::INFRASTRUCTURE_GROUP, true)).unwrap_err().contains("controlling owner"));
        assert!(edit(json!({"data": {"a": "Yg=="}})).unwrap_err().contains("never"));
    }
}
