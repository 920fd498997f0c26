//! Compiling is outside wasmtime's denial-of-service guarantees, and leaves much memory behind. So the host does it
//! in a child process with a time and a memory cap.

use super::code_cache::CodeCache;
use super::memory::{Budget, container_limit_for};
use super::{engine, footprint::with_margin};
use capwasm_contract::{LoadError, LoadReason};
use rustix::process::{Resource, Rlimit, setrlimit};
use std::io::{Read, Write};
use std::{path::PathBuf, process::Stdio, sync::Arc, time::Duration};
use tokio::io::AsyncWriteExt;
use wasmtime::{Engine, component::Component};

const MAX_CPU_SECONDS: u64 = 300;
/// Longer, since a busy node or a CPU limit is not the plugin's fault.
const MAX_TIME: Duration = Duration::from_secs(1200);
const MAX_MEMORY: usize = 2 << 30;
/// Twice as long as a call may take by default.
const MAX_WAIT_FOR_MEMORY: Duration = Duration::from_secs(120);
/// A smaller file is compiled within seconds.
const LARGE_FILE_BYTES: usize = 1 << 20;

/// Where and how plugins are compiled.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    /// Keeps compiled code between runs. Only this user may be able to write there.
    pub cache_dir: Option<PathBuf>,
    /// A program and arguments that call [`compile_from_stdin`] with the number of bytes that is appended to them.
    /// Without one, compiling happens in this process and has no cap.
    pub child: Option<(PathBuf, Vec<String>)>,
}

/// The child's whole job: a component on standard input becomes native code on standard output.
pub fn compile_from_stdin(memory_bytes: u64) -> anyhow::Result<()> {
    let cap = |bytes| Rlimit { current: Some(bytes), maximum: Some(bytes) };
    setrlimit(Resource::Data, cap(memory_bytes))?;
    setrlimit(Resource::Core, cap(0))?;
    setrlimit(Resource::Cpu, cap(MAX_CPU_SECONDS))?;
    let mut wasm = Vec::new();
    std::io::stdin().read_to_end(&mut wasm)?;
    let mut output = std::io::stdout();
    output.write_all(&engine::for_compiling()?.precompile_component(&wasm)?)?;
    Ok(output.flush()?)
}

pub(super) struct Compilations {
    child: Option<(PathBuf, Vec<String>)>,
    cache: CodeCache,
    turn: tokio::sync::Mutex<()>,
}

impl Compilations {
    pub fn new(compiler: Compiler) -> Self {
        Self { child: compiler.child, cache: CodeCache::new(compiler.cache_dir), turn: tokio::sync::Mutex::default() }
    }

    pub fn cached(&self, engine: &Engine, digest: &str) -> Option<Component> {
        self.cache.load(engine, digest)
    }

    pub async fn load(
        &self,
        engine: &Engine,
        budget: &Arc<Budget>,
        digest: &str,
        wasm: Vec<u8>,
        estimate: usize,
        announce: impl FnOnce(),
    ) -> Result<Component, LoadError> {
        check_header(&wasm).map_err(|problem| LoadReason::NotAComponent.because(problem))?;
        // A cached plugin does not wait for another's compilation, and one that has waited may be cached by now.
        if let Some(component) = self.cache.load(engine, digest) {
            return Ok(component);
        }
        let _turn = self.turn.lock().await;
        if let Some(component) = self.cache.load(engine, digest) {
            return Ok(component);
        }
        if wasm.len() >= LARGE_FILE_BYTES {
            announce();
        }
        let failed = |problem: String| LoadReason::CompileFailed.because(capwasm_contract::printable(&problem));
        let code = match &self.child {
            Some((program, arguments)) => compile_in_child(program, arguments, budget, wasm, estimate).await,
            None => compile_here(wasm).await,
        };
        self.cache.store(engine, digest, &code.map_err(failed)?).map_err(|error| failed(format!("{error:#}")))
    }
}

