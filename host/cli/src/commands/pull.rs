//! `capwasm plugin pull`

use crate::{compiler, keys::KeyFile, output};
use anyhow::{Context, Result, anyhow};
use capwasm_grant::Limits;
use capwasm_registry::{Access, Outage, Pull, Reference, parse_reference};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Args {
    /// What to pull, such as registry.example/team/acme:v1.0.0, or with @sha256:DIGEST
    #[arg(value_parser = parse_reference)]
    reference: Reference,
    /// Where to write it: a file NAME.wasm, or a directory, in which the file is named after the repository
    #[arg(short, long, value_name = "PATH", default_value = ".")]
    output: PathBuf,
    /// Take it only if this public key signed it. Repeat to accept any of several
    #[arg(long, value_name = "FILE", value_parser = KeyFile::read)]
    key: Vec<KeyFile>,
    /// Refuse a plugin that is larger than this
    #[arg(long, value_name = "MIB", default_value_t = Limits::default().file_mib)]
    max_mib: u32,
    /// Only warn if the registry cannot be reached. A wrong name, password, certificate or signature still fails
    #[arg(long)]
    optional: bool,
    #[command(flatten)]
    access: Access,
}

pub async fn run(Args { reference, output: mut file, key, max_mib, optional, access }: Args) -> Result<ExitCode> {
    if file.extension().is_none_or(|extension| extension != "wasm") {
        file.push(format!("{}.wasm", reference.repository().rsplit('/').next().unwrap_or_default()));
    }
    compiler::plugin_name(&file).map_err(|error| anyhow!("{error}; name it with --output"))?;
    let pull = Pull { file, max_mib, keys: key.into_iter().flat_map(|file| file.keys).collect() };
    let pulled = match pull.run(&reference, &access).await.with_context(|| format!("cannot pull {reference}")) {
        Err(error) if optional && error.is::<Outage>() => {
            output::say(format!("warning: {error:#}"));
            return Ok(ExitCode::SUCCESS);
        }
        pulled => pulled?,
    };
    let verb = if pulled.was_current { "Already have" } else { "Pulled" };
    let signed = match (pulled.is_signed, pull.keys.is_empty()) {
        (false, _) => "unsigned",
        (true, true) => "with its signature, unchecked",
        (true, false) => "with its signature, verified",
    };
    output::say(format!("{verb} {}, {signed}; the file is {}", pull.file.display(), pulled.file_digest));
    output::print(&format!("{}\n", pulled.reference))
}
