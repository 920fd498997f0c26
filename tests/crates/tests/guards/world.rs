//! The least that a pass of `tests/guests/unruly` needs: one object, and real HTTP in which every name is loopback.

use async_trait::async_trait;
use capwasm_contract::{Object, ObjectExt, ObjectKey, Selector, Verdict, merge};
use capwasm_descriptor::{ApiKind, Descriptor, GroupKind};
use capwasm_grant::{GrantSpec, Limits};
use capwasm_runtime::call::{CallError, ErrorCode, Event, Freshness, HttpResponse};
use capwasm_runtime::transport::Outbound;
use capwasm_runtime::{
    Compiler, Environment, HttpTransport, Module, ObjectStore, Page, Part, Plugin, Runtime, Transport, run_pass,
};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::net::{IpAddr, Ipv4Addr};
use std::{sync::Arc, time::Duration};
use tokio::sync::OnceCell;

pub const BUDGET_MIB: usize = 64;

/// The guest under a grant, to which its kinds are added.
pub async fn plugin(grant: Value) -> Arc<Plugin> {
    let module = guest().await;
    let descriptor = module.describe(&Limits::default()).await.unwrap();
    let kinds = GrantSpec::requested_by(&descriptor).kinds;
    let spec = GrantSpec { kinds, ..GrantSpec::of(&json!({"spec": grant})).unwrap() };
    Arc::new(Plugin::new("unruly", module, descriptor, spec, Arc::default()).unwrap())
}

pub fn task(spec: Value) -> Value {
    json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1",
        "kind": "UnrulyTask",
        "metadata": {"namespace": "default", "name": "task"},
        "spec": spec,
    })
}

/// Has the guest take one step under a grant.
pub async fn pass(grant: Value, step: Value) -> Verdict {
    let (plugin, object) = (plugin(grant).await, task(json!({"steps": [step]})));
    let key = object.key();
    let world: Arc<dyn Environment> = Arc::new(World { object, http: HttpTransport::default() });
    run_pass(&plugin, &world, &key).await.called.unwrap().1
}

async fn guest() -> Module {
    static GUEST: OnceCell<Module> = OnceCell::const_new();
    let compile = || async {
        let cache_dir = Some(capwasm_artifacts::target_dir().join("compile-cache"));
        let runtime = Runtime::with_budget(Compiler { cache_dir, child: None }, BUDGET_MIB << 20).unwrap();
        runtime.compile(std::fs::read(capwasm_artifacts::plugin("unruly")).unwrap()).await.unwrap()
    };
    GUEST.get_or_init(compile).await.clone()
}

struct World {
    object: Value,
    http: HttpTransport,
}

fn absent<T>() -> Result<T, CallError> {
    Err(ErrorCode::Unreachable.because("this world has one object and nothing else"))
}

#[async_trait]
impl Environment for World {
    fn objects(&self) -> &dyn ObjectStore {
        self
    }

    async fn workload(&self, _: &ObjectKey, _: Option<&str>) -> Result<Arc<dyn ObjectStore>, CallError> {
        absent()
    }

    fn transport(&self) -> &dyn Transport {
        self
    }

    fn now(&self) -> Timestamp {
        Timestamp::UNIX_EPOCH
    }

    async fn sleep(&self, _: Duration) {}

    fn seed(&self) -> [u8; 32] {
        [0; 32]
    }

    fn event(&self, _: &Object, _: Event) {}

    async fn deleted_crd(&self, _: &Descriptor, _: &GroupKind) -> Result<Option<String>, CallError> {
        Ok(None)
    }

    async fn management_id(&self) -> Result<String, CallError> {
        Ok("here".to_owned())
    }

    async fn with_unique_id(&self, _: &ApiKind, _: &str, _: &str) -> Result<Vec<Object>, CallError> {
        absent()
    }
}

#[async_trait]
impl Transport for World {
    async fn resolve(&self, _: &str) -> Result<Vec<IpAddr>, CallError> {
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    }

    async fn send(&self, request: Outbound) -> Result<HttpResponse, CallError> {
        self.http.send(request).await
    }
}

#[async_trait]
impl ObjectStore for World {
    async fn is_namespaced(&self, _: &ApiKind) -> Result<bool, CallError> {
        Ok(true)
    }

    async fn get(&self, _: &ApiKind, _: &str, name: &str, _: Freshness) -> Result<Option<Object>, CallError> {
        Ok((name == self.object.name()).then(|| Object::of(&self.object)))
    }

    async fn list_page(
        &self,
        _: &ApiKind,
        _: Option<&str>,
        _: &Selector,
        _: Freshness,
        _: Option<&str>,
    ) -> Result<Page, CallError> {
        absent()
    }

    async fn create(&self, _: &ApiKind, _: &str, _: &Value) -> Result<Object, CallError> {
        absent()
    }

    async fn patch(&self, _: &ApiKind, _: &str, _: &str, _: Part, patch: &Value) -> Result<Object, CallError> {
        Ok(merge::applied(&self.object, patch).into())
    }

    async fn delete(&self, _: &ApiKind, _: &str, _: &str, _: &str) -> Result<bool, CallError> {
        absent()
    }
}
