//! The plugin directory. It is polled, since change notices miss swapped symlinks and network volumes.

use crate::Options;
use anyhow::Context;
use capwasm_contract::{LoadError, LoadReason};
use capwasm_grant::signature::signature_path;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A file and its signature as they were last seen.
#[derive(Clone, Debug, PartialEq)]
pub struct PluginFile {
    pub path: PathBuf,
    stamp: Stamp,
    signature: Option<Stamp>,
}

/// What the file system says of a file. It changes whenever the content does.
type Stamp = (u64, u64, u64, [i64; 4]);

fn stamp(path: &Path) -> Option<Stamp> {
    let found = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((
        found.dev(),
        found.ino(),
        found.len(),
        [found.mtime(), found.mtime_nsec(), found.ctime(), found.ctime_nsec()],
    ))
}

/// The regular `.wasm` files of these directories, links followed, by name without the suffix. A later one's file wins.
pub fn plugin_files(directories: &[impl AsRef<Path>]) -> anyhow::Result<BTreeMap<String, PluginFile>> {
    let mut files = BTreeMap::new();
    directories.iter().try_for_each(|directory| add_files(directory.as_ref(), &mut files))?;
    Ok(files)
}

/// The files of each of the host's directories, as they were when it could last be read. A directory that cannot be
/// read is not an empty one: its plugins go on.
#[derive(Clone)]
pub struct Directories(Vec<(PathBuf, BTreeMap<String, PluginFile>)>);

impl Directories {
    pub fn new(options: &Options) -> Self {
        Self(all(options).map(|directory| (directory.clone(), BTreeMap::new())).collect())
    }

    /// Returns what is wrong with those that cannot be read.
    pub fn scan(&mut self) -> Vec<String> {
        let scanned =
            self.0.iter_mut().map(|(directory, files)| plugin_files(&[directory]).map(|found| *files = found));
        scanned
            .filter_map(Result::err)
            .map(|error| format!("{error:#}; it is read as soon as that is possible"))
            .collect()
    }

    pub fn files(&self) -> BTreeMap<String, PluginFile> {
        self.0.iter().flat_map(|(_, files)| files.clone()).collect()
    }
}

fn all(options: &Options) -> impl Iterator<Item = &PathBuf> {
    options.plugin_dirs.iter().chain(&options.extra_plugin_dirs)
}

pub fn shown(options: &Options) -> String {
    all(options).map(|directory| directory.display().to_string()).collect::<Vec<_>>().join(" or ")
}

fn add_files(directory: &Path, files: &mut BTreeMap<String, PluginFile>) -> anyhow::Result<()> {
    let failed = || format!("cannot read the plugin directory {}", directory.display());
    for entry in fs::read_dir(directory).with_context(failed)? {
        let path = entry.with_context(failed)?.path();
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".wasm"));
        // Dot names are what Kubernetes and copying tools use for files that are not complete yet.
        let Some(name) = name.filter(|name| !name.is_empty() && !name.starts_with('.')) else { continue };
        let (Some(stamp), signature) = (stamp(&path), stamp(&signature_path(&path))) else { continue };
        files.insert(name.to_owned(), PluginFile { stamp, signature, path });
    }
    Ok(())
}

/// Reads a plugin's file, unless it is larger than the limit.
pub fn read_plugin(path: &Path, max_bytes: usize) -> Result<Vec<u8>, LoadError> {
    let unreadable =
        |error: std::io::Error| LoadReason::FileUnreadable.because(format!("cannot read the file: {error}"));
    let too_large =
        || LoadReason::FileTooLarge.because(format!("the file is over {} MiB (spec.limits.fileMiB)", max_bytes >> 20));
    let file = File::open(path).map_err(unreadable)?;
    let length = usize::try_from(file.metadata().map_err(unreadable)?.len()).ok().filter(|length| *length <= max_bytes);
    let mut wasm = Vec::with_capacity(length.ok_or_else(too_large)?);
    file.take(max_bytes as u64 + 1).read_to_end(&mut wasm).map_err(unreadable)?;
    if wasm.len() > max_bytes { Err(too_large()) } else { Ok(wasm) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn only_visible_regular_wasm_files_count() {
        let directory = tempfile::tempdir().unwrap();
        for name in ["a.wasm", ".b.wasm", "c.cwasm", "d.wasm.tmp", ".wasm"] {
            fs::write(directory.path().join(name), "x").unwrap();
        }
        fs::create_dir(directory.path().join("e.wasm")).unwrap();
        symlink("nowhere", directory.path().join("f.wasm")).unwrap();
        assert_eq!(plugin_files(&[&directory]).unwrap().into_keys().collect::<Vec<_>>(), ["a"]);
    }

    #[test]
    fn of_two_files_with_one_name_the_later_directorys_counts() {
        let directories = [(); 2].map(|()| tempfile::tempdir().unwrap());
        for (index, name) in [(0, "a.wasm"), (0, "b.wasm"), (1, "b.wasm")] {
            fs::write(directories[index].path().join(name), "x").unwrap();
        }
        let found: Vec<_> = plugin_files(&directories).unwrap().into_values().map(|file| file.path).collect();
        assert_eq!(found, [directories[0].path().join("a.wasm"), directories[1].path().join("b.wasm")]);
    }

    #[test]
    fn a_swapped_data_link_changes_the_stamp() {
        let directory = tempfile::tempdir().unwrap();
        let at = |name: &str| directory.path().join(name);
        for version in ["..1", "..2"] {
            fs::create_dir(at(version)).unwrap();
            fs::write(at(version).join("a.wasm"), version).unwrap();
        }
        symlink("..1", at("..data")).unwrap();
        symlink("..data/a.wasm", at("a.wasm")).unwrap();
        let before = plugin_files(&[&directory]).unwrap();
        assert_eq!(plugin_files(&[&directory]).unwrap(), before);

        symlink("..2", at("..next")).unwrap();
        fs::rename(at("..next"), at("..data")).unwrap();
        let after = plugin_files(&[&directory]).unwrap();
        assert_ne!(after, before);
        assert_eq!(read_plugin(&after["a"].path, 3).unwrap(), b"..2");
        assert_eq!(read_plugin(&after["a"].path, 2).unwrap_err().reason, LoadReason::FileTooLarge);
    }
}
