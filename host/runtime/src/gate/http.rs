//! The `http` import.

use super::Gate;
use crate::call::{CallError, ErrorCode, Freshness, HttpRequest, HttpResponse};
use crate::shared::{Admission, LockoutKey, shows_acceptance};
use crate::transport::{Connection, Outbound, tls_bytes};
use crate::{Granted, locked};
use capwasm_contract::{ObjectKey, names};
use capwasm_grant::{METHODS, Route, Sent, Target, name_matches};
use sha2::{Digest, Sha256};
use std::{net::IpAddr, time::Duration};
use url::Host;

/// These would let a plugin address another server behind the granted one, or slip in a second request.
const HOSTS_HEADERS: [&str; 10] = [
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "upgrade",
    "te",
    "trailer",
    "expect",
    "keep-alive",
    "proxy-authorization",
];
const PAUSED: &str = "the object is paused";
/// A plugin's shorter timeout does not show that an endpoint has fallen silent, and so holds up no other request.
const LEAST_PATIENCE: Duration = Duration::from_secs(5);
const MAX_NAME_BYTES: usize = 254;
const MAX_ACTION_BYTES: usize = 1024;
const MAX_HEADERS: usize = 100;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// Twice a system's whole set of roots.
const MAX_TLS_BYTES: usize = 512 << 10;

/// Bounds what the host parses and keeps on a plugin's word, outside the plugin's own memory.
fn check_size(request: &HttpRequest) -> Result<(), String> {
    let headers: usize = request.headers.iter().map(|(name, value)| name.len() + value.len()).sum();
    if request.headers.len() > MAX_HEADERS || request.url.len() + headers > MAX_HEAD_BYTES {
        Err(format!("a request has at most {MAX_HEADERS} headers, and {} KiB with its URL", MAX_HEAD_BYTES >> 10))
    } else if tls_bytes(&request.trust, request.identity.as_ref()) > MAX_TLS_BYTES {
        Err(format!("a request has at most {} KiB of certificates, thumbprints and keys", MAX_TLS_BYTES >> 10))
    } else {
        Ok(())
    }
}

impl Gate {
    pub(super) async fn send(&mut self, request: HttpRequest) -> Result<HttpResponse, CallError> {
        check_size(&request).map_err(|problem| ErrorCode::Invalid.because(problem))?;
        request.headers.iter().for_each(|(name, value)| self.masker.add_header(name, value));
        request.identity.iter().for_each(|identity| self.masker.add(identity.key.as_bytes()));
        let target = Target::parse(&request.url).map_err(|problem| self.denied("this request", problem))?;
        let (plugin, origin) = (self.plugin.clone(), target.origin());
        let doing = format!("a request to {origin}");
        self.check_form(&request).map_err(|problem| self.denied(&doing, problem))?;
        let route = self.route(&plugin, &target).await?;
        self.check_bindings(&origin).map_err(|problem| self.denied(&doing, problem))?;
        let operation = request.operation.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let action = format!("{} {origin}{}{operation}", request.method, target.url.path());
        let sent = Sent { method: &request.method, url: &target.url, headers: &request.headers, body: &request.body };
        if self.env.is_read_only() {
            self.allow_only_reads(&sent, &action)?;
        }
        let is_mutating = !METHODS[..3].contains(&sent.method) && !sent.is_read(&plugin.grant.spec.reads);
        let trust = route.trust(request.trust).map_err(|problem| self.denied(&doing, problem))?;
        let proxy = route.endpoint.proxy.clone();
        let addresses = if proxy.is_some() { Vec::new() } else { self.dialable_addresses(route, &target).await? };
        self.await_turn(route, &origin).await?;
        let credentials = self.admit_credentials(&origin)?;

        let (host, identity) = (target.host.to_string(), request.identity);
        let own_timeout = request.milliseconds.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        let is_impatient = own_timeout.is_some_and(|timeout| timeout < LEAST_PATIENCE);
        let outbound = Outbound {
            method: request.method,
            url: target.url,
            headers: request.headers,
            body: request.body,
            operation: request.operation,
            connection: Connection { plugin: plugin.name.clone(), host, addresses, proxy, trust, identity },
            timeout: plugin.limits().request_time().min(own_timeout.unwrap_or(Duration::MAX)),
            max_body_bytes: plugin.limits().body_bytes(),
        };
        let request = async {
            let result = self.env.transport().send(outbound).await;
            result.map_err(|error| CallError { timed_out: error.timed_out && !is_impatient, ..error })
        };
        let audited = self.audited(is_mutating.then_some(&action), request, |response| response.status.to_string());
        let result = self.through_circuit_breaker(&origin, audited).await;
        if let Ok(response) = &result {
            response.headers.iter().for_each(|(name, value)| self.masker.add_header(name, value));
            self.findings.last_used = Some(credentials);
            if shows_acceptance(response.status) {
                self.findings.accepted.insert(credentials);
            }
        }
        result
    }

