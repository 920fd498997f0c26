//! What a person is told when a scenario is wrong, or does not hold.

use crate::{Draft, assert_has};

#[test]
fn a_failed_expectation_shows_a_diff_its_line_and_the_calls_that_led_there() {
    let output = Draft::on_toy("- settle\n- expect:\n    objects: {ToyMachine/m1: {spec: {size: large}}}").output();
    let calls = ["ToyMachine/m1: reconcile-machine -> waiting, Booting", "POST /servers: 200", "event ServerCreated"];
    assert_has(
        &output,
        &["FAIL", "draft.yaml:6: an expectation does not hold", "-    size: large", "+    size: small"],
    );
    assert_has(&output, &calls);
}

#[test]
fn a_failure_that_cycles_shows_its_calls_once() {
    let steps = "- action: {name: plan, body: {bootSeconds: 9000}}\n- advance: 60\n- expect: {passes: 0}";
    let output = Draft::on_toy(steps).output();
    assert_has(&output, &["FAIL", "POST /servers: 200", "more times"]);
    assert!(output.matches("waiting, Booting").count() <= 3, "{output}");
}

#[test]
fn a_misspelt_key_is_an_error_with_its_line() {
    for (steps, parts) in [
        ("- setle", ["line 5", "setle"]),
        ("- settle\n- expect:\n    objcts: {}", ["line 7", "objcts"]),
        ("- load: {file: a.yaml, cuont: 2}", ["line 5", "cuont"]),
        ("- settle\nsimulater: toy", ["line 6", "simulater"]),
        ("- settle\nskip: {swep: why}", ["line 6", "swep"]),
        ("- expect: {events: {$contain: a}}", ["draft.yaml:5", "unknown operator $contain"]),
        ("- reply: {when: {paht: /servers}, status: 503}", ["draft.yaml:5", "a request has no paht"]),
        ("- patch: {ToyMachine/m1: {spec: {sise: large}}}", ["draft.yaml:5", "spec.sise"]),
    ] {
        let output = Draft::on_toy(steps).output();
        assert_has(&output, &["FAIL"]);
        assert_has(&output, &parts);
    }
}

#[test]
fn a_step_that_names_what_is_not_there_says_so() {
    for (step, problem) in [
        ("delete: ToyMachine/m2", "there is no ToyMachine default/m2"),
        ("delete: Rack/r1", "there is no kind Rack"),
        ("remove: server/m2", "the simulator has no server/m2"),
        ("action: explode", r#"the simulator has no action "explode""#),
        ("expect: {calls: {CreateSever: 0}}", r#"has no call "CreateSever"; did you mean "CreateServer""#),
        ("expect: {resources: {sever: []}}", r#"the simulator has no resource kind "sever""#),
        ("expect: {resources: {sever/m1: null}}", r#"the simulator has no resource kind "sever""#),
        ("advance: 4000000000", "advance is at most 604800 seconds"),
        ("expect: {}", "the step names nothing"),
        ("delete:", "the step names nothing"),
        (
            "apply: {apiVersion: v1, kind: SECRET, metadata: {name: a}}",
            "does not serve SECRET (v1): check the spelling",
        ),
        ("stop: kubelt", "there is no kubelt to stop or start"),
        ("load: {file: shared/machine.yaml, count: 1000000000}", "count is at most 10000"),
        ("load: none.yaml", "cannot read"),
        ("load: {file: shared/machine.yaml, patch: {ToyMachin: {}}}", "has no ToyMachin to patch"),
        ("reconcile: Machine/m1", "the plugin does not reconcile Machine default/m1"),
        ("patch: {ToyMachine/m1: {spec: {note: '${NOTE}'}}}", "${NOTE} has no value"),
        ("patch: {ToyMachine/m1: {spec: {diskGiB: 0}}}", "spec.diskGiB: 0 is below the minimum of 1"),
        ("grant: {settings: {zone: a}}", "spec.settings.zone: no such setting"),
        ("expect: {conditions: {ToyDisk: {Ready: true}}}", "there is no ToyDisk"),
    ] {
        assert_has(&Draft::on_toy(&format!("- {step}")).output(), &["FAIL", "draft.yaml:5", problem]);
    }
}

#[test]
fn a_file_that_is_no_scenario_of_this_version_is_refused() {
    for (text, problem) in [
        ("version: 2\nstages: []", "reads scenarios of version 1, not 2"),
        ("steps: [settle]", "`version: 1` is missing"),
        ("version: 1", "there are no steps"),
        ("", "exactly one YAML document"),
        ("version: 1\ninclude: draft.yaml", "includes itself"),
        ("version: 1\nstandIns: {slow: [{for: Secret, after: 4000000000}]}", "after is at most 604800 seconds"),
        ("version: 1\nsteps: [{expect: {calls: {CreateServer: 0}}}]", "with no simulator, a call is named as in"),
        ("version: 1\nsimulator: none\nsteps: [settle]", "there is no sim-none in"),
    ] {
        assert_has(&Draft::new(text).output(), &["FAIL", problem]);
    }
}

#[test]
fn with_no_simulator_a_request_that_no_reply_matches_fails_the_scenario() {
    let cloud = "{url: '${ENDPOINT}', credentialsSecret: credentials}";
    let variables = format!("variables: {{TOY_USERNAME: me, TOY_PASSWORD: my-password, CLOUD: {cloud}}}");
    let draft = Draft::new(&format!("version: 1\n{variables}\nsteps:\n- load: shared/cluster.yaml\n- settle"));
    assert_has(&draft.output(), &["FAIL", "draft.yaml:5: no reply is scripted for POST /login"]);
}

#[test]
fn objects_that_never_stop_changing_fail_the_step_that_settles() {
    let draft = Draft::on_toy(
        "- settle
kinds: [{apiVersion: a.example/v1, kind: Rack}]
standIns:
  restless:
    - {for: Secret/credentials, apply: {apiVersion: a.example/v1, kind: Rack, metadata: {name: r1}}}
    - {for: Rack, when: {spec: null}, after: 1, patch: {spec: {online: true}}}
    - {for: Rack, when: {spec: {}}, after: 1, patch: {spec: null}}",
    );
    assert_has(&draft.output(), &["FAIL", "draft.yaml:5: the objects never stop changing"]);
}

#[test]
fn a_file_reads_the_same_however_an_editor_saved_it() {
    let draft = Draft::on_toy("- expect: {objects: {ToyMachine: {$length: 1}}}\ndescription:\nmayRemain:\nsettings:\n");
    let text = std::fs::read_to_string(&draft.path).unwrap();
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [wide, format!("\u{feff}---\n{text}...\n").into_bytes(), text.replace('\n', "\r\n").into_bytes()] {
        std::fs::write(&draft.path, bytes).unwrap();
        assert_has(&draft.output(), &["ok  ", "passed: steps"]);
    }
}
