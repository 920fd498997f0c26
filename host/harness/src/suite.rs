//! The way in: a plugin, its scenarios, and how hard to try.

use crate::checks::{Examiner, Selection, Share};
use crate::report::{CheckReport, Report, ScenarioReport};
use crate::scenario::Scenario;
use crate::simulator::Simulators;
use crate::stage::{Stage, Subject};
use anyhow::{Context, Result, anyhow, ensure};
use capwasm_grant::Limits;
use capwasm_runtime::recording::Recorder;
use capwasm_runtime::{Compiler, Module, Runtime};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Scenarios to run against one plugin, each with conformance.
#[derive(Clone)]
pub struct Suite {
    wasm: PathBuf,
    paths: Vec<PathBuf>,
    simulator_dir: Option<PathBuf>,
    record_dir: Option<PathBuf>,
    runtime: Option<Arc<Runtime>>,
    announce: fn(&Path),
    name_part: String,
    selection: Selection,
}

impl Suite {
    pub fn new(wasm: impl Into<PathBuf>) -> Self {
        let (paths, simulator_dir, record_dir, runtime, name_part, selection) = Default::default();
        Self { wasm: wasm.into(), paths, simulator_dir, record_dir, runtime, announce: |_| (), name_part, selection }
    }

    /// Adds a file, or the `.yaml` files directly in a directory.
    pub fn scenarios(mut self, path: impl Into<PathBuf>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Also runs each scenario with each fault in each call.
    pub fn sweep(mut self) -> Self {
        self.selection.sweep = true;
        self
    }

    /// Leaves out faults and early deletions at a call that is like one already tried, in any of the scenarios.
    pub fn quick(mut self) -> Self {
        self.selection.quick = true;
        self
    }

    /// Makes only a part of the sweep's runs.
    pub fn share(mut self, share: Share) -> Self {
        self.selection.share = share;
        self
    }

    /// Runs one check such as `move`, or one run such as `sweep:12:lost`, and shows all its calls if it fails.
    pub fn only(mut self, name: impl Into<String>) -> Self {
        self.selection.only = Some(name.into());
        self
    }

    /// Looks for simulators here first.
    pub fn simulator_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.simulator_dir = Some(directory.into());
        self
    }

    /// Writes a recording of every call to the plugin in each scenario's clean run.
    pub fn record(mut self, directory: impl Into<PathBuf>) -> Self {
        self.record_dir = Some(directory.into());
        self
    }

    /// Without one, the plugin is compiled in this process, and cached if it lies in Cargo's target directory.
    pub fn runtime(mut self, runtime: Arc<Runtime>) -> Self {
        self.runtime = Some(runtime);
        self
    }

    /// Calls `announce` with the plugin's file if compiling that is about to take a while.
    pub fn before_compiling(mut self, announce: fn(&Path)) -> Self {
        self.announce = announce;
        self
    }

    /// Runs it all, and shows `progress` each scenario as it ends. An error means that none could be run.
    pub async fn run(&self, mut progress: impl FnMut(&ScenarioReport)) -> Result<Report> {
        self.selection.validate()?;
        let (files, subject) = (self.files()?, self.subject().await?);
        let (mut examiner, mut report) = (Examiner::new(self.selection.clone()), Report::default());
        for path in files {
            let (description, checks) = match Scenario::read(&path).and_then(|one| Stage::new(subject.clone(), one)) {
                Ok(stage) => (stage.scenario.description.clone(), examiner.examine(Arc::new(stage)).await),
                Err(error) => (String::new(), vec![CheckReport::broken(&error)]),
            };
            let scenario = ScenarioReport { command: self.command(&path), path, description, checks };
            progress(&scenario);
            report.scenarios.push(scenario);
        }
        subject.simulators.stop().await;
        Ok(report)
    }

