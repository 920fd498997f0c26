//! Adds to an applied grant what a new plugin asks for. Nothing is taken away, so the earlier plugin can still run.

use anyhow::{Result, anyhow};
use capwasm_contract::items;
use capwasm_descriptor::Descriptor;
use capwasm_grant::GrantSpec;
use serde_json::{Value, json};

/// The lists of a rule that allow more as they grow.
const RIGHTS: [&[&str]; 5] =
    [&["verbs"], &["fields"], &["prefixes", "labels"], &["prefixes", "annotations"], &["prefixes", "finalizers"]];

/// `withheld` has lines as those of [`GrantSpec::missing`], for what must stay out.
pub fn widened(applied: &GrantSpec, plugin: &Descriptor, withheld: &[&str]) -> Result<GrantSpec> {
    let (mut spec, withheld) = (json!(applied), Vec::from_iter(withheld.iter().copied().filter_map(parse)));
    for (list, asked) in applied.missing(plugin).iter().filter_map(|line| parse(line)) {
        let refused = withheld.iter().find(|(other, rule)| *other == list && is_same_subject(rule, &asked));
        let mut rules = items(&spec[list]).to_vec();
        match rules.iter_mut().find(|rule| is_same_subject(rule, &asked)) {
            Some(rule) => widen(rule, &asked, refused.map_or(&Value::Null, |(_, rule)| rule)),
            None if refused.is_none() => rules.push(asked),
            None => {}
        }
        spec[list] = json!(rules);
    }
    if !applied.missing_reads(plugin).is_empty() {
        let new = plugin.permissions.reads.iter().filter(|rule| !applied.reads.contains(rule));
        spec["reads"] = json!(Vec::from_iter(applied.reads.iter().chain(new)));
    }
    // A plugin asks for this where its own objects limit a Secret's users, as an identity does.
    for asked in plugin.permissions.secrets.iter().filter(|rule| !rule.used_by.is_empty()).map(|rule| json!(rule)) {
        let rules = spec.get_mut("secrets").and_then(Value::as_array_mut).into_iter().flatten();
        for rule in rules.filter(|rule| is_same_subject(rule, &asked) && rule["usedBy"].is_null()) {
            rule["usedBy"] = asked["usedBy"].clone();
        }
    }
    GrantSpec::of(&json!({"spec": spec})).map_err(|cause| anyhow!("{}", cause.message))
}

fn parse(line: &str) -> Option<(&str, Value)> {
    let (list, rule) = line.strip_prefix("spec.")?.split_once(": ")?;
    Some((list, serde_json::from_str(rule).ok()?))
}

/// A right that is asked for beside the object must not land in a rule for all namespaces.
fn is_same_subject(one: &Value, other: &Value) -> bool {
    let is_everywhere = |rule: &Value| items(&rule["namespaces"]).contains(&json!("*"));
    match one.is_object() {
        true => {
            ["kind", "referencedBy", "name", "controlled"].iter().all(|field| one[field] == other[field])
                && is_everywhere(one) == is_everywhere(other)
        }
        false => one == other,
    }
}

fn widen(rule: &mut Value, asked: &Value, refused: &Value) {
    for path in RIGHTS {
        let at = |rule: &Value| items(path.iter().fold(rule, |value, step| &value[step])).to_vec();
        let (had, refused) = (at(rule), at(refused));
        let new =
            Vec::from_iter(at(asked).into_iter().filter(|right| !had.contains(right) && !refused.contains(right)));
        if !new.is_empty() {
            *path.iter().fold(&mut *rule, |value, step| &mut value[step]) = json!([had, new].concat());
        }
    }
}

/// One line for each thing that the second has and the first lacks.
pub fn changes(applied: &GrantSpec, upgraded: &GrantSpec) -> Vec<String> {
    let found = additions("spec", &json!(applied), &json!(upgraded));
    if found.is_empty() { vec!["needs no change".to_owned()] } else { found }
}

fn additions(path: &str, before: &Value, after: &Value) -> Vec<String> {
    match after {
        _ if before == after => Vec::new(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, value)| additions(&format!("{path}.{name}"), &before[name], value)).collect()
        }
        Value::Array(all) => {
            let of = |(index, item)| match items(before).get(index) {
                Some(earlier) => additions(&format!("{path}[{index}]"), earlier, item),
                None => vec![format!("{path} gains {item}")],
            };
            all.iter().enumerate().flat_map(of).collect()
        }
        _ => vec![format!("{path} becomes {after}")],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use capwasm_descriptor::{ObjectRule, SecretRule, SecretVerb, Verb};

    #[test]
    fn a_grant_gains_what_is_newly_asked_and_keeps_the_operators_choices() {
        let mut plugin = Descriptor::default();
        plugin.permissions.objects = vec![
            ObjectRule::new("Host.a.io", &[Verb::List]).namespaces(&["*"]),
            ObjectRule::new("Host.a.io", &[Verb::Patch, Verb::Delete]),
            ObjectRule::new("Rack.a.io", &[Verb::Get]),
        ];
        plugin.permissions.secrets = vec![SecretRule::named("login", &[SecretVerb::Read]).in_namespace("usual")];
        let mut applied = GrantSpec::requested_by(&plugin);
        applied.objects.pop();
        applied.objects[1].verbs.pop();
        applied.secrets[0].namespace = Some("chosen".into());
        let withheld = applied.missing(&plugin);

        plugin.permissions.objects[1].prefixes.labels.push("move".into());
        plugin.permissions.secrets[0].used_by.push("*".into());
        plugin.permissions.lookups.push("a.example".into());
        let upgraded = widened(&applied, &plugin, &Vec::from_iter(withheld.iter().map(String::as_str))).unwrap();
        let mut found = changes(&applied, &upgraded);
        found.sort();
        let expected = [
            r#"spec.lookups gains "a.example""#,
            r#"spec.objects[1].prefixes.labels gains "move""#,
            r#"spec.secrets[0].usedBy gains "*""#,
        ];
        assert_eq!(found, expected);
        assert_eq!(widened(&applied, &plugin, &[]).unwrap().missing(&plugin), [""; 0]);
    }
}
