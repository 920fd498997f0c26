//! The API server's failures as the errors that a plugin is promised.

use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::transport::{causes, root_cause};
use kube::{client::AuthError, config::AuthInfo, core::Status};
use std::{error::Error, io};

pub fn from_transport(server: &str, error: &(dyn Error + 'static)) -> CallError {
    let is_timeout = |cause: &(dyn Error + 'static)| {
        cause.downcast_ref().is_some_and(|io: &io::Error| io.kind() == io::ErrorKind::TimedOut)
    };
    let failure = ErrorCode::Unavailable.because(format!("{server}: {}", of_credentials(&AuthInfo::default(), error)));
    CallError { timed_out: causes(error).any(is_timeout), ..failure }
}

/// The root cause, but in plain words if it is a credential plugin's, whose output may hold a token.
pub fn of_credentials(user: &AuthInfo, error: &(dyn Error + 'static)) -> String {
    let command = user.exec.as_ref().and_then(|exec| exec.command.as_deref());
    let plugin = command.map_or("the credential plugin".to_owned(), |name| format!("the credential plugin {name}"));
    let remark = |text: &str| match text.trim() {
        "" => String::new(),
        text => format!(": {}", capwasm_contract::printable(&Vec::from_iter(text.split_whitespace()).join(" "))),
    };
    match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(AuthError::AuthExecStart(cause)) => {
            let hint = user.exec.as_ref().and_then(|exec| exec.install_hint.as_deref());
            format!("cannot run {plugin}: {cause}{}", remark(hint.unwrap_or_default()))
        }
        Some(AuthError::AuthExecRun { cmd, out }) => {
            let said = remark(&String::from_utf8_lossy(&out.stderr));
            format!("the credential plugin {cmd} failed ({}){said}", out.status)
        }
        Some(AuthError::AuthExecParse(_) | AuthError::ExecPluginFailed) => format!("{plugin} printed no credential"),
        Some(unreadable @ AuthError::ReadTokenFile(..)) => unreadable.to_string(),
        _ => root_cause(error),
    }
}

pub fn from_status(server: &str, status: &Status) -> CallError {
    let names_an_object = status.details.as_ref().is_some_and(|details| !details.name.is_empty());
    let code = match status.code {
        // Only the API server's own word on one object means that it is absent; a proxy's 404 does not.
        404 if status.reason == "NotFound" && names_an_object => ErrorCode::NotFound,
        404 => ErrorCode::UnknownKind,
        409 if status.reason == "AlreadyExists" => ErrorCode::AlreadyExists,
        409 => ErrorCode::Conflict,
        400 | 413 | 422 => ErrorCode::Invalid,
        403 => ErrorCode::Forbidden,
        401..500 => ErrorCode::Unreachable,
        _ => ErrorCode::Unavailable,
    };
    code.because(match code {
        ErrorCode::Forbidden | ErrorCode::Unreachable => format!("{server} refused: {}", status.message),
        ErrorCode::Unavailable => format!("{server} failed: {}", status.message),
        _ => status.message.clone(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn code(status: Value) -> ErrorCode {
        from_status("it", &serde_json::from_value(status).unwrap()).code
    }

    #[test]
    fn only_a_404_that_names_the_object_means_that_it_is_absent() {
        assert_eq!(code(json!({"code": 404, "reason": "NotFound", "details": {"name": "a"}})), ErrorCode::NotFound);
        assert_eq!(code(json!({"code": 404, "reason": "NotFound", "details": {}})), ErrorCode::UnknownKind);
        assert_eq!(code(json!({"code": 404, "message": "404 page not found"})), ErrorCode::UnknownKind);
    }

    #[test]
    fn only_a_server_error_leaves_open_whether_a_write_landed() {
        for (status, expected) in [
            (401, ErrorCode::Unreachable),
            (403, ErrorCode::Forbidden),
            (409, ErrorCode::Conflict),
            (422, ErrorCode::Invalid),
            (500, ErrorCode::Unavailable),
            (504, ErrorCode::Unavailable),
        ] {
            assert_eq!(code(json!({"code": status})), expected, "{status}");
        }
    }
}
