//! Takes a running fleet over from another provider's controller, and hands it back. See docs/adopting.md.
//!
//! The cluster is read once, into a survey. A plan is a pure function of that, and holds only what is still to do.

mod applied;
pub mod claims;
mod controller;
pub mod coverage;
mod crds;
mod credentials;
mod endpoints;
#[cfg(test)]
mod fixtures;
mod grant;
mod handback;
mod installers;
pub mod inventory;
mod objects;
mod plan;
mod problems;
mod refusals;
pub mod sharing;
mod survey;
mod takeover;
mod trial;
mod webhooks;

pub use plan::{Plan, Step};
pub use problems::Problems;
pub use trial::Trial;

use anyhow::Result;
use capwasm_contract::{items, text};
use capwasm_grant::{Endpoint, GrantSpec};
use capwasm_operator::ApiClient;
use capwasm_runtime::Plugin;
use problems::some_of;
use survey::Survey;

pub struct Takeover {
    pub plan: Plan,
    /// The grant that the stored objects need.
    pub grant: GrantSpec,
    pub has_wasm_provider: bool,
    /// None if the fleet is the host's already, or the applied grant cannot serve it.
    pub trial: Option<Trial>,
}

/// What [`handback`] would otherwise refuse.
#[derive(Clone, Copy, Default)]
pub struct Allowed {
    pub unfinished_machines: bool,
    pub lost_fields: bool,
}

/// The steps from upstream to the plugin, in the cluster at `url`. Nothing is written.
pub async fn takeover(api: &ApiClient, url: &str, plugin: &Plugin, host_namespace: &str) -> Result<Takeover> {
    let mut survey = Survey::take(api, &plugin.name, &plugin.descriptor, host_namespace).await?;
    survey.is_local = Endpoint::for_url(url).is_ok_and(|server| trial::is_loopback(&server.host));
    let (mut plan, grant, trial) = takeover::plan(&survey);
    plan.refusals.splice(..0, objects::refused_by_plugin(plugin, &survey).await);
    Ok(Takeover { plan, grant, has_wasm_provider: survey.wasm_provider.is_some(), trial })
}

/// The steps after which upstream can be installed again. Nothing is written.
pub async fn handback(api: &ApiClient, plugin: &Plugin, host_namespace: &str, allowed: Allowed) -> Result<Plan> {
    let survey = Survey::take(api, &plugin.name, &plugin.descriptor, host_namespace).await?;
    Ok(handback::plan(&survey, allowed))
}
