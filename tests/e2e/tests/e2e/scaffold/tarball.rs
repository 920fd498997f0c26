//! What `make dist` packages, around a stand-in for the host.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use capwasm_artifacts::BUILT;

use crate::scaffold::tutorial::NAME;

fn run(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{output:?}");
    Ok(String::from_utf8(output.stdout)?)
}

/// Packages these plugins, unpacks the tarball and returns its files and directories.
fn unpacked(out: &Path, plugins: &[&str]) -> Result<Vec<PathBuf>> {
    let host = out.join("capwasm");
    fs::write(&host, "#!/bin/sh\necho capwasm 1.0.0\n")?;
    fs::set_permissions(&host, fs::Permissions::from_mode(0o755))?;
    for name in plugins {
        fs::write(out.join(format!("{name}.wasm")), "")?;
    }
    let script = capwasm_artifacts::root().join("scripts/dist.sh");
    let tarball = run(Command::new(script).arg("tarball").arg(&host).args([out, out]))?;
    let listed = run(Command::new("tar").args(["--extract", "--verbose", "--file", tarball.trim()]).current_dir(out))?;
    Ok(listed.lines().map(|name| out.join(name)).collect())
}

/// An author may keep their own plugin where `make dist` takes plugins from.
#[test]
fn the_tutorials_plugin_stays_out() -> Result<()> {
    let out = tempfile::tempdir()?;
    let files = unpacked(out.path(), &[NAME, "vsphere"])?;
    let holds = |name| files.iter().any(|file| file.ends_with(format!("plugins/{name}.wasm")));
    assert!(holds("vsphere") && !holds(NAME), "{files:?}");
    Ok(())
}

#[test]
fn every_link_in_its_manual_leads_to_a_file_that_it_holds() -> Result<()> {
    let (out, mut linked) = (tempfile::tempdir()?, Vec::new());
    for page in unpacked(out.path(), BUILT)?.iter().filter(|file| file.extension() == Some("md".as_ref())) {
        let text = fs::read_to_string(page)?;
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let paths = targets.filter(|target| !target.is_empty() && !target.contains("://"));
        linked.extend(paths.map(|path| page.with_file_name(path)));
    }
    assert!(linked.iter().any(|file| file.ends_with("grants/vsphere.yaml")));
    linked.retain(|file| !file.exists());
    assert!(linked.is_empty(), "{linked:?}");
    Ok(())
}
