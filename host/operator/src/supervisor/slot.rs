//! One plugin's life: started once it has a file and a grant, replaced when either changes, stopped when either goes.

use super::files::{self, PluginFile, read_plugin};
use super::{Wanted, crds, report::Reporter, service::Service};
use crate::{environment::World, leadership::Term};
use capwasm_contract::{LoadError, LoadReason, names, printable, retry_delay};
use capwasm_descriptor::Descriptor;
use capwasm_grant::{GrantSpec, SettingValue, digest};
use capwasm_runtime::{Module, Plugin, Shared};
use serde_json::json;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use tokio::sync::watch;

const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// With backoff, these take about a minute.
const ATTEMPTS_DURING_OUTAGE: u32 = 7;
const COSTLY_ATTEMPTS: u32 = 3;

/// Whether another try may end a refusal, although neither the file nor the grant has changed.
#[derive(PartialEq)]
enum Retry {
    /// It says nothing about the file or the grant.
    AfterOutage,
    /// It passes when something else in the cluster changes.
    Always,
    /// It may have come from a busy machine, but trying again is expensive.
    Seldom,
    Never,
}

impl Retry {
    fn of(reason: LoadReason) -> Self {
        use LoadReason::*;
        match reason {
            CRDNotInstalled | FileUnreadable | WebhookNotRegistered => Self::AfterOutage,
            KindTaken | StoredVersionDropped | WebhookNeeded => Self::Always,
            CompileFailed | DescribeFailed => Self::Seldom,
            FileMissing | FileTooLarge | InvalidName | NotAComponent | UnknownInterface | InvalidDescriptor
            | InvalidCRD => Self::Never,
            NotGranted | InvalidGrant | KindNotGranted | UnsafeSchema | DigestMismatch | SignatureMissing
            | SignatureInvalid => Self::Never,
            UpstreamRunning => Self::Never,
        }
    }
}

#[derive(Clone)]
struct Loaded {
    module: Module,
    descriptor: Arc<Descriptor>,
}

pub struct Slot {
    world: Arc<World>,
    name: String,
    shared: Arc<Shared>,
    service: Service,
    /// The last file that ran. It is kept until the file is removed.
    last_good: Option<Loaded>,
    /// A file that waits for something else in the cluster to change, so that it is not compiled again for each try.
    waiting: Option<Loaded>,
    /// Why the file in the directory is not what runs.
    refusal: Option<LoadError>,
    missing_permissions: Vec<String>,
    /// Whether stopping, or going on with the last good file, has to be tried again.
    is_unfinished: bool,
}

impl Slot {
    pub fn new(world: Arc<World>, name: String, loading: &Weak<()>) -> Self {
        let service = Service::new(world.clone(), name.clone(), loading);
        Self {
            world,
            name,
            shared: Arc::default(),
            service,
            last_good: None,
            waiting: None,
            refusal: None,
            missing_permissions: Vec::new(),
            is_unfinished: false,
        }
    }

    pub async fn run(mut self, mut updates: watch::Receiver<Wanted>) {
        let mut reporter = Reporter::new(self.world.clone(), self.name.clone());
        let (mut handled, mut retry_at, mut failures) = (None, None, 0);
        let mut refused = self.shared.refused.subscribe();
        loop {
            let wanted = updates.borrow_and_update().clone();
            let is_new = handled.replace(wanted.inputs()) != Some(wanted.inputs());
            if is_new || retry_at.is_some_and(|due| due <= Instant::now()) {
                failures = if is_new { 1 } else { failures + 1 };
                self.converge(&wanted, failures).await;
                retry_at = self.retry_delay(failures).map(|delay| Instant::now() + delay);
            }
            if wanted.file.is_none() {
                self.world.leadership.release(&self.name);
            }
            let recheck =
                reporter.report(&wanted, &self.service, self.refusal.as_ref(), &self.missing_permissions).await;
            if wanted.file.is_none() && wanted.provider.is_none() && !self.is_unfinished {
                return;
            }
            let until = retry_at.map_or(recheck, |due| due.min(recheck));
            tokio::select! {
                changed = updates.changed() => if changed.is_err() { return },
                _ = refused.changed() => {}
                () = tokio::time::sleep_until(until.into()) => {}
            }
        }
    }

    fn retry_delay(&self, failures: u32) -> Option<Duration> {
        let retry = Retry::of(self.refusal.as_ref()?.reason);
        match if self.is_unfinished { Retry::Always } else { retry } {
            Retry::AfterOutage | Retry::Always => Some(retry_delay(failures).min(LONGEST_RETRY)),
            Retry::Seldom if failures <= COSTLY_ATTEMPTS => Some(LONGEST_RETRY * failures),
            Retry::Seldom | Retry::Never => None,
        }
    }

