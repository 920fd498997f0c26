//! A lost reply and a list that lags give a machine two servers.

use std::fs;

use anyhow::Result;

use crate::scaffold::{go, python, rust};

const SCENARIO: &str = "version: 1
include: [scenarios/shared/cluster.yaml]
steps:
  - reply: {when: {method: POST}, times: 1, fault: lost}
  - reply: {when: {method: GET, path: /servers}, times: 2, body: {servers: []}}
  - settle
  - resync
  - expect:
      resources: {server: {$length: 2}}
      conditions: {KIND/m1: {Ready: true}}
      objects: {KIND/m1: {spec: {providerID: {$regex: srv-3}}}}
  - delete: Machine/m1
  - settle
  - expect:
      objects: {KIND/m1: null}
      resources: {server: []}
";

#[test]
fn a_machine_keeps_the_server_that_it_reported_and_deletes_both() -> Result<()> {
    for (project, kind) in
        [(rust::project(), "AcmeMachine"), (go::project(), "GopherMachine"), (python::project(), "AdderMachine")]
    {
        fs::write(project.directory.join("twins.yaml"), SCENARIO.replace("KIND", kind))?;
        project.capwasm(&["plugin", "test", &format!("{}.wasm", project.name), "twins.yaml", "--only", "steps"])?;
    }
    Ok(())
}
