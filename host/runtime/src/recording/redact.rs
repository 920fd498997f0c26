//! Takes the secrets out of a recording, and leaves stand-ins of the same form, so that a plugin still gets as far.

use super::{Exchange, Recording};
use crate::call::{Call, HttpRequest, ObjectAction, Reply};
use crate::{MASK, Masker};
use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_contract::{Object, ObjectExt, names};
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::sync::LazyLock;

/// The values under such cache keys are no secrets.
const PUBLIC: &str = "public/";
/// A shorter value of a field that only sounds secret would turn up elsewhere by chance.
const SHORTEST_NAMED: usize = 8;

fn regex(expression: &str) -> Regex {
    Regex::new(expression).expect("the expression is a constant")
}

/// What may be base64, also within a URL or JSON. A reply may show any machine's bootstrap data so, in any format.
/// The group marks cloud-init's metadata on a VMware VM. That is names and addresses, which a replay has to compare.
static ENCODED: LazyLock<Regex> = LazyLock::new(|| {
    let metadata = r"(?<metadata>>guestinfo\.metadata</key>\s*<value[^>]*>)?";
    regex(&[metadata, r"(?:[A-Za-z0-9+/]|%2[BbFf]|\\/){20,}(?:=|%3[Dd]|\\u003[Dd]){0,2}"].concat())
});
/// A parameter of a query or form that is derived from a secret.
static SIGNATURE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i)((?:^|[?&])[\w-]*(?:signature|password|token)=)([^&\s]+)"));
/// A JSON field that a service calls secret, which the plugin may never have looked at.
static SENSITIVE_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?i)("[\w-]*(?:password|(?:secret|private)[_-]?key|client[_-]?secret|token|ticket|user[_-]?data)"\s*:\s*")((?:[^"\\]|\\.)+)"#,
    )
});
/// A line of YAML or INI. The space tells it from base64 that ends in `=`.
static FIELD: LazyLock<Regex> = LazyLock::new(|| regex(r"^(\s*[A-Za-z][\w-]{0,40}\s*[:=]\s+)(\S.*)$"));

/// A request that follows a read of bootstrap data may hold it in any encoding, so its body is left out.
pub fn drop_bootstrap_carrier(earlier: &[Exchange], call: &mut Call) {
    if let Call::Http(request) = call
        && !request.body.is_empty()
        && earlier.iter().any(|exchange| exchange.call == Call::BootstrapData)
    {
        request.body = MASK.into();
    }
}

pub struct Redactor<'a> {
    /// What the gate has seen.
    known: &'a Masker,
    /// The parts of secrets that are documents, and what requests and replies call secret.
    parts: Masker,
}

impl<'a> Redactor<'a> {
    pub fn redact(mut recording: Recording, known: &'a Masker) -> Result<Recording> {
        let mut redactor = Self { known, parts: Masker::default() };
        redactor.note_specs(&recording);
        recording.exchanges.iter_mut().for_each(|exchange| redactor.replace_secrets(exchange));
        for exchange in &mut recording.exchanges {
            redactor.mask_exchange(exchange)?;
        }
        let invocation = &mut recording.invocation;
        let owners = [
            &mut invocation.cluster,
            &mut invocation.infra_cluster,
            &mut invocation.machine,
            &mut invocation.infra_machine,
        ];
        owners.into_iter().flatten().chain([&mut invocation.object]).for_each(|object| redactor.mask_stored(object));
        redactor.mask_all(&mut invocation.settings)?;
        redactor.mask_all(&mut recording.outcome)?;
        Ok(recording)
    }

    /// Some kinds take passwords and scripts in their specs.
    fn note_specs(&mut self, Recording { invocation, exchanges, .. }: &Recording) {
        let owners = [&invocation.cluster, &invocation.infra_cluster, &invocation.machine, &invocation.infra_machine];
        let (mut objects, mut names) =
            (Vec::from_iter(owners.into_iter().flatten().chain([&invocation.object])), Vec::new());
        for exchange in exchanges {
            if let Call::Object(_, action) = &exchange.call {
                names.extend(action.name());
            }
            match &exchange.answer {
                Ok(Reply::Object(object)) => objects.push(object),
                Ok(Reply::Objects(listed) | Reply::Page { objects: listed, .. }) => objects.extend(listed),
                _ => {}
            }
        }
        names.extend(objects.iter().map(|object| object.name()));
        objects.iter().for_each(|object| self.parts.add_spec(&object.part("/spec"), &|text| names.contains(&text)));
    }

