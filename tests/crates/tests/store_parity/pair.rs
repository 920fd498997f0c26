//! Makes each call on both stores, and insists on the same answer.

use capwasm_contract::ObjectExt;
use capwasm_descriptor::ApiKind;
use capwasm_harness::{Kinds, Store};
use capwasm_operator::ApiClient;
use capwasm_runtime::call::{CallError, ErrorCode, Freshness};
use capwasm_runtime::{ObjectStore, Part};
use capwasm_testbed::{ControlPlane, Flavor, condition, wait};
use serde_json::{Value, json};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Call {
    Create(Value),
    Get(&'static str),
    List(&'static str),
    Patch(&'static str, Value),
    PatchStatus(&'static str, Value),
    /// By name and UID.
    Delete(&'static str, &'static str),
}

pub type Answer = Result<Value, ErrorCode>;

/// One store, with the UIDs and versions that it has given out. In calls and answers these are written `uid-1` and
/// `version-1`, numbered in the order in which they were first seen.
struct Side {
    store: Arc<dyn ObjectStore>,
    uids: Vec<String>,
    versions: Vec<String>,
    shows_versions: bool,
}

pub struct Pair {
    pub kind: ApiKind,
    pub memory: Arc<Store>,
    namespace: String,
    sides: [Side; 2],
    _plane: ControlPlane,
}

impl Pair {
    pub async fn of_widgets() -> Self {
        Self::of(ApiKind::new("parity.example/v1", "Widget")).await
    }

    pub async fn of(kind: ApiKind) -> Self {
        let plane = ControlPlane::shared(Flavor::LightWithGc).await.unwrap();
        let crd = plane.admin().apply_yaml(include_str!("widget-crd.yaml")).await.unwrap().remove(0);
        let is_established = |crd: &Value| condition(crd, "Established")["status"] == "True";
        plane.admin().wait_for("CustomResourceDefinition", crd.name(), is_established).await.unwrap();
        let kube = plane.namespace("parity").await.unwrap();
        let file = kube::config::Kubeconfig::read_from(kube.kubeconfig()).unwrap();
        let mut config = kube::Config::from_custom_kubeconfig(file, &Default::default()).await.unwrap();
        config.proxy_url = None;
        let real = Arc::new(ApiClient::new("the API server", config, wait::PATIENCE).unwrap());
        let widget = ApiKind::new("parity.example/v1", "Widget");
        wait::until("the CRD to be served", || async { Ok(real.is_namespaced(&widget).await?) }).await.unwrap();

        let mut kinds = Kinds::management();
        kinds.install(&crd).unwrap();
        let memory = Arc::new(Store::new(Arc::new(kinds), Arc::default()));
        let side =
            |store: Arc<dyn ObjectStore>| Side { store, uids: Vec::new(), versions: Vec::new(), shows_versions: true };
        Self {
            kind,
            namespace: kube.namespace().to_owned(),
            sides: [side(real), side(memory.clone())],
            memory,
            _plane: plane,
        }
    }

    /// The API server also makes a version when only `managedFields` changes, which no plugin sees.
    pub fn ignoring_versions(mut self) -> Self {
        self.sides.iter_mut().for_each(|side| side.shows_versions = false);
        self
    }

    pub async fn call(&mut self, call: Call) -> Answer {
        let [real, memory] = &mut self.sides;
        let real = real.call(&self.kind, &self.namespace, &call).await;
        let memory = memory.call(&self.kind, &self.namespace, &call).await;
        let code = |answer: &Result<Value, CallError>| answer.clone().map_err(|error| error.code);
        assert_eq!(code(&real), code(&memory), "{call:?}\n  real: {real:?}\nmemory: {memory:?}");
        code(&real)
    }

    pub async fn create(&mut self, name: &str, mut object: Value) -> Answer {
        object["metadata"]["name"] = json!(name);
        self.call(Call::Create(object)).await
    }

    /// Waits until the real cluster's objects, which its controllers are changing, fit.
    pub async fn wait_for_real(&self, fit: impl Fn(&[Value]) -> bool) {
        let check = || async {
            let store = &self.sides[0].store;
            let objects = store.list_trees(&self.kind, Some(&self.namespace), &Default::default()).await?;
            anyhow::ensure!(fit(&objects), "{objects:?}");
            Ok(())
        };
        wait::until("the real cluster's controllers", check).await.unwrap();
    }
}

impl Side {
    async fn call(&mut self, kind: &ApiKind, namespace: &str, call: &Call) -> Result<Value, CallError> {
        let store = &self.store;
        let mut answer = match call {
            Call::Create(object) => {
                let mut object = self.actual(object);
                (object["apiVersion"], object["kind"]) = (json!(kind.api_version), json!(kind.kind));
                json!(store.create(kind, namespace, &object).await?)
            }
            Call::Get(name) => json!(store.get(kind, namespace, name, Freshness::Live).await?),
            Call::List(selector) => {
                json!(store.list(kind, Some(namespace), &selector.parse().unwrap(), Freshness::Live).await?)
            }
            Call::Patch(name, patch) => {
                json!(store.patch(kind, namespace, name, Part::Main, &self.actual(patch)).await?)
            }
            Call::PatchStatus(name, patch) => {
                json!(store.patch(kind, namespace, name, Part::Status, &self.actual(patch)).await?)
            }
            Call::Delete(name, uid) => {
                json!(store.delete(kind, namespace, name, self.actual(&json!(uid)).as_str().unwrap()).await?)
            }
        };
        self.make_comparable(&mut answer);
        Ok(answer)
    }

    fn actual(&self, value: &Value) -> Value {
        let mut text = value.to_string();
        for (prefix, seen) in [("uid", &self.uids), ("version", &self.versions)] {
            for (index, actual) in seen.iter().enumerate() {
                text = text.replace(&format!("\"{prefix}-{}\"", index + 1), &format!("\"{actual}\""));
            }
        }
        serde_json::from_str(&text).unwrap()
    }

    fn make_comparable(&mut self, value: &mut Value) {
        let number = |prefix: &str, seen: &mut Vec<String>, field: &Value| {
            let text = field.as_str().unwrap();
            if !seen.iter().any(|known| known == text) {
                seen.push(text.to_owned());
            }
            json!(format!("{prefix}-{}", seen.iter().position(|known| known == text).unwrap() + 1))
        };
        value.as_array_mut().into_iter().flatten().for_each(|item| self.make_comparable(item));
        for (name, field) in value.as_object_mut().into_iter().flatten() {
            match name.as_str() {
                "uid" => *field = number("uid", &mut self.uids, field),
                "resourceVersion" if !self.shows_versions => *field = Value::Null,
                "resourceVersion" => *field = number("version", &mut self.versions, field),
                "creationTimestamp" | "deletionTimestamp" => *field = json!("a time"),
                _ => self.make_comparable(field),
            }
        }
    }
}
