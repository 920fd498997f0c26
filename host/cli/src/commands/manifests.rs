//! `capwasm manifests`

use crate::compiler::{self, CacheArgs};
use crate::output;
use anyhow::Result;
use capwasm_contract::names;
use capwasm_grant::GrantSpec;
use capwasm_operator::{provider_crd, roles};
use serde_json::{Value, json};
use std::{path::PathBuf, process::ExitCode};

/// The host's namespace, as the files in `deploy/` have it.
pub const USUAL_NAMESPACE: &str = "capwasm-system";
const PARTS: [&str; 3] = [
    include_str!("../../../../deploy/rbac.yaml"),
    include_str!("../../../../deploy/webhooks.yaml"),
    include_str!("../../../../deploy/manager.yaml"),
];

#[derive(clap::Args)]
pub struct Args {
    /// Also print the roles that these plugins ask for. Otherwise `capwasm plugin grant` prints each plugin's roles
    #[arg(long, value_name = "DIR")]
    plugin_dir: Option<PathBuf>,
    /// The host's image, built from deploy/Containerfile
    #[arg(long, default_value = concat!("localhost/capwasm:v", env!("CARGO_PKG_VERSION")))]
    image: String,
    /// The namespace in which the host is to run
    #[arg(long, value_name = "NAME", default_value = USUAL_NAMESPACE, value_parser = super::run::values::name)]
    host_namespace: String,
    /// How many pods run [default: 2]
    #[arg(long, value_name = "N")]
    replicas: Option<u16>,
    /// More flags for `capwasm run`
    #[arg(last = true, value_name = "FLAG")]
    run_flags: Vec<String>,
    #[command(flatten)]
    cache: CacheArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let mut objects = vec![provider_crd::build()];
    for part in PARTS {
        objects.extend(serde_saphyr::from_multiple::<Value>(
            &part.replace(USUAL_NAMESPACE, &format!("'{}'", args.host_namespace)),
        )?);
    }
    if let Some(directory) = &args.plugin_dir {
        for (name, plugin) in compiler::describe_all(directory, args.cache.cache_dir.clone()).await? {
            let spec = super::grant::grantable(GrantSpec::requested_by(&plugin), &plugin, &name)?;
            // Not the names that `plugin grant` gives, so that applying this again leaves edited roles alone.
            objects.extend(roles::manifests(&format!("{name}.requested"), &spec, &plugin));
        }
    }
    let mut text = String::new();
    for mut object in objects {
        object["metadata"]["labels"][names::PROVIDER_LABEL] = json!(names::PROVIDER);
        if object["kind"] == "Deployment" {
            configure(&mut object["spec"], &args);
        }
        text += &output::yaml(&object)?;
    }
    output::print(&text)
}

fn configure(deployment: &mut Value, args: &Args) {
    if let Some(replicas) = args.replicas {
        deployment["replicas"] = json!(replicas);
    }
    let container = &mut deployment["template"]["spec"]["containers"][0];
    container["image"] = json!(args.image);
    if let Some(flags) = container["args"].as_array_mut() {
        flags.extend(args.run_flags.iter().map(|flag| json!(flag)));
    }
}
