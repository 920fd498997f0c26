//! Answers the API server's AdmissionReviews and ConversionReviews.

use super::body::{Bodies, MAX_OBJECT_BYTES};
use super::grants::Grants;
use base64::prelude::{BASE64_STANDARD, Engine};
use capwasm_contract::{Object, ObjectExt, printable};
use capwasm_descriptor::Kind;
use capwasm_runtime::{Plugin, ReviewError, Violation};
use kube::core::Status;
use kube::core::response::{StatusCause, StatusDetails};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use std::sync::Arc;

/// The review to send back, and how it ended.
pub struct Answer {
    pub body: String,
    pub result: &'static str,
}

/// kube has types for reviews, but they hold each object as a tree.
#[derive(Deserialize)]
struct Review<Request> {
    request: Request,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<Response> {
    api_version: &'static str,
    kind: &'static str,
    response: Response,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AdmissionRequest<'a> {
    uid: String,
    #[serde(borrow)]
    object: &'a RawValue,
    old_object: Option<&'a RawValue>,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct AdmissionResponse {
    uid: String,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct ConversionRequest<'a> {
    uid: String,
    #[serde(rename = "desiredAPIVersion")]
    desired: String,
    /// Parsed one at a time, since a list may bring thousands.
    #[serde(borrow)]
    objects: Vec<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ConversionResponse {
    uid: String,
    result: Status,
    converted_objects: Vec<Box<RawValue>>,
}

struct Admission {
    uid: String,
    object: Object,
    old: Option<Object>,
    is_dry_run: bool,
}

impl Admission {
    fn parse(body: &[u8]) -> serde_json::Result<Self> {
        let Review::<AdmissionRequest> { request } = serde_json::from_slice(body)?;
        let old = request.old_object.map(|old| Object::parse(old.get())).transpose()?;
        Ok(Self { uid: request.uid, object: Object::parse(request.object.get())?, old, is_dry_run: request.dry_run })
    }

    fn answer(self, result: &'static str, response: AdmissionResponse) -> serde_json::Result<Answer> {
        let response = AdmissionResponse { uid: self.uid, ..response };
        let reply = Reply { api_version: "admission.k8s.io/v1", kind: "AdmissionReview", response };
        Ok(Answer { body: serde_json::to_string(&reply)?, result })
    }

    fn allow(self, patch: Option<String>) -> serde_json::Result<Answer> {
        let patch_type = patch.is_some().then_some("JSONPatch");
        self.answer("allowed", AdmissionResponse { allowed: true, patch_type, patch, ..Default::default() })
    }

    fn refuse(self, result: &'static str, status: Status) -> serde_json::Result<Answer> {
        self.answer(result, AdmissionResponse { status: Some(status), ..Default::default() })
    }

    fn fail(self, problem: &ReviewError) -> serde_json::Result<Answer> {
        // Controllers try again after a 503, and give up on a 400.
        let code = if matches!(problem, ReviewError::Stopped(_)) { 503 } else { 400 };
        let status = Status::failure(&format!("{}: {problem}", self.object.key()), "").with_code(code);
        self.refuse("failed", status)
    }
}

pub async fn default(plugin: &Plugin, body: &[u8]) -> serde_json::Result<Answer> {
    let request = Admission::parse(body)?;
    let object = &request.object;
    match async { plugin.mutated_spec(kind_of(plugin, object)?, object, request.old.as_ref()).await }.await {
        Ok(spec) if spec == object.part("/spec") => request.allow(None),
        Ok(spec) => request
            .allow(Some(BASE64_STANDARD.encode(json!([{"op": "add", "path": "/spec", "value": spec}]).to_string()))),
        Err(problem) => request.fail(&problem),
    }
}

pub async fn validate(plugin: &Plugin, body: &[u8]) -> serde_json::Result<Answer> {
    let request = Admission::parse(body)?;
    let Admission { object, old, is_dry_run, .. } = &request;
    match async { plugin.violations(kind_of(plugin, object)?, object, old.as_ref(), *is_dry_run).await }.await {
        Ok(violations) if violations.is_empty() => request.allow(None),
        Ok(violations) => {
            let status = invalid(object, violations);
            request.refuse("denied", status)
        }
        Err(problem) => request.fail(&problem),
    }
}

pub async fn grant(grants: &Arc<Grants>, served: &[Arc<Plugin>], body: &[u8]) -> serde_json::Result<Answer> {
    let request = Admission::parse(body)?;
    let review = grants.review(&request.object, request.old.as_ref(), served).await;
    if review.mistakes.is_empty() {
        let warnings = review.warnings.iter().map(|warning| printable(warning)).collect();
        return request.answer("allowed", AdmissionResponse { allowed: true, warnings, ..Default::default() });
    }
    let violation = |mistake: &String| {
        let (field, message) = mistake.split_once(' ').unwrap_or(("spec", mistake));
        Violation { field: field.trim_end_matches(':').to_owned(), message: message.to_owned() }
    };
    let status = invalid(&request.object, review.mistakes.iter().map(violation).collect());
    request.refuse("denied", status)
}

pub async fn convert(plugin: &Plugin, bodies: &Bodies, body: &[u8]) -> serde_json::Result<Answer> {
    let ConversionRequest { uid, desired, objects } = serde_json::from_slice::<Review<_>>(body)?.request;
    let (mut response, mut result) =
        (ConversionResponse { uid, result: Status::success(), converted_objects: Vec::new() }, "converted");
    for object in objects {
        if object.get().len() > MAX_OBJECT_BYTES {
            return Err(serde::de::Error::custom("an object is larger than any that the API server stores"));
        }
        let _room = bodies.room_to_parse(object.get().len()).await;
        // The API server puts back all metadata but labels and annotations.
        let object = Object::parse(object.get())?;
        let attempt = async {
            kind_of(plugin, &object)?;
            plugin.convert(&object, &desired).await
        };
        match attempt.await {
            Ok(converted) => response.converted_objects.push(converted),
            Err(problem) => {
                response.result =
                    Status::failure(&format!("cannot convert {} to {desired}: {problem}", object.key()), "");
                response.converted_objects.clear();
                result = "failed";
                break;
            }
        }
    }
    let reply = Reply { api_version: "apiextensions.k8s.io/v1", kind: "ConversionReview", response };
    Ok(Answer { body: serde_json::to_string(&reply)?, result })
}

fn kind_of<'a>(plugin: &'a Plugin, object: &Object) -> Result<&'a Kind, ReviewError> {
    let kind = object.group_kind();
    plugin
        .descriptor
        .kind(&kind)
        .ok_or_else(|| ReviewError::Refused(format!("plugin {} has no kind {kind}", plugin.name)))
}

