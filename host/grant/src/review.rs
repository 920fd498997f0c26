//! Whether a grant may be applied. One with a mistake stops its plugin for every tenant, so it is better refused.
//!
//! But taking a permission away must always be possible. So an edit is refused only for a mistake that it brings in,
//! and leaving a kind out, which is meant to stop the plugin, is none.

use crate::{GrantSpec, SettingValue};
use capwasm_contract::nearest;
use capwasm_descriptor::{Descriptor, GroupKind};
use std::collections::BTreeMap;

/// Each begins with its field.
#[derive(Debug, Default, PartialEq)]
pub struct Review {
    pub mistakes: Vec<String>,
    pub warnings: Vec<String>,
}

/// A mistake as it reads for the first entry of a list, so that it stays the same when the entry moves.
struct Mistake {
    message: String,
    index: usize,
}

impl GrantSpec {
    /// `old` is the spec that this one replaces. Without the plugin, its kinds and settings pass unchecked.
    pub fn review(&self, old: Option<&Self>, plugin: Option<&Descriptor>) -> Review {
        let mut review = plugin.map(|plugin| self.review_kinds(old, plugin)).unwrap_or_default();
        let mut known = old.map(|old| old.mistakes(plugin)).unwrap_or_default();
        for Mistake { message, index } in self.mistakes(plugin) {
            let shown = message.replacen("[0]", &format!("[{index}]"), 1);
            match known.iter().position(|known| known.message == message) {
                Some(position) => {
                    known.swap_remove(position);
                    review.warnings.push(format!("{shown} (the plugin does not run until that is mended)"));
                }
                None => review.mistakes.push(shown),
            }
        }
        review
    }

    fn review_kinds(&self, old: Option<&Self>, plugin: &Descriptor) -> Review {
        let (mut review, missing) = (Review::default(), self.missing_kinds(plugin));
        let mut unexplained = missing.clone();
        for (index, kind) in self.kinds.iter().enumerate() {
            let is_new = plugin.kind(kind).is_none() && old.is_none_or(|old| !old.kinds.contains(kind));
            if let Some(meant) = meant_kind(kind, &missing).filter(|_| is_new) {
                unexplained.retain(|kind| kind != meant);
                review
                    .mistakes
                    .push(format!("spec.kinds[{index}]: the plugin has no kind {kind}; did you mean \"{meant}\"?"));
            }
        }
        let list = Vec::from_iter(unexplained.iter().map(GroupKind::to_string)).join(", ");
        match old {
            _ if list.is_empty() => {}
            Some(_) => review.warnings.push(format!("spec.kinds: it lacks {list}, so the plugin does not run")),
            None => review.mistakes.push(format!("spec.kinds: it lacks {list}, without which the plugin cannot run")),
        }
        review
    }

    /// Checks each part on its own, since a check stops at its first mistake.
    fn mistakes(&self, plugin: Option<&Descriptor>) -> Vec<Mistake> {
        fn each<T: Clone>(list: &[T], field: fn(&mut GrantSpec) -> &mut Vec<T>) -> Vec<(usize, GrantSpec)> {
            let alone = |entry: &T| {
                let mut part = GrantSpec::default();
                field(&mut part).push(entry.clone());
                part
            };
            list.iter().map(alone).enumerate().collect()
        }
        let setting = |(name, value): (&String, &SettingValue)| Self {
            settings: BTreeMap::from([(name.clone(), value.clone())]),
            ..Self::default()
        };
        let singles = [
            Self { workload_proxy: self.workload_proxy.clone(), ..Self::default() },
            Self { limits: self.limits, ..Self::default() },
            Self { brake: self.brake, ..Self::default() },
        ];
        let parts = [
            each(&self.public_keys, |part| &mut part.public_keys),
            each(&self.endpoints, |part| &mut part.endpoints),
            each(&self.reads, |part| &mut part.reads),
            each(&self.objects, |part| &mut part.objects),
            each(&self.secrets, |part| &mut part.secrets),
            each(&self.workload, |part| &mut part.workload),
            self.settings.iter().map(setting).chain(singles).map(|part| (0, part)).collect(),
        ];
        let mistake = |(index, part): (usize, Self)| {
            let checked = part.keys().and_then(|_| part.check_alone());
            let checked = checked.and_then(|_| plugin.map_or(Ok(Vec::new()), |plugin| part.settings_for(plugin)));
            checked.err().map(|error| Mistake { message: error.message, index })
        };
        parts.into_iter().flatten().filter_map(mistake).collect()
    }

