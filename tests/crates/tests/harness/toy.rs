use crate::{plugin, scenarios_of};
use capwasm_harness::Suite;

#[test]
fn the_toy_passes_its_scenarios_with_conformance() {
    Suite::new(plugin("toy")).scenarios(scenarios_of("toy")).assert_passes();
}

#[test]
fn the_toy_passes_the_sweep() {
    Suite::new(plugin("toy")).scenarios(scenarios_of("toy").join("control-plane.yaml")).sweep().quick().assert_passes();
}
