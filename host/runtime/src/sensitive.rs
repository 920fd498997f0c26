//! What in a spec may be secret, by the name of its field or by its form.

use crate::Masker;
use serde_json::Value;

/// A field with one of these in its name holds a secret, unless it only refers to one.
const SECRET_WORDS: [&str; 9] =
    ["passw", "passphrase", "secret", "token", "credential", "apikey", "accesskey", "privatekey", "authorization"];
/// OAuth's addresses. Their names have such a word, but only their user and query can be secret.
const ADDRESSES: [&str; 5] = ["tokenurl", "tokenuri", "tokenendpoint", "authorizationurl", "authorizationendpoint"];
/// A field whose name ends like this holds whatever its author likes, which is often bootstrap data.
const FREE_FORM: [&str; 11] = [
    "cloudinit",
    "ignition",
    "userdata",
    "vmxkeys",
    "extraconfig",
    "details",
    "cmd",
    "command",
    "args",
    "content",
    "value",
];
/// Without these, objects could not be told apart. A reference has no others.
const IDENTITY: [&str; 7] = ["apiVersion", "apiGroup", "kind", "namespace", "name", "uid", "resourceVersion"];
/// Shorter text in a free-form field is mostly a keyword, without which a plugin could not read the object.
const SHORTEST_FREE_FORM: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Identity,
    Plain,
    Secret,
    FreeForm,
}

pub fn classify(kind: &str, name: &str, value: &Value) -> Field {
    let word = name.to_ascii_lowercase().replace(['-', '_'], "");
    let is_reference = ["name", "namespace", "ref", "refs"].iter().chain(&ADDRESSES).any(|end| word.ends_with(end))
        || value.as_object().is_some_and(|fields| fields.keys().all(|field| IDENTITY.contains(&field.as_str())));
    if IDENTITY.contains(&name) && value.is_string() {
        Field::Identity
    } else if is_reference || matches!((kind, name), ("Pod", "args" | "command") | ("WasmProvider", "secrets")) {
        Field::Plain
    } else if word.ends_with("pass") || SECRET_WORDS.iter().any(|secret| word.contains(secret)) {
        Field::Secret
    } else if FREE_FORM.iter().any(|end| word.ends_with(end)) {
        Field::FreeForm
    } else {
        Field::Plain
    }
}

impl Masker {
    /// Adds each text in a spec that may be secret, unless `is_name` knows it as an object's name.
    pub fn add_spec(&mut self, spec: &Value, is_name: &dyn Fn(&str) -> bool) {
        each_text(spec, Field::Plain, &mut |text, field| match field {
            Field::Secret if !is_name(text) => self.add(text.as_bytes()),
            Field::FreeForm if text.len() >= SHORTEST_FREE_FORM => self.add(text.as_bytes()),
            _ => self.add_url(text),
        });
    }

    /// Adds only what the URLs in a spec may hold.
    pub fn add_urls(&mut self, spec: &Value) {
        each_text(spec, Field::Plain, &mut |text, _| self.add_url(text));
    }

    /// The text is taken apart by hand, since a parser would respell it, and refuse what a typing mistake has spoilt.
    fn add_url(&mut self, text: &str) {
        let Some((_, rest)) = text.split_once("://") else { return };
        let user = rest.split('/').next().and_then(|authority| authority.rsplit_once('@')).map(|(user, _)| user);
        user.into_iter().chain(rest.split_once('?').map(|(_, query)| query)).for_each(|part| self.add(part.as_bytes()));
    }
}

/// All below a secret or free-form field is so too, but for the names in a reference.
fn each_text(value: &Value, field: Field, visit: &mut dyn FnMut(&str, Field)) {
    match value {
        Value::String(text) => visit(text, field),
        Value::Array(items) => items.iter().for_each(|item| each_text(item, field, visit)),
        Value::Object(fields) => fields.iter().for_each(|(name, inner)| match (classify("", name, inner), field) {
            (Field::Plain, outer) | (Field::FreeForm, outer @ Field::Secret) => each_text(inner, outer, visit),
            (own, _) => each_text(inner, own, visit),
        }),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn what_a_spec_holds_in_secret_is_masked_and_names_are_not() {
        let spec = json!({
            "credentialsSecret": "account",
            "cloudInit": {"users": [{"name": "operator", "passwd": "hush"}], "run": ["join --token=1"], "code": "b64"},
            "image": "https://me:a@private@images.example/a.img?sig=covert",
            "tokenURL": "https://login.example/issue",
        });
        let mut masker = Masker::default();
        masker.add_spec(&spec, &|text| text == "account");
        let masked = masker.mask(&spec.to_string());
        assert!(["hush", "join", "private", "covert"].iter().all(|secret| !masked.contains(secret)), "{masked}");
        let kept = ["account", "operator", "b64", "images.example", "login.example/issue"];
        assert!(kept.iter().all(|name| masked.contains(name)), "{masked}");
    }
}
