//! `capwasm claim`

use crate::holders;
use crate::management::{ClusterArgs, Management};
use crate::output::{self, listed};
use anyhow::{Result, ensure};
use capwasm_adoption::claims;
use capwasm_contract::ownership::{self, Stamp};
use capwasm_contract::{ObjectExt, ObjectKey, links, names};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "From then on this management cluster changes and destroys these objects' servers. \
    If you restored them only as a test, use `capwasm abandon` instead.")]
pub struct Args {
    /// The namespace whose objects to claim [default: that of the kubeconfig's context]
    #[arg(long, short, value_name = "NAME", value_parser = super::run::values::name)]
    namespace: Option<String>,
    /// Claim the objects of every namespace
    #[arg(long, short = 'A', conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Also claim objects that are being deleted, and so destroy their servers
    #[arg(long)]
    destroy_deleted: bool,
    /// Check, and print what would be claimed
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let cluster = args.cluster.connect().await?;
    output::print(&format!("{}\n", cluster.heading()))?;
    let only = (!args.all_namespaces).then(|| args.namespace.as_deref().unwrap_or(&cluster.default_namespace));
    let namespaces = match only {
        Some(name) => vec![cluster.namespace(name).await?],
        None => cluster.list(&names::namespace(), None).await?,
    };
    let objects = cluster.plugins_objects(None).await?;
    let mut due = BTreeMap::new();
    for namespace in &namespaces {
        let waiting = Vec::from_iter(objects.iter().filter(|one| claims::is_unclaimed(one, namespace, &cluster.id)));
        if !waiting.is_empty() {
            output::print_list(
                &format!("Unclaimed in namespace {}", namespace.name()),
                waiting.iter().map(|one| one.key()),
            )?;
            due.insert(namespace.name(), (namespace, waiting));
        }
    }
    if due.is_empty() {
        let place = only.map_or("any namespace".to_owned(), |name| format!("namespace {name}"));
        return output::print(&format!("Nothing in {place} waits for a claim.\n"));
    }

    let rivalries = holders::rivalries(&cluster, &objects, |namespace| due.contains_key(namespace));
    ensure!(rivalries.is_empty(), "nothing was claimed:{}", listed(&rivalries));
    let mut doomed = Vec::new();
    for (name, (_, waiting)) in &due {
        doomed.extend(being_deleted(&cluster, name, waiting, &objects).await?);
    }
    ensure!(
        doomed.is_empty() || args.destroy_deleted,
        "nothing was claimed, because these are being deleted:{}\n\
         To keep their servers, run capwasm abandon for them first. To destroy their servers, pass --destroy-deleted.",
        listed(&doomed)
    );
    output::print_list("Being deleted, with their servers", &doomed)?;
    if args.dry_run {
        return output::print("This was a dry run, and nothing was claimed.\n");
    }
    for (namespace, waiting) in due.values() {
        cluster.edit(namespace, |current| claims::covering(current, &cluster.id, waiting.iter().copied())).await?;
    }
    let count: usize = due.values().map(|(_, waiting)| waiting.len()).sum();
    output::print(&format!("This management cluster is now in charge of these {count} objects.\n"))
}

/// Core drains a Machine before it deletes the InfraMachine, so core's objects show a deletion first.
async fn being_deleted(
    cluster: &Management,
    namespace: &str,
    waiting: &[&Value],
    all: &[Value],
) -> Result<Vec<ObjectKey>> {
    let mut freed = BTreeSet::from_iter(waiting.iter().map(|object| object.key()));
    // An object without a stamp shares the block of its InfraCluster.
    let clusters = BTreeSet::from_iter(waiting.iter().filter_map(|object| links::claimed_cluster(*object)));
    let beside = Vec::from_iter(all.iter().filter(|object| object.namespace() == namespace));
    let inherits = |object: &&&Value| {
        let has_id =
            cluster.kind_of(object).and_then(|kind| ownership::unique_id(**object, kind.id_pointer.as_deref()?));
        Stamp::of(**object).is_none()
            && (has_id.is_some() || object.provider_id().is_some())
            && links::claimed_cluster(**object).is_some_and(|name| clusters.contains(name))
    };
    freed.extend(beside.iter().filter(inherits).map(|object| object.key()));

    let mut owners = cluster.list(&names::cluster(), Some(namespace)).await?;
    owners.extend(cluster.list(&names::machine(), Some(namespace)).await?);
    owners.retain(|owner| owner.infrastructure_ref().is_some_and(|target| freed.contains(&target)));
    let affected = owners.iter().chain(beside.into_iter().filter(|object| freed.contains(&object.key())));
    Ok(affected.filter(|object| object.is_deleting()).map(Value::key).collect())
}
