//! What a plugin asks for, set against what it is granted.

use super::{Endpoint, GrantSpec, SettingValue};
use capwasm_descriptor::{Descriptor, MetadataPrefixes, Mode, ObjectRule, SecretRule};
use serde::Serialize;
use serde_json::json;

impl GrantSpec {
    /// The grant that gives a plugin all it asks for. Endpoints whose URL it cannot know are left out.
    pub fn requested_by(plugin: &Descriptor) -> Self {
        let asked = plugin.permissions.clone();
        let urls = asked.endpoints.iter().filter_map(|endpoint| endpoint.url.as_deref());
        let defaults =
            plugin.settings.iter().map(|setting| (setting.name.clone(), SettingValue(json!(setting.default))));
        Self {
            kinds: plugin.kinds.iter().map(|kind| kind.group_kind()).collect(),
            endpoints: urls.filter_map(|url| Endpoint::for_url(url).ok()).collect(),
            reads: asked.reads,
            lookups: asked.lookups,
            objects: asked.objects,
            secrets: asked.secrets,
            workload: asked.workload,
            settings: defaults.collect(),
            ..Self::default()
        }
    }

    /// Turns a mode off, and takes away the permissions that only it needs.
    pub fn turn_off(&mut self, Mode { setting, group, uses }: &Mode) {
        self.settings.insert(setting.clone(), SettingValue(json!("false")));
        self.objects.retain(|rule| !uses.contains(&rule.kind) && rule.kind.group != *group);
        self.workload.retain(|rule| !uses.contains(&rule.kind));
    }

    fn has_turned_off(&self, mode: &Mode) -> bool {
        self.settings.get(&mode.setting).is_some_and(|value| value.text() == "false")
    }

    /// Each permission that the plugin asks for and this grant lacks, as the line that would give it.
    /// Endpoints are left out, since an operator replaces those with their own, and so are reads, which a running
    /// plugin does not need, and the permissions of a mode that is turned off.
    pub fn missing(&self, plugin: &Descriptor) -> Vec<String> {
        let mut asked = Self::requested_by(plugin);
        let modes = plugin.replaces.iter().flat_map(|predecessor| &predecessor.modes);
        modes.filter(|mode| self.has_turned_off(mode)).for_each(|mode| asked.turn_off(mode));
        [
            lines("kinds", &asked.kinds, &self.kinds, PartialEq::eq),
            lines("lookups", &asked.lookups, &self.lookups, |granted, asked| granted == asked || granted == "*"),
            lines("objects", &asked.objects, &self.objects, covers_objects),
            lines("secrets", &asked.secrets, &self.secrets, covers_secrets),
            lines("workload", &asked.workload, &self.workload, covers_objects),
        ]
        .concat()
    }

    /// The same for the rules that only the read-only commands need.
    pub fn missing_reads(&self, plugin: &Descriptor) -> Vec<String> {
        lines("reads", &plugin.permissions.reads, &self.reads, PartialEq::eq)
    }
}

fn lines<T: Serialize>(list: &str, asked: &[T], granted: &[T], covers: impl Fn(&T, &T) -> bool) -> Vec<String> {
    let missing = asked.iter().filter(|asked| !granted.iter().any(|granted| covers(granted, asked)));
    missing.map(|rule| format!("spec.{list}: {}", json!(rule))).collect()
}

fn includes<T: PartialEq>(granted: &[T], asked: &[T]) -> bool {
    asked.iter().all(|item| granted.contains(item))
}

fn covers_prefixes(granted: &MetadataPrefixes, asked: &MetadataPrefixes) -> bool {
    includes(&granted.labels, &asked.labels)
        && includes(&granted.annotations, &asked.annotations)
        && includes(&granted.finalizers, &asked.finalizers)
}

// Namespaces are the operator's to choose, so they are not compared.
fn covers_objects(granted: &ObjectRule, asked: &ObjectRule) -> bool {
    granted.kind == asked.kind
        && includes(&granted.verbs, &asked.verbs)
        && includes(&granted.fields, &asked.fields)
        && covers_prefixes(&granted.prefixes, &asked.prefixes)
}

fn covers_secrets(granted: &SecretRule, asked: &SecretRule) -> bool {
    (&granted.referenced_by, &granted.name, granted.controlled) == (&asked.referenced_by, &asked.name, asked.controlled)
        && includes(&granted.verbs, &asked.verbs)
        && covers_prefixes(&granted.prefixes, &asked.prefixes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::plugin;
    use capwasm_descriptor::{Predecessor, Verb};

    #[test]
    fn an_upgrade_shows_only_the_permissions_that_it_adds() {
        let mut plugin = plugin();
        plugin.permissions.workload = vec![ObjectRule::new("Node", &[Verb::Get])];
        let grant = GrantSpec::requested_by(&plugin);
        assert_eq!(grant.missing(&plugin), [""; 0]);
        plugin.permissions.workload[0].verbs.push(Verb::Delete);
        assert_eq!(grant.missing(&plugin), [r#"spec.workload: {"kind":"Node","verbs":["get","delete"]}"#]);
    }

    #[test]
    fn a_mode_that_is_turned_off_lacks_no_permission() {
        let mut plugin = plugin();
        plugin.permissions.workload = vec![ObjectRule::new("Node", &[Verb::Get])];
        let mode = Mode { setting: "extra".into(), group: "extra.io".into(), uses: vec!["Node".into()] };
        plugin.replaces = Some(Predecessor { modes: vec![mode.clone()], ..Predecessor::default() });
        let mut grant = GrantSpec::requested_by(&plugin);
        grant.turn_off(&mode);
        assert!(grant.workload.is_empty() && grant.missing(&plugin).is_empty());
        grant.settings.remove("extra");
        assert_eq!(grant.missing(&plugin).len(), 1);
    }
}
