//! The scenarios, with the real component on its simulator.

use capwasm_harness::{Share, Suite};
use std::collections::BTreeSet;

#[test]
fn every_scenario_passes_with_conformance_and_survives_faults_and_edits() {
    capwasm_artifacts::simulator("cloudstack");
    let share = Share::chosen_by(capwasm_artifacts::commit_number(), capwasm_artifacts::SWEEP_PARTS);
    Suite::new(capwasm_artifacts::plugin("cloudstack"))
        .scenarios("scenarios")
        .sweep()
        .quick()
        .share(share)
        .assert_passes();
}

/// The words between two marks that are spelt like commands.
fn commands<'a>(text: &'a str, from: &str, to: &str) -> BTreeSet<&'a str> {
    let part = text.split_once(from).and_then(|(_, rest)| rest.split_once(to)).expect("the list is there").0;
    let is_command = |word: &&str| word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase);
    part.split(|character: char| !character.is_alphabetic()).filter(is_command).collect()
}

#[test]
fn the_scenarios_run_with_exactly_the_documented_commands() {
    let mut documented = commands(include_str!("../../../docs/providers/cloudstack.md"), "| For | Commands |", "\n\n");
    assert!(documented.remove("syncWithACS"), "this is a field, which labels a row");
    assert_eq!(commands(include_str!("../scenarios/shared/cloud.yaml"), "role: [", "]"), documented);
}
