//! Where objects are kept.

use crate::call::{CallError, ErrorCode, Freshness};
use async_trait::async_trait;
use capwasm_contract::{Object, ObjectExt, Selector};
use capwasm_descriptor::ApiKind;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The most objects in a [`Page`].
pub const PAGE_SIZE: usize = 250;
/// A workload cluster is its tenant's, and may answer with pages that never end.
pub const MAX_WORKLOAD_LIST_BYTES: usize = 32 << 20;
/// The memory that even an empty object takes.
const VIEW_BYTES: usize = 512;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    pub objects: Vec<Object>,
    /// None on the last page.
    pub next: Option<String>,
}

impl Page {
    /// The next page of a list that is at hand in the order of namespace and name, and begins where
    /// [`Self::resume_after`] says.
    pub fn of(rest: impl Iterator<Item = Object>) -> Self {
        let objects = Vec::from_iter(rest.take(PAGE_SIZE));
        let last = objects.last().filter(|_| objects.len() == PAGE_SIZE);
        Self { next: last.map(|last| format!("{} {}", last.namespace(), last.name())), objects }
    }

    /// The namespace and name in a token that [`Self::of`] made. An API server's own has no space.
    pub fn resume_after(token: &str) -> Option<(&str, &str)> {
        token.split_once(' ')
    }
}

/// The part of an object that a patch goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Main,
    Status,
}

/// A Kubernetes API server, or something that behaves like one. `namespace` is empty for cluster-scoped kinds.
///
/// A cached read is never older than this store's own last write to the object.
#[async_trait]
pub trait ObjectStore: Send + Sync {
    /// Fails with `UnknownKind` for a kind that is not served.
    async fn is_namespaced(&self, kind: &ApiKind) -> Result<bool, CallError>;

    async fn get(
        &self,
        kind: &ApiKind,
        namespace: &str,
        name: &str,
        freshness: Freshness,
    ) -> Result<Option<Object>, CallError>;

    /// A part of the objects of one namespace, or of all. `token` is the `next` of the page before.
    async fn list_page(
        &self,
        kind: &ApiKind,
        namespace: Option<&str>,
        selector: &Selector,
        freshness: Freshness,
        token: Option<&str>,
    ) -> Result<Page, CallError>;

    async fn create(&self, kind: &ApiKind, namespace: &str, object: &Value) -> Result<Object, CallError>;

    /// Applies a merge patch, which is conditional if it has `metadata.resourceVersion`.
    async fn patch(
        &self,
        kind: &ApiKind,
        namespace: &str,
        name: &str,
        part: Part,
        patch: &Value,
    ) -> Result<Object, CallError>;

    /// False if there is no such object, or it has another UID.
    async fn delete(&self, kind: &ApiKind, namespace: &str, name: &str, uid: &str) -> Result<bool, CallError>;

    /// All pages, sorted by namespace and name.
    async fn list(
        &self,
        kind: &ApiKind,
        namespace: Option<&str>,
        selector: &Selector,
        freshness: Freshness,
    ) -> Result<Vec<Object>, CallError> {
        self.list_within(kind, namespace, selector, freshness, usize::MAX).await
    }

    /// The same, but it fails as soon as they take more than so many bytes.
    async fn list_within(
        &self,
        kind: &ApiKind,
        namespace: Option<&str>,
        selector: &Selector,
        freshness: Freshness,
        max_bytes: usize,
    ) -> Result<Vec<Object>, CallError> {
        let (mut found, mut bytes, mut token) = (Vec::new(), 0, None);
        loop {
            let Page { objects, next } = self.list_page(kind, namespace, selector, freshness, token.as_deref()).await?;
            bytes += objects.iter().map(|object| object.text().len() + VIEW_BYTES).sum::<usize>();
            if bytes > max_bytes {
                let message = format!("listing {}: the answer exceeds {} MiB", kind.group_kind(), max_bytes >> 20);
                return Err(ErrorCode::Unavailable.because(message));
            }
            found.extend(objects);
            token = next;
            if token.is_none() {
                found.sort_by(|a, b| (a.namespace(), a.name()).cmp(&(b.namespace(), b.name())));
                return Ok(found);
            }
        }
    }

    /// A live read as a tree, for those who go on to edit the object.
    async fn get_tree(&self, kind: &ApiKind, namespace: &str, name: &str) -> Result<Option<Value>, CallError> {
        self.get(kind, namespace, name, Freshness::Live).await?.as_ref().map(decode).transpose()
    }

    /// A live list as trees.
    async fn list_trees(
        &self,
        kind: &ApiKind,
        namespace: Option<&str>,
        selector: &Selector,
    ) -> Result<Vec<Value>, CallError> {
        self.list(kind, namespace, selector, Freshness::Live).await?.iter().map(decode).collect()
    }
}

/// [`Object::decode`], with an error that names the object.
pub fn decode<T: DeserializeOwned>(object: &Object) -> Result<T, CallError> {
    object.decode().map_err(|error| ErrorCode::Invalid.because(format!("cannot read {}: {error}", object.key())))
}
