//! Compiling plugins, in a child process of this same program.

use anyhow::{Context, Result, anyhow, ensure};
use capwasm_contract::LoadError;
use capwasm_descriptor::Descriptor;
use capwasm_grant::Limits;
use capwasm_runtime::{Compiler, Module, Runtime};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const CHILD_COMMAND: &str = "compile-from-stdin";

#[derive(clap::Args)]
pub struct CacheArgs {
    /// Where compiled plugins are kept [default: $XDG_CACHE_HOME/capwasm or ~/.cache/capwasm]
    #[arg(long, value_name = "DIR", env = "CAPWASM_CACHE_DIR")]
    pub cache_dir: Option<PathBuf>,
}

/// A runtime that caches in `cache_dir`, or else in the user's cache directory.
pub fn runtime(cache_dir: Option<PathBuf>) -> Result<Arc<Runtime>> {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let usual = || Some(variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))?.join("capwasm"));
    // This link stays the running program, also once an upgrade has replaced the file.
    let link = Path::new("/proc/self/exe");
    let program = if link.exists() { link.to_owned() } else { std::env::current_exe()? };
    let compiler =
        Compiler { cache_dir: cache_dir.or_else(usual), child: Some((program, vec![CHILD_COMMAND.to_owned()])) };
    Runtime::in_container(compiler)
}

/// Says why nothing else happens for a while.
pub fn announce(file: &Path) {
    let file = file.display();
    crate::output::say(format!("Compiling {file} to native code. This can take minutes, and the result is cached."));
}

/// Compiles `wasm`, which is the content of `file`.
pub async fn compile(runtime: &Arc<Runtime>, file: &Path, wasm: Vec<u8>) -> Result<Module, LoadError> {
    runtime.compile_announced(wasm, || announce(file)).await
}

/// Compiles and describes a file. An error names it.
pub async fn describe(runtime: &Arc<Runtime>, file: &Path) -> Result<(Module, Descriptor)> {
    let limits = Limits::default();
    let described = async {
        let module = compile(runtime, file, capwasm_operator::read_plugin(file, limits.file_bytes())?).await?;
        let descriptor = module.describe(&limits).await?;
        Ok((module, descriptor))
    };
    described.await.map_err(|cause| failure(file, cause))
}

/// What is wrong with a plugin's file, after its name.
pub fn failure(file: &Path, cause: LoadError) -> anyhow::Error {
    anyhow!("{}: {}", file.display(), cause.message)
}

/// `plugins`, beside this program, as in a release.
pub fn usual_plugin_dir() -> Option<PathBuf> {
    Some(std::env::current_exe().ok()?.with_file_name("plugins")).filter(|directory| directory.is_dir())
}

/// Each plugin of a directory, by name.
pub async fn describe_all(directory: &Path, cache_dir: Option<PathBuf>) -> Result<Vec<(String, Descriptor)>> {
    let files = capwasm_operator::plugin_files(&[directory])?;
    ensure!(!files.is_empty(), "{} holds no .wasm file", directory.display());
    let (runtime, mut plugins) = (runtime(cache_dir)?, Vec::new());
    for file in files.values() {
        plugins.push((plugin_name(&file.path)?.to_owned(), describe(&runtime, &file.path).await?.1));
    }
    Ok(plugins)
}

/// The name under which the host would run a file, and so its `WasmProvider`'s.
pub fn plugin_name(file: &Path) -> Result<&str> {
    let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".wasm"));
    name.filter(|name| capwasm_contract::names::is_dns_label(name)).with_context(|| {
        format!(
            "{}: a plugin's file is named NAME.wasm, with only lower-case letters, digits and hyphens",
            file.display()
        )
    })
}
