//! Two structural schemas, field by field. What cannot be shown to be harmless counts as breaking.

use super::{Concern, Edit, Section, added_and_removed, breaking, differing, transition};
use capwasm_contract::items;
use serde_json::Value;

const PRUNED: &str = "its values are dropped from existing objects";
const STRICTER: &str = "objects that were valid may be rejected";
const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const PROSE: [&str; 4] = ["description", "title", "example", "externalDocs"];

pub fn compare(old: &Value, new: &Value, section: &mut Section) {
    let mut walk = Walk { section, reworded: 0 };
    walk.node("", old, new);
    if walk.reworded > 0 {
        let what = format!("descriptions ({})", walk.reworded);
        walk.section.note(Edit::Changed, what, None);
    }
}

struct Walk<'a, 'b> {
    section: &'a mut Section<'b>,
    reworded: usize,
}

impl Walk<'_, '_> {
    fn node(&mut self, path: &str, old: &Value, new: &Value) {
        if old["type"] != new["type"] {
            let is_wider =
                (old["type"] == "integer" && new["type"] == "number") || new[PRESERVE] == true && new["type"].is_null();
            let what = transition("type", &old["type"], &new["type"]);
            return self.note(Edit::Changed, path, &what, breaking(!is_wider, STRICTER));
        }
        for (keyword, before, after) in differing(old, new) {
            let has_both = before.is_object() && after.is_object();
            match keyword {
                "properties" => self.properties(path, before, new),
                "items" if has_both => self.node(&format!("{path}[]"), before, after),
                "additionalProperties" if has_both => self.node(&below(path, "*"), before, after),
                "required" => self.required(path, before, new),
                "enum" if !before.is_null() && !after.is_null() => {
                    for (edit, value) in added_and_removed(items(before), items(after)) {
                        self.note(edit, path, &format!("value {value}"), breaking(edit == Edit::Removed, STRICTER));
                    }
                }
                "x-kubernetes-validations" => {
                    for (edit, rule) in added_and_removed(items(before), items(after)) {
                        let is_new = items(before).iter().all(|earlier| earlier["rule"] != rule["rule"]);
                        self.note(edit, path, &format!("rule {rule}"), breaking(is_new, STRICTER));
                    }
                }
                _ if PROSE.contains(&keyword) => self.reworded += 1,
                _ => self.note(Edit::Changed, path, &transition(keyword, before, after), judge(keyword, before, after)),
            }
        }
    }

    fn properties(&mut self, path: &str, old_fields: &Value, new: &Value) {
        for (field, before, after) in differing(old_fields, &new["properties"]) {
            let path = below(path, field);
            if before.is_null() {
                let default = Some(&after["default"]).filter(|value| !value.is_null());
                let default = default.map(|value| format!(", {value} by default")).unwrap_or_default();
                self.note(Edit::Added, &path, &format!("{}{default}", type_of(after)), None);
            } else if after.is_null() {
                self.note(Edit::Removed, &path, type_of(before), breaking(new[PRESERVE] != true, PRUNED));
            } else {
                self.node(&path, before, after);
            }
        }
    }

    fn required(&mut self, path: &str, before: &Value, new: &Value) {
        for (edit, field) in added_and_removed(items(before), items(&new["required"])) {
            let field = field.as_str().unwrap_or_default();
            let is_demanded = edit == Edit::Added && new["properties"][field]["default"].is_null();
            let what = if edit == Edit::Added { "now required" } else { "no longer required" };
            self.note(Edit::Changed, &below(path, field), what, breaking(is_demanded, STRICTER));
        }
    }

    /// A plugin rebuilds its status, so nothing there is lost.
    fn note(&mut self, edit: Edit, path: &str, what: &str, concern: Option<Concern>) {
        let is_status = path.split('.').next() == Some("status");
        let place = if path.is_empty() { "the object" } else { path };
        self.section.note(edit, format!("{place}: {what}"), concern.filter(|_| !is_status));
    }
}

fn judge(keyword: &str, before: &Value, after: &Value) -> Option<Concern> {
    let bounds = before.as_f64().zip(after.as_f64());
    match keyword {
        "default" => breaking(true, "objects that leave it out get another value"),
        PRESERVE | "additionalProperties" => breaking(after.is_null() || after == false, PRUNED),
        "nullable" | "x-kubernetes-int-or-string" => breaking(before == true, STRICTER),
        _ if after.is_null() || after == false => None,
        _ if keyword.starts_with("max") => breaking(bounds.is_none_or(|(before, after)| after < before), STRICTER),
        _ if keyword.starts_with("min") => breaking(bounds.is_none_or(|(before, after)| after > before), STRICTER),
        _ => breaking(true, STRICTER),
    }
}

fn below(path: &str, field: &str) -> String {
    if path.is_empty() { field.to_owned() } else { format!("{path}.{field}") }
}

fn type_of(schema: &Value) -> &str {
    schema["type"].as_str().unwrap_or("any type")
}
