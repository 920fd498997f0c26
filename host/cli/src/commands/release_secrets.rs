//! `capwasm release-secrets`

use crate::management::ClusterArgs;
use crate::output;
use anyhow::Result;
use capwasm_contract::{ObjectExt, names};
use capwasm_runtime::release_patch;
use serde_json::Value;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "A host that still runs a plugin puts the finalizer back on the Secrets that the plugin needs.")]
pub struct Args {
    /// Print the Secrets, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let cluster = args.cluster.connect().await?;
    output::print(&format!("{}\n", cluster.heading()))?;
    let release = |secret: &Value| release_patch(secret, |one| one.starts_with(names::SECRET_FINALIZER_PREFIX));
    let mut count = 0;
    // One namespace at a time, since a large fleet's bootstrap data comes along.
    for namespace in cluster.list(&names::namespace(), None).await? {
        let secrets = cluster.list(&names::secret(), Some(namespace.name())).await?;
        for secret in secrets.iter().filter(|secret| release(secret).is_some()) {
            if !args.dry_run {
                cluster.edit(secret, release).await?;
            }
            output::print(&format!("{} released{}\n", secret.key(), if args.dry_run { " (dry run)" } else { "" }))?;
            count += 1;
        }
    }
    output::print(if count == 0 { "No Secret has the host's finalizer.\n" } else { "" })
}
