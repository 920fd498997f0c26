mod abandon;
mod adopt;
mod build;
mod chart_hook;
mod check;
mod claim;
mod completions;
mod crds;
mod diff;
mod grant;
mod inspect;
mod manifests;
mod new;
mod orphans;
mod plan;
mod prepare_move;
mod pull;
mod push;
mod release_secrets;
mod replay;
mod run;
mod status;
mod test;
mod upgrade_grants;

pub use run::values::name as namespace_name;
pub use run::with_kind_flags_folded;

use anyhow::Result;
use clap::Subcommand;
use std::process::ExitCode;

#[derive(Subcommand)]
pub enum Command {
    /// Reconcile the kinds of every granted plugin in a directory
    Run(Box<run::Args>),
    /// Work with one plugin's file
    #[command(subcommand)]
    Plugin(PluginCommand),
    /// Print the CRDs that plugins define, or the host's own
    Crds(crds::Args),
    /// Print the Deployment, webhooks and roles that run the host in a cluster
    Manifests(manifests::Args),
    /// Try manifests against the real infrastructure before they are applied, and name every mistake
    Check(check::Args),
    /// Say what the plugins would do to the fleet now: nothing, or the first change for each object
    Plan(plan::Args),
    /// List the servers and other resources that a plugin made, and that no object in this cluster holds
    Orphans(orphans::Args),
    /// Show whether the host is alive, and what is not ready, paused or being deleted, since when and why
    Status(status::Args),
    /// Take a running fleet over from an upstream provider, or hand it back
    Adopt(adopt::Args),
    /// Copy grants, their roles and credentials to another management cluster, before `clusterctl move`
    PrepareMove(prepare_move::Args),
    /// Take charge of restored objects, once the management cluster that they come from has stopped
    Claim(claim::Args),
    /// Stop managing a machine, cluster or namespace, so that deleting it leaves its servers running
    Abandon(abandon::Args),
    /// Print the applied grants with what this release needs added to them. Changes nothing
    UpgradeGrants(upgrade_grants::Args),
    /// Take the host's finalizer off every Secret, after an uninstall or a return to 0.1.0
    ReleaseSecrets(release_secrets::Args),
    /// Print a script that completes these commands in a shell
    Completions(completions::Args),
    /// What the Helm chart runs before an upgrade and after an uninstall
    #[command(hide = true)]
    ChartHook(chart_hook::Args),
    /// The child process in which the host compiles
    #[command(name = crate::compiler::CHILD_COMMAND, hide = true)]
    Compile { memory_bytes: u64 },
}

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Write a provider for an example cloud, with tests, to start from
    New(new::Args),
    /// Turn a project into NAME.wasm
    Build(build::Args),
    /// Show a plugin's kinds, settings and the permissions that it asks for
    Inspect(inspect::Args),
    /// Print a WasmProvider and roles that grant all that a plugin asks for, for you to review and apply
    Grant(grant::Args),
    /// Run a plugin through scenarios, conformance checks and faults, with no cluster
    Test(test::Args),
    /// Run a recorded pass again, offline, and show where it diverges
    Replay(replay::Args),
    /// Publish a plugin and its signature to an OCI registry
    Push(push::Args),
    /// Fetch a plugin and its signature from an OCI registry, atomically
    Pull(pull::Args),
    /// Show what an upgrade changes in permissions, settings, kinds and schemas. Exits with 3 if it needs attention
    Diff(diff::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Run(args) => block_on_threads(run::MAX_THREADS, run::run(*args)),
            Self::Plugin(PluginCommand::New(args)) => new::run(args),
            Self::Plugin(PluginCommand::Build(args)) => build::run(args),
            Self::Plugin(PluginCommand::Inspect(args)) => block_on(inspect::run(args)),
            Self::Plugin(PluginCommand::Grant(args)) => block_on(grant::run(args)),
            Self::Plugin(PluginCommand::Test(args)) => block_on(test::run(args)),
            Self::Plugin(PluginCommand::Replay(args)) => block_on(replay::run(args)),
            Self::Plugin(PluginCommand::Push(args)) => block_on(push::run(args)),
            Self::Plugin(PluginCommand::Pull(args)) => block_on(pull::run(args)),
            Self::Plugin(PluginCommand::Diff(args)) => block_on(diff::run(args)),
            Self::Manifests(args) => block_on(manifests::run(args)),
            Self::Check(args) => block_on(check::run(args)),
            Self::Plan(args) => block_on(plan::run(args)),
            Self::Orphans(args) => block_on(orphans::run(args)),
            Self::Status(args) => block_on(status::run(args)),
            Self::Adopt(args) => block_on(adopt::run(args)),
            Self::PrepareMove(args) => block_on(prepare_move::run(args)),
            Self::Claim(args) => block_on(claim::run(args)),
            Self::Abandon(args) => block_on(abandon::run(args)),
            Self::UpgradeGrants(args) => block_on(upgrade_grants::run(args)),
            Self::ReleaseSecrets(args) => block_on(release_secrets::run(args)),
            Self::Crds(args) => block_on(crds::run(args)),
            Self::Completions(args) => completions::run(args),
            Self::ChartHook(args) => block_on(chart_hook::run(args)),
            Self::Compile { memory_bytes } => {
                capwasm_runtime::compile_from_stdin(memory_bytes).map(|()| ExitCode::SUCCESS)
            }
        }
    }
}

fn block_on(command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    block_on_threads(usize::MAX, command)
}

fn block_on_threads(max: usize, command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(max);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let result = runtime.block_on(command);
    // A stuck name lookup or disk must not keep the process alive.
    runtime.shutdown_background();
    result
}
