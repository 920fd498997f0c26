//! `capwasm adopt`

mod preview;
mod start;

use super::manifests::USUAL_NAMESPACE;
use crate::compiler::{self, CacheArgs};
use crate::management::ClusterArgs;
use crate::output::{self, say};
use crate::plugin_file::PluginFile;
use anyhow::{Context, Result, anyhow, ensure};
use capwasm_adoption::{Allowed, Plan, Takeover};
use capwasm_contract::printable;
use capwasm_grant::{GrantSpec, digest};
use capwasm_operator::{ApiClient, provider_crd};
use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::{ObjectStore, Plugin};
use preview::PreviewArgs;
use std::path::Path;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "It first runs `capwasm plan`, and refuses if the plugin would change a server. \
    The steps go to standard error, and the grant that the fleet needs to standard output.")]
pub struct Args {
    #[command(flatten)]
    plugin: PluginFile,
    /// Show the steps and the grant, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    preview: PreviewArgs,
    /// Leave the fleet ready for upstream to be installed again
    #[arg(long, conflicts_with = "PreviewArgs")]
    undo: bool,
    /// Hand back even machines that are still being made or deleted
    #[arg(long, requires = "undo")]
    allow_unfinished: bool,
    /// Hand back even objects that set fields which upstream does not know, and will drop
    #[arg(long, requires = "undo")]
    allow_lost_fields: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// The namespace in which the host runs
    #[arg(long, value_name = "NAME", default_value = USUAL_NAMESPACE, value_parser = super::run::values::name)]
    host_namespace: String,
    #[command(flatten)]
    cache: CacheArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let file = args.plugin.find()?;
    let cluster = if args.dry_run { args.cluster.look().await? } else { args.cluster.connect().await? };
    say(cluster.heading());
    let (api, name) = (&cluster.api, compiler::plugin_name(&file)?);
    check_against_applied_grant(api, name, &file).await?;
    let (module, descriptor) = compiler::describe(&compiler::runtime(args.cache.cache_dir.clone())?, &file).await?;
    let requested = GrantSpec::requested_by(&descriptor);
    let plugin = Plugin::new(name, module, descriptor, requested, Default::default())
        .map_err(|cause| anyhow!("{name} asks for what cannot be granted: {}", printable(&cause.message)))?;

    if args.undo {
        return hand_back(api, &plugin, &args).await;
    }
    let Takeover { mut plan, grant, has_wasm_provider, trial } =
        capwasm_adoption::takeover(api, &cluster.url, &plugin, &args.host_namespace).await?;
    let grant = super::grant::grantable(grant, &plugin.descriptor, name)?;
    output::print(&super::grant::manifests(name, &grant, &plugin.descriptor)?)?;
    if let Some(trial) = trial {
        args.preview.run(&args.cluster, plugin, trial, &mut plan).await;
    }
    let afterwards = async {
        match has_wasm_provider {
            true => start::awaited(api, name).await,
            false => {
                "The CRDs are the plugin's now, but nothing looks after the fleet until you apply the printed grant."
            }
        }
    };
    follow(&plan, api, args.dry_run, afterwards).await
}

/// A file that the host would refuse is not compiled here either, and has no say in the CRDs.
async fn check_against_applied_grant(api: &ApiClient, name: &str, file: &Path) -> Result<()> {
    let provider = match api.get_tree(&provider_crd::api_kind(), "", name).await {
        Err(error) if error.code == ErrorCode::UnknownKind => None,
        read => read.with_context(|| format!("cannot read WasmProvider {name}"))?,
    };
    let checked = provider.map_or(Ok(()), |provider| {
        let grant = GrantSpec::of(&provider)?;
        let wasm = capwasm_operator::read_plugin(file, grant.limits.file_bytes())?;
        grant.verify_file(file, &wasm)?;
        grant.check_digest(&digest(&wasm))
    });
    checked.map_err(|cause| anyhow!("WasmProvider {name} refuses {}: {}", file.display(), cause.message))
}

/// The host takes its webhooks away at just this time, so a write may meet one of its own.
async fn hand_back(api: &ApiClient, plugin: &Plugin, args: &Args) -> Result<ExitCode> {
    let allowed = Allowed { unfinished_machines: args.allow_unfinished, lost_fields: args.allow_lost_fields };
    let attempt = async || {
        let plan = capwasm_adoption::handback(api, plugin, &args.host_namespace, allowed).await?;
        follow(&plan, api, args.dry_run, async { "Done. Install upstream again now." }).await
    };
    match attempt().await {
        Err(error) if error.downcast_ref().is_some_and(CallError::is_contention) => {
            say("The cluster has changed meanwhile, so here is a new plan.\n");
            attempt().await
        }
        outcome => outcome,
    }
}

async fn follow(
    plan: &Plan,
    api: &ApiClient,
    is_dry_run: bool,
    afterwards: impl Future<Output = &str>,
) -> Result<ExitCode> {
    say(plan);
    ensure!(
        !plan.awaits_only_upstream(),
        "upstream is still running, so nothing was changed. Nothing else stands in the way"
    );
    ensure!(plan.refusals.is_empty(), "refused, and nothing was changed");
    if is_dry_run {
        say("This was a dry run, and nothing was changed.");
        return Ok(ExitCode::SUCCESS);
    }
    for (index, step) in plan.steps.iter().enumerate() {
        let stopped = || format!("stopped at step {} ({step}); running this again goes on from there", index + 1);
        step.carry_out(api).await.with_context(stopped)?;
    }
    say(afterwards.await);
    Ok(ExitCode::SUCCESS)
}
