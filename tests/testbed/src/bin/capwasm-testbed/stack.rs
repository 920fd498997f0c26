//! A full control plane, each provider's infrastructure, and a host.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use capwasm_artifacts::{build, root};
use capwasm_testbed::providers::{self, Provider};
use capwasm_testbed::{ControlPlane, Flavor, Host, Site, tool};
use clap::builder::PossibleValuesParser;

#[derive(clap::Args)]
pub struct Options {
    /// The capwasm program, instead of the tests' build; a relative path starts at the root of the repository
    #[arg(long, env = "CAPWASM_BIN")]
    host: Option<PathBuf>,
    /// The directory of plugins, likewise
    #[arg(long, env = "CAPWASM_PLUGIN_DIR")]
    plugin_dir: Option<PathBuf>,
    /// Only these providers, separated by commas
    #[arg(long, env = "CAPWASM_PROVIDERS", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(known().map(|provider| provider.name())))]
    providers: Vec<String>,
}

/// Dropped from the top down.
pub struct Stack {
    pub host: Host,
    pub sites: Vec<Site>,
    pub plane: ControlPlane,
}

impl Options {
    fn providers(&self) -> impl Iterator<Item = &'static dyn Provider> {
        let is_default = |name: &str| self.providers.is_empty() && providers::ALL.iter().any(|one| one.name() == name);
        known().filter(move |one| is_default(one.name()) || self.providers.iter().any(|wanted| wanted == one.name()))
    }

    fn program(&self) -> Result<PathBuf> {
        self.host.as_deref().map_or_else(build::host, existing)
    }

    /// Does what is slow on a new machine, and finds what is missing, before anything starts.
    pub async fn prepare(&self) -> Result<()> {
        let is_chosen = |name| self.providers().any(|provider| provider.name() == name);
        ensure!(
            !(is_chosen("proxmox") && is_chosen("capmox")),
            "proxmox and capmox have the same kinds; choose one of them"
        );
        self.program()?;
        tool("kubectl").await?;
        tool("clusterctl").await?;
        tool("controllers").await?;
        for provider in self.providers() {
            match &self.plugin_dir {
                Some(directory) => existing(&directory.join(format!("{}.wasm", provider.name())))?,
                None => build::plugin(provider.name())?,
            };
            if root().join("tests/simulators/cmd").join(provider.name()).is_dir() {
                build::simulator(provider.name())?;
            }
        }
        Ok(())
    }
}

fn known() -> impl Iterator<Item = &'static dyn Provider> {
    providers::ALL.iter().chain(providers::ALTERNATIVES).copied()
}

fn existing(file: &Path) -> Result<PathBuf> {
    ensure!(root().join(file).is_file(), "{} does not exist", file.display());
    Ok(root().join(file))
}

impl Stack {
    /// Returns once the host serves the kinds of every provider's example.
    pub async fn start(options: &Options) -> Result<Self> {
        println!("Starting etcd, kube-apiserver, Cluster API and its in-cluster IPAM provider");
        let plane = ControlPlane::private(Flavor::Full).await?;
        plane.add_address_pool(&plane.admin()).await?;
        let mut sites = Vec::new();
        for provider in options.providers() {
            println!("Starting a simulated {} and granting {0}.wasm its use", provider.name());
            sites.push(Site::start(&plane, provider, &plane.admin()).await?);
        }

        println!("Starting capwasm");
        let host = plane.host().program(options.program()?);
        let host = match &options.plugin_dir {
            Some(directory) => host.plugin_dir(root().join(directory)),
            None => options.providers().fold(host, |host, provider| host.plugin(provider.name())),
        };
        let host = host.webhooks().start().await?;
        for site in &sites {
            for object in site.generate_cluster("example", site.example(), &[]).await? {
                let [version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap_or_default());
                host.watching(plane.admin().wait_for_kind(&format!("{version}/{kind}"))).await?;
            }
        }
        Ok(Self { host, sites, plane })
    }
}
