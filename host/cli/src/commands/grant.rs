//! `capwasm plugin grant`

use crate::compiler::{self, CacheArgs};
use crate::plugin_file::PluginFile;
use crate::{keys::KeyFile, output};
use anyhow::{Result, anyhow};
use capwasm_contract::{LoadError, printable};
use capwasm_descriptor::Descriptor;
use capwasm_grant::{API_VERSION, Endpoint, Grant, GrantSpec, KIND};
use serde::Serialize;
use serde_json::{Value, json};
use std::path::Path;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plugin: PluginFile,
    /// A service that it may call, such as https://vcenter.example. Repeat for more. These replace the endpoints
    /// that the plugin asks for
    #[arg(long, value_name = "URL", value_parser = Endpoint::for_url)]
    endpoint: Vec<Endpoint>,
    /// Pin the grant to this file's digest, so that no other file can run under it
    #[arg(long)]
    pin: bool,
    /// Run only files that this public key has signed. This file must be one of them. Repeat for more
    #[arg(long, value_name = "FILE", value_parser = KeyFile::read)]
    key: Vec<KeyFile>,
    #[command(flatten)]
    cache: CacheArgs,
}

/// A struct, to keep the spec's fields in the order in which they are documented.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WasmProvider<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Value,
    spec: &'a GrantSpec,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let file = args.plugin.find()?;
    let public_keys = signed_keys(&file, args.key)?;
    let (module, descriptor) = compiler::describe(&compiler::runtime(args.cache.cache_dir)?, &file).await?;
    let name = compiler::plugin_name(&file)?;
    let mut spec = GrantSpec { public_keys, ..GrantSpec::requested_by(&descriptor) };
    spec.digest = args.pin.then(|| module.digest().to_owned());
    if !args.endpoint.is_empty() {
        spec.endpoints = args.endpoint;
    }
    let spec = grantable(spec, &descriptor, &file.display().to_string())?;
    output::print(&(preamble(&descriptor) + &manifests(name, &spec, &descriptor)?))
}

/// A `WasmProvider`, as YAML.
pub fn provider(metadata: Value, spec: &GrantSpec) -> Result<String> {
    output::yaml(&WasmProvider { api_version: API_VERSION, kind: KIND, metadata, spec })
}

/// A `WasmProvider` and its roles, as YAML.
pub fn manifests(name: &str, spec: &GrantSpec, plugin: &Descriptor) -> Result<String> {
    let mut text = provider(json!({"name": name}), spec)?;
    for role in capwasm_operator::roles::manifests(name, spec, plugin) {
        text += &output::yaml(&role)?;
    }
    Ok(text)
}

/// The keys' text, once one of them is known to have signed the file, which has not been compiled yet.
fn signed_keys(file: &Path, keys: Vec<KeyFile>) -> Result<Vec<String>> {
    let spec = GrantSpec { public_keys: keys.into_iter().map(|key| key.pem).collect(), ..GrantSpec::default() };
    let wasm = capwasm_operator::read_plugin(file, spec.limits.file_bytes());
    let verified = wasm.and_then(|wasm| spec.verify_file(file, &wasm));
    verified.map(|_| spec.public_keys).map_err(|cause| compiler::failure(file, cause))
}

/// The host would refuse an impossible grant, but the role that goes with it would still widen the host's rights.
pub fn grantable(spec: GrantSpec, plugin: &Descriptor, name: &str) -> Result<GrantSpec> {
    let refused = |cause: LoadError| anyhow!("{name} asks for what cannot be granted: {}", printable(&cause.message));
    Grant::new(spec, plugin).map(|grant| grant.spec).map_err(refused)
}

fn preamble(plugin: &Descriptor) -> String {
    let mut lines = vec![format!("All that {} {} asks for. Read it before you apply it.", plugin.name, plugin.version)];
    let endpoints = plugin.permissions.endpoints.iter();
    lines.extend(endpoints.map(|endpoint| format!("List under spec.endpoints: {}", endpoint.description)));
    lines.extend(
        plugin.settings.iter().map(|setting| format!("spec.settings.{}: {}", setting.name, setting.description)),
    );
    lines.iter().map(|line| comment(line)).collect()
}

/// The words are the plugin's, and must not get out of the comment. YAML also ends a line at Unicode's separators.
pub fn comment(text: &str) -> String {
    format!("# {}\n", printable(text).replace(['\u{85}', '\u{2028}', '\u{2029}'], " "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_plugins_words_cannot_add_to_its_grant() {
        for separator in ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'] {
            let comment = super::comment(&format!("a{separator}kind: ClusterRoleBinding"));
            assert!(!comment.trim_end().contains(separator), "{comment:?}");
        }
    }
}
