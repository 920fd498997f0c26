//! Reading YAML in one way.

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::{fs::File, io::Read, path::Path};

const MAX_FILE_MIB: u64 = 16;

/// Only `true` and `false` are booleans, so that `powerState: off` stays text.
fn options() -> serde_saphyr::Options {
    serde_saphyr::options! { strict_booleans: true }
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    serde_saphyr::from_str_with_options(text, options())
}

/// A file's text, in UTF-8 unless a byte order mark says otherwise.
fn text_of(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(length as u64 <= MAX_FILE_MIB << 20, "{} is larger than {MAX_FILE_MIB} MiB", path.display());
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{} is not text in UTF-8 or UTF-16", path.display());
    Ok(text.into_owned())
}

/// The documents of a file, less empty ones.
pub fn read_all<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    documents(path, options())
}

fn documents<T: DeserializeOwned>(path: &Path, options: serde_saphyr::Options) -> Result<Vec<T>> {
    serde_saphyr::from_multiple_with_options(&text_of(path)?, options).map_err(|error| {
        anyhow!("{}: {}", path.display(), error.render_with_formatter(&serde_saphyr::UserMessageFormatter))
    })
}

/// Takes `kubectl get -o yaml` as well as plain documents.
pub fn read_manifests(path: &Path) -> Result<Vec<Value>> {
    read_all(path).map(unlisted)
}

/// The same, but `yes` and `off` are booleans too, and an error quotes no line, since it may be a Secret's.
pub fn read_as_kubectl(path: &Path) -> Result<Vec<Value>> {
    documents(path, serde_saphyr::options! { with_snippet: false }).map(unlisted)
}

fn unlisted(documents: Vec<Value>) -> Vec<Value> {
    let items = |mut document: Value| match document.get_mut(if document["kind"] == "List" { "items" } else { "" }) {
        Some(Value::Array(items)) => std::mem::take(items),
        _ => vec![document],
    };
    documents.into_iter().flat_map(items).collect()
}
