//! Reviews a `WasmProvider` against the plugin that it would let run.

use crate::supervisor::files::{Directories, PluginFile, read_plugin};
use capwasm_contract::{Object, ObjectExt};
use capwasm_descriptor::Descriptor;
use capwasm_grant::{GrantSpec, Limits, Review, digest};
use capwasm_runtime::{Plugin, Runtime};
use std::collections::HashMap;
use std::{sync::Arc, time::Duration};
use tokio::sync::Mutex;

/// A file that is not compiled yet may take longer than the API server waits.
const PATIENCE: Duration = Duration::from_secs(7);

/// A file's digest, and its descriptor without the schemas.
type Described = (String, Option<Arc<Descriptor>>);

pub struct Grants {
    runtime: Arc<Runtime>,
    directories: Directories,
    /// By plugin. Anyone can ask for a review, so each file is compiled for that once at most, and one at a time.
    described: Mutex<HashMap<String, Described>>,
}

impl Grants {
    pub fn new(runtime: Arc<Runtime>, directories: Directories) -> Arc<Self> {
        Arc::new(Self { runtime, directories, described: Mutex::default() })
    }

    /// `served` are the plugins that run here.
    pub async fn review(self: &Arc<Self>, provider: &Object, old: Option<&Object>, served: &[Arc<Plugin>]) -> Review {
        let (name, old) = (provider.name(), old.map(GrantSpec::of));
        let spec = match (GrantSpec::of(provider), &old) {
            (Ok(spec), _) => spec,
            (Err(error), Some(Err(_))) => return Review { warnings: vec![error.message], ..Review::default() },
            (Err(error), _) => return Review { mistakes: vec![error.message], ..Review::default() },
        };
        // What is wrong with an unreadable grant is unknown, so its successor may have any of its own mistakes from it.
        let old = old.map(|old| old.unwrap_or_else(|_| spec.clone()));
        let running =
            served.iter().find(|plugin| plugin.name == name && spec.check_digest(plugin.module.digest()).is_ok());
        // The task goes on, so that the file is compiled by the time that it is granted.
        let describing = tokio::spawn(self.clone().describe(name.to_owned(), spec.clone(), running.cloned()));
        let in_directory = tokio::time::timeout(PATIENCE, describing).await.ok().and_then(Result::ok).flatten();

        // While a new file is refused, the grant may be meant for either.
        let plugins = in_directory.as_deref().into_iter().chain(running.map(|plugin| &*plugin.descriptor));
        let reviews = plugins.map(|plugin| spec.review(old.as_ref(), Some(plugin)));
        let mut review =
            reviews.min_by_key(|review| (review.mistakes.len(), review.warnings.len())).unwrap_or_else(|| {
                let mut review = spec.review(old.as_ref(), None);
                let warning = format!(
                    "spec.kinds and spec.settings were not checked, because the host has not loaded a {name}.wasm \
                     that this grant lets run"
                );
                review.warnings.push(warning);
                review
            });
        for other in served.iter().filter(|plugin| plugin.name != name) {
            if let Some(kind) = spec.kinds.iter().find(|kind| other.descriptor.kind(kind).is_some()) {
                let other = &other.name;
                review.warnings.push(format!(
                    "spec.kinds: {kind} belongs to plugin {other}, and only one plugin can define a kind"
                ));
            }
        }
        review
    }

    /// None unless there is a file that the grant's digest and keys let run.
    async fn describe(
        self: Arc<Self>,
        name: String,
        spec: GrantSpec,
        running: Option<Arc<Plugin>>,
    ) -> Option<Arc<Descriptor>> {
        let mut described = tokio::time::timeout(PATIENCE, self.described.lock()).await.ok()?;
        let (mut directories, wanted) = (self.directories.clone(), name.clone());
        let read = tokio::task::spawn_blocking(move || {
            directories.scan();
            verified(directories.files().get(&wanted)?, &spec)
        });
        let (digest, wasm) = read.await.ok()??;
        if let Some(plugin) = running.filter(|plugin| plugin.module.digest() == digest) {
            return Some(plugin.descriptor.clone());
        }
        if described.get(&name).is_none_or(|(known, _)| *known != digest) {
            let descriptor = async { self.runtime.compile(wasm).await?.describe(&Limits::default()).await };
            described.insert(name.clone(), (digest, descriptor.await.ok().map(outline)));
        }
        described[&name].1.clone()
    }
}

fn verified(file: &PluginFile, spec: &GrantSpec) -> Option<(String, Vec<u8>)> {
    let wasm = read_plugin(&file.path, spec.limits.file_bytes()).ok()?;
    let digest = digest(&wasm);
    spec.check_digest(&digest).and_then(|()| spec.verify_file(&file.path, &wasm)).ok().map(|_| (digest, wasm))
}

fn outline(mut descriptor: Descriptor) -> Arc<Descriptor> {
    descriptor.kinds.iter_mut().for_each(|kind| kind.versions = Vec::new());
    descriptor.permissions = Default::default();
    descriptor.into()
}
