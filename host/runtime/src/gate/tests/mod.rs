//! The gate by itself, under the grant of `tests/guests/unruly`. No guest runs, and nothing is sent anywhere.

mod credentials;
mod endpoints;
mod lists;
mod objects;
mod secrets;
mod waiting;
mod world;

use super::Gate;
use crate::call::{Call, Collection, ErrorCode, Freshness, HttpRequest, Imports, ObjectAction, Reply};
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_contract::ObjectExt;
use capwasm_descriptor::ApiKind;
use serde_json::{Value, json};

type Kind = (&'static str, &'static str);

const HOME: &str = "home";
const API_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1";
const CLUSTER: Kind = ("cluster.x-k8s.io/v1beta2", "Cluster");
const CONFIG_MAP: Kind = ("v1", "ConfigMap");
const MACHINE: Kind = ("cluster.x-k8s.io/v1beta2", "Machine");
const SECRET: Kind = ("v1", "Secret");
const TASK: Kind = (API_VERSION, "UnrulyTask");

impl Gate {
    /// Returns the object in the reply, if there is one.
    async fn allowed(&mut self, call: Call) -> Value {
        match self.call(call.clone()).await.unwrap_or_else(|error| panic!("{call:?}: {error}")) {
            Reply::Object(object) => json!(object),
            _ => Value::Null,
        }
    }

    /// Expects a refusal that the pass's `Ready` condition would show.
    async fn refused(&mut self, call: Call, why: &str) {
        self.stopped(call, ErrorCode::Denied, why).await;
        assert!(self.findings.refusal.take().is_some_and(|refusal| refusal.contains(why)));
    }

    async fn stopped(&mut self, call: Call, code: ErrorCode, why: &str) {
        let answer = self.call(call.clone()).await;
        let is_expected = answer.as_ref().is_err_and(|error| error.code == code && error.message.contains(why));
        assert!(is_expected, "expected {why:?} for {call:?}, not {answer:?}");
    }

    async fn password(&mut self, call: Call) -> String {
        let secret = self.allowed(call).await;
        String::from_utf8(BASE64_STANDARD.decode(secret["data"]["password"].as_str().unwrap()).unwrap()).unwrap()
    }
}

fn act((api_version, kind): Kind, action: ObjectAction) -> Call {
    Call::Object(Collection { workload: false, kind: ApiKind::new(api_version, kind), namespace: None }, action)
}

fn get(kind: Kind, name: &str) -> Call {
    act(kind, ObjectAction::Get { name: name.to_owned(), freshness: Freshness::Live })
}

fn list(kind: Kind) -> Call {
    act(kind, ObjectAction::List { selector: String::new(), freshness: Freshness::Live })
}

fn create(kind: Kind, name: &str, mut object: Value) -> Call {
    object["metadata"]["name"] = json!(name);
    act(kind, ObjectAction::Create(object))
}

fn patch(kind: Kind, name: &str, patch: Value) -> Call {
    act(kind, ObjectAction::Patch { name: name.to_owned(), patch })
}

fn delete(kind: Kind, name: &str) -> Call {
    act(kind, ObjectAction::Delete { name: name.to_owned(), uid: None })
}

fn in_namespace(namespace: &str, mut call: Call) -> Call {
    if let Call::Object(collection, _) = &mut call {
        collection.namespace = Some(namespace.to_owned());
    }
    call
}

fn request(method: &str, url: &str, headers: &[(&str, &str)]) -> Call {
    Call::Http(Box::new(HttpRequest {
        method: method.to_owned(),
        url: url.to_owned(),
        headers: headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
        body: Vec::new(),
        trust: Default::default(),
        identity: None,
        operation: None,
        milliseconds: None,
    }))
}

fn send(url: &str) -> Call {
    request("GET", url, &[])
}

fn controller(owner: &impl ObjectExt) -> Value {
    let (api_version, kind) = (owner.api_version(), owner.kind());
    json!({"apiVersion": api_version, "kind": kind, "name": owner.name(), "uid": owner.uid(), "controller": true})
}
