use async_trait::async_trait;
use capwasm_contract::{Object, Selector, names};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::call::{CallError, ErrorCode, Freshness};
use capwasm_runtime::{ObjectStore, Page, Part};
use serde_json::Value;

/// Stands for the management cluster when there is none yet: it has no objects, and cannot say what is installed.
pub struct NoCluster;

fn absent<T>() -> Result<T, CallError> {
    Err(ErrorCode::UnknownKind.because("there is no cluster to ask"))
}

#[async_trait]
impl ObjectStore for NoCluster {
    async fn is_namespaced(&self, kind: &ApiKind) -> Result<bool, CallError> {
        if *kind == names::crd() { absent() } else { Ok(*kind != names::namespace()) }
    }

    async fn get(&self, _: &ApiKind, _: &str, _: &str, _: Freshness) -> Result<Option<Object>, CallError> {
        Ok(None)
    }

    async fn list_page(
        &self,
        _: &ApiKind,
        _: Option<&str>,
        _: &Selector,
        _: Freshness,
        _: Option<&str>,
    ) -> Result<Page, CallError> {
        Ok(Page::default())
    }

    async fn create(&self, _: &ApiKind, _: &str, _: &Value) -> Result<Object, CallError> {
        absent()
    }

    async fn patch(&self, _: &ApiKind, _: &str, _: &str, _: Part, _: &Value) -> Result<Object, CallError> {
        absent()
    }

    async fn delete(&self, _: &ApiKind, _: &str, _: &str, _: &str) -> Result<bool, CallError> {
        absent()
    }
}
