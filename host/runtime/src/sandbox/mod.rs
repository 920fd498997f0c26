//! Compiles a plugin and calls it, in a fresh instance each time and within its limits.

mod bindings;
mod cgroup;
mod code_cache;
mod compile;
mod engine;
mod error;
mod footprint;
mod imports;
mod instance;
mod memory;
mod pure;
mod reviews;
mod sleep;
mod ticker;

pub use compile::{Compiler, compile_from_stdin};
pub use error::GuestError;
pub use footprint::Footprint;
pub use reviews::Violation;

use crate::call::Imports;
use capwasm_contract::{LoadError, LoadReason, Object, Outcome, check_descriptor};
use capwasm_descriptor::{Descriptor, Role};
use capwasm_grant::signature::Signers;
use capwasm_grant::{Limits, digest};
use instance::{Guest, State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::path::Path;
use std::sync::Arc;
use wasmtime::component::{HasSelf, InstancePre, Linker};

/// The package whose interfaces this host implements. Any 0.1.x matches.
pub const INTERFACE: &str = "capwasm:provider@0.1.1";
pub const OPTIONAL_INTERFACES: [&str; 6] = ["resources", "pause", "admission", "conversion", "preflight", "inventory"];

/// Several times what the largest bundled provider needs.
const MAX_DESCRIPTOR_BYTES: usize = 4 << 20;
const MAX_STATUS_BYTES: usize = 256 << 10;

/// What all plugins of one process share.
pub struct Runtime {
    engine: wasmtime::Engine,
    linker: Linker<State>,
    ticker: ticker::Ticker,
    budget: Arc<memory::Budget>,
    compiling: compile::Compilations,
}

impl Runtime {
    /// A runtime with no bound on the memory of all guests together.
    pub fn new(compiler: Compiler) -> anyhow::Result<Arc<Self>> {
        Self::with_budget(compiler, usize::MAX)
    }

    pub fn with_budget(compiler: Compiler, memory_bytes: usize) -> anyhow::Result<Arc<Self>> {
        Self::start(compiler, memory::Budget::new(move || memory_bytes))
    }

    /// A runtime whose budget follows the container's memory limit, also when the pod is resized in place.
    pub fn in_container(compiler: Compiler) -> anyhow::Result<Arc<Self>> {
        Self::start(compiler, memory::Budget::of_container(Path::new("/")))
    }

    fn start(compiler: Compiler, budget: Arc<memory::Budget>) -> anyhow::Result<Arc<Self>> {
        let engine = engine::for_running()?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        bindings::Provider::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        sleep::add_to_linker(&mut linker)?;
        let ticker = ticker::Ticker::start(&engine)?;
        Ok(Arc::new(Self { engine, linker, ticker, budget, compiling: compile::Compilations::new(compiler) }))
    }

    /// Compiles a plugin or loads it from the cache, one at a time. An error says what is wrong with the file.
    pub async fn compile(self: &Arc<Self>, wasm: Vec<u8>) -> Result<Module, LoadError> {
        self.compile_announced(wasm, || ()).await
    }

    /// The same, but it first calls `announce` if this will take a while: the file is large, and is not cached.
    pub async fn compile_announced(
        self: &Arc<Self>,
        wasm: Vec<u8>,
        announce: impl FnOnce(),
    ) -> Result<Module, LoadError> {
        let (digest, compile_bytes) = (digest(&wasm), footprint::to_compile(&wasm));
        let component = self.compiling.load(&self.engine, &self.budget, &digest, wasm, compile_bytes, announce).await?;
        let unknown = |problem: String| {
            LoadReason::UnknownInterface.because(format!("this host runs {INTERFACE}, and {problem}"))
        };
        let pre = self.linker.instantiate_pre(&component).map_err(|error| unknown(format!("{error:#}")))?;
        let module = Module { runtime: self.clone(), pre, digest, compile_bytes, signers: Signers::default() };
        match ["descriptor", "lifecycle"].into_iter().find(|interface| !module.exports(interface)) {
            Some(interface) => Err(unknown(format!("the file does not export {}", qualified(interface)))),
            None => Ok(module),
        }
    }
}

fn qualified(interface: &str) -> String {
    INTERFACE.replace('@', &format!("/{interface}@"))
}

/// The exports that take a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Export {
    ReconcileCluster,
    ReconcileMachine,
    ReconcileResource,
    Delete,
    Paused,
    Check,
    ListMarked,
}

impl Export {
    pub fn reconcile(role: Role) -> Self {
        match role {
            Role::Cluster => Self::ReconcileCluster,
            Role::Machine => Self::ReconcileMachine,
            Role::Template | Role::Helper => Self::ReconcileResource,
        }
    }

    fn path(self) -> (&'static str, &'static str) {
        match self {
            Self::ReconcileCluster => ("lifecycle", "reconcile-cluster"),
            Self::ReconcileMachine => ("lifecycle", "reconcile-machine"),
            Self::ReconcileResource => ("resources", "reconcile-resource"),
            Self::Delete => ("lifecycle", "delete"),
            Self::Paused => ("pause", "paused"),
            Self::Check => ("preflight", "check"),
            Self::ListMarked => ("inventory", "list-marked"),
        }
    }

