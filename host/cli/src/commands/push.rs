//! `capwasm plugin push`

use crate::compiler::{self, CacheArgs};
use crate::output;
use anyhow::{Context, Result, anyhow, ensure};
use capwasm_grant::digest;
use capwasm_grant::signature::{Signatures, signature_path};
use capwasm_registry::{Access, Artifact, Reference, parse_reference};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Args {
    /// The plugin. Signatures in FILE.wasm.sig go with it
    #[arg(value_name = "FILE.wasm")]
    file: PathBuf,
    /// Where to push it, such as registry.example/team/acme:v1.0.0
    #[arg(value_parser = parse_reference)]
    reference: Reference,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    cache: CacheArgs,
}

pub async fn run(Args { file, reference, access, cache }: Args) -> Result<ExitCode> {
    let name = compiler::plugin_name(&file)?.to_owned();
    // What no host could load is not published.
    let (module, descriptor) = compiler::describe(&compiler::runtime(cache.cache_dir)?, &file).await?;
    let wasm = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(digest(&wasm) == module.digest(), "{} changed while it was read", file.display());
    let signatures = Signatures::beside(&file).map_err(|cause| anyhow!(cause.message))?;
    let is_stale = signatures.as_ref().is_some_and(|signatures| signatures.are_of_another_file(&wasm));
    ensure!(!is_stale, "{} was made for another build: sign again, or remove it", signature_path(&file).display());

    let signed = if signatures.is_some() { "with its signature" } else { "unsigned" };
    let (imports, exports) = module.imports_and_exports();
    let artifact = Artifact { name, version: descriptor.version, wasm, imports, exports, signatures };
    let pushed = artifact.push(&reference, &access).await.with_context(|| format!("cannot push {reference}"))?;
    output::say(format!("Pushed {}, {signed}; the file is {}", file.display(), module.digest()));
    output::print(&format!("{pushed}\n"))
}
