//! Where a plugin's requests go: to scripted replies, or to the simulator, and nowhere else.

use super::{Fault, Probe, Sort};
use crate::scenario::{Reply, ReplyFault, plain};
use crate::simulator::Simulator;
use crate::{Clock, locked, pattern};
use async_trait::async_trait;
use capwasm_descriptor::ReadRule;
use capwasm_grant::Sent;
use capwasm_runtime::call::{CallError, ErrorCode, HttpResponse};
use capwasm_runtime::{HttpTransport, Transport, transport::Outbound};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use url::Url;

const ERROR_PAGE: &str = "<html><body><h1>Service Unavailable</h1><hr>Please try again later.";

/// A request with the status of its reply, if one came.
pub struct Request {
    outbound: Outbound,
    status: Option<u16>,
}

impl Request {
    pub fn name(&self) -> String {
        format!("{} {}", self.outbound.method, self.outbound.url.path())
    }

    pub fn may_mutate(&self) -> bool {
        !matches!(&*self.outbound.method, "GET" | "HEAD")
    }

    /// What patterns see of it: the fields that a scenario's `when` may name.
    pub fn view(&self) -> Value {
        let Outbound { method, url, headers, body, operation, .. } = &self.outbound;
        let headers: Map<_, _> = headers.iter().map(|(name, value)| (name.to_lowercase(), json!(value))).collect();
        json!({
            "method": method,
            "url": url.as_str(),
            "path": url.path(),
            "query": pattern::form(url.query().unwrap_or_default()),
            "operation": operation,
            "headers": headers,
            "body": String::from_utf8_lossy(body),
            "status": self.status,
        })
    }
}

pub struct Network {
    pub probe: Arc<Probe>,
    pub clock: Arc<Clock>,
    pub simulator: Option<Arc<Simulator>>,
    /// Another installation, to which a careless user has pointed the fleet.
    pub second: OnceLock<Arc<Simulator>>,
    /// The first simulator's.
    pub origins: Vec<Url>,
    pub hosts: BTreeMap<String, Vec<IpAddr>>,
    /// Shared between runs, so that connections are too.
    pub http: Arc<HttpTransport>,
    /// Oldest first.
    pub replies: Mutex<Vec<Reply>>,
    /// The simulator's count, if it is to be asked which requests are changes. A method does not tell.
    pub mutations: Option<AtomicU64>,
    /// The grant's rules, of which none may allow such a change.
    pub reads: Vec<ReadRule>,
}

impl Network {
    fn scripted_reply(&self, request: &Request) -> Option<Reply> {
        let mut replies = locked(&self.replies);
        let view = if replies.is_empty() { return None } else { request.view() };
        let fits = |reply: &Reply| reply.when.as_ref().is_none_or(|when| pattern::matches(when, &view));
        let reply = replies.iter_mut().rev().find(|reply| reply.times != Some(0) && fits(reply))?;
        reply.times = reply.times.map(|times| times - 1);
        Some(reply.clone())
    }

    /// How many requests have asked the simulator for a change.
    async fn changes(&self) -> Option<u64> {
        Some(self.simulator.as_ref()?.stats().await.ok()?.mutations)
    }

    async fn answer(&self, request: &Request) -> Result<HttpResponse, CallError> {
        let Some(reply) = self.scripted_reply(request) else { return self.forward(request).await };
        match reply.fault {
            Some(ReplyFault::Unreachable) => Err(ErrorCode::Unreachable.because("connection refused")),
            Some(ReplyFault::Lost) => {
                if self.simulator.is_some() {
                    self.forward(request).await?;
                }
                Err(ErrorCode::Unavailable.because("connection reset by peer"))
            }
            None => Ok(response(&reply)),
        }
    }

