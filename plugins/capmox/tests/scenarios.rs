//! The scenarios, with the real component on its simulator.

use capwasm_harness::{Share, Suite};

#[test]
fn every_scenario_passes_with_conformance_and_survives_faults_and_edits() {
    capwasm_artifacts::simulator("proxmox");
    let share = Share::chosen_by(capwasm_artifacts::commit_number(), capwasm_artifacts::SWEEP_PARTS);
    Suite::new(capwasm_artifacts::plugin("capmox")).scenarios("scenarios").sweep().quick().share(share).assert_passes();
}
