//! Simulators other than those that the harness finds by name.

use crate::{Draft, assert_has, run};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

fn one_machine_on(simulator: &str) -> Draft {
    Draft::on_toy(&format!("- settle\n- expect: {{resources: {{server: [{{name: m1}}]}}}}\nsimulator: {simulator}"))
}

#[test]
fn a_command_is_found_from_the_scenario_and_gets_its_arguments() {
    let draft = one_machine_on("{command: [./cloud, --virtual-time]}");
    assert_has(&draft.output(), &["FAIL", "cannot start the simulator", "/cloud"]);
    std::os::unix::fs::symlink(capwasm_artifacts::simulator("toy"), draft.beside("cloud")).unwrap();
    assert_has(&draft.output(), &["ok  ", "passed: steps"]);
}

#[test]
fn a_running_simulator_is_reset_for_each_run_and_left_running() {
    let mut command = Command::new(capwasm_artifacts::simulator("toy"));
    let mut simulator = command.arg("--virtual-time").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut greeting = String::new();
    BufReader::new(simulator.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();

    // Each of these runs leaves a server, which the next would find unless there was a reset.
    let draft = Draft::on_toy(&format!("- expect: {{resources: {{server: []}}}}\n- settle\nsimulator: {greeting}"));
    let output = run(&draft.suite("toy").scenarios(&draft.path).only("steps"));
    let (again, was_running) = (draft.output(), simulator.try_wait().unwrap().is_none());
    // Waiting closes its standard input.
    simulator.wait().unwrap();
    assert!(output.passed() && was_running, "{output:?}");
    assert_has(&again, &["ok  ", "passed: steps"]);
}

#[test]
fn a_simulator_that_is_none_is_refused_with_the_cause() {
    for (simulator, problem) in [
        ("{command: [sh, -c, exit]}", "the simulator sh ended without printing its addresses"),
        ("{command: [echo, hello]}", r#"the simulator echo began with "hello\n""#),
        ("{control: nowhere}", "both control and endpoint"),
        ("{control: nowhere, endpoint: nowhere}", r#"the simulator's control URL is "nowhere""#),
        ("{name: toy, variables: {A: b}}", "variables only beside control"),
    ] {
        assert_has(&one_machine_on(simulator).output(), &["FAIL", problem]);
    }
}
