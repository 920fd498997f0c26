//! Compiled plugins on disk. They are native code, so only this user or root may be able to write the directory.

use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;
use wasmtime::{Engine, component::Component};

/// Room for every plugin of a large host and a few of their earlier versions.
const MAX_ENTRIES: usize = 48;

/// An entry is named `<plugin's digest>-<engine>.<its own digest>`, which is how damage is noticed.
pub(super) struct CodeCache {
    directory: Option<PathBuf>,
    warned: AtomicBool,
}

impl CodeCache {
    pub fn new(parent: Option<PathBuf>) -> Self {
        // A directory of its own, because a mounted volume is usually open to all.
        Self { directory: parent.map(|parent| parent.join("compiled")), warned: AtomicBool::new(false) }
    }

    pub fn load(&self, engine: &Engine, digest: &str) -> Option<Component> {
        let directory = self.directory.as_ref().filter(|directory| check_private(directory).is_ok())?;
        let stem = stem(engine, digest);
        entries(directory).into_iter().filter(|path| path.file_stem().is_some_and(|found| *found == *stem)).find_map(
            |path| {
                let loaded = load_intact(engine, &path);
                if let Err(error) = &loaded {
                    tracing::warn!("the cached {} is damaged and will be rebuilt: {error:#}", path.display());
                    let _ = fs::remove_file(&path);
                }
                loaded.ok()
            },
        )
    }

    /// Loads freshly compiled code, from the cache if it can be put there: mapped pages cost no anonymous memory.
    pub fn store(&self, engine: &Engine, digest: &str, code: &[u8]) -> wasmtime::Result<Component> {
        if let Some(directory) = &self.directory {
            match write(directory, &stem(engine, digest), code)
                .map_err(Into::into)
                .and_then(|path| load_intact(engine, &path))
            {
                Ok(component) => return Ok(component),
                Err(_) if is_prebuilt(directory) => {}
                Err(error) if !self.warned.swap(true, Ordering::Relaxed) => {
                    tracing::warn!(
                        "cannot cache compiled plugins in {}, so each start compiles them: {error:#}",
                        directory.display()
                    );
                }
                Err(_) => {}
            }
        }
        // SAFETY: the bytes come straight from this program's own compiler.
        #[expect(unsafe_code)]
        unsafe {
            Component::deserialize(engine, code)
        }
    }
}

fn stem(engine: &Engine, digest: &str) -> String {
    let mut hasher = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut hasher);
    format!("{}-{:016x}", digest.trim_start_matches("sha256:"), hasher.finish())
}

fn check_private(directory: &Path) -> io::Result<()> {
    let metadata = fs::metadata(directory)?;
    if ![0, rustix::process::geteuid().as_raw()].contains(&metadata.uid()) {
        return Err(io::Error::other(format!(
            "it belongs to user {}, who is neither this user nor root",
            metadata.uid()
        )));
    }
    if metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write there"));
    }
    Ok(())
}

/// Whether root has filled the directory for others to read, as in an image. Nothing more is meant to go there.
fn is_prebuilt(directory: &Path) -> bool {
    let is_roots = fs::metadata(directory).is_ok_and(|metadata| metadata.uid() == 0);
    let is_read_only = rustix::fs::access(directory, rustix::fs::Access::WRITE_OK).is_err();
    is_roots
        && is_read_only
        && check_private(directory).is_ok()
        && entries(directory).iter().any(|path| File::open(path).is_ok())
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn load_intact(engine: &Engine, path: &Path) -> wasmtime::Result<Component> {
    let (mut file, mut digest) = (File::open(path)?, Sha256::new());
    io::copy(&mut file, &mut digest)?;
    wasmtime::ensure!(
        path.extension().is_some_and(|named| *named == *hex::encode(digest.finalize())),
        "its digest differs"
    );
    let _ = file.set_modified(SystemTime::now());
    // SAFETY: only this user or root can write the directory, the content is what the compiler wrote, and entries are
    // replaced by renaming, never in place.
    #[expect(unsafe_code)]
    unsafe {
        Component::deserialize_file(engine, path)
    }
}

fn write(directory: &Path, stem: &str, code: &[u8]) -> io::Result<PathBuf> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    check_private(directory)?;
    let mut by_use = entries(directory);
    by_use.sort_by_cached_key(|path| std::cmp::Reverse(fs::metadata(path).and_then(|entry| entry.modified()).ok()));
    by_use.iter().skip(MAX_ENTRIES - 1).for_each(|path| drop(fs::remove_file(path)));

    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.as_file_mut().write_all(code)?;
    let path = directory.join(format!("{stem}.{}", hex::encode(Sha256::digest(code))));
    file.persist(&path)?;
    Ok(path)
}
