//! Why a command gave no result, and whether it may have changed anything.

use super::reply::ApiError;
use capwasm_sdk::{Cause, RequestError, Stop, http};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Error {
    /// No reply came.
    Http(http::Error),
    /// CloudStack answered that command, and said no.
    Refused(&'static str, ApiError),
    /// A job is awaited, or has failed. `failure` is what CloudStack said of the last try, if that failed.
    Job { stop: Stop, failure: Option<String> },
    /// Nothing has the name or ID that a manifest gives.
    NotFound(String),
    /// What no caller tells apart.
    Other(Stop),
}

impl RequestError for Error {
    /// The guards against duplicates rest on this. It has no catch-all arm, so that a new variant must be placed.
    fn had_no_effect(&self) -> bool {
        match self {
            Self::Http(error) => error.had_no_effect(),
            Self::Refused(_, error) => !error.is_internal(),
            Self::Other(stop) => stop.cause == Cause::CredentialsRejected,
            Self::Job { .. } | Self::NotFound(_) => false,
        }
    }
}

impl Error {
    /// Whether the server answered, and said no.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(..))
    }

    /// Whether the account's role lacks the command.
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Refused(_, error) if error.is_forbidden_command())
    }

    /// Whether the server said that the keys are wrong, be they the Secret's own or borrowed.
    pub(super) fn is_bad_signature(&self) -> bool {
        match self {
            Self::Refused(_, error) => error.is_bad_signature(),
            Self::Other(stop) => stop.cause == Cause::CredentialsRejected,
            _ => false,
        }
    }

    /// Whether a job has just failed, or the next try is awaited.
    pub fn is_job_failure(&self) -> bool {
        matches!(self, Self::Job { failure: Some(_), .. })
    }

    /// Whether a VM was not destroyed because these keys may not expunge it.
    pub fn is_expunge_refusal(&self) -> bool {
        match self {
            Self::Refused(_, error) => error.is_expunge_refusal(),
            Self::Job { failure: Some(text), .. } => {
                ApiError { errortext: text.clone(), ..ApiError::default() }.is_expunge_refusal()
            }
            _ => false,
        }
    }

    pub fn is_user_data_too_long(&self) -> bool {
        matches!(self, Self::Refused(_, error) if error.is_user_data_too_long())
    }

    pub fn into_message(self) -> String {
        Stop::from(self).message
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::Http(error) if error.had_no_effect() => error.into(),
            Error::Http(error) => Stop::from(error).with_reason("ReplyLost"),
            Error::Refused(command, error) => {
                let reason = if error.is_forbidden_command() { "CommandNotAllowed" } else { "RequestRefused" };
                Stop::transient(reason, format!("{command}: {error}"))
            }
            Error::NotFound(message) => Stop::transient("NotFound", message),
            Error::Job { stop, .. } | Error::Other(stop) => stop,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use http::ErrorCode;

    fn no_reply(code: ErrorCode) -> Error {
        Error::Http(http::Error { code, message: String::new() })
    }

    fn refused(errorcode: u16, text: &str) -> Error {
        Error::Refused("deployVirtualMachine", ApiError { errorcode, errortext: text.into() })
    }

    fn failed_job(text: &str) -> Error {
        Error::Job { stop: Stop::transient("TaskFailed", text), failure: Some(text.into()) }
    }

    #[test]
    fn only_a_command_that_was_not_sent_or_was_turned_down_is_without_effect() {
        for (error, had_no_effect, reason) in [
            (no_reply(ErrorCode::Unreachable), true, "EndpointUnreachable"),
            (no_reply(ErrorCode::Untrusted), true, "CertificateNotTrusted"),
            (no_reply(ErrorCode::Denied), true, "NotGranted"),
            (refused(431, "no"), true, "RequestRefused"),
            (refused(432, "no"), true, "CommandNotAllowed"),
            (Error::Other(Stop::credentials_rejected("")), true, "CredentialsRejected"),
            (refused(530, "oops"), false, "RequestRefused"),
            (no_reply(ErrorCode::Interrupted), false, "ReplyLost"),
            (Error::Other(Stop::transient("RequestFailed", "")), false, "RequestFailed"),
            (super::super::jobs::look_again(), false, "WaitingForJob"),
            (failed_job("no"), false, "TaskFailed"),
            (Error::Job { stop: Stop::credentials_rejected(""), failure: None }, false, "CredentialsRejected"),
        ] {
            assert_eq!(error.had_no_effect(), had_no_effect, "{error:?}");
            assert_eq!(Stop::from(error).reason, reason);
        }
    }

    #[test]
    fn a_refusal_to_expunge_is_known_in_a_reply_and_in_a_job() {
        assert!(refused(531, "Parameter expunge can be passed by Admin only").is_expunge_refusal());
        assert!(failed_job("Account does not have permission for expunging. (error 530)").is_expunge_refusal());
        assert!(!refused(531, "no").is_expunge_refusal() && !failed_job("no").is_expunge_refusal());
    }

    #[test]
    fn only_user_data_that_is_too_long_is_taken_for_that() {
        assert!(refused(431, "User data is too long for an http post request").is_user_data_too_long());
        assert!(!refused(431, "User data is not base64 encoded").is_user_data_too_long());
        assert!(!refused(431, "The name is too long").is_user_data_too_long());
    }
}