    /// Replaces what is secret by where it stands.
    fn replace_secrets(&mut self, Exchange { call, answer }: &mut Exchange) {
        match (call, answer) {
            // A key is often a digest of credentials, against which guesses could be tried.
            (Call::CacheGet(key) | Call::CacheSet { key, .. }, _) if key.starts_with(PUBLIC) => {
                *key = format!("{PUBLIC}{MASK}");
            }
            (Call::CacheGet(key), Ok(Reply::Bytes(value))) | (Call::CacheSet { key, value, .. }, _) => {
                (*key, *value) = (MASK.to_owned(), self.stand_in(&String::from_utf8_lossy(value)).into_bytes());
            }
            (Call::CacheGet(key) | Call::CacheRemove(key) | Call::TryLock(key), _) => *key = MASK.to_owned(),
            (_, Ok(Reply::Bootstrap { data, .. })) => {
                let ignition = json!({"ignition": {"version": "3.4.0"}}).to_string();
                *data =
                    if data.starts_with(b"{") { ignition } else { format!("#cloud-config\n# {MASK}\n") }.into_bytes();
            }
            (Call::Http(request), answer) => {
                self.note_named_secrets(&request.url);
                self.note_named_secrets(&String::from_utf8_lossy(&request.body));
                if let Ok(Reply::Http(response)) = answer {
                    self.note_named_secrets(&String::from_utf8_lossy(&response.body));
                }
            }
            (Call::Object(collection, action), answer) if names::is_secret(&collection.kind.group_kind()) => {
                if let ObjectAction::Create(secret) | ObjectAction::Patch { patch: secret, .. } = action {
                    self.replace_values(secret);
                }
                if let Ok(Reply::Object(secret)) = answer {
                    edit(secret, |secret| self.replace_values(secret));
                }
            }
            _ => {}
        }
    }

    /// Only its name tells that such a value is secret, and it may turn up again without it.
    fn note_named_secrets(&mut self, text: &str) {
        let fields = SENSITIVE_FIELD.captures_iter(text);
        let fields = fields.filter_map(|found| serde_json::from_str::<String>(&format!("\"{}\"", &found[2])).ok());
        let parameters = SIGNATURE.captures_iter(text).flat_map(|found| {
            [found[2].to_owned(), percent_decode_str(&found[2].replace('+', " ")).decode_utf8_lossy().into_owned()]
        });
        for value in fields.chain(parameters).filter(|value| value.len() >= SHORTEST_NAMED) {
            self.parts.add(value.as_bytes());
        }
    }

    fn replace_values(&mut self, secret: &mut Value) {
        for value in
            secret.get_mut("data").and_then(Value::as_object_mut).into_iter().flat_map(|data| data.values_mut())
        {
            let decoded = BASE64_STANDARD.decode(value.as_str().unwrap_or_default()).unwrap_or_default();
            *value = BASE64_STANDARD.encode(self.stand_in(&String::from_utf8_lossy(&decoded))).into();
        }
        secret.get_mut("stringData").into_iter().for_each(|data| each_text(data, &mut |_| MASK.to_owned()));
    }

    /// Keeps what a parser would look for: a URL's scheme and path, a document's keys, a boolean.
    fn stand_in(&mut self, secret: &str) -> String {
        let secret = secret.trim();
        if matches!(secret, "" | "true" | "false") {
            return secret.to_owned();
        }
        if let Ok(mut document @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(secret) {
            each_text(&mut document, &mut |text| self.stand_in_for_part(text));
            return document.to_string();
        }
        if secret.contains('\n') {
            let field = |found: Captures| match self.stand_in_for_part(found[2].trim_matches(['"', '\''])) {
                text if text == MASK => format!("{}\"{MASK}\"\n", &found[1]),
                text => format!("{}{text}\n", &found[1]),
            };
            let fields: String = secret.lines().filter_map(|line| FIELD.captures(line)).map(field).collect();
            return if fields.is_empty() { MASK.to_owned() } else { fields };
        }
        match url::Url::parse(secret).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
            Some(url) => format!("{}://masked.invalid{}", url.scheme(), url.path().trim_end_matches('/')),
            None => MASK.to_owned(),
        }
    }

    fn stand_in_for_part(&mut self, part: &str) -> String {
        self.parts.add(part.as_bytes());
        self.stand_in(part)
    }

