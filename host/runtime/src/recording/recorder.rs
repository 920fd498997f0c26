//! Writes recordings to a directory, and keeps it small.

use super::redact::Redactor;
use super::{Exchange, Recording, VERSION};
use crate::call::{Answer, Call, ErrorCode};
use crate::{Invocation, Masker, Observer, Plugin, locked};
use anyhow::{Context, Result, ensure};
use capwasm_contract::{ObjectExt, Outcome, Verdict};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

const SUFFIX: &str = ".recording.json";
/// Of the calls and answers in one recording, before they are indented.
const MAX_CALL_BYTES: usize = 2 << 20;
/// Leaves room for the time and the suffix within a file name's 255 bytes.
const MAX_SUBJECT_BYTES: usize = 200;

/// How much a directory holds. The oldest recordings go first.
#[derive(Clone, Copy)]
struct Retention {
    /// So that one object that keeps failing does not push out all others.
    per_object: usize,
    files: usize,
    bytes: u64,
}

pub struct Recorder {
    directory: PathBuf,
    retention: Option<Retention>,
    writing: Mutex<()>,
}

impl Recorder {
    /// Keeps the last 50 recordings, at most 3 of one object and 64 MiB in all.
    pub fn bounded(directory: &Path) -> Result<Arc<Self>> {
        Self::new(directory, Some(Retention { per_object: 3, files: 50, bytes: 64 << 20 }))
    }

    pub fn unbounded(directory: &Path) -> Result<Arc<Self>> {
        Self::new(directory, None)
    }

    fn new(directory: &Path, retention: Option<Retention>) -> Result<Arc<Self>> {
        let usable = create(directory).and_then(|()| tempfile::tempfile_in(directory));
        usable.with_context(|| format!("cannot write recordings to {}", directory.display()))?;
        Ok(Arc::new(Self { directory: directory.to_owned(), retention, writing: Mutex::default() }))
    }

    /// Looks on at one call. It is kept if it fails, or if `always`.
    pub fn observe(self: &Arc<Self>, plugin: &Plugin, always: bool) -> Arc<dyn Observer> {
        let (name, digest) = (plugin.name.clone(), plugin.module.digest().to_owned());
        let heading = Heading { name, version: plugin.descriptor.version.clone(), digest, limits: *plugin.limits() };
        Arc::new(Take { recorder: self.clone(), heading, always, progress: Mutex::default() })
    }

    fn save(&self, recording: &Recording) -> Result<PathBuf> {
        let content = serde_json::to_vec_pretty(recording)?;
        let max = self.retention.map_or(u64::MAX, |retention| retention.bytes);
        ensure!(content.len() as u64 <= max, "it would be {} bytes long", content.len());
        let _writing = locked(&self.writing);
        let key = recording.invocation.object.key();
        let mut subject = format!("{}_{}_{}_{}", recording.plugin, key.kind.kind, key.namespace, key.name);
        subject.retain(|character| character.is_ascii_alphanumeric() || "-._".contains(character));
        subject.truncate(MAX_SUBJECT_BYTES);
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.9fZ");
        let path = self.directory.join(format!("{time}_{subject}{SUFFIX}"));
        create(&self.directory)?;
        // Only its owner can read a temporary file, and nobody sees half of it under its name.
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        file.write_all(&content)?;
        file.persist(&path)?;
        self.retention.map_or(Ok(()), |retention| prune(&self.directory, retention))?;
        Ok(path)
    }
}

fn create(directory: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory)
}

fn prune(directory: &Path, retention: Retention) -> io::Result<()> {
    let mut names: Vec<_> =
        fs::read_dir(directory)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.retain(|name| name.ends_with(SUFFIX));
    names.sort();
    let (mut of_object, mut files, mut bytes) = (BTreeMap::<_, usize>::new(), 0, 0);
    for name in names.iter().rev() {
        let Some((_, subject)) = name.split_once("Z_") else { continue };
        // Another host that shares the directory may have been quicker.
        let Ok(size) = directory.join(name).metadata().map(|metadata| metadata.len()) else { continue };
        let count = of_object.entry(subject).or_default();
        if *count < retention.per_object && files < retention.files && bytes + size <= retention.bytes {
            (*count, files, bytes) = (*count + 1, files + 1, bytes + size);
        } else {
            let _ = fs::remove_file(directory.join(name));
        }
    }
    Ok(())
}

