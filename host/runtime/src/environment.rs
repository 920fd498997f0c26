//! All that differs between the operator and the harness.

use crate::call::{Answer, Call, CallError, Event};
use crate::{Masker, ObjectStore, sandbox::Invocation, transport::Transport};
use async_trait::async_trait;
use capwasm_contract::{Object, ObjectKey, Outcome};
use capwasm_descriptor::{ApiKind, Descriptor, GroupKind};
use jiff::Timestamp;
use std::sync::Arc;
use std::time::Duration;

/// The world around a pass.
#[async_trait]
pub trait Environment: Send + Sync {
    /// The management cluster.
    fn objects(&self) -> &dyn ObjectStore;

    /// The workload cluster of a Cluster.
    async fn workload(&self, cluster: &ObjectKey, proxy: Option<&str>) -> Result<Arc<dyn ObjectStore>, CallError>;

    fn transport(&self) -> &dyn Transport;

    fn now(&self) -> Timestamp;

    /// Delays a rate-limited request.
    async fn sleep(&self, duration: Duration);

    /// Whether a plugin may sleep for so long. Otherwise its call ends.
    fn may_sleep(&self, _duration: Duration) -> bool {
        true
    }

    /// The seed of one call's random numbers.
    fn seed(&self) -> [u8; 32];

    /// Records an Event, best effort. Its text is masked already.
    fn event(&self, object: &Object, event: Event);

    /// The name of a CRD of the plugin's or of core's that is being deleted, or has been. For `kind` itself the
    /// answer must be live, since an object's deletion may be seen before its CRD's.
    async fn deleted_crd(&self, plugin: &Descriptor, kind: &GroupKind) -> Result<Option<String>, CallError>;

    /// What tells this management cluster from every other: the UID of its namespace `kube-system`.
    async fn management_id(&self) -> Result<String, CallError>;

    /// The objects of a kind, in all namespaces that this host serves, whose unique ID at `pointer` is `id`.
    async fn with_unique_id(&self, kind: &ApiKind, pointer: &str, id: &str) -> Result<Vec<Object>, CallError>;

    /// Whether writes to objects stay in memory. The gate then sends only what the grant lists as reads.
    fn is_read_only(&self) -> bool {
        false
    }

    /// The only namespace that this host serves.
    fn only_namespace(&self) -> Option<&str> {
        None
    }

    /// The management API server's name and addresses, which only an exact endpoint entry reaches.
    fn api_server(&self) -> &[url::Host] {
        &[]
    }

    /// The value that the watch-filter label of a reconciled object must have.
    fn watch_filter(&self) -> Option<&str> {
        None
    }

    /// The pass over this object is waiting for a slow endpoint, and so has no use for its slot.
    fn stalled(&self, _object: &ObjectKey) {}

    /// An observer for the call that is about to be made for this object.
    fn observer(&self, _object: &Object) -> Option<Arc<dyn Observer>> {
        None
    }
}

/// Sees one call to a plugin: its input, every host call with its answer, and its result. Nothing is masked yet.
pub trait Observer: Send + Sync {
    fn started(&self, invocation: &Invocation);

    fn answered(&self, call: &Call, answer: &Answer);

    /// `masker` knows every secret that the call saw.
    fn finished(&self, outcome: &Outcome, masker: &Masker);
}