    /// For a `#[test]`: prints the results, and panics unless all pass.
    /// Obeys `CAPWASM_SCENARIO`, `CAPWASM_ONLY` and `CAPWASM_SWEEP`.
    pub fn assert_passes(mut self) {
        self.name_part = std::env::var("CAPWASM_SCENARIO").unwrap_or_default();
        match std::env::var("CAPWASM_SWEEP").unwrap_or_default().as_str() {
            "0" => self.selection.sweep = false,
            share if share.contains('/') => self.selection.share = share.parse().expect("CAPWASM_SWEEP"),
            _ => {}
        }
        self.selection.only =
            std::env::var("CAPWASM_ONLY").ok().filter(|name| !name.is_empty()).or(self.selection.only);
        // So that a failure's command works in any directory.
        self.paths = self.paths.iter().map(|path| path.canonicalize().unwrap_or(path.clone())).collect();
        let tokio = tokio::runtime::Runtime::new().expect("a test can start threads");
        let report = tokio.block_on(self.run(|scenario| print!("{scenario}")));
        let report = report.unwrap_or_else(|error| panic!("{error:#}"));
        assert!(report.passed(), "{}", report.summary());
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        ensure!(!self.paths.is_empty(), "no scenario is named");
        let mut files = Vec::new();
        for path in &self.paths {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            let entries = path.read_dir().with_context(|| format!("cannot read {}", path.display()))?;
            let mut found = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
            found.retain(|file| file.extension().is_some_and(|extension| extension == "yaml" || extension == "yml"));
            ensure!(!found.is_empty(), "{} has no .yaml file", path.display());
            found.sort();
            files.append(&mut found);
        }
        files.retain(|file| file.file_name().unwrap_or_default().to_string_lossy().contains(&self.name_part));
        Ok(files)
    }

    async fn subject(&self) -> Result<Arc<Subject>> {
        let wasm = std::path::absolute(&self.wasm)?;
        let runtime = match &self.runtime {
            Some(runtime) => runtime.clone(),
            None => Runtime::new(Compiler { cache_dir: cache_beside(&wasm), child: None })?,
        };
        let module = compile_announced(&runtime, &self.wasm, self.announce).await?;
        let descriptor = module.describe(&Limits::default()).await;
        let descriptor = descriptor.map_err(|cause| anyhow!("{}: {}", self.wasm.display(), cause.message))?;
        let beside = [wasm.with_file_name("../simulators"), wasm.with_file_name("")];
        let simulators = Simulators::new(self.simulator_dir.iter().cloned().chain(beside).collect())?;
        let name = wasm.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let recorder = self.record_dir.as_deref().map(Recorder::unbounded).transpose()?;
        let file = (self.wasm.clone(), std::fs::read(&wasm)?);
        Ok(Arc::new(Subject { name, file, module, descriptor, simulators, http: Arc::default(), recorder }))
    }

    fn command(&self, scenario: &Path) -> String {
        let simulators = self.simulator_dir.as_ref().map(|directory| format!(" --simulator-dir {}", quoted(directory)));
        format!("capwasm plugin test {} {}{}", quoted(&self.wasm), quoted(scenario), simulators.unwrap_or_default())
    }
}

/// Compiles a plugin's file. An error names it.
pub async fn compile(runtime: &Arc<Runtime>, wasm: &Path) -> Result<Module> {
    compile_announced(runtime, wasm, |_| ()).await
}

async fn compile_announced(runtime: &Arc<Runtime>, wasm: &Path, announce: fn(&Path)) -> Result<Module> {
    let bytes = std::fs::read(wasm).with_context(|| format!("cannot read {}", wasm.display()))?;
    runtime
        .compile_announced(bytes, || announce(wasm))
        .await
        .map_err(|cause| anyhow!("{}: {}", wasm.display(), cause.message))
}

/// Where to keep the compiled code of a file in Cargo's target directory.
pub fn cache_beside(wasm: &Path) -> Option<PathBuf> {
    let wasm = std::path::absolute(wasm).ok()?;
    let target = wasm.ancestors().find(|directory| directory.join(".rustc_info.json").is_file())?;
    Some(target.join("compile-cache"))
}

/// A path as one word for a shell.
fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|character| character.is_alphanumeric() || "/._-+".contains(character));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
