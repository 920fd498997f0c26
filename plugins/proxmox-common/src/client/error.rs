use capwasm_sdk::{RequestError, Stop, http, http::ErrorCode};

pub type Attempt<T> = Result<T, Error>;

/// Why a request has no answer to show.
#[derive(Debug)]
pub enum Error {
    /// It, or the login before it, was not answered.
    Http(http::Error),
    /// Proxmox refused it before doing anything, or there is no session to send it in.
    Refused(Stop),
    /// It failed, perhaps after it had taken effect.
    Failed(Stop),
}

impl Error {
    /// Whether the other side was silent, rather than out of bounds or untrusted.
    pub fn is_unanswered(&self) -> bool {
        matches!(self, Self::Http(http::Error { code: ErrorCode::Unreachable | ErrorCode::Interrupted, .. }))
    }
}

impl RequestError for Error {
    fn had_no_effect(&self) -> bool {
        matches!(self, Self::Refused(_)) || matches!(self, Self::Http(error) if error.had_no_effect())
    }
}

impl From<http::Error> for Error {
    fn from(error: http::Error) -> Self {
        Self::Http(error)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::Http(error) => error.into(),
            Error::Refused(stop) | Error::Failed(stop) => stop,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_silence_counts_as_unanswered() {
        let is_unanswered = |code| Error::Http(http::Error { code, message: String::new() }).is_unanswered();
        assert!([ErrorCode::Unreachable, ErrorCode::Interrupted].into_iter().all(is_unanswered));
        assert!(![ErrorCode::Denied, ErrorCode::Untrusted, ErrorCode::CredentialsHeld].into_iter().any(is_unanswered));
        assert!(!Error::Refused(Stop::credentials_rejected("no")).is_unanswered());
    }
}
