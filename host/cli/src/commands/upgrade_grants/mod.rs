//! `capwasm upgrade-grants`

mod widening;

use super::grant::{self, comment};
use crate::compiler::{self, CacheArgs};
use crate::management::{ClusterArgs, Management};
use crate::output;
use anyhow::{Context, Result, ensure};
use capwasm_adoption::sharing::Fleet;
use capwasm_contract::{ObjectExt, items, names, printable, text};
use capwasm_descriptor::Descriptor;
use capwasm_grant::{GrantSpec, digest, secret_uses};
use capwasm_operator::roles;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(clap::Args)]
#[command(after_help = "The grants and their roles go to standard output, each after a comment on what was added. \
    The commands that bind shared Secrets to their servers go to standard error.")]
pub struct Args {
    /// The new release's plugins. Repeat for more [default: plugins, beside this program]
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<PathBuf>,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    cache: CacheArgs,
}

pub async fn run(mut args: Args) -> Result<ExitCode> {
    if args.plugin_dir.is_empty() {
        args.plugin_dir.push(compiler::usual_plugin_dir().context("pass --plugin-dir")?);
    }
    let (files, cluster) = (capwasm_operator::plugin_files(&args.plugin_dir)?, args.cluster.connect().await?);
    output::say(cluster.heading());
    let (grants, objects) = (cluster.grants().await?, cluster.plugins_objects(None).await?);
    ensure!(!grants.is_empty(), "it has no WasmProvider");
    let (runtime, mut manifests) = (compiler::runtime(args.cache.cache_dir)?, String::new());
    for (provider, applied) in &grants {
        let name = provider.name();
        let file = files.get(name).with_context(|| format!("there is no {name}.wasm: pass its --plugin-dir too"))?;
        let digest = verified_digest(applied, &file.path)?;
        let plugin = compiler::describe(&runtime, &file.path).await?.1;
        let mut spec = widening::widened(applied, &plugin, &withheld(provider, &digest))?;
        spec.digest = spec.digest.map(|_| digest);
        let own = objects.iter().filter(|object| cluster.plugin_of(object) == Some(name));
        share_secrets(&cluster, provider, &plugin, own.collect(), &mut spec).await?;
        let spec = grant::grantable(spec, &plugin, name)?;

        manifests += &comment(&format!("WasmProvider {name}, for {} {}", plugin.name, plugin.version));
        manifests.extend(widening::changes(applied, &spec).iter().map(|change| comment(&format!("  {change}"))));
        manifests += &grant::provider(metadata(provider), &spec)?;
        for role in roles::manifests(name, &spec, &plugin) {
            manifests += &output::yaml(&with_applied_rules(&cluster, role).await?)?;
        }
    }
    output::print(&manifests)
}

/// A file that the grant's keys have not signed is not compiled, and has no say in the grant.
fn verified_digest(grant: &GrantSpec, file: &Path) -> Result<String> {
    let wasm = capwasm_operator::read_plugin(file, grant.limits.file_bytes());
    let verified = wasm.and_then(|wasm| grant.verify_file(file, &wasm).map(|_| digest(&wasm)));
    verified.map_err(|cause| compiler::failure(file, cause))
}

/// What the earlier plugin asked for in vain. An operator has decided against that.
fn withheld<'a>(provider: &'a Value, new_digest: &str) -> Vec<&'a str> {
    let status = &provider["status"];
    let is_earlier = status["digest"].as_str().is_some_and(|running| running != new_digest);
    items(&status["missingPermissions"]).iter().map(text).filter(|_| is_earlier).collect()
}

/// Fills in `usedBy`, and prints the commands that bind Secrets.
async fn share_secrets(
    cluster: &Management,
    provider: &Value,
    plugin: &Descriptor,
    mut objects: Vec<&Value>,
    spec: &mut GrantSpec,
) -> Result<()> {
    // Naming a Secret, and being refused, is no way to be let in at the next upgrade.
    let refused = items(&provider["status"]["refusedNamespaces"]);
    objects.retain(|object| object.is_provisioned() || !refused.contains(&json!(object.namespace())));
    let uses = objects.iter().flat_map(|object| secret_uses(&spec.secrets, *object));
    let mut secrets = BTreeMap::new();
    for (namespace, name) in BTreeSet::from_iter(uses.map(|one| (one.namespace, one.name))) {
        if names::is_dns_label(&namespace) {
            let found = cluster.get(&names::secret(), &namespace, &name).await?;
            secrets.extend(found.map(|secret| ((namespace, name), secret)));
        }
    }
    let secret = |namespace: &str, name: &str| secrets.get(&(namespace.to_owned(), name.to_owned()));
    let fleet = Fleet { plugin, objects, secret: &secret };
    let left_out = fleet.admit_users(spec);
    let (bindings, unbound) = fleet.bindings(spec);
    for note in left_out.iter().chain(&unbound) {
        output::say(format!("WasmProvider {}: {}.", provider.name(), printable(note)));
    }
    for (secret, servers) in bindings {
        let (namespace, name) = (secret.namespace(), secret.name());
        output::say(format!(
            "kubectl annotate --namespace {namespace} secret {name} '{}={servers}'",
            names::ENDPOINT_ANNOTATION
        ));
    }
    Ok(())
}

/// What people have written, which `kubectl apply` might otherwise remove.
fn metadata(applied: &Value) -> Value {
    let mut metadata = json!({"name": applied.name()});
    for map in ["labels", "annotations"] {
        for (key, value) in applied["metadata"][map].as_object().into_iter().flatten() {
            if key != LAST_APPLIED {
                metadata[map][key] = value.clone();
            }
        }
    }
    metadata
}

/// The role only gains rights, so the earlier release can still run with it.
async fn with_applied_rules(cluster: &Management, mut role: Value) -> Result<Value> {
    let Some(applied) = cluster.get(&role.api_kind(), "", role.name()).await? else { return Ok(role) };
    let (had, needed) = (items(&applied["rules"]), items(&role["rules"]));
    role["rules"] = had.iter().chain(needed.iter().filter(|rule| !had.contains(rule))).cloned().collect();
    capwasm_contract::merge::apply(&mut role["metadata"], &metadata(&applied));
    Ok(role)
}
