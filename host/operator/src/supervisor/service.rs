//! What it takes to put one version of a plugin into service, and out of it.

use super::{crds, migration};
use crate::webhooks::{Address, registration};
use crate::{controller::Controller, environment::World, leadership::Term};
use capwasm_contract::LoadError;
use capwasm_runtime::{Plugin, call::CallError};
use futures::future::OptionFuture;
use std::sync::{Arc, Weak};
use std::time::Duration;
use tokio::task::JoinSet;

/// How long one slow plugin may keep the replica unready, not counting its compilation. Meanwhile the other plugins'
/// webhooks cannot be reached either.
const LONGEST_UNREADY: Duration = Duration::from_secs(15);

/// What only the Lease holder does for a plugin.
struct Leading {
    controller: Controller,
    term: Term,
    /// The bundle that its CRDs and webhooks were last written with.
    bundle: Option<Arc<str>>,
    _migration: JoinSet<()>,
}

pub struct Service {
    world: Arc<World>,
    name: String,
    plugin: Option<Arc<Plugin>>,
    leading: Option<Leading>,
    /// Keeps the replica unready until the plugin answers its webhooks, or is known not to.
    loading: JoinSet<()>,
    /// Dead once the replica has become ready.
    unready: Weak<()>,
}

impl Service {
    pub fn new(world: Arc<World>, name: String, loading: &Weak<()>) -> Self {
        let mut service =
            Self { world, name, plugin: None, leading: None, loading: JoinSet::new(), unready: loading.clone() };
        service.stay_unready(loading.upgrade());
        service
    }

    /// A replica that is not ready yet stays so for as long as this takes: it would fail the plugin's webhooks, and
    /// a rollout would take away the replica that answers them.
    pub async fn unready_during<T>(&mut self, compiling: impl Future<Output = T>) -> T {
        let (share, compiled) = (self.unready.upgrade(), compiling.await);
        self.stay_unready(share);
        compiled
    }

    fn stay_unready(&mut self, share: Option<Arc<()>>) {
        let Some(share) = share else { return };
        self.loading.spawn(async move {
            tokio::time::sleep(LONGEST_UNREADY).await;
            drop(share);
        });
    }

    pub fn plugin(&self) -> Option<&Arc<Plugin>> {
        self.plugin.as_ref()
    }

    pub fn is_leading(&self) -> bool {
        self.leading.is_some()
    }

    /// Whether starting in this term would install its CRDs and webhooks, where it has not led before.
    pub fn would_take_over(&self, term: Option<Term>) -> bool {
        self.plugin.is_none() || (term.is_some() && self.leading.is_none())
    }

    /// Returns why its webhooks cannot be registered, if so.
    pub async fn repair_webhooks(&self) -> Result<Option<String>, CallError> {
        let (Some(leading), Some(plugin), Some(webhooks)) = (&self.leading, &self.plugin, &self.world.webhooks) else {
            return Ok(None);
        };
        registration::repair(&self.world.fenced_cache(leading.term), plugin, &webhooks.address()).await
    }

    /// Gives each object a pass.
    pub fn resync(&self) {
        if let Some((leading, plugin)) = self.leading.as_ref().zip(self.plugin.clone()) {
            leading.controller.switch_to(plugin);
        }
    }

    /// On failure the caller must start another version or stop, since the one before may have been stopped already.
    pub async fn start(&mut self, plugin: Arc<Plugin>, term: Option<Term>) -> Result<(), LoadError> {
        let address = self.world.webhooks.as_ref().map(|webhooks| webhooks.address());
        let bundle = address.as_ref().map(|address| address.bundle.clone());
        let is_leading = |leading: &&Leading| Some(leading.term) == term && leading.bundle == bundle;
        if self.leading.as_ref().filter(is_leading).is_some_and(|leading| leading.controller.can_switch_to(&plugin)) {
            let has_new_grant = self.plugin.as_ref().is_none_or(|current| current.grant.spec != plugin.grant.spec);
            self.serve(plugin);
            if has_new_grant {
                self.resync();
            }
            return Ok(());
        }
        // The watches are kept for the successor, which saves listing every kind again.
        let _watches = OptionFuture::from(self.leading.take().map(|leading| leading.controller.stop())).await;
        // Before the CRDs, since the API server may need a conversion to list their objects.
        self.serve(plugin.clone());
        if let Some(term) = term {
            self.leading = Some(self.lead(plugin, term, address).await.inspect_err(|_| self.plugin = None)?);
        }
        Ok(())
    }

    fn serve(&mut self, plugin: Arc<Plugin>) {
        self.world.webhooks.iter().for_each(|webhooks| webhooks.serve(&plugin));
        self.plugin = Some(plugin);
        self.loading.abort_all();
    }

    async fn lead(&self, plugin: Arc<Plugin>, term: Term, address: Option<Address>) -> Result<Leading, LoadError> {
        let store = self.world.fenced_cache(term);
        // Admission first, so that no object gets in unchecked. A kind that is taken was refused before this.
        registration::register(&store, &plugin, address.as_ref()).await?;
        crds::install(&self.world.cache.api, &store, &plugin, address.as_ref()).await?;
        let mut migration = JoinSet::new();
        if self.world.options.namespace.is_none() && address.is_some() {
            migration.spawn(migration::run(self.world.clone(), store, plugin.clone()));
        }
        let controller = Controller::start(&self.world, plugin, term).await;
        Ok(Leading { controller, term, bundle: address.map(|address| address.bundle), _migration: migration })
    }

    /// Also takes away the webhooks that nothing will answer now, whichever run of the host registered them.
    pub async fn stop(&mut self, term: Option<Term>) -> Result<(), CallError> {
        self.loading.abort_all();
        if let Some(leading) = self.leading.take() {
            leading.controller.stop().await;
        }
        if self.plugin.take().is_some() {
            tracing::info!(plugin = %self.name, "stopped; its CRDs, objects and finalizers stay");
        }
        let Some(webhooks) = &self.world.webhooks else { return Ok(()) };
        if let Some(term) = term {
            let (store, address) = (self.world.fenced_cache(term), webhooks.address());
            registration::withdraw(&store, &self.name, &address).await?;
            crds::withdraw_conversion(&store, &self.name, &address).await?;
        }
        webhooks.forget(&self.name);
        Ok(())
    }
}
