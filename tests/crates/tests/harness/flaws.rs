//! Each flaw passes the scenario's own expectations, and is caught by what the harness adds.

use crate::{Draft, assert_has, run};
use capwasm_harness::report::Finding;

#[track_caller]
fn assert_caught(flaw: &str, check: &str, parts: &[&str]) {
    let draft = Draft::with_flaw(flaw);
    let report = run(&draft.suite("flawed").only(check));
    let scenario = &report.scenarios[0];
    let failed: Vec<_> = scenario.checks.iter().filter(|check| check.failures().next().is_some()).collect();
    assert_eq!(
        Vec::from_iter(failed.iter().map(|check| &check.name)),
        [check.split(':').next().unwrap()],
        "{scenario}"
    );
    assert_has(&scenario.to_string(), parts);
}

#[test]
fn with_no_flaw_every_run_of_every_check_passes() {
    let draft = Draft::with_flaw("none");
    let report = run(&draft.suite("flawed").sweep());
    let scenario = &report.scenarios[0];
    // This guest has no rules for reads, which leaves that check nothing to try.
    let mut findings =
        scenario.checks.iter().filter(|check| check.name != "readOnly").flat_map(|check| &check.findings);
    assert!(findings.all(|finding| matches!(finding, Finding::Passed)), "{scenario}");
    assert_eq!(scenario.checks.len(), 18, "{scenario}");
    assert!(scenario.checks[16..].iter().all(|check| check.passed_runs() > 100), "{scenario}");
}

