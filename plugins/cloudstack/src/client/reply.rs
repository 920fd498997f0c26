//! The envelopes around replies, and what error texts mean.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use std::fmt;

/// CloudStack's own account of a failure.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ApiError {
    pub errorcode: u16,
    pub errortext: String,
}

impl ApiError {
    fn mentions(&self, phrases: &[&str]) -> bool {
        let text = self.errortext.to_lowercase();
        phrases.iter().any(|phrase| text.contains(phrase))
    }

    /// Whether the `id` parameter, and no other, names something that the server has no record of.
    pub fn is_unknown_id(&self) -> bool {
        self.errorcode == 431 && self.mentions(&["invalid parameter id value="])
    }

    /// Whether the rule or tag that was to be created is there already.
    pub fn is_duplicate(&self) -> bool {
        self.mentions(&["there is already", "conflicts with rule", "conflicts with existing rule", " already on "])
    }

    /// Whether these keys may destroy a VM, but not expunge it.
    pub fn is_expunge_refusal(&self) -> bool {
        self.mentions(&["expunge can be passed by admin only", "permission for expunging"])
    }

    pub fn is_user_data_too_long(&self) -> bool {
        self.mentions(&["user data"]) && self.mentions(&["too long", "max length"])
    }

    /// Which code comes depends on the server's version and on the sort of role.
    pub fn is_forbidden_command(&self) -> bool {
        self.errorcode == 432 || self.errorcode == 401 && self.mentions(&["is not available for"])
    }

    /// For `listApis`: whether the server lacks the command that was asked about, or the role does.
    pub fn is_unlisted_command(&self) -> bool {
        self.mentions(&["unable to find an api by that name"])
    }

    /// Whether the server broke down in the middle of the command.
    pub fn is_internal(&self) -> bool {
        self.errorcode == 530
    }

    /// Whether asking again would not help: the job has been purged, or the role may not ask for it.
    pub fn hides_job(&self) -> bool {
        matches!(self.errorcode, 431 | 432 | 531) || self.errorcode == 401 && !self.is_bad_signature()
    }

    /// A 401 may also mean that one command is denied.
    pub fn is_bad_signature(&self) -> bool {
        self.errorcode == 401 && self.mentions(&["unable to verify user credentials"])
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (error {})", self.errortext, self.errorcode)
    }
}

/// What is inside a reply's envelope.
#[derive(Debug, Deserialize)]
pub struct Reply(Map<String, Value>);

impl Reply {
    /// Takes the only value, whatever its key: some keys are irregular.
    pub fn open(body: &[u8]) -> Option<Result<Self, ApiError>> {
        let mut values = serde_json::from_slice::<Map<String, Value>>(body).ok()?.into_values();
        match (values.next()?, values.next()) {
            (error, None) if error.get("errorcode").is_some() => ApiError::deserialize(error).ok().map(Err),
            (Value::Object(fields), None) => Some(Ok(Self(fields))),
            _ => None,
        }
    }

    pub fn field<T: DeserializeOwned>(&self, key: &str) -> serde_json::Result<T> {
        T::deserialize(self.0.get(key).unwrap_or(&Value::Null))
    }

    /// An empty list has no array at all. A reply that holds anything else is not an empty list.
    pub fn rows<T: DeserializeOwned>(&self, key: &str) -> serde_json::Result<Vec<T>> {
        if self.0.keys().all(|present| present == "count") { Ok(Vec::new()) } else { self.field(key) }
    }

    /// The size of the whole list, which some commands get wrong.
    pub fn count(&self) -> usize {
        self.field("count").unwrap_or_default()
    }

    /// For `queryAsyncJobResult`: how the job ended, or `None` while it runs.
    pub fn job_result(&self) -> serde_json::Result<Option<Result<Self, ApiError>>> {
        Ok(match self.field::<u8>("jobstatus")? {
            0 => None,
            1 => Some(Ok(self.field("jobresult")?)),
            _ => Some(Err(self.field::<Option<_>>("jobresult")?.unwrap_or_default())),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(body: &str) -> Option<Vec<Value>> {
        Reply::open(body.as_bytes())?.ok()?.rows("zone").ok()
    }

    #[test]
    fn only_a_proper_empty_list_has_no_rows() {
        assert_eq!(rows(r#"{"listzonesresponse": {}}"#), Some(vec![]));
        assert_eq!(rows(r#"{"listzonesresponse": {"count": 3}}"#), Some(vec![]));
        assert_eq!(rows(r#"{"anyKey": {"count": 0, "zone": [{}]}}"#).unwrap().len(), 1);
        for body in ["", "{}", "<html>", r#"{"message": "ok"}"#, r#"{"a": {}, "b": {}}"#, r#"{"a": {"other": []}}"#] {
            assert_eq!(rows(body), None, "{body}");
        }
    }

    #[test]
    fn an_unknown_project_does_not_mean_that_the_resource_is_gone() {
        let error = |name| ApiError { errorcode: 431, errortext: format!("Invalid parameter {name} value=1 due to") };
        assert!(error("id").is_unknown_id());
        assert!(!error("projectid").is_unknown_id());
    }

    #[test]
    fn a_failed_job_yields_its_error() {
        let body = br#"{"r": {"jobstatus": 2, "jobresult": {"errorcode": 530, "errortext": "tag a already on Vpc"}}}"#;
        let error = Reply::open(body).unwrap().unwrap().job_result().unwrap().unwrap().unwrap_err();
        assert!(error.is_duplicate());
    }
}
