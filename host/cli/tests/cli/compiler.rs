//! The child process in which the host compiles.

use crate::{capwasm, write};
use capwasm_runtime::{Compiler, Runtime};
use std::ffi::OsStr;

#[test]
fn a_command_says_that_it_compiles_a_large_file_unless_that_is_cached() {
    let directory = tempfile::tempdir().unwrap();
    let small = capwasm_e2e::stub::component(&capwasm_e2e::stub::descriptor("small", "1", "Note"));
    // A custom section of 2 MiB makes the file large, and costs the compiler nothing.
    let large = [&small[..], &[0, 0x80, 0x80, 0x80, 1], &vec![0; 2 << 20]].concat();
    let [small, large] =
        [("small.wasm", small), ("large.wasm", large)].map(|(name, wasm)| write(directory.path(), name, wasm));
    let notices = |cache: &str, arguments: &[&dyn AsRef<OsStr>]| {
        let output = capwasm(arguments).env("CAPWASM_CACHE_DIR", directory.path().join(cache)).output().unwrap();
        String::from_utf8(output.stderr).unwrap().matches(".wasm to native code").count()
    };
    assert_eq!([&small, &large, &large].map(|file| notices("inspect", &[&"plugin", &"inspect", file])), [0, 1, 0]);
    assert_eq!(notices("diff", &[&"plugin", &"diff", &small, &large]), 1);
    let scenario = write(directory.path(), "rest.yaml", "version: 1\nsteps: [settle]");
    assert_eq!(notices("test", &[&"plugin", &"test", &large, &scenario, &"--only", &"steps"]), 1);
}

#[tokio::test]
async fn a_file_whose_compilation_cannot_fit_is_refused_alone_and_told_the_limit_to_set() {
    let child = Some((env!("CARGO_BIN_EXE_capwasm").into(), vec!["compile-from-stdin".to_owned()]));
    let runtime = Runtime::with_budget(Compiler { cache_dir: None, child }, 16 << 20).unwrap();

    let toy = std::fs::read(capwasm_artifacts::plugin("toy")).unwrap();
    let refusal = runtime.compile(toy).await.err().expect("the toy needs more");
    assert_eq!(refusal.reason, capwasm_contract::LoadReason::CompileFailed);
    assert!(refusal.message.contains("plugins have 16 MiB in all; raise the container's"), "{}", refusal.message);

    let small = capwasm_e2e::stub::component(&capwasm_e2e::stub::descriptor("small", "1", "Note"));
    assert_eq!(runtime.compile(small).await.err(), None);
}

#[tokio::test]
async fn a_compiler_that_outgrows_its_share_of_memory_fails_that_file_alone() {
    // The share is the script's first argument, and the compiler gets less, as if the estimate were too low.
    let script = ["-c", r#"exec "$0" compile-from-stdin 12000000"#, env!("CARGO_BIN_EXE_capwasm")];
    let child = Some(("/bin/sh".into(), script.map(str::to_owned).into()));
    let runtime = Runtime::with_budget(Compiler { cache_dir: None, child }, 200 << 20).unwrap();

    let toy = std::fs::read(capwasm_artifacts::plugin("toy")).unwrap();
    let refusal = runtime.compile(toy).await.err().expect("the toy needs more");
    assert!(refusal.message.contains("it may use 100 MiB "), "{}", refusal.message);

    let small = capwasm_e2e::stub::component(&capwasm_e2e::stub::descriptor("small", "1", "Note"));
    assert_eq!(runtime.compile(small).await.err(), None);
}
