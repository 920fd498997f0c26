//! The generated WIT types, and their conversion to the contract's.

use super::Invocation;
use capwasm::provider::types as wit;
use capwasm_contract::{
    Address, AddressType, Capacity, Cause, Condition, ConditionStatus, Endpoint, FailureDomain, Object, Outcome,
    Report, Verdict,
};

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "capwasm:provider/provider",
    imports: { default: async | trappable },
    exports: { default: async },
});

pub(super) fn request(invocation: &Invocation) -> wit::Request {
    let text = |object: &Option<Object>| object.as_ref().map(|object| object.text().to_owned());
    wit::Request {
        object: invocation.object.text().to_owned(),
        cluster: text(&invocation.cluster),
        infra_cluster: text(&invocation.infra_cluster),
        machine: text(&invocation.machine),
        infra_machine: text(&invocation.infra_machine),
        settings: invocation.settings.clone(),
    }
}

pub(super) fn verdict(verdict: wit::Verdict) -> Verdict {
    // Not `Cause::new`: cutting the message before it is masked could leave half a secret.
    let cause = |wit::Cause { reason, message }| Cause { reason, message };
    match verdict {
        wit::Verdict::Done(seconds) => Verdict::Done(seconds),
        wit::Verdict::Waiting(wait) => Verdict::Waiting(cause(wait.cause), wait.seconds),
        wit::Verdict::Transient(why) => Verdict::Transient(cause(why)),
        wit::Verdict::Permanent(why) => Verdict::Permanent(cause(why)),
        wit::Verdict::CredentialsRejected(why) => Verdict::CredentialsRejected(cause(why)),
    }
}

pub(super) fn outcome(wit::Outcome { verdict: given, report }: wit::Outcome, max_status_bytes: usize) -> Outcome {
    let parse = |text: &String| match text.len() {
        length if length > max_status_bytes => Err(format!("has {length} bytes, more than {max_status_bytes}")),
        _ => serde_json::from_str(text).map_err(|error| format!("is not JSON: {error}")),
    };
    let status = match report.status.as_ref().map(parse).transpose() {
        Ok(status) => status,
        Err(problem) => {
            return Verdict::Permanent(Cause::new("InvalidResult", format!("the status patch {problem}"))).into();
        }
    };
    let report = Report {
        provider_id: report.provider_id,
        addresses: report.addresses.map(|addresses| addresses.into_iter().map(address).collect()),
        failure_domain: report.failure_domain,
        endpoint: report.endpoint.map(|wit::Endpoint { host, port }| Endpoint { host, port }),
        failure_domains: report.failure_domains.map(|domains| domains.into_iter().map(failure_domain).collect()),
        capacity: report.capacity.map(|wit::Capacity { resources, architecture, operating_system }| Capacity {
            resources: resources.into_iter().collect(),
            architecture,
            operating_system,
        }),
        conditions: report.conditions.into_iter().map(condition).collect(),
        cleared_conditions: report.cleared_conditions,
        status,
    };
    Outcome { verdict: verdict(given), report }
}

/// The document takes the place of a status, so that such a call is recorded and replayed like any other.
pub(super) fn inquired((given, document): (wit::Verdict, String)) -> Outcome {
    match serde_json::from_str(&document) {
        Ok(document) => {
            Outcome { verdict: verdict(given), report: Report { status: Some(document), ..Report::default() } }
        }
        Err(error) => {
            Verdict::Permanent(Cause::new("InvalidResult", format!("the result is not JSON: {error}"))).into()
        }
    }
}

fn address(wit::Address { type_, address }: wit::Address) -> Address {
    let r#type = match type_ {
        wit::AddressType::Hostname => AddressType::Hostname,
        wit::AddressType::InternalIp => AddressType::InternalIP,
        wit::AddressType::ExternalIp => AddressType::ExternalIP,
        wit::AddressType::InternalDns => AddressType::InternalDNS,
        wit::AddressType::ExternalDns => AddressType::ExternalDNS,
    };
    Address { r#type, address }
}

fn failure_domain(wit::FailureDomain { name, control_plane, attributes }: wit::FailureDomain) -> FailureDomain {
    FailureDomain { name, control_plane, attributes: attributes.into_iter().collect() }
}

fn condition(wit::Condition { type_, status, reason, message }: wit::Condition) -> Condition {
    let status = match status {
        wit::ConditionStatus::True => ConditionStatus::True,
        wit::ConditionStatus::False => ConditionStatus::False,
        wit::ConditionStatus::Unknown => ConditionStatus::Unknown,
    };
    Condition { r#type: type_, status, cause: Cause { reason, message } }
}
