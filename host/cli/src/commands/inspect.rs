//! `capwasm plugin inspect`

use crate::compiler::{self, CacheArgs};
use crate::output;
use crate::plugin_file::PluginFile;
use anyhow::{Result, anyhow};
use capwasm_contract::printable;
use capwasm_descriptor::{Descriptor, Kind, MetadataPrefixes, ObjectRule, SecretRule};
use capwasm_grant::Limits;
use capwasm_runtime::{Footprint, Module, OPTIONAL_INTERFACES};
use serde::Serialize;
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plugin: PluginFile,
    /// How to print it. With json, it prints all that the plugin's `describe` returns, schemas included
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    output: Format,
    #[command(flatten)]
    cache: CacheArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let file = args.plugin.find()?;
    let (module, descriptor) = compiler::describe(&compiler::runtime(args.cache.cache_dir)?, &file).await?;
    output::print(&match args.output {
        Format::Text => {
            let footprint = module.footprint(&Limits::default()).await;
            summary(&module, &descriptor, footprint.map_err(|cause| anyhow!(cause.message))?)
        }
        Format::Json => serde_json::to_string_pretty(&descriptor)? + "\n",
    })
}

fn summary(module: &Module, plugin: &Descriptor, footprint: Footprint) -> String {
    let asked = &plugin.permissions;
    let endpoints = asked.endpoints.iter().map(|endpoint| match &endpoint.url {
        Some(url) => format!("{} ({url})", endpoint.description),
        None => endpoint.description.clone(),
    });
    let settings = plugin
        .settings
        .iter()
        .map(|setting| format!("{} = {:?}: {}", setting.name, setting.default, setting.description));
    let sections: [(&str, Vec<String>); 10] = [
        (
            "Optional exports",
            OPTIONAL_INTERFACES.iter().filter(|name| module.exports(name)).map(|&name| name.to_owned()).collect(),
        ),
        ("Kinds", plugin.kinds.iter().map(kind).collect()),
        ("Settings", settings.collect()),
        ("Asks to call", endpoints.collect()),
        ("Says that these requests only read", asked.reads.iter().map(|rule| json!(rule).to_string()).collect()),
        ("Asks to look up", asked.lookups.clone()),
        ("Asks for objects", asked.objects.iter().map(object_rule).collect()),
        ("Asks for Secrets", asked.secrets.iter().map(secret_rule).collect()),
        ("Asks for workload objects", asked.workload.iter().map(object_rule).collect()),
        ("Memory", memory(footprint)),
    ];
    let mut lines = vec![format!("{} {}", plugin.name, plugin.version), module.digest().to_owned()];
    for (heading, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        lines.extend([String::new(), format!("{heading}:")]);
        lines.extend(entries.iter().map(|entry| format!("  {entry}")));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn memory(footprint: Footprint) -> Vec<String> {
    let (limits, mib) = (Limits::default(), |bytes: usize| bytes.div_ceil(1 << 20));
    vec![
        format!("Compiling it takes about {} MiB.", mib(footprint.compile_bytes)),
        format!("A call takes about {} MiB, and more with large replies.", mib(footprint.call_bytes)),
        format!(
            "To replace it while {} calls run, the host's container needs a limit of at least {}Mi.",
            limits.concurrent_calls,
            mib(footprint.container_bytes(&limits))
        ),
    ]
}

fn kind(kind: &Kind) -> String {
    let versions: Vec<_> = kind.versions.iter().map(|version| &version.name).collect();
    format!("{} ({}): {}", kind.group_kind(), words(&versions), words(&[kind.role]))
}

fn object_rule(rule: &ObjectRule) -> String {
    let details = clause("also in namespaces", &rule.namespaces) + &clause("fields", &rule.fields);
    format!("{}: {}{details}{}", rule.kind, words(&rule.verbs), prefixes(&rule.prefixes))
}

fn secret_rule(rule: &SecretRule) -> String {
    let which = match (&rule.referenced_by, &rule.name) {
        (Some(reference), _) => format!("named by {} at {}", reference.kind.kind, reference.path),
        (None, Some(name)) => name.clone(),
        (None, None) => "controlled by its objects".to_owned(),
    };
    let details = clause("in namespace", rule.namespace.as_slice()) + &clause("also in namespaces", &rule.namespaces);
    format!("{which}: {}{details}{}", words(&rule.verbs), prefixes(&rule.prefixes))
}

fn prefixes(prefixes: &MetadataPrefixes) -> String {
    clause("labels", &prefixes.labels)
        + &clause("annotations", &prefixes.annotations)
        + &clause("finalizers", &prefixes.finalizers)
}

fn clause(label: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("; {label} {}", items.join(", ")) }
}

/// As a grant spells them.
fn words(items: &[impl Serialize]) -> String {
    items.iter().filter_map(|item| json!(item).as_str().map(str::to_owned)).collect::<Vec<_>>().join(", ")
}