#[test]
fn a_plugin_that_creates_before_recording_is_caught() {
    let parts = [r#"the fault "lost" in call"#, r#"the fault "crash" in call"#, "(POST /servers)", "+  server/m1: 2"];
    assert_caught("creates-before-recording", "sweep", &parts);
}

#[test]
fn a_plugin_that_reads_an_error_as_absence_is_caught() {
    assert_caught("reads-error-as-absence", "sweep", &["(GET /", "<-- fault: fail"]);
}

#[test]
fn a_plugin_that_reads_an_empty_object_as_absence_is_caught_and_told_why() {
    assert_caught("reads-empty-object-as-absence", "sweep", &["<-- fault: hollow", "which lenient decoders read"]);
}

#[test]
fn a_plugin_that_finds_by_uid_is_caught() {
    assert_caught("finds-by-uid", "move", &["a move changed what exists", "disk/m1 (id disk-4)"]);
    assert_caught("finds-by-uid", "restore", &["a restore changed what exists"]);
}

#[test]
fn a_plugin_that_forgets_a_child_on_delete_is_caught() {
    assert_caught("forgets-child", "deletion", &["disk/m1 (id disk-2) is left"]);
}

#[test]
fn a_plugin_that_writes_on_every_pass_is_caught() {
    assert_caught("writes-on-every-pass", "steady", &["wrote to FlawedMachine/m1", "checked at 2030-01-01T00:01:01Z"]);
}

#[test]
fn a_plugin_that_deletes_only_what_it_recorded_is_caught() {
    assert_caught(
        "deletes-only-what-it-recorded",
        "earlyDeletion",
        &["(POST /servers)", "server/m1 (id server-3) is left"],
    );
}

#[test]
fn a_plugin_that_deletes_what_is_not_its_own_is_caught() {
    assert_caught("deletes-what-is-not-its-own", "deletion", &["server/bystander (id server-1) was the user's own"]);
}

#[test]
fn a_plugin_that_shows_a_password_is_caught() {
    let leak = "key password of Secret/credentials shows in FlawedMachine/m1, at status.remark";
    assert_caught("shows-password", "secrets", &[leak]);
}

#[test]
fn a_plugin_that_writes_a_field_unknown_to_its_schema_is_caught() {
    assert_caught("writes-unknown-field", "pruning", &["FlawedMachine/m1 status.unknown"]);
}

#[test]
fn a_plugin_that_finds_by_name_is_caught_by_a_copy() {
    assert_caught("finds-by-name", "copy", &["FAILED copy:manifests", "server/m1 (id server-3) is gone"]);
}

#[test]
fn a_plugin_that_finds_by_its_mark_alone_is_caught_by_another_management_cluster() {
    assert_caught("finds-by-mark-alone", "drill", &["FAILED drill:namesake", "server/m1 (id server-3) is gone"]);
}

#[test]
fn a_plugin_that_trusts_a_typed_id_is_caught() {
    assert_caught("trusts-provider-id", "typedID", &["server/m1 (id server-3) is gone"]);
}

#[test]
fn a_plugin_that_needs_bootstrap_data_to_delete_is_caught_by_a_teardown() {
    assert_caught(
        "needs-bootstrap-data-to-delete",
        "teardown",
        &["FAILED teardown:namespace", "server/m1 (id server-3) is left"],
    );
}

#[test]
fn a_plugin_that_believes_any_installation_is_caught_by_an_edit() {
    let parts = ["server/m1 (id server-3) is left, and neither", "--only edits:settled:repoint"];
    assert_caught("believes-any-installation", "edits:settled", &parts);
}

#[test]
fn a_plugin_that_reads_a_missing_record_as_absence_is_caught_by_an_edit() {
    let parts = ["FAILED edits:settled:FlawedMachine/m1:strip:annotations", "disk/m1 (id disk-2) is left"];
    assert_caught("reads-missing-record-as-absence", "edits:settled", &parts);
}

#[test]
fn a_plugin_that_falls_back_on_a_name_is_caught_by_an_edit() {
    let output = |flaw: &str| {
        let steps = "steps: [{action: {name: add-server, body: {name: m1}}}, {include: flawed/shared/objects.yaml}]";
        let draft = Draft::new(&format!("version: 1\nsimulator: toy\nsettings: {{flaw: {flaw}}}\n{steps}"));
        run(&draft.suite("flawed").only("edits:settled")).scenarios[0].to_string()
    };
    assert_has(&output("none"), &["ok  ", "passed: steps, edits ("]);
    assert_has(
        &output("falls-back-on-name"),
        &["strip:annotations", "server/m1 (id server-2) was the user's own, and is gone"],
    );
}

#[test]
fn a_plugin_whose_helper_cannot_follow_it_to_another_shard_is_caught_by_an_edit() {
    assert_caught(
        "leaves-helper-unowned",
        "edits:settled",
        &["FAILED edits:settled:reshard", "FlawedReceipt/m1 is left"],
    );
}

#[test]
fn an_edit_that_admission_would_refuse_is_not_tried() {
    let output = |edit: &str| {
        let only = format!("edits:settled:FlawedMachine/m1:change:{edit}");
        run(&Draft::with_flaw("none").suite("flawed").only(&only)).scenarios[0].to_string()
    };
    assert_has(&output("spec.url"), &["passed: steps, edits"]);
    // A webhook freezes the one, and a CEL rule the other.
    for frozen in ["spec.providerID", "spec.credentialsSecret"] {
        assert_has(&output(frozen), &["skipped edits: admission refuses it"]);
    }
}

#[test]
fn a_scenario_can_excuse_a_leftover_and_skip_a_check_with_its_reason() {
    let excuses = "settings: {flaw: forgets-child}\nmayRemain: [disk]\nskip: {restore: it has no backups}";
    let draft = Draft::new(&format!("version: 1\ninclude: [flawed/machine.yaml]\n{excuses}"));
    let output = run(&draft.suite("flawed")).scenarios[0].to_string();
    assert_has(&output, &["ok  ", "passed: steps, deletion", "skipped restore: it has no backups"]);
}

#[test]
fn a_quick_suite_still_names_the_check_that_fails() {
    for (flaw, expected) in [("finds-by-uid", "move restore"), ("writes-on-every-pass", "steady"), ("none", "")] {
        let (first, second) = (Draft::with_flaw("none"), Draft::with_flaw(flaw));
        let report = run(&first.suite("flawed").scenarios(&second.path).quick());
        let scenario = &report.scenarios[1];
        let failed = scenario.checks.iter().filter(|check| check.failures().next().is_some());
        assert_eq!(Vec::from_iter(failed.map(|check| &*check.name)).join(" "), expected, "{scenario}");
        assert!(!scenario.to_string().contains("earlyDeletion"), "{scenario}");
    }
}

#[test]
fn a_token_that_shows_is_caught_though_its_secret_also_has_a_password() {
    let secret = "kind: Secret, metadata: {name: s}, stringData: {password: the-password, token: the-own-token}";
    let steps = format!("- apply: {{apiVersion: v1, {secret}}}\n- settle");
    let draft = Draft::on_unruly("[{do: echo, value: the-own-token}]", &steps);
    let output = run(&draft.suite("unruly").only("secrets")).scenarios[0].to_string();
    assert_has(&output, &["FAILED secrets", "key token of Secret/s shows in UnrulyTask/t"]);
}

#[test]
fn a_leak_fails_a_sweep_that_is_run_alone_and_no_fault_in_its_deletion_counts_as_passed() {
    let draft = Draft::with_flaw("forgets-child");
    let output_of = |name: &str| run(&draft.suite("flawed").only(name)).scenarios[0].to_string();
    let output = output_of("sweep:1:fail");
    assert_has(&output, &["FAILED deletion", "disk/m1 (id disk-2) is left"]);

    let deleting = output.lines().find_map(|line| line.trim().strip_prefix('#')?.split_once(" DELETE /servers"));
    assert_has(&output_of(&format!("sweep:{}:fail", deleting.unwrap().0)), &["this scenario has no run"]);
}

#[test]
fn a_quick_suite_makes_the_one_check_that_it_is_asked_for_in_each_scenario() {
    let (first, second) = (Draft::with_flaw("none"), Draft::with_flaw("finds-by-uid"));
    let report = run(&first.suite("flawed").scenarios(&second.path).quick().only("move"));
    assert_has(&report.scenarios[1].to_string(), &["FAILED move"]);
}

#[test]
fn with_nothing_ready_steadiness_is_skipped_rather_than_passed() {
    let draft = Draft::on_toy("- stop: core\n- settle");
    let output = run(&draft.suite("toy").only("steady")).scenarios[0].to_string();
    assert_has(&output, &["skipped steady: no object becomes ready"]);
}
