//! `capwasm crds`

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use capwasm_artifacts::{BUILT, plugin, root};
use capwasm_e2e::stub;

use crate::{assert_fails, capwasm, documents, printed, write};

/// The text of each file, by its name.
fn files(directory: &Path) -> BTreeMap<String, String> {
    let entries = fs::read_dir(directory).into_iter().flatten().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().display().to_string(), fs::read_to_string(entry.path()).unwrap())).collect()
}

#[test]
fn it_prints_or_writes_the_crds_of_every_plugin_in_a_directory() {
    let (plugins, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for (name, kind) in [("b", "Policy"), ("a", "Note")] {
        write(plugins.path(), &format!("{name}.wasm"), stub::component(&stub::descriptor(name, "1", kind)));
    }
    write(plugins.path(), "README", "not a plugin");
    let text = printed(&[&"crds", &"--plugin-dir", &plugins.path()]);
    let names = ["notes", "policies"].map(|plural| format!("{plural}.{}", stub::GROUP));
    assert_eq!(documents(&text).iter().map(capwasm_testbed::name).collect::<Vec<_>>(), names);

    assert_eq!(printed(&[&"crds", &"--plugin-dir", &plugins.path(), &"--out-dir", &out.path()]), "");
    let written = |plugin, crd| fs::read_to_string(out.path().join(format!("{plugin}/{crd}.yaml"))).unwrap();
    assert_eq!(written("a", &names[0]) + &written("b", &names[1]), text);
}

#[test]
fn an_empty_or_missing_directory_gets_one_line() {
    let directory = tempfile::tempdir().unwrap();
    let shown = directory.path().to_str().unwrap();
    assert_fails(&mut capwasm(&[&"crds", &"--plugin-dir", &shown]), &[shown, "holds no .wasm file"]);
    assert_fails(&mut capwasm(&[&"crds", &"--plugin-dir", &directory.path().join("absent")]), &["absent", "No such"]);
}

#[test]
fn the_committed_crds_are_those_of_the_shipped_plugins() {
    let (plugins, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for name in BUILT {
        fs::copy(plugin(name), plugins.path().join(format!("{name}.wasm"))).unwrap();
    }
    printed(&[&"crds", &"--plugin-dir", &plugins.path(), &"--out-dir", &out.path()]);
    let is_stale = |name: &&&str| files(&root().join("crds").join(name)) != files(&out.path().join(name));
    let stale: Vec<_> = BUILT.iter().filter(is_stale).collect();
    assert!(stale.is_empty(), "the folders {stale:?} of crds/ are stale: run `make crds`");
}

#[test]
fn the_committed_crd_of_wasmprovider_is_the_hosts() {
    let committed = fs::read_to_string(root().join("deploy/crd.yaml")).unwrap();
    assert!(
        documents(&committed) == documents(&printed(&[&"crds", &"--own"])),
        "deploy/crd.yaml is stale: run `make crds`"
    );
}