    pub(crate) fn missing_kinds(&self, plugin: &Descriptor) -> Vec<GroupKind> {
        plugin.kinds.iter().map(|kind| kind.group_kind()).filter(|kind| !self.kinds.contains(kind)).collect()
    }
}

/// By the name alone, since the long group that all kinds share would make any two look alike.
fn meant_kind<'a>(given: &GroupKind, choices: &'a [GroupKind]) -> Option<&'a GroupKind> {
    let names = || choices.iter().map(|kind| kind.kind.as_str());
    let name = names().find(|name| *name == given.kind).or_else(|| nearest(&given.kind, names()))?;
    choices.iter().find(|kind| kind.kind == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{TOY, plugin};
    use capwasm_contract::merge::applied;
    use serde_json::{Value, json};

    const TEMPLATE: &str = "ToyTemplate.infrastructure.cluster.x-k8s.io";

    fn spec(patch: Value) -> GrantSpec {
        GrantSpec::of(&json!({"spec": applied(&json!({"kinds": [TOY, TEMPLATE]}), &patch)})).unwrap()
    }

    fn fields(lines: &[String]) -> Vec<&str> {
        lines.iter().filter_map(|line| line.split([':', ' ']).next()).collect()
    }

    #[test]
    fn all_mistakes_are_named_with_their_field_and_the_nearest_name() {
        let wrong = spec(json!({
            "kinds": [TOY, "ToyTemplat.infrastructure.cluster.x-k8s.io"],
            "endpoints": [{"host": "a"}, {"host": "https://a/b"}, {"host": "a", "proxy": "a:1"}],
            "settings": {"fast": "ture", "fats": true},
        }));
        let mistakes = wrong.review(None, Some(&plugin())).mistakes;
        let of_endpoints = ["spec.endpoints[1].host", "spec.endpoints[2].proxy"];
        let expected = [&["spec.kinds[1]"], &of_endpoints[..], &["spec.settings.fast", "spec.settings.fats"]].concat();
        assert_eq!(fields(&mistakes), expected);
        for (index, meant) in [(0, TEMPLATE), (3, "true"), (4, "fast")] {
            assert!(mistakes[index].ends_with(&format!("did you mean {meant:?}?")), "{}", mistakes[index]);
        }
        assert_eq!(fields(&wrong.review(None, None).mistakes), of_endpoints);
        assert_eq!(spec(json!({})).review(None, Some(&plugin())), Review::default());
    }

    #[test]
    fn a_kind_can_be_taken_away_but_not_misspelt_or_forgotten() {
        let (whole, narrowed, plugin) = (spec(json!({})), spec(json!({"kinds": [TOY]})), plugin());
        let Review { mistakes, warnings } = narrowed.review(Some(&whole), Some(&plugin));
        assert_eq!((fields(&mistakes), fields(&warnings)), (vec![], vec!["spec.kinds"]));
        assert_eq!(fields(&narrowed.review(None, Some(&plugin)).mistakes), ["spec.kinds"]);
        let misspelt = spec(json!({"kinds": [TOY, "ToyTemplate.infrastructure.cluster.k8s.io"]}));
        assert_eq!(fields(&misspelt.review(Some(&whole), Some(&plugin)).mistakes), ["spec.kinds[1]"]);
    }

    #[test]
    fn a_grant_that_is_wrong_already_can_be_narrowed_but_not_made_worse() {
        let (good, bad, plugin) = (json!({"host": "a"}), json!({"host": "a", "thumbprint": "AB"}), plugin());
        let old = spec(json!({"endpoints": [good, bad], "settings": {"fats": true}}));
        let narrowed = spec(json!({"endpoints": [bad], "settings": {"fats": true}}));
        let Review { mistakes, warnings } = narrowed.review(Some(&old), Some(&plugin));
        assert_eq!(
            (mistakes.len(), fields(&warnings)),
            (0, vec!["spec.endpoints[0].thumbprint", "spec.settings.fats"])
        );
        let worse = spec(json!({"endpoints": [bad, bad], "settings": {"fsat": true}}));
        let mistakes = worse.review(Some(&old), Some(&plugin)).mistakes;
        assert_eq!(fields(&mistakes), ["spec.endpoints[1].thumbprint", "spec.settings.fsat"]);
    }
}
