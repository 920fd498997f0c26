//! Which objects a name stands for. Core's own object may be gone.

use crate::commands::run::values;
use crate::management::Management;
use anyhow::{Result, ensure};
use capwasm_contract::{ObjectExt, ObjectKey, links, names};
use capwasm_runtime::abandon::{self, Extent};
use serde_json::Value;
use std::collections::BTreeSet;

const SAFE_TO_RUN: &str = "No plugin destroys a server if you now run:";
const AGAIN: &str = "If that waits for a Machine, run this command again.";

#[derive(clap::Subcommand)]
pub enum Target {
    /// One machine, with its helpers
    Machine {
        /// The Machine's name, or that of the plugin's own object
        name: String,
    },
    /// All that belongs to one cluster
    Cluster {
        /// The Cluster's name, or that of the plugin's own object
        name: String,
    },
    /// Everything in a namespace, such as a backup that you restored only as a test
    Namespace {
        #[arg(value_parser = values::name)]
        name: String,
    },
}

/// Everything, if it has neither.
#[derive(Default)]
pub struct Scope {
    roots: Vec<ObjectKey>,
    cluster: Option<String>,
}

impl Target {
    pub async fn resolve(&self, cluster: &Management, namespace: &str, objects: &[Value]) -> Result<Scope> {
        let (core, name) = match self {
            Self::Namespace { .. } => return Ok(Scope::default()),
            Self::Cluster { name } => (names::cluster(), name),
            Self::Machine { name } => (names::machine(), name),
        };
        let is_cluster = matches!(self, Self::Cluster { .. });
        let of_role = objects.iter().filter(|object| {
            let kind = object.group_kind().kind;
            kind.ends_with("Cluster") == is_cluster && !kind.ends_with("Template")
        });
        let matching =
            |is_it: &dyn Fn(&Value) -> bool| Vec::from_iter(of_role.clone().filter(|one| is_it(one)).map(Value::key));
        let is_named = |object: &Value| object.name() == name;
        let roots = match cluster.get(&core, namespace, name).await? {
            Some(owner) => Vec::from_iter(owner.infrastructure_ref()),
            None if of_role.clone().any(is_named) => matching(&is_named),
            None => matching(&|object| links::core_owner(object, &core.kind) == Some(name)),
        };
        ensure!(is_cluster || !roots.is_empty(), "{}", self.not_found(namespace));
        let plugins =
            BTreeSet::from_iter(roots.iter().filter_map(|root| Some(&cluster.plugin_kind(&root.kind)?.plugin)));
        let shown = Vec::from_iter(roots.iter().map(ToString::to_string)).join(" and ");
        ensure!(plugins.len() < 2, "{name} could be {shown}: name the {} of the one that you mean", core.kind);
        Ok(Scope { roots, cluster: is_cluster.then(|| name.clone()) })
    }

    pub fn not_found(&self, namespace: &str) -> String {
        match self {
            Self::Machine { name } => format!("namespace {namespace} has no plugin's object for a machine {name}"),
            Self::Cluster { name } => format!("namespace {namespace} has no plugin's object for a cluster {name}"),
            Self::Namespace { .. } => format!("namespace {namespace} has no plugin's object"),
        }
    }

    pub async fn next_step(&self, cluster: &Management, namespace: &str, chosen: &[Value]) -> Result<String> {
        let (core, name) = match self {
            Self::Namespace { .. } if cluster.namespace(namespace).await.is_ok_and(|found| !found.is_deleting()) => {
                return Ok(format!("{SAFE_TO_RUN} kubectl delete namespace {namespace}\n{AGAIN}"));
            }
            Self::Namespace { .. } => return Ok("The namespace's deletion can now end.".to_owned()),
            Self::Cluster { name } => (names::cluster(), name),
            Self::Machine { name } => (names::machine(), name),
        };
        let doomed = match cluster.get(&core, namespace, name).await? {
            Some(owner) => Vec::from_iter((!owner.is_deleting()).then(|| owner.key())),
            None => chosen.iter().filter(|object| !object.is_deleting()).map(Value::key).collect(),
        };
        let arguments =
            Vec::from_iter(doomed.iter().map(|key| format!("{}/{}", key.kind.crd_name(), key.name))).join(" ");
        Ok(match arguments.is_empty() {
            true => "Its deletion can now end.".to_owned(),
            false => format!("{SAFE_TO_RUN} kubectl --namespace {namespace} delete {arguments}\n{AGAIN}"),
        })
    }
}

impl Scope {
    /// In the order in which to abandon them.
    pub fn select(&self, cluster: &Management, objects: Vec<Value>) -> Vec<Value> {
        if self.roots.is_empty() && self.cluster.is_none() {
            return abandon::select(objects, Extent::Namespace);
        }
        let mut chosen =
            self.cluster.as_ref().map_or_else(Vec::new, |name| abandon::select(objects.clone(), Extent::Cluster(name)));
        for root in &self.roots {
            let plugin = cluster.plugin_kind(&root.kind).map(|kind| kind.plugin.as_str());
            let own = objects.iter().filter(|object| cluster.plugin_of(object) == plugin).cloned().collect();
            let known = BTreeSet::from_iter(chosen.iter().map(Value::key));
            let mut found = abandon::select(own, Extent::Object(root));
            // A namesake of an InfraCluster is no helper of its.
            found.retain(|object| {
                !known.contains(&object.key())
                    && (self.cluster.is_none() || object.key() == *root || !object.owners().is_empty())
            });
            chosen.extend(found);
        }
        chosen
    }
}
