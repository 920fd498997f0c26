//! Starting and building a project, in any language.

use crate::{Component, Name, Sdk, go, interface, python, rust, template};
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};

pub enum Language {
    /// With no SDK named, it is the one that this program was built beside.
    Rust(Option<Sdk>),
    Go,
    Python,
}

/// Writes a project that builds and passes its tests as it is. No file is overwritten.
pub fn create(name: &Name, language: Language, directory: &Path) -> Result<()> {
    let files = match language {
        Language::Rust(sdk) => rust::files(name, &sdk.map_or_else(Sdk::own, Ok)?)?,
        Language::Go => go::files(name),
        Language::Python => template::render(&[python::FILES, interface::FILES], name),
    };
    template::write(&files, directory)
}

/// Builds the project in a directory. `target` is one of [`TARGETS`](crate::TARGETS), for Rust.
pub fn build(directory: &Path, target: Option<&str>) -> Result<Component> {
    if rust::is_project(directory) {
        return rust::build(directory, target.unwrap_or(rust::TARGETS[0]));
    }
    let shown = std::path::absolute(directory)?;
    let (language, build): (_, fn(&Path) -> Result<Component>) = if python::is_project(directory) {
        ("Python", python::build)
    } else if go::is_project(directory) {
        ("Go", go::build)
    } else {
        bail!("{} holds no project; `capwasm plugin new` writes one", shown.display())
    };
    ensure!(target.is_none(), "--target is for Rust, and {} is a {language} project", shown.display());
    build(directory)
}

impl Component {
    /// Writes `<name>.wasm` in one step, so that a host that watches the directory never reads half of it.
    pub fn save(&self, directory: &Path) -> Result<PathBuf> {
        let path = directory.join(format!("{}.wasm", self.name));
        let partial = directory.join(format!(".{}.{}.partial", self.name, std::process::id()));
        let saved = fs::write(&partial, &self.bytes).and_then(|()| fs::rename(&partial, &path));
        saved
            .inspect_err(|_| drop(fs::remove_file(&partial)))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
