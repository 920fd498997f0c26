//! Takes the secrets out of a bundle: by the names of their fields, by their form, and by value wherever one turns up again.

use capwasm_contract::{ObjectExt, secret_value};
use capwasm_runtime::sensitive::{Field, classify};
use capwasm_runtime::{MASK, Masker};
use regex::Regex;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// What to keep of each match is its first group.
static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let user_in_url = r"(://)[^/\s]+@";
    let query = r#"(://[^\s?"]+\?)[^\s"\\]+"#;
    let assignment = r#"(?i-u)((?:password|passwd|secret_?key|api_?key|token|signature)\\?["']?(?:=|\\?["']: ?)\\?["']?)(?u:[^\s"'&\\])+"#;
    let base64 = r"()[A-Za-z0-9+/]{80,}={0,2}";
    [user_in_url, query, assignment, base64].map(|form| Regex::new(form).expect("the expression is a constant"))
});

#[derive(Default)]
pub struct Masking {
    known: Masker,
    /// These stand in fields that sound secret, and are not.
    secret_names: BTreeSet<String>,
    /// A fleet repeats most of its texts.
    done: HashMap<String, String>,
}

impl Masking {
    pub fn new(secret_names: BTreeSet<String>) -> Self {
        Self { secret_names, ..Self::default() }
    }

    pub fn learn_secret(&mut self, secret: &Value) {
        let keys = secret["data"].as_object().into_iter().flat_map(|data| data.keys());
        keys.filter_map(|key| secret_value(secret, key)).for_each(|value| self.known.add(&value));
    }

    /// Notes the passwords in a spec, which an Event or a log may quote. All learning comes before any masking.
    pub fn learn_spec(&mut self, spec: &Value) {
        for (name, value) in spec.as_object().into_iter().flatten() {
            match value.as_str() {
                Some(text) if classify("", name, value) == Field::Secret && !self.secret_names.contains(text) => {
                    self.known.add(text.as_bytes())
                }
                _ => self.learn_spec(value),
            }
        }
        spec.as_array().into_iter().flatten().for_each(|item| self.learn_spec(item));
    }

    pub fn object(&mut self, mut object: Value) -> Value {
        if let Some(annotations) = object.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
            annotations.remove(LAST_APPLIED);
        }
        let kind = object.kind().to_owned();
        self.walk(&kind, "", &mut object);
        object
    }

    fn walk(&mut self, kind: &str, field: &str, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(kind, field, item)),
            Value::Object(fields) => {
                for (name, inner) in fields {
                    match classify(kind, name, inner) {
                        Field::Identity => {}
                        Field::Secret if inner.as_str().is_some_and(|text| self.secret_names.contains(text)) => {}
                        Field::Secret | Field::FreeForm => blank(inner),
                        Field::Plain => self.walk(kind, name, inner),
                    }
                }
            }
            Value::String(text) => *text = self.field(field, text),
            _ => {}
        }
    }

    /// Many tools keep a copy of an object in an annotation. Other documents cannot be told from bootstrap data.
    fn field(&mut self, name: &str, text: &str) -> String {
        if text.trim_start().starts_with(['{', '['])
            && let Ok(mut document) = serde_json::from_str::<Value>(text)
        {
            self.walk("", "", &mut document);
            return document.to_string();
        }
        if text.trim().contains('\n') && !name.to_ascii_lowercase().ends_with("message") {
            return MASK.to_owned();
        }
        if !self.done.contains_key(text) {
            self.done.insert(text.to_owned(), self.text(text));
        }
        self.done[text].clone()
    }

    pub fn text(&self, text: &str) -> String {
        let hide = |text: String, form: &Regex| form.replace_all(&text, format!("${{1}}{MASK}")).into_owned();
        FORMS.iter().fold(self.known.mask(text), hide)
    }
}

/// Its shape stays, which often is all that a reader needs.
fn blank(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(blank),
        Value::Object(fields) => fields.values_mut().for_each(blank),
        Value::String(_) | Value::Number(_) => *value = MASK.into(),
        Value::Null | Value::Bool(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn no_secret_is_left_and_the_references_to_secrets_are() {
        let spec = json!({
            "login": {"rootPassword": "hush-one", "credentialsSecret": "account", "secretRef": {"name": "keys"}},
            "cloudInit": {"user": {"runCmd": ["echo hush"], "users": [{"name": "hush", "passwd": "hush-two"}]}},
            "customVMXKeys": {"guestinfo.anything": "hush"},
            "variables": [{"name": "pw", "value": {"inner": "hush"}}],
            "image": {"url": "https://me:a@hush@images.example/a.img?sig=hush"},
            "script": "#!/bin/sh\nhush\n",
            "blob": "hush".repeat(20),
            "template": "ubuntu",
        });
        let copy = json!({"spec": spec}).to_string();
        let metadata = json!({"name": "m", "annotations": {LAST_APPLIED: copy, "other.example/original": copy}});
        let status = json!({"conditions": [{"message": "* refused hush-one\n* and hush-stored"}], "config": {"cipassword": "hush"}});
        let mut masking = Masking::new(["account".to_owned()].into());
        masking.learn_spec(&spec);
        masking.learn_secret(&json!({"data": {"password": "aHVzaC1zdG9yZWQ="}}));

        let masked = masking.object(json!({"kind": "Box", "metadata": metadata, "spec": spec, "status": status}));
        assert!(!masked.to_string().contains("hush") && masked.annotation(LAST_APPLIED).is_none(), "{masked:#}");
        assert_eq!(
            masked["spec"]["login"],
            json!({"rootPassword": MASK, "credentialsSecret": "account", "secretRef": {"name": "keys"}})
        );
        assert_eq!(masked["spec"]["template"], "ubuntu");
        assert_eq!(masked["status"]["conditions"][0]["message"], "* refused [masked]\n* and [masked]");
        let line = masking.text(r#"WARN hush-two token=hush body="{\"password\":\"hush\"}" the token: expired"#);
        assert!(!line.contains("hush") && line.ends_with("the token: expired"), "{line}");
    }
}
