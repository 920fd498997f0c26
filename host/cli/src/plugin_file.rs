//! One plugin on the command line, by its name or as a file.

use crate::compiler;
use anyhow::{Context, Result, anyhow};
use capwasm_contract::names;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct PluginFile {
    /// The plugin's name, or its .wasm file
    plugin: PathBuf,
    /// Where PLUGIN.wasm is [default: plugins, beside this program]
    #[arg(long, value_name = "DIR")]
    plugin_dir: Option<PathBuf>,
}

impl PluginFile {
    pub fn find(&self) -> Result<PathBuf> {
        let Some(name) = self.plugin.to_str().filter(|name| names::is_dns_label(name)) else {
            return Ok(self.plugin.clone());
        };
        self.named(name).or_else(|error| if self.plugin.is_file() { Ok(self.plugin.clone()) } else { Err(error) })
    }

    fn named(&self, name: &str) -> Result<PathBuf> {
        let directory = self.plugin_dir.clone().or_else(compiler::usual_plugin_dir);
        let directory =
            directory.with_context(|| format!("cannot find {name}: pass --plugin-dir, or the plugin's .wasm file"))?;
        let files = capwasm_operator::plugin_files(&[&directory])?;
        files.get(name).map(|file| file.path.clone()).ok_or_else(|| {
            let names = Vec::from_iter(files.keys().map(String::as_str)).join(", ");
            anyhow!("{} has no plugin {name}, only [{names}]", directory.display())
        })
    }
}