    pub(super) async fn resolve(&mut self, name: &str) -> Result<Vec<IpAddr>, CallError> {
        let Some(Ok(Host::Domain(name))) = (name.len() <= MAX_NAME_BYTES).then(|| Host::parse(name)) else {
            return Err(ErrorCode::Invalid.because("not a DNS name"));
        };
        if self.paused {
            return Err(self.denied(format_args!("looking up {name}"), PAUSED));
        }
        if !self.plugin.grant.spec.lookups.iter().any(|pattern| name_matches(pattern, &name)) {
            return Err(
                self.denied(format_args!("looking up {name}"), format_args!("spec.lookups would need \"{name}\""))
            );
        }
        self.look_up(&name).await
    }

    /// It has a breaker of its own: a remembered lookup must not count as an answer from the endpoint.
    async fn look_up(&self, name: &str) -> Result<Vec<IpAddr>, CallError> {
        self.through_circuit_breaker(&format!("the lookup of {name}"), self.env.transport().resolve(name)).await
    }

    fn allow_only_reads(&self, sent: &Sent, action: &str) -> Result<(), CallError> {
        if sent.is_read(&self.plugin.grant.spec.reads) {
            return Ok(());
        }
        // What the plugin itself calls a read is not the change that it would make next.
        if sent.is_read(&self.plugin.descriptor.permissions.reads) {
            let advice = "spec.reads lacks a rule that `capwasm plugin grant` prints";
            return Err(self.denied(format_args!("{action} as a read"), advice));
        }
        Err(ErrorCode::Withheld.because(self.masker.display(action, MAX_ACTION_BYTES)))
    }

    fn check_form(&self, request: &HttpRequest) -> Result<(), String> {
        let reserved = request.headers.iter().find(|(name, _)| HOSTS_HEADERS.contains(&&*name.to_ascii_lowercase()));
        if self.paused {
            Err(PAUSED.to_owned())
        } else if !METHODS.contains(&request.method.as_str()) {
            Err(format!("the method must be one of {}", METHODS.join(", ")))
        } else if let Some((name, _)) = reserved {
            Err(format!("only the host may set the {name} header"))
        } else if request.body.len() > self.plugin.limits().body_bytes() {
            Err("its body exceeds spec.limits.bodyMiB".to_owned())
        } else {
            Ok(())
        }
    }

    async fn route<'a>(&mut self, plugin: &'a Granted, target: &Target) -> Result<&'a Route, CallError> {
        let mut problem = format!("spec.endpoints would need {}", target.entry());
        for route in plugin.grant.endpoints.routes(target, self.env.api_server()) {
            let Some(selector) = &route.namespaces else { return Ok(route) };
            // A cluster-scoped object is in no namespace that could be selected.
            if !self.key.namespace.is_empty() {
                let (kind, name) = (names::namespace(), &self.key.namespace);
                let found = self.env.objects().get(&kind, "", name, Freshness::Cached).await;
                let found = found.map_err(|error| ErrorCode::Unreachable.because(error.message))?;
                self.reads.read(ObjectKey::new(kind.group_kind(), "", name), found.as_ref());
                if found.is_some_and(|namespace| namespace.is_selected_by(selector)) {
                    return Ok(route);
                }
            }
            problem =
                format!("spec.endpoints[{}].namespaceSelector does not select this object's namespace", route.index);
        }
        Err(self.denied(format_args!("a request to {}", target.origin()), problem))
    }

    /// Resolves the name here, so that the address dialled is the address checked.
    async fn dialable_addresses(&self, route: &Route, target: &Target) -> Result<Vec<IpAddr>, CallError> {
        let Host::Domain(name) = &target.host else { return Ok(Vec::new()) };
        let (allowed, guarded): (Vec<_>, Vec<_>) = self.look_up(name).await?.into_iter().partition(|&address| {
            self.plugin.grant.endpoints.admits_address(route, target, address, self.env.api_server())
        });
        match guarded.first() {
            _ if !allowed.is_empty() => Ok(allowed),
            Some(address) => Err(self.denied(
                format_args!("a request to {}", target.origin()),
                format_args!("it resolves to {address}, which spec.endpoints would need to name exactly"),
            )),
            None => Err(ErrorCode::Unreachable.because(format!("{name} has no address"))),
        }
    }

    fn admit_credentials(&mut self, origin: &str) -> Result<LockoutKey, CallError> {
        let digest = self.credentials.keys().fold(Sha256::new_with_prefix(origin), Sha256::chain_update);
        let key = digest.finalize().into();
        if !self.findings.probes.contains(&key) {
            match locked(&self.plugin.shared.lockouts).admit(&key, &self.key, self.env.now()) {
                Admission::Free => {}
                Admission::Probe => drop(self.findings.probes.insert(key)),
                Admission::Held(cause, until) => {
                    let error = ErrorCode::CredentialsHeld.because(&cause.message);
                    self.findings.lockout = Some((cause, until));
                    return Err(error);
                }
            }
        }
        Ok(key)
    }
}
