//! `capwasm plugin diff`

use super::inspect::Format;
use crate::compiler::{self, CacheArgs, failure};
use crate::output;
use anyhow::Result;
use capwasm_authoring::diff::{Diff, Side};
use capwasm_grant::{Limits, digest};
use capwasm_runtime::{OPTIONAL_INTERFACES, Runtime};
use std::path::{Path, PathBuf};
use std::{process::ExitCode, sync::Arc};

#[derive(clap::Args)]
pub struct Args {
    /// The build that runs now
    #[arg(value_name = "OLD.wasm")]
    old: PathBuf,
    /// The build that is to replace it
    #[arg(value_name = "NEW.wasm")]
    new: PathBuf,
    /// A file with the WasmProvider in force [default: all that the old build asks for]
    #[arg(long, value_name = "FILE")]
    grant: Option<PathBuf>,
    /// How to print the differences
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    output: Format,
    #[command(flatten)]
    cache: CacheArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let grant = args.grant.as_deref().map(capwasm_harness::read_grant).transpose()?;
    let runtime = compiler::runtime(args.cache.cache_dir)?;
    let old = side(&runtime, &args.old, read(&args.old)?).await?;
    // It is read once, and neither compiled nor run unless the grant would let the host do so.
    let wasm = read(&args.new)?;
    let (new_digest, mut refusals) = (digest(&wasm), Vec::new());
    if let Some(grant) = &grant {
        refusals.extend(grant.verify_file(&args.new, &wasm).err().map(|cause| ("signature", cause)));
        refusals.extend(grant.check_digest(&new_digest).err().map(|cause| ("digest", cause)));
    }
    let diff = if refusals.is_empty() {
        Diff::between(&old, &side(&runtime, &args.new, wasm).await?, grant.as_ref())
    } else {
        Diff::of_refused_file(&old, new_digest, refusals)
    };
    output::print(&match args.output {
        Format::Text => diff.to_string(),
        Format::Json => serde_json::to_string_pretty(&diff)? + "\n",
    })?;
    Ok(if diff.is_drop_in() { ExitCode::SUCCESS } else { output::FINDINGS.into() })
}

fn read(file: &Path) -> Result<Vec<u8>> {
    capwasm_operator::read_plugin(file, Limits::default().file_bytes()).map_err(|cause| failure(file, cause))
}

async fn side(runtime: &Arc<Runtime>, file: &Path, wasm: Vec<u8>) -> Result<Side> {
    let module = compiler::compile(runtime, file, wasm).await.map_err(|cause| failure(file, cause))?;
    let descriptor = module.describe(&Limits::default()).await.map_err(|cause| failure(file, cause))?;
    let exports = OPTIONAL_INTERFACES.into_iter().filter(|name| module.exports(name)).map(str::to_owned).collect();
    Ok(Side { descriptor, digest: module.digest().to_owned(), exports })
}
