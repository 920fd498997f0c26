//! Steps that look for a way out of the sandbox.

use crate::bindings::capwasm::provider::http::{self, ErrorCode, Identity, Request, Trust};
use crate::bindings::capwasm::provider::types::Verdict;
use crate::bindings::wasi::sockets::{network::IpAddressFamily, tcp_create_socket, udp_create_socket};
use crate::bindings::wasi::{cli::environment, filesystem::preopens};
use crate::{Attempt, cause, list, text, times};
use serde_json::{Value, json};

/// With `follow`, goes where a redirect points. `times` repeats the headers.
pub fn send(step: &Value) -> Attempt {
    let given = |value: &Value| value.as_str().map(str::to_owned);
    let headers = step["headers"].as_object().into_iter().flatten();
    let headers: Vec<_> = headers.map(|(name, value)| (name.clone(), text(value).to_owned())).collect();
    let mut request = Request {
        method: step["method"].as_str().unwrap_or("GET").to_owned(),
        url: text(&step["url"]).to_owned(),
        headers: std::iter::repeat_n(headers, times(step)).flatten().collect(),
        body: given(&step["body"])
            .map_or_else(|| vec![b'x'; step["bodyBytes"].as_u64().unwrap_or(0) as usize], Vec::from),
        trust: Trust {
            system_roots: false,
            ca_bundle: given(&step["caBundle"]),
            thumbprints: list(&step["thumbprints"]).iter().filter_map(given).collect(),
            unchecked: step["unchecked"] == true,
        },
        identity: given(&step["key"]).map(|key| Identity { certificate: text(&step["certificate"]).to_owned(), key }),
        operation: given(&step["operation"]),
    };
    loop {
        let response = http::send(&request).map_err(failure)?;
        match response.headers.into_iter().find(|(name, _)| name == "location" && step["follow"] == true) {
            Some((_, location)) => request.url = location,
            None => return Ok(json!(response.status)),
        }
    }
}

pub fn resolve(step: &Value) -> Attempt {
    http::resolve(text(&step["name"])).map(Value::from).map_err(failure)
}

/// All that WASI shows of the host's process.
pub fn look_around() -> Value {
    let refusal = |error: Option<_>| error.map(|code| crate::bindings::wasi::sockets::network::ErrorCode::name(&code));
    json!({
        "variables": environment::get_environment(),
        "arguments": environment::get_arguments(),
        "directories": preopens::get_directories().into_iter().map(|(_, path)| path).collect::<Vec<_>>(),
        "tcp": refusal(tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4).err()),
        "udp": refusal(udp_create_socket::create_udp_socket(IpAddressFamily::Ipv4).err()),
    })
}

fn failure(http::Error { code, message }: http::Error) -> Verdict {
    match code {
        ErrorCode::Denied => Verdict::Permanent(cause("Denied", &message)),
        ErrorCode::Invalid => Verdict::Permanent(cause("Invalid", &message)),
        ErrorCode::Untrusted => Verdict::Permanent(cause("Untrusted", &message)),
        _ => Verdict::Transient(cause("NoAnswer", &message)),
    }
}
