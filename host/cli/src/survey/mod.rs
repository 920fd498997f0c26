//! What `check`, `plan` and `orphans` share.

mod onlooker;
mod plugins;

pub use onlooker::Onlooker;
pub use plugins::PluginArgs;

use crate::management::{ClusterArgs, described};
use crate::output::{self, FINDINGS, Format};
use crate::{progress, table::table};
use anyhow::{Context, Result, anyhow, ensure};
use capwasm_contract::ObjectExt;
use capwasm_manifests::yaml;
use capwasm_runtime::Plugin;
use capwasm_survey::{Finding, Report, Resource, Sort, Survey};
use serde::Serialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

pub const EXIT_CODES: &str =
    "It changes nothing. It exits with 0 if all is well, with 3 if it has findings, and with 1 if it could not look.";

#[derive(clap::Args)]
pub struct SurveyArgs {
    #[command(flatten)]
    pub plugins: PluginArgs,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// How to print the findings
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
}

/// Which part of a fleet to look at.
#[derive(clap::Args)]
pub struct ScopeArgs {
    /// Only this namespace
    #[arg(short, long, value_name = "NAME", value_parser = crate::commands::namespace_name)]
    pub namespace: Option<String>,
    /// All namespaces, which is the default
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
}

/// What all plugins found, each finding with its plugin's name.
#[derive(Default)]
pub struct Findings {
    pub objects: usize,
    pub found: Vec<(String, Finding)>,
}

impl Findings {
    pub fn add(&mut self, plugin: &Plugin, Report { objects, findings }: Report) {
        self.objects += objects;
        self.found.extend(findings.into_iter().map(|finding| (plugin.name.clone(), finding)));
    }
}

impl SurveyArgs {
    pub async fn connect(&self) -> Result<Onlooker> {
        let world = Onlooker::connect(&self.cluster).await?;
        world
            .url
            .iter()
            .for_each(|url| output::say(format!("Management cluster: {}", described(url, world.context.as_deref()))));
        Ok(world)
    }

    /// `looked_at` is what was counted, such as "object".
    pub fn print(&self, Findings { objects, found }: &Findings, looked_at: &str) -> Result<ExitCode> {
        #[derive(Serialize)]
        struct Entry<'a> {
            plugin: &'a str,
            #[serde(flatten)]
            finding: &'a Finding,
        }
        match self.output {
            Format::Json => {
                let findings = Vec::from_iter(found.iter().map(|(plugin, finding)| Entry { plugin, finding }));
                output::print(&format!("{:#}\n", json!({"objects": objects, "findings": findings})))?;
            }
            Format::Table => {
                let rows = table(
                    ["TYPE", "RESOURCE", "OBJECT", "FIELD", "MESSAGE"],
                    found.iter().map(|(_, finding)| row(finding)),
                );
                let counted = |count: usize, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
                let findings =
                    if found.is_empty() { "No findings".to_owned() } else { counted(found.len(), "finding") };
                output::print(&format!("{rows}{findings} in {}.\n", counted(*objects, looked_at)))?;
            }
        }
        Ok(if found.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(FINDINGS) })
    }
}

fn row(finding: &Finding) -> [String; 5] {
    let sort = match finding.sort {
        Sort::Mistake => "mistake",
        Sort::Change => "change",
        Sort::NotReady => "not ready",
        Sort::Orphan => "orphan",
        Sort::Unchecked => "unchecked",
    };
    let resource = finding.resource.as_ref().map(|Resource { kind, id, name }| format!("{kind} {name} ({id})"));
    let has_reason = finding.sort == Sort::NotReady || (finding.sort == Sort::Mistake && !finding.reason.is_empty());
    let message = if has_reason { format!("{}: {}", finding.reason, finding.message) } else { finding.message.clone() };
    [sort.to_owned(), resource.unwrap_or_default(), finding.object(), finding.field.clone(), message]
}

/// The objects in these files, and in the YAML and JSON files of these directories.
pub fn read_manifests(given: &[PathBuf]) -> Result<Vec<Value>> {
    let mut manifests = Vec::new();
    for path in given {
        let (mut files, before) =
            (vec![if path.as_os_str() == "-" { "/dev/stdin".into() } else { path.clone() }], manifests.len());
        if path.is_dir() {
            let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            files = entries.with_context(|| format!("cannot read {}", path.display()))?;
            files.retain(|file| {
                file.extension().is_some_and(|suffix| suffix == "yaml" || suffix == "yml" || suffix == "json")
            });
            files.sort();
        }
        for file in &files {
            for (index, manifest) in yaml::read_as_kubectl(file)?.into_iter().enumerate() {
                let parts = [
                    ("apiVersion", manifest.api_version()),
                    ("kind", manifest.kind()),
                    ("metadata.name", manifest.name()),
                ];
                if let Some((field, _)) = parts.into_iter().find(|(_, text)| text.is_empty()) {
                    return Err(anyhow!("{}: object {} needs {field}, as a string", file.display(), index + 1));
                }
                manifests.push(manifest);
            }
        }
        ensure!(manifests.len() > before, "{} holds no object", path.display());
    }
    Ok(manifests)
}

/// What a plugin would do to the fleet, once the `assumed` objects have been applied.
pub async fn plan(world: Onlooker, plugin: Arc<Plugin>, assumed: &[Value]) -> Result<Report> {
    let (progress, namespace) =
        (progress::begin(format!("Planning with {}", plugin.name)), world.only_namespace.clone());
    let survey = Survey::new(plugin, Arc::new(world), &progress);
    for object in assumed {
        survey.assume(object).await.with_context(|| format!("cannot read {}", object.key()))?;
    }
    survey.plan(namespace.as_deref()).await.context("cannot read the fleet")
}

/// The same for a whole cluster. It fails if the grant has no rules for reads although the plugin needs some.
pub async fn plan_under(cluster: &ClusterArgs, plugin: Plugin, assumed: &[Value]) -> Result<Report> {
    let plugin = plugins::with_reads(plugin).map_err(anyhow::Error::msg)?;
    plan(Onlooker::connect(cluster).await?.in_cluster(None).await?, Arc::new(plugin), assumed).await
}