    async fn converge(&mut self, wanted: &Wanted, attempt: u32) {
        self.missing_permissions.clear();
        self.is_unfinished = false;
        let spec = wanted.provider.as_ref().map(GrantSpec::of);
        let refusal = match (&wanted.file, &spec) {
            (None, _) => {
                self.last_good = None;
                let directory = files::shown(&self.world.options);
                Some(LoadReason::FileMissing.because(format!("there is no {}.wasm in {directory}", self.name)))
            }
            (Some(file), None) => Some(LoadReason::NotGranted.because(self.how_to_grant(file))),
            (Some(_), Some(Err(cause))) => Some(cause.clone()),
            (Some(_), Some(Ok(_))) if wanted.adoption.rival.is_some() => wanted.adoption.rival.clone(),
            (Some(file), Some(Ok(spec))) => self.run_file(file, spec, wanted.term).await.err(),
        };
        if let Some(LoadError { reason, message }) = &refusal {
            // One failed request at the start is no reason to turn admission and conversion off.
            if self.last_good.is_some() || attempt > ATTEMPTS_DURING_OUTAGE || Retry::of(*reason) != Retry::AfterOutage
            {
                let spec = spec.and_then(Result::ok).filter(|_| wanted.adoption.rival.is_none());
                self.fall_back(spec.as_ref(), wanted.term).await;
            }
            if refusal != self.refusal && (wanted.file.is_some() || wanted.provider.is_some()) {
                let consequence =
                    if self.service.plugin().is_some() { "the last good file keeps running" } else { "not running" };
                let (plugin, message) = (printable(&self.name), printable(message));
                // Most installations use only some of the bundled plugins.
                match wanted.provider {
                    None => tracing::info!(%plugin, "{consequence}: {reason}: {message}"),
                    Some(_) => tracing::warn!(%plugin, "{consequence}: {reason}: {message}"),
                }
            }
        }
        self.waiting.take_if(|_| refusal.as_ref().is_none_or(|refusal| Retry::of(refusal.reason) != Retry::Always));
        self.refusal = refusal;
    }

    fn how_to_grant(&self, file: &PluginFile) -> String {
        if !names::is_dns_label(&self.name) {
            return "no WasmProvider can have this name: use lower-case letters, digits and hyphens".to_owned();
        }
        let command = format!("capwasm plugin grant {} > grant.yaml", file.path.display());
        format!("it has no WasmProvider; run `{command}`, review that and apply it")
    }

    /// The grant binds the last good file too: it stops unless the grant still lets it run.
    async fn fall_back(&mut self, spec: Option<&GrantSpec>, term: Option<Term>) {
        if let Some(plugin) = self.last_good.clone().zip(spec).and_then(|(loaded, spec)| self.plugin(loaded, spec).ok())
        {
            // While it was stopped, another controller may have taken some of its kinds.
            let is_blocked =
                self.service.would_take_over(term) && crds::check(&self.world, &plugin, true).await.is_err();
            self.is_unfinished = is_blocked || self.service.start(plugin, term).await.is_err();
            if !self.is_unfinished {
                return;
            }
        }
        if let Err(error) = self.service.stop(term).await {
            tracing::warn!(plugin = %printable(&self.name), "cannot remove its webhooks yet: {error}");
            self.is_unfinished = true;
        }
    }

    async fn run_file(&mut self, file: &PluginFile, spec: &GrantSpec, term: Option<Term>) -> Result<(), LoadError> {
        let loaded = self.load(file, spec).await?;
        self.missing_permissions = spec.missing(&loaded.descriptor);
        let plugin = self.plugin(loaded.clone(), spec)?;
        let is_new = self.service.plugin().is_none_or(|running| running.module.digest() != plugin.module.digest());
        self.waiting = Some(loaded.clone());
        if is_new || self.service.would_take_over(term) {
            crds::check(&self.world, &plugin, self.last_good.is_some()).await?;
        }
        self.service.start(plugin, term).await?;
        if is_new {
            tracing::info!(plugin = %self.name, version = %loaded.descriptor.version, digest = %loaded.module.digest(), "running");
        }
        self.last_good = Some(loaded);
        Ok(())
    }

    async fn load(&mut self, file: &PluginFile, spec: &GrantSpec) -> Result<Loaded, LoadError> {
        if !names::is_dns_label(&self.name) {
            return Err(
                LoadReason::InvalidName.because("a plugin's name is at most 63 lower-case letters, digits and hyphens")
            );
        }
        let (path, grant) = (file.path.clone(), spec.clone());
        // The bytes that are verified are those that are compiled, and nothing of a refused file reaches the cache.
        let read = tokio::task::spawn_blocking(move || {
            let wasm = read_plugin(&path, grant.limits.file_bytes())?;
            grant.verify_file(&path, &wasm).map(|signers| (signers, digest(&wasm), wasm))
        });
        let (signers, digest, wasm) =
            read.await.map_err(|error| LoadReason::FileUnreadable.because(error.to_string()))??;
        let pin = spec.check_digest(&digest);
        if let Some(loaded) = self.last_good.iter().chain(&self.waiting).find(|one| one.module.digest() == digest) {
            return Ok(Loaded { module: loaded.module.clone().signed_by(signers), ..loaded.clone() });
        }
        // A replacement that is off the pin is described all the same, to show what it would need.
        if self.last_good.is_none() {
            pin.clone()?;
        }
        let described = async {
            let announce = || tracing::info!(plugin = %self.name, "compiling its file to native code");
            let module = self.world.runtime.compile_announced(wasm, announce).await?.signed_by(signers);
            Ok(Loaded { descriptor: module.describe(&spec.limits).await?.into(), module: module.remapped() })
        };
        self.service.unready_during(described).await.map_err(|cause| pin.err().unwrap_or(cause))
    }

    fn plugin(&self, Loaded { module, descriptor }: Loaded, spec: &GrantSpec) -> Result<Arc<Plugin>, LoadError> {
        let mut spec = spec.clone();
        for (gate, value) in &self.world.options.feature_gates {
            for setting in descriptor.settings.iter().filter(|setting| setting.name.eq_ignore_ascii_case(gate)) {
                spec.settings.entry(setting.name.clone()).or_insert(SettingValue(json!(value)));
            }
        }
        Plugin::new(&self.name, module, descriptor, spec, self.shared.clone()).map(Arc::new)
    }
}
