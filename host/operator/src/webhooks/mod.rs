//! Serves admission and conversion from plugins' pure exports. Every replica does, with no watch and no Lease.

mod address;
mod authorities;
mod body;
mod certificate;
mod grants;
pub mod registration;
mod reviews;

pub use address::Address;

use crate::serving::{self, Server, plain, typed};
use crate::supervisor::files::Directories;
use crate::{Options, WebhookOptions, api::ApiClient, metrics::Metrics};
use body::{Bodies, Refusal};
use capwasm_runtime::{Plugin, Runtime, locked};
use certificate::Source;
use grants::Grants;
use http::{Method, Request, Response, StatusCode};
use hyper::body::Incoming;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use tokio::sync::{Semaphore, watch};

/// Apart from the slots of passes, so that a busy plugin still answers.
const SLOTS: usize = 4;
/// The longest that the API server waits for any webhook.
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub enum Hook {
    Default,
    Validate,
    Convert,
    /// The host's own, for `WasmProvider`s.
    Grant,
}

impl Hook {
    fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Validate => "validate",
            Self::Convert => "convert",
            Self::Grant => "grant",
        }
    }
}

/// What one plugin's reviews may use. It outlives a replaced file.
struct Share {
    slots: Semaphore,
    bodies: Bodies,
}

impl Share {
    fn new(common_room: &Arc<Semaphore>) -> Self {
        Self { slots: Semaphore::new(SLOTS), bodies: Bodies::new(common_room.clone()) }
    }
}

type Served = (Arc<Plugin>, Arc<Share>);

pub struct Webhooks {
    address: Address,
    bundles: watch::Receiver<Arc<str>>,
    plugins: Mutex<HashMap<String, Served>>,
    grants: (Arc<Grants>, Share),
    common_room: Arc<Semaphore>,
    metrics: Arc<Metrics>,
    server: OnceLock<Server>,
}

impl Webhooks {
    pub async fn start(
        own: &WebhookOptions,
        options: &Options,
        api: Arc<ApiClient>,
        runtime: Arc<Runtime>,
        metrics: Arc<Metrics>,
    ) -> anyhow::Result<Arc<Self>> {
        let listener = serving::bind(own.listen, "webhooks").await?;
        let address =
            Address { reached: own.reached.clone(), namespace: options.host_namespace.clone(), bundle: "".into() };
        let source = match &own.certificate {
            Some(files) => Source::Files(files.clone()),
            None => Source::Own { api, namespace: address.namespace.clone(), host: address.host() },
        };
        let (acceptors, bundles) = certificate::follow(source, options.requires_tls_1_3).await?;
        let ((plugins, server), common_room) = (Default::default(), body::common_room());
        let grants = (Grants::new(runtime, Directories::new(options)), Share::new(&common_room));
        let webhooks = Arc::new(Self { address, bundles, plugins, grants, common_room, metrics, server });
        let served = webhooks.clone();
        webhooks
            .server
            .get_or_init(|| serving::serve(listener, Some(acceptors), move |request| served.clone().handle(request)));
        Ok(webhooks)
    }

    /// Returns once the API server has no request under way, and no connection left to send one into.
    pub async fn stop(&self) {
        if let Some(server) = self.server.get() {
            server.stop().await;
        }
    }

    pub fn address(&self) -> Address {
        Address { bundle: self.bundles.borrow().clone(), ..self.address.clone() }
    }

    pub fn bundles(&self) -> watch::Receiver<Arc<str>> {
        self.bundles.clone()
    }

    /// Answers with this version of the plugin from now on.
    pub fn serve(&self, plugin: &Arc<Plugin>) {
        let mut plugins = locked(&self.plugins);
        let new = || Arc::new(Share::new(&self.common_room));
        let share = plugins.remove(&plugin.name).map_or_else(new, |(_, share)| share);
        plugins.insert(plugin.name.clone(), (plugin.clone(), share));
    }

    pub fn forget(&self, plugin: &str) {
        locked(&self.plugins).remove(plugin);
    }

    async fn handle(self: Arc<Self>, request: Request<Incoming>) -> Response<String> {
        let mut segments = request.uri().path().rsplit('/');
        let (name, hook) = (segments.next().unwrap_or_default(), segments.next());
        let hook = [Hook::Default, Hook::Validate, Hook::Convert, Hook::Grant]
            .into_iter()
            .find(|known| Some(known.name()) == hook);
        let Some(hook) = hook.filter(|_| request.method() == Method::POST) else {
            return plain(StatusCode::NOT_FOUND, "POST to /default/PLUGIN, /validate/PLUGIN or /convert/PLUGIN");
        };
        let served = locked(&self.plugins).get(name).cloned();
        let (reviewer, share) = match (hook, &served) {
            (Hook::Grant, _) => (None, &self.grants.1),
            (_, Some((plugin, share))) => (Some(&**plugin), &**share),
            (_, None) => {
                let problem = "this replica has not loaded the plugin: see its WasmProvider";
                return plain(StatusCode::SERVICE_UNAVAILABLE, problem);
            }
        };
        let answer = tokio::time::timeout(TIMEOUT, self.review(reviewer, share, hook, request.into_body())).await;
        let answer = answer.unwrap_or(Err((StatusCode::SERVICE_UNAVAILABLE, "no answer in time".to_owned())));
        let result = answer.as_ref().map_or("failed", |answer| answer.result);
        self.metrics.webhook_request(reviewer.map_or("", |plugin| &plugin.name), hook.name(), result);
        answer.map_or_else(|(status, problem)| plain(status, &problem), |answer| typed("application/json", answer.body))
    }

    async fn review(
        &self,
        plugin: Option<&Plugin>,
        Share { slots, bodies }: &Share,
        hook: Hook,
        body: Incoming,
    ) -> Result<reviews::Answer, Refusal> {
        // In this order, a slow sender holds no slot.
        let is_list = matches!(hook, Hook::Convert);
        let body = bodies.read(body, is_list).await?;
        let _slot = slots.acquire().await;
        let _room = if is_list { None } else { bodies.room_to_parse(body.bytes.len()).await };
        let answer = match (hook, plugin) {
            (Hook::Default, Some(plugin)) => reviews::default(plugin, &body.bytes).await,
            (Hook::Validate, Some(plugin)) => reviews::validate(plugin, &body.bytes).await,
            (Hook::Convert, Some(plugin)) => reviews::convert(plugin, bodies, &body.bytes).await,
            (Hook::Grant, _) | (_, None) => {
                let served = Vec::from_iter(locked(&self.plugins).values().map(|(plugin, _)| plugin.clone()));
                reviews::grant(&self.grants.0, &served, &body.bytes).await
            }
        };
        answer.map_err(|error| (StatusCode::BAD_REQUEST, format!("not a review: {error}")))
    }
}