    /// Masks the secrets that turn up anywhere else.
    fn mask_exchange(&self, Exchange { call, answer }: &mut Exchange) -> Result<()> {
        match call {
            Call::Http(request) => self.mask_request(request),
            Call::Object(_, ObjectAction::Create(object)) => self.mask_object(object),
            Call::Object(_, action) => self.mask_all(action)?,
            Call::CacheSet { value, .. } => self.mask_bytes(value),
            Call::Log { message, fields, .. } => {
                fields.iter_mut().map(|(_, value)| value).chain([message]).for_each(|text| *text = self.mask(text));
            }
            Call::Event(event) => self.mask_all(event)?,
            Call::Resolve(name) => *name = self.mask(name),
            Call::BootstrapData | Call::Mask(_) | Call::CacheGet(_) | Call::CacheRemove(_) | Call::TryLock(_) => {}
        }
        match answer {
            Ok(Reply::Http(response)) => {
                self.mask_headers(&mut response.headers);
                self.mask_bytes(&mut response.body);
                response.reason = self.mask(&response.reason);
            }
            Ok(Reply::Object(object)) => self.mask_stored(object),
            Ok(Reply::Objects(objects) | Reply::Page { objects, .. }) => {
                objects.iter_mut().for_each(|object| self.mask_stored(object))
            }
            Ok(Reply::Bytes(value)) => self.mask_bytes(value),
            Ok(Reply::Nothing | Reply::Flag(_) | Reply::Addresses(_) | Reply::Bootstrap { .. }) => {}
            Err(error) => error.message = self.mask(&error.message),
        }
        Ok(())
    }

    fn mask_request(&self, request: &mut HttpRequest) {
        let unsigned = |text: &str| SIGNATURE.replace_all(text, format!("${{1}}{MASK}")).into_owned();
        request.url = unsigned(&self.mask(&request.url));
        request.body = str::from_utf8(&request.body).map_or(MASK.to_owned(), |text| unsigned(&self.mask(text))).into();
        self.mask_headers(&mut request.headers);
        request.identity = None;
        request
            .trust
            .ca_bundle
            .iter_mut()
            .chain(&mut request.trust.thumbprints)
            .for_each(|text| *text = self.mask(text));
    }

    fn mask_headers(&self, headers: &mut [(String, String)]) {
        for (name, value) in headers {
            // A plugin finds its session by the cookie's name.
            *value = match value.split_once('=').filter(|_| name.eq_ignore_ascii_case("set-cookie")) {
                Some((cookie, _)) => format!("{cookie}={MASK}"),
                None => self.mask(value),
            };
        }
    }

    fn mask_stored(&self, object: &mut Object) {
        edit(object, |tree| self.mask_object(tree));
    }

    fn mask_object(&self, object: &mut Value) {
        // A Secret's values are stand-ins already.
        let is_secret = names::is_secret(&object.group_kind());
        let is_kept = |name: &str| matches!(name, "apiVersion" | "kind") || (is_secret && name == "data");
        let fields = object.as_object_mut().into_iter().flatten().filter(|(name, _)| !is_kept(name));
        fields.for_each(|(_, field)| each_text(field, &mut |text| self.mask(text)));
    }

    fn mask_all<T: Serialize + DeserializeOwned>(&self, value: &mut T) -> Result<()> {
        let mut tree = serde_json::to_value(&*value)?;
        each_text(&mut tree, &mut |text| self.mask(text));
        *value = serde_json::from_value(tree)?;
        Ok(())
    }

    fn mask_bytes(&self, bytes: &mut Vec<u8>) {
        let text = String::from_utf8_lossy(bytes);
        let masked = self.mask(&text);
        if masked != text {
            *bytes = masked.into_bytes();
        }
    }

    fn mask(&self, text: &str) -> String {
        let text = ENCODED.replace_all(text, |found: &Captures| {
            let is_secret = found.name("metadata").is_none() && is_encoded_document(&found[0]);
            if is_secret { BASE64_STANDARD.encode(MASK) } else { found[0].to_owned() }
        });
        let text = SENSITIVE_FIELD.replace_all(&text, format!("${{1}}{MASK}"));
        self.parts.mask(&self.known.mask(&text))
    }
}

/// Whether base64 stands for gzip or for lines or JSON, as an ID or a path does not.
fn is_encoded_document(encoded: &str) -> bool {
    let plain = percent_decode_str(encoded).decode_utf8_lossy().replace("\\/", "/");
    let digits = plain.split(['=', '\\']).next().unwrap_or_default();
    let decoded = BASE64_STANDARD.decode(&digits[..digits.len() / 4 * 4]).unwrap_or_default();
    // The last character may have been cut in two.
    let text = decoded.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    decoded.starts_with(&[0x1f, 0x8b]) || (text.len() + 3 >= decoded.len() && text.contains(['\n', '{', ' ']))
}

/// An object that cannot be read as a tree is left out, since it could not be masked.
fn edit(object: &mut Object, change: impl FnOnce(&mut Value)) {
    let mut tree = object.decode().unwrap_or_default();
    change(&mut tree);
    *object = Object::of(&tree);
}

fn each_text(value: &mut Value, replace: &mut dyn FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = replace(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, replace)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, replace)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests;