struct Heading {
    name: String,
    version: String,
    digest: String,
    limits: capwasm_grant::Limits,
}

/// One call while it is being recorded.
struct Take {
    recorder: Arc<Recorder>,
    heading: Heading,
    always: bool,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    invocation: Option<Invocation>,
    exchanges: Vec<Exchange>,
    size: ByteCount,
}

impl Progress {
    fn is_full(&self) -> bool {
        self.size.0 > MAX_CALL_BYTES
    }

    /// Whether the call failed only because its credentials were locked out. All their objects fail in the same way.
    fn was_only_held(&self, outcome: &Outcome) -> bool {
        let is_held = |one: &Exchange| one.answer.as_ref().is_err_and(|error| error.code == ErrorCode::CredentialsHeld);
        matches!(outcome.verdict, Verdict::CredentialsRejected(_)) && self.exchanges.iter().any(is_held)
    }
}

impl Observer for Take {
    fn started(&self, invocation: &Invocation) {
        locked(&self.progress).invocation = Some(invocation.clone());
    }

    fn answered(&self, call: &Call, answer: &Answer) {
        let mut progress = locked(&self.progress);
        if matches!(call, Call::Mask(_)) || progress.is_full() {
            return;
        }
        // What is sent with bootstrap data in it may be huge, and is not kept anyway.
        let mut exchange = Exchange { call: call.clone(), answer: answer.clone() };
        super::redact::drop_bootstrap_carrier(&progress.exchanges, &mut exchange.call);
        progress.size.add(&exchange);
        if !progress.is_full() {
            progress.exchanges.push(exchange);
        }
    }

    fn finished(&self, outcome: &Outcome, masker: &Masker) {
        let progress = std::mem::take(&mut *locked(&self.progress));
        let is_wanted = self.always || (outcome.verdict.is_failure() && !progress.was_only_held(outcome));
        let truncated = progress.is_full();
        let Some(invocation) = progress.invocation.filter(|_| is_wanted) else { return };
        let Heading { name, version, digest, limits } = &self.heading;
        let object = invocation.object.key();
        let recording = Recording {
            version: VERSION,
            plugin: name.clone(),
            plugin_version: version.clone(),
            digest: digest.clone(),
            limits: *limits,
            invocation,
            exchanges: progress.exchanges,
            truncated,
            outcome: outcome.clone(),
        };
        match Redactor::redact(recording, masker).and_then(|recording| self.recorder.save(&recording)) {
            Ok(path) => tracing::info!(plugin = %name, %object, "recorded the pass in {}", path.display()),
            Err(error) => tracing::warn!(plugin = %name, %object, "cannot record the pass: {error:#}"),
        }
    }
}

#[derive(Default)]
struct ByteCount(usize);

impl ByteCount {
    fn add(&mut self, value: &impl Serialize) {
        // Neither counting nor these types can fail.
        let _ = serde_json::to_writer(self, value);
    }
}

impl Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_recordings_stay_within_each_bound_and_other_files_are_left_alone() -> io::Result<()> {
        let roomy = Retention { per_object: 9, files: 9, bytes: 99 };
        for (retention, expected) in [
            (roomy, "1Z_a 2Z_b 3Z_b 4Z_b notes"),
            (Retention { per_object: 2, ..roomy }, "1Z_a 3Z_b 4Z_b notes"),
            (Retention { files: 2, ..roomy }, "3Z_b 4Z_b notes"),
            (Retention { bytes: 7, ..roomy }, "4Z_b notes"),
        ] {
            let directory = tempfile::tempdir()?;
            fs::write(directory.path().join("notes"), "mine")?;
            for name in ["1Z_a", "2Z_b", "3Z_b", "4Z_b"] {
                fs::write(directory.path().join(format!("{name}{SUFFIX}")), "four")?;
            }
            prune(directory.path(), retention)?;
            let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().replace(SUFFIX, ""));
            let mut left = fs::read_dir(&directory)?.map(name).collect::<io::Result<Vec<_>>>()?;
            left.sort();
            assert_eq!(left.join(" "), expected);
        }
        Ok(())
    }
}