/// The status that the API server's own validation gives, which kubectl prints field by field.
fn invalid(object: &Object, violations: Vec<Violation>) -> Status {
    let kind = object.group_kind();
    let lines: Vec<_> = violations.iter().map(|Violation { field, message }| format!("{field}: {message}")).collect();
    let message = format!("{kind} {:?} is invalid: {}", object.name(), lines.join("; "));
    let cause = |Violation { field, message }| StatusCause { reason: "FieldValueInvalid".to_owned(), field, message };
    Status::failure(&message, "Invalid").with_code(422).with_details(StatusDetails {
        name: object.name().to_owned(),
        group: kind.group,
        kind: kind.kind,
        uid: String::new(),
        causes: violations.into_iter().map(cause).collect(),
        retry_after_seconds: 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refusal_is_the_senders_fault() {
        let request = || Admission::parse(br#"{"request": {"uid": "u", "object": {}, "oldObject": null}}"#).unwrap();
        for (problem, code) in [(ReviewError::Refused(String::new()), 400), (ReviewError::Stopped(String::new()), 503)]
        {
            let review: serde_json::Value = serde_json::from_str(&request().fail(&problem).unwrap().body).unwrap();
            assert_eq!(
                (&review["response"]["allowed"], &review["response"]["status"]["code"]),
                (&json!(false), &json!(code))
            );
        }
    }
}
