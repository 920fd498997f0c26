//! Comparing with what was recorded, in which a mask stands for any text.

use capwasm_runtime::MASK;
use capwasm_runtime::call::{Call, HttpRequest};
use serde_json::{Value, json};

pub fn text_resembles(recorded: &str, text: &str) -> bool {
    let Some((first, others)) = recorded.split_once(MASK) else { return recorded == text };
    let (middle, last) = others.rsplit_once(MASK).unwrap_or(("", others));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.is_some_and(|inner| middle.split(MASK).try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some())
}

pub fn resembles(recorded: &Value, value: &Value) -> bool {
    match (recorded, value) {
        (Value::String(recorded), Value::String(text)) => text_resembles(recorded, text),
        (Value::Array(recorded), Value::Array(items)) => {
            recorded.len() == items.len() && recorded.iter().zip(items).all(|(one, other)| resembles(one, other))
        }
        (Value::Object(recorded), Value::Object(fields)) => {
            recorded.keys().eq(fields.keys()) && recorded.iter().all(|(name, field)| resembles(field, &fields[name]))
        }
        _ => recorded == value,
    }
}

/// Whether two calls ask the same of the same thing. Headers and bodies do not count: they may be signed.
pub fn is_same_call(recorded: &Call, call: &Call) -> bool {
    match (recorded, call) {
        (Call::Http(recorded), Call::Http(request)) => is_same_request(recorded, request),
        (Call::Object(collection, recorded), Call::Object(other, action)) => {
            (collection.workload, &collection.kind, recorded.verb()) == (other.workload, &other.kind, action.verb())
                && resembles(&json!(recorded.name()), &json!(action.name()))
        }
        _ => resembles(&json!(recorded), &json!(call)),
    }
}

fn is_same_request(recorded: &HttpRequest, request: &HttpRequest) -> bool {
    (&recorded.method, &recorded.operation) == (&request.method, &request.operation)
        && text_resembles(without_origin(&recorded.url), without_origin(&request.url))
}

/// The origin may come from a Secret.
pub fn without_origin(url: &str) -> &str {
    url.split_once("://")
        .filter(|(scheme, _)| scheme.starts_with("http"))
        .map_or(url, |(_, rest)| rest.find(['/', '?']).map_or("", |start| &rest[start..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn a_request_is_the_same_whatever_its_origin_and_signature_but_not_its_parameters() {
        let request = |url: &str| {
            let (method, url) = ("GET".to_owned(), url.to_owned());
            let (headers, body, trust, identity, operation, milliseconds) = Default::default();
            Call::Http(HttpRequest { method, url, headers, body, trust, identity, operation, milliseconds }.into())
        };
        for recorded in ["https://a.example/api?id=1&signature=[masked]", "[masked]?id=1&signature=[masked]"] {
            let is_same = |url| is_same_call(&request(recorded), &request(url));
            assert!(is_same("https://masked.invalid/api?id=1&signature=other"));
            assert!(!is_same("https://masked.invalid/api?id=2&signature=other"));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_mask_stands_for_any_text_and_all_else_must_be_there(parts in prop::collection::vec("[ab]{0,3}", 1..5), secret in "[abé]{0,3}") {
            let (recorded, text) = (parts.join(MASK), parts.join(&secret));
            prop_assert!(text_resembles(&recorded, &text));
            let with_more = recorded + "c";
            prop_assert!(!text_resembles(&with_more, &text));
        }
    }
}
