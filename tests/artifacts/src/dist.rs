//! The optimised builds in `dist/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{BUILT, build, cargo, files, root};

/// Builds the host, every shipped plugin and their simulators.
pub fn all() -> Result<Vec<PathBuf>> {
    let mut built = vec![install(&cargo::program(&["--release", "--package=capwasm"])?, "dist/capwasm")?];
    built.extend(plugins(BUILT)?);
    for name in BUILT {
        if root().join("tests/simulators/cmd").join(name).is_dir() {
            built.push(install(&build::simulator(name)?, &format!("dist/simulators/sim-{name}"))?);
        }
    }
    Ok(built)
}

/// Builds `dist/plugins/<name>.wasm` for each name.
pub fn plugins(names: &[&str]) -> Result<Vec<PathBuf>> {
    build::components(names, "plugin", &root().join("dist/plugins"))
}

fn install(program: &Path, destination: &str) -> Result<PathBuf> {
    let path = root().join(destination);
    files::replace(&path, &fs::read(program)?, 0o755)?;
    Ok(path)
}
