//! `capwasm abandon`

mod remains;
mod stranded;
mod target;

use crate::management::{ClusterArgs, Management};
use crate::{output, secrets};
use anyhow::{Context, Result, bail, ensure};
use capwasm_contract::{ObjectExt, ObjectKey};
use capwasm_runtime::abandon::{self, Dependent};
use capwasm_runtime::call::Freshness;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;
use target::Target;

const MAX_ROUNDS: usize = 20;

#[derive(clap::Args)]
#[command(
    after_help = "It only finishes deletions that have already begun. It needs no running host, and is safe to repeat."
)]
pub struct Args {
    #[command(subcommand)]
    target: Target,
    /// Where the machine or cluster is [default: the namespace of the kubeconfig's context]
    #[arg(long, short, value_name = "NAME", global = true, value_parser = super::run::values::name)]
    namespace: Option<String>,
    /// Print what would be abandoned, and change nothing
    #[arg(long, global = true)]
    dry_run: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub async fn run(Args { target, namespace: given, dry_run, cluster }: Args) -> Result<ExitCode> {
    let cluster = cluster.connect().await?;
    output::print(&format!("{}\n", cluster.heading()))?;
    let namespace = match (&target, given.as_deref()) {
        (Target::Namespace { name }, Some(other)) if name != other => bail!("--namespace {other} contradicts {name}"),
        (Target::Namespace { name }, _) => name,
        (_, given) => given.unwrap_or(&cluster.default_namespace),
    };
    let is_ending = cluster.namespace(namespace).await?.is_deleting() && matches!(target, Target::Namespace { .. });
    let mut work = Work { cluster: &cluster, namespace, dry_run, chosen: Vec::new(), kept: BTreeMap::new() };
    work.finish(&target).await?;
    let Work { chosen, kept, .. } = work;
    let stranded = stranded::find(&cluster, namespace, &target, &chosen).await?;
    ensure!(!chosen.is_empty() || !stranded.is_empty() || is_ending, "{}", target.not_found(namespace));
    for machine in stranded.iter().filter(|_| !dry_run) {
        stranded::finish(&cluster, machine).await?;
    }
    let released = secrets::release_unneeded(&cluster, namespace, &chosen, dry_run).await?;

    let keys = BTreeSet::from_iter(chosen.iter().map(Value::key));
    output::print_list(if dry_run { "To be abandoned" } else { "Abandoned" }, keys)?;
    output::print_list("These servers stay, and nothing here looks after them", remains::servers(&cluster, &chosen))?;
    let heading = "These stay until they or their namespace are deleted, which frees what the servers still use";
    output::print_list(heading, remains::dependents(&cluster, namespace, kept.values()).await?)?;
    output::print_list("No longer held", released.into_iter().chain(stranded.iter().map(Value::key)))?;
    if dry_run {
        return output::print("This was a dry run, and nothing was changed.\n");
    }
    output::print(&format!("{}\n", target.next_step(&cluster, namespace, &chosen).await?))
}

struct Work<'a> {
    cluster: &'a Management,
    namespace: &'a str,
    dry_run: bool,
    /// As they were before they were abandoned.
    chosen: Vec<Value>,
    /// Their dependents.
    kept: BTreeMap<ObjectKey, Value>,
}

impl Work<'_> {
    /// Core and a running plugin may be making more objects, so it goes on until it finds none.
    async fn finish(&mut self, target: &Target) -> Result<()> {
        let mut objects = self.cluster.plugins_objects(Some(self.namespace)).await?;
        let scope = target.resolve(self.cluster, self.namespace, &objects).await?;
        for _ in 0..MAX_ROUNDS {
            // One that was being deleted has gone by now, but still leads to its helpers.
            let present = BTreeSet::from_iter(objects.iter().map(Value::key));
            objects.extend(self.chosen.iter().filter(|object| !present.contains(&object.key())).cloned());
            let done = BTreeSet::from_iter(self.chosen.iter().map(Value::uid));
            let mut found = scope.select(self.cluster, objects);
            found.retain(|object| !done.contains(object.uid()));
            if found.is_empty() {
                return Ok(());
            }
            let dependents = self.dependents(&found).await?;
            let abandoned = self.abandon(&found, &dependents).await;
            abandoned.context("stopped part of the way; running this again goes on from there")?;
            self.chosen.extend(found);
            objects = self.cluster.plugins_objects(Some(self.namespace)).await?;
        }
        bail!("new objects keep appearing in namespace {}: pause its Clusters, and run this again", self.namespace)
    }

    async fn abandon(&mut self, objects: &[Value], dependents: &[Dependent]) -> Result<()> {
        let (api, mut kept) = (&self.cluster.api, Vec::new());
        if self.dry_run {
            for dependent in dependents {
                kept.extend(dependent.tied_to(api, objects, Freshness::Live).await?);
            }
        } else {
            kept = abandon::abandon(api, objects, dependents).await?;
        }
        for object in kept {
            self.kept.insert(object.key(), object.decode()?);
        }
        Ok(())
    }

    /// The kinds that these objects' plugins tie to them.
    async fn dependents(&self, objects: &[Value]) -> Result<Vec<Dependent>> {
        let (grants, mut dependents) = (self.cluster.grants().await?, Vec::new());
        for plugin in BTreeSet::from_iter(objects.iter().filter_map(|object| self.cluster.plugin_of(object))) {
            // Going on without it could free a server's address, or delete a host.
            let (_, grant) = grants.iter().find(|(provider, _)| provider.name() == plugin).with_context(|| {
                format!("there is no WasmProvider {plugin} to say what else its objects own: apply it, with or without a host")
            })?;
            let mut installed = BTreeMap::new();
            for rule in &grant.objects {
                installed.insert(&rule.kind, self.cluster.installed(&rule.kind).await?);
            }
            dependents.extend(Dependent::all_of(grant, |kind| installed.get(kind).cloned().flatten()));
        }
        Ok(dependents)
    }
}