    async fn forward(&self, request: &Request) -> Result<HttpResponse, CallError> {
        let is_among = |origins: &[Url]| origins.iter().any(|known| known.origin() == request.outbound.url.origin());
        let second = || self.second.get().filter(|second| second.origins().is_ok_and(|origins| is_among(&origins)));
        let Some(simulator) = self.simulator.as_ref().filter(|_| is_among(&self.origins)).or_else(second) else {
            self.probe.journal().unanswered.get_or_insert_with(|| request.name());
            return Err(ErrorCode::Unreachable.because("no reply is scripted for this request"));
        };
        let broken = |error: anyhow::Error| ErrorCode::Unreachable.because(format!("{error:#}"));
        simulator.catch_up(self.clock.elapsed()).await.map_err(broken)?;
        let mut outbound = request.outbound.clone();
        outbound.connection.proxy = None;
        let response = self.http.send(outbound).await;
        let Some(counted) = &self.mutations else { return response };
        let mutations = simulator.stats().await.map_err(broken)?.mutations;
        let is_change = counted.swap(mutations, Ordering::Relaxed) < mutations;
        let (mut journal, Outbound { method, url, headers, body, .. }) = (self.probe.journal(), &request.outbound);
        if let Some(call) = journal.calls.last_mut() {
            call.is_change = is_change;
        }
        if is_change && (Sent { method, url, headers, body }).is_read(&self.reads) {
            journal.false_read = journal.calls.last().map(|call| call.label.clone());
        }
        response
    }
}

fn response(reply: &Reply) -> HttpResponse {
    let status = reply.status.unwrap_or(200);
    let usual = reqwest::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    HttpResponse {
        status,
        reason: reply.reason.as_deref().or(usual).unwrap_or_default().to_owned(),
        headers: reply.headers.iter().map(|(name, value)| (name.to_lowercase(), plain(value))).collect(),
        body: if reply.body.is_null() { Vec::new() } else { plain(&reply.body).into_bytes() },
    }
}

/// A path without the segments that look like IDs.
fn shape_of(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|segment| !segment.contains(char::is_numeric))).join("/")
}

#[async_trait]
impl Transport for Network {
    async fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, CallError> {
        if self.origins.iter().any(|origin| origin.host_str() == Some(name)) {
            return self.http.resolve(name).await;
        }
        let fault = self.probe.begin(Sort::Read, format!("resolve {name}"), "resolve".to_owned())?;
        let unknown = || ErrorCode::Unreachable.because(format!("cannot resolve {name}: no such host"));
        self.probe.end(fault, self.hosts.get(name).cloned().ok_or_else(unknown), |found| format!("{found:?}")).await
    }

    async fn send(&self, outbound: Outbound) -> Result<HttpResponse, CallError> {
        let operation = outbound.operation.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let shape = format!("{} {}{operation}", outbound.method, shape_of(outbound.url.path()));
        let mut request = Request { outbound, status: None };
        let label = request.name() + &operation;
        let begun = self.probe.begin(Sort::Http, label.clone(), shape);
        let is_retry = self.probe.journal().conduct.note(&request.outbound, &label, begun.clone().unwrap_or_default());
        if self.probe.journal().conduct.complaint.is_some() {
            return Err(ErrorCode::Withheld.because(label));
        }
        let (fault, changes) = (begun?, if is_retry { self.changes().await } else { None });
        let mut result = match fault {
            Some(Fault::Status(status)) => Ok(response(&Reply { status: Some(status), ..Reply::default() })),
            Some(Fault::Hollow) => Ok(response(&Reply { body: json!("{}"), ..Reply::default() })),
            _ => self.answer(&request).await,
        };
        if let Ok(answer) = &mut result {
            request.status = Some(answer.status);
            match fault {
                Some(Fault::LateStatus(status)) => {
                    *answer = response(&Reply { status: Some(status), body: json!(ERROR_PAGE), ..Reply::default() });
                }
                Some(Fault::Empty) => answer.body.clear(),
                Some(Fault::Garbage) => answer.body = ERROR_PAGE.into(),
                _ => {}
            }
        }
        if changes.is_some() && self.changes().await > changes {
            self.probe.journal().conduct.complain_of_repeated_change(&label);
        }
        self.probe.journal().requests.push(request);
        self.probe.end(fault, result, |response| response.status.to_string()).await
    }
}