fn check_header(wasm: &[u8]) -> Result<(), &'static str> {
    match wasm {
        [0, b'a', b's', b'm', _, _, 1, 0, ..] => Ok(()),
        [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => Err("the file is a core WebAssembly module, not a component"),
        [] => Err("the file is empty"),
        _ => Err("the file is not WebAssembly"),
    }
}

async fn compile_here(wasm: Vec<u8>) -> Result<Vec<u8>, String> {
    // A throwaway engine, since one keeps its compiler's memory for as long as it lives.
    let compiled = tokio::task::spawn_blocking(move || engine::for_compiling()?.precompile_component(&wasm)).await;
    compiled.map_err(|error| error.to_string())?.map_err(|error| damaged(&format!("{error:#}")))
}

/// How much memory the compiler gets. Half of what is free stays for calls, unless the file needs more.
fn allowance(estimate: usize, available: usize, free: usize) -> Result<usize, String> {
    let needs = format!("compiling it takes about {} MiB", estimate.div_ceil(1 << 20));
    if estimate > MAX_MEMORY {
        return Err(format!("{needs}, and the compiler may use {} MiB at most", MAX_MEMORY >> 20));
    }
    if estimate > available {
        let (has, limit) = (available >> 20, container_limit_for(with_margin(estimate)).div_ceil(1 << 20));
        return Err(format!(
            "{needs}, and plugins have {has} MiB in all; raise the container's memory limit to at least {limit}Mi"
        ));
    }
    Ok(with_margin(estimate).max(free / 2).min(available).min(MAX_MEMORY))
}

async fn compile_in_child(
    program: &PathBuf,
    arguments: &[String],
    budget: &Arc<Budget>,
    wasm: Vec<u8>,
    estimate: usize,
) -> Result<Vec<u8>, String> {
    let wanted = allowance(estimate, budget.available(), budget.free())?;
    let share = tokio::time::timeout(MAX_WAIT_FOR_MEMORY, budget.await_share(wanted)).await.map_err(|_| {
        format!("running calls left the compiler less than {} MiB; raise the container's memory limit", wanted >> 20)
    })?;
    let memory = share.bytes();
    let mut child = tokio::process::Command::new(program)
        .args(arguments)
        .arg(memory.to_string())
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(|error| format!("cannot start the compiler: {error}"))?;
    let mut input = child.stdin.take().ok_or("the compiler has no input")?;
    // A child that dies early breaks the pipe; its exit status says why.
    let feed = async move { drop(input.write_all(&wasm).await) };
    let finished = tokio::time::timeout(MAX_TIME, async { tokio::join!(feed, child.wait_with_output()).1 }).await;
    let output = finished.map_err(|_| format!("compiling took more than {} s", MAX_TIME.as_secs()))?;
    let output = output.map_err(|error| format!("the compiler failed: {error}"))?;
    match output.status.code() {
        Some(0) => Ok(output.stdout),
        Some(_) => Err(damaged(String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("error: "))),
        None => Err(format!(
            "the compiler was stopped ({}); it may use {} MiB and {MAX_CPU_SECONDS} s of processor time",
            output.status,
            memory >> 20
        )),
    }
}

fn damaged(detail: &str) -> String {
    format!("the file is truncated or invalid: {detail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_compiler_gets_what_a_file_needs_whatever_is_free_or_is_refused_at_once() {
        let mib = |estimate: usize, available: usize, free: usize| {
            allowance(estimate << 20, available << 20, free << 20).map(|bytes| bytes >> 20)
        };
        assert_eq!([mib(50, 768, 768), mib(350, 768, 100), mib(350, 384, 384)], [Ok(384), Ok(420), Ok(384)]);
        assert!(mib(400, 384, 384).unwrap_err().ends_with("memory limit to at least 640Mi"));
        assert!(mib(3000, 9000, 9000).unwrap_err().ends_with("may use 2048 MiB at most"));
    }
}
