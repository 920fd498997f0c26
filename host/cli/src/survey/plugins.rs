//! Which plugins a read-only command runs, and under which grants. It never makes a grant up, since manifests and
//! tenants choose where credentials go.

use super::Onlooker;
use crate::compiler::{self, CacheArgs};
use anyhow::{Context, Result, anyhow, ensure};
use capwasm_contract::{LoadError, ObjectExt, ObjectKey, Selector, printable};
use capwasm_grant::{GrantSpec, KIND, digest};
use capwasm_manifests::yaml;
use capwasm_operator::{plugin_files, provider_crd, read_plugin};
use capwasm_runtime::call::ErrorCode;
use capwasm_runtime::{Plugin, Runtime};
use capwasm_survey::{Finding, Sort};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(clap::Args)]
pub struct PluginArgs {
    /// Only these plugins. Give a name, or a .wasm file to use in place of the plugin of that name
    #[arg(value_name = "PLUGIN")]
    plugins: Vec<String>,
    /// Where the plugins are. Repeat for more [default: plugins, beside this program]
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<PathBuf>,
    /// Use the WasmProviders in this file, and not those in the cluster. Repeat for more
    #[arg(long, value_name = "FILE")]
    grant: Vec<PathBuf>,
    #[command(flatten)]
    cache: CacheArgs,
}

/// The plugins that can be run, and a finding for each one that cannot.
pub type Loaded = (Vec<Arc<Plugin>>, Vec<(String, Finding)>);

impl PluginArgs {
    /// Each wanted plugin's grant, by its name.
    pub async fn grants(&self, world: &Onlooker) -> Result<BTreeMap<String, GrantSpec>> {
        let mut providers = Vec::new();
        for file in &self.grant {
            let found = Vec::from_iter(yaml::read_as_kubectl(file)?.into_iter().filter(|one| one.kind() == KIND));
            ensure!(!found.is_empty(), "{} has no document with `kind: {KIND}`", file.display());
            ensure!(
                found.iter().all(|one| !one.name().is_empty()),
                "{}: a {KIND} has no metadata.name",
                file.display()
            );
            providers.extend(found);
        }
        if self.grant.is_empty() {
            providers = match world.objects.list_trees(&provider_crd::api_kind(), None, &Selector::default()).await {
                Err(error) if error.code == ErrorCode::UnknownKind => Vec::new(),
                listed => listed.context("cannot list the WasmProviders")?,
            };
        }
        let wanted = self.plugins.iter().map(|one| name_of(one)).collect::<Result<Vec<_>>>()?;
        if let Some(name) = wanted.iter().find(|name| providers.iter().all(|one| one.name() != **name)) {
            return Err(anyhow!("there is no {KIND} {name}. {ADVICE}"));
        }
        providers.retain(|provider| wanted.is_empty() || wanted.contains(&provider.name()));
        ensure!(!providers.is_empty(), "there is no {KIND}. {ADVICE}");
        let spec = |provider: &Value| match GrantSpec::of(provider) {
            Ok(spec) => Ok((provider.name().to_owned(), spec)),
            Err(cause) => Err(anyhow!("{KIND} {}: {}", provider.name(), printable(&cause.message))),
        };
        providers.iter().map(spec).collect()
    }

    /// Fails if none of them can be run.
    pub async fn load(&self, grants: BTreeMap<String, GrantSpec>) -> Result<Loaded> {
        let (files, runtime) = (self.files()?, compiler::runtime(self.cache.cache_dir.clone())?);
        let (mut plugins, mut failures) = (Vec::new(), Vec::new());
        for (name, spec) in grants {
            let loaded = match files.get(&name) {
                Some(file) => {
                    load(&runtime, &name, file, spec).await.map_err(|cause| compiler::failure(file, cause).to_string())
                }
                None => Err(format!("there is no {name}.wasm here; pass --plugin-dir")),
            };
            match loaded.and_then(with_reads) {
                Ok(plugin) => plugins.push(Arc::new(plugin)),
                Err(problem) => {
                    let key = ObjectKey::new(provider_crd::api_kind().group_kind(), "", &name);
                    failures.push((name, Finding::new(Sort::Unchecked, &key, "", problem)));
                }
            }
        }
        let problems = failures.iter().map(|(name, finding)| format!("{name}: {}", finding.message));
        ensure!(!plugins.is_empty(), "no plugin can be run:{}", crate::output::listed(problems));
        Ok((plugins, failures))
    }

    fn files(&self) -> Result<BTreeMap<String, PathBuf>> {
        let directories = if self.plugin_dir.is_empty() {
            Vec::from_iter(compiler::usual_plugin_dir())
        } else {
            self.plugin_dir.clone()
        };
        let mut files =
            BTreeMap::from_iter(plugin_files(&directories)?.into_iter().map(|(name, file)| (name, file.path)));
        for file in self.plugins.iter().filter(|given| given.ends_with(".wasm")) {
            files.insert(name_of(file)?.to_owned(), file.into());
        }
        Ok(files)
    }
}

const ADVICE: &str = "Write one with `capwasm plugin grant`, and apply it or pass it as --grant";

fn name_of(given: &str) -> Result<&str> {
    if given.ends_with(".wasm") { compiler::plugin_name(Path::new(given)) } else { Ok(given) }
}

/// As in the host, a file that the grant refuses is not even compiled.
async fn load(runtime: &Arc<Runtime>, name: &str, file: &Path, spec: GrantSpec) -> Result<Plugin, LoadError> {
    let wasm = read_plugin(file, spec.limits.file_bytes())?;
    let signers = spec.verify_file(file, &wasm)?;
    spec.check_digest(&digest(&wasm))?;
    let module = compiler::compile(runtime, file, wasm).await?.signed_by(signers);
    let descriptor = module.describe(&spec.limits).await?;
    Plugin::new(name, module, descriptor, spec, Arc::default())
}

/// Refuses a plugin whose grant has no `spec.reads`: each object's first request would then look like a change.
pub fn with_reads(plugin: Plugin) -> Result<Plugin, String> {
    let asked = &plugin.descriptor.permissions;
    match (plugin.grant.spec.reads.is_empty() && !asked.endpoints.is_empty(), asked.reads.is_empty()) {
        (false, _) => Ok(plugin),
        (true, false) => {
            Err("the grant has no spec.reads, so no request can be sent; `capwasm upgrade-grants` adds them".to_owned())
        }
        (true, true) => {
            Err("neither the plugin nor its grant says which requests only read; list them under spec.reads".to_owned())
        }
    }
}