    pub(crate) fn interface(self) -> &'static str {
        self.path().0
    }

    /// Whether its outcome goes onto the object.
    pub(crate) fn is_stored(self) -> bool {
        !matches!(self, Self::Paused | Self::Check | Self::ListMarked)
    }
}

/// All that a call depends on, besides the answers to its host calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    pub export: Export,
    pub object: Object,
    pub cluster: Option<Object>,
    pub infra_cluster: Option<Object>,
    pub machine: Option<Object>,
    pub infra_machine: Option<Object>,
    pub settings: Vec<(String, String)>,
    pub time: Timestamp,
    pub seed: [u8; 32],
}

/// A compiled plugin.
#[derive(Clone)]
pub struct Module {
    runtime: Arc<Runtime>,
    pre: InstancePre<State>,
    digest: String,
    compile_bytes: usize,
    signers: Signers,
}

impl Module {
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// Notes who signed its file, without which it cannot run under a grant that lists keys.
    pub fn signed_by(self, signers: Signers) -> Self {
        Self { signers, ..self }
    }

    /// The same code, mapped afresh if it is cached, so that the pages which only `describe` runs do not stay resident.
    pub fn remapped(self) -> Self {
        let Runtime { engine, linker, compiling, .. } = &*self.runtime;
        let pre = compiling.cached(engine, &self.digest).and_then(|component| linker.instantiate_pre(&component).ok());
        Self { pre: pre.unwrap_or(self.pre), ..self }
    }

    pub(crate) fn signers(&self) -> &Signers {
        &self.signers
    }

    /// Whether all plugins together leave room for calls that only wait.
    pub fn has_spare_capacity(&self) -> bool {
        let Runtime { budget, ticker, .. } = &*self.runtime;
        !budget.is_nearly_used_up() && ticker.running() < engine::MAX_CALLS as usize / 2
    }

    /// The full names of all that it imports, and of all that it exports.
    pub fn imports_and_exports(&self) -> (Vec<String>, Vec<String>) {
        let (component, engine) = (self.pre.component().component_type(), &self.runtime.engine);
        let imports = component.imports(engine).map(|(name, _)| name.to_owned()).collect();
        (imports, component.exports(engine).map(|(name, _)| name.to_owned()).collect())
    }

    /// Whether it exports an interface of the package, such as `pause`.
    pub fn exports(&self, interface: &str) -> bool {
        self.pre.component().get_export_index(None, qualified(interface)).is_some()
    }

    /// Calls `describe` with every import denied, and checks the result.
    pub async fn describe(&self, limits: &Limits) -> Result<Descriptor, LoadError> {
        let (text, _) = self.call_describe(limits).await?;
        self.parse_descriptor(&text)
            .map_err(|problem| LoadReason::InvalidDescriptor.because(capwasm_contract::printable(&problem)))
    }

    /// How much memory the file needs. That of a call is what `describe` takes.
    pub async fn footprint(&self, limits: &Limits) -> Result<Footprint, LoadError> {
        Ok(Footprint { compile_bytes: self.compile_bytes, call_bytes: self.call_describe(limits).await?.1 })
    }

    async fn call_describe(&self, limits: &Limits) -> Result<(String, usize), LoadError> {
        let limits = Limits { call_seconds: limits.call_seconds.min(2 * limits.cpu_seconds.min(1000)), ..*limits };
        let described = self.call_pure(("descriptor", "describe"), (), limits).await;
        described.map_err(|error| LoadReason::DescribeFailed.because(format!("describe: {error}")))
    }

    fn parse_descriptor(&self, text: &str) -> Result<Descriptor, String> {
        if text.len() > MAX_DESCRIPTOR_BYTES {
            return Err(format!("describe returned {} bytes, more than {MAX_DESCRIPTOR_BYTES}", text.len()));
        }
        let descriptor: Descriptor = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
            .map_err(|error| format!("describe returned a bad document: {error}"))?;
        check_descriptor(&descriptor)?;
        for kind in &descriptor.kinds {
            let needs_resources = kind.is_reconciled() && Export::reconcile(kind.role) == Export::ReconcileResource;
            for (needed, interface) in [(needs_resources, "resources"), (kind.pause_hook, "pause")] {
                if needed && !self.exports(interface) {
                    return Err(format!("kind {} needs the export {}", kind.kind, qualified(interface)));
                }
            }
        }
        Ok(descriptor)
    }

    /// Makes one call, and hands `imports` back. Nothing in the outcome is masked yet.
    pub async fn invoke<I: Imports>(
        &self,
        invocation: &Invocation,
        imports: Box<I>,
        limits: &Limits,
    ) -> (Box<I>, Result<Outcome, GuestError>) {
        let mut guest = Guest::new(self, imports, *limits, invocation.time, invocation.seed);
        let (path, request) = (invocation.export.path(), (bindings::request(invocation),));
        let outcome = match invocation.export {
            Export::Paused => guest.call(path, request).await.map(|verdict| bindings::verdict(verdict).into()),
            Export::Check | Export::ListMarked => guest.call(path, request).await.map(bindings::inquired),
            _ => guest.call(path, request).await.map(|outcome| bindings::outcome(outcome, MAX_STATUS_BYTES)),
        };
        let imports: Box<dyn Any> = guest.into_imports();
        (imports.downcast().expect("a guest keeps the imports that it was given"), outcome)
    }
}
