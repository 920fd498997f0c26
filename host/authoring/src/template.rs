//! The files of a new project, and writing them out.

use crate::Name;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// A file of a project. `{{name}}`, `{{Name}}` and `{{snake_name}}` stand for the provider's name in both fields.
pub struct File {
    pub path: &'static str,
    pub text: &'static str,
}

/// What a project has in any language.
const SHARED: &[File] = &[
    File { path: "cluster.yaml", text: include_str!("../templates/shared/cluster.yaml") },
    File { path: "grant.yaml", text: include_str!("../templates/shared/grant.yaml") },
    File { path: "scenarios/lost-reply.yaml", text: include_str!("../templates/shared/scenarios/lost-reply.yaml") },
    File { path: "scenarios/machine.yaml", text: include_str!("../templates/shared/scenarios/machine.yaml") },
    File { path: "scenarios/read-only.yaml", text: include_str!("../templates/shared/scenarios/read-only.yaml") },
    File {
        path: "scenarios/shared/manifests.yaml",
        text: include_str!("../templates/shared/scenarios/shared/manifests.yaml"),
    },
    File { path: "scenarios/refusals.yaml", text: include_str!("../templates/shared/scenarios/refusals.yaml") },
    File {
        path: "scenarios/shared/cluster.yaml",
        text: include_str!("../templates/shared/scenarios/shared/cluster.yaml"),
    },
];

/// Texts by path.
pub type Files = BTreeMap<String, String>;

/// A language's files and the shared ones, which they may replace.
pub fn render(own: &[&[File]], name: &Name) -> Files {
    let fill = |text: &str| {
        text.replace("{{name}}", name.as_str())
            .replace("{{Name}}", &name.camel_case())
            .replace("{{snake_name}}", &name.snake_case())
    };
    SHARED.iter().chain(own.iter().copied().flatten()).map(|file| (fill(file.path), fill(file.text))).collect()
}

/// Adds the files to a directory, which may be new. Writes nothing if one of them is there already.
pub fn write(files: &Files, directory: &Path) -> Result<()> {
    for path in files.keys().map(|path| directory.join(path)) {
        ensure!(path.symlink_metadata().is_err(), "{} exists already, so nothing was written", path.display());
    }
    for (path, text) in files {
        let path = directory.join(path);
        let written = fs::create_dir_all(path.parent().unwrap_or(directory)).and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
