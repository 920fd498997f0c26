//! One test for each row of the table in docs/ownership.md that conformance does not try by itself. The toy has no
//! marks and no unique ID, so what holds for it holds for any plugin.

use crate::{Draft, assert_has, run};

const HOME: &str = "wasm.cluster.x-k8s.io/home";
const UNTOUCHED: &str = "- expect: {mutations: 0, resources: {server: [{name: m1, running: true}]}}";

/// Takes steps once the toy's machine is running.
#[track_caller]
fn on_toy(steps: &str) {
    assert_has(&Draft::on_toy(&format!("- settle\n- mark{steps}")).output(), &["ok  ", "passed: steps"]);
}

/// The same for the flawed guest without a flaw, which has marks and a unique ID.
#[track_caller]
fn with_unique_id(steps: &str) {
    let draft =
        Draft::new(&format!("version: 1\ninclude: [flawed/machine.yaml]\nsteps:\n- advance: 60\n- mark{steps}"));
    assert_has(&run(&draft.suite("flawed").only("steps")).scenarios[0].to_string(), &["ok  ", "passed: steps"]);
}

#[test]
fn a_copy_names_its_original_and_its_deletion_ends_with_a_warning() {
    on_toy(&format!(
        "
- copy: {{ToyMachine/m1: m2}}
- settle
- expect: {{conditions: {{ToyMachine/m2: {{Ready: {{reason: Copy, message: {{$contains: ToyMachine default/m1}}}}}}}}}}
- delete: Machine/m2
- settle
- expect:
    objects: {{ToyMachine/m2: null}}
    events: {{$contains: {{object: ToyMachine/m2, type: Warning, message: {{$contains: nothing was destroyed}}}}}}
    conditions: {{ToyMachine/m1: {{Ready: true}}}}
    passes: 0
{UNTOUCHED}"
    ));
}

#[test]
fn a_typed_id_is_blocked_until_its_holder_is_abandoned_and_then_the_mark_still_protects() {
    with_unique_id(
        "
- expect: {objects: {FlawedMachine/m1: {spec: {$capture: SPEC}}}}
- apply: {apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1, kind: FlawedMachine, metadata: {name: m2}, spec: '${SPEC}'}
- settle
- expect:
    conditions: {FlawedMachine/m2: {Ready: {reason: Copy, message: {$contains: FlawedMachine default/m1}}}}
    events: {$contains: {object: FlawedMachine/m2, type: Warning}}
    passes: 0
- abandon: Machine/m1
- settle
- expect: {conditions: {FlawedMachine/m2: {Ready: {reason: {$not: Copy}}}}}
- delete: Machine/m2
- settle
- expect:
    objects: {FlawedMachine/m2: null}
    events: {$contains: {object: FlawedMachine/m2, type: Warning, reason: NotOwned}}
    resources: {server: [{name: m1, running: true}]}"
    );
}

#[test]
fn in_a_drill_nothing_is_touched_and_new_machines_wait_too_until_the_claim() {
    on_toy(&format!(
        "
- drill
- load: {{file: shared/machine.yaml, with: {{INDEX: 2}}}}
- settle
- expect:
    conditions: {{ToyCluster: {{Ready: False/Unclaimed}}, ToyMachine: {{Ready: False/Unclaimed}}}}
    events: {{$contains: {{type: Warning, message: {{$contains: capwasm claim --namespace default}}}}}}
    passes: 0
{UNTOUCHED}
- claim
- settle
- expect: {{conditions: {{ToyMachine: {{Ready: true}}}}, resources: {{server: [{{name: m1}}, {{name: m2}}]}}}}"
    ));
}

#[test]
fn a_deletion_in_a_drill_waits_and_a_claim_lets_it_destroy() {
    on_toy(&format!(
        "
- drill
- settle
- delete: Cluster/c1
- settle
- expect: {{conditions: {{ToyMachine/m1: {{Ready: False/Unclaimed}}}}}}
{UNTOUCHED}
- claim
- settle
- expect: {{objects: {{Cluster: []}}, resources: {{server: [], balancer: []}}}}"
    ));
}

#[test]
fn a_move_stamps_anew_and_its_claim_does_not_cover_a_later_drill() {
    on_toy(&format!(
        "
- expect: {{objects: {{ToyMachine/m1: {{metadata: {{annotations: {{{HOME}: {{$capture: FIRST}}}}}}}}}}}}
- move
- settle
- expect:
    objects: {{ToyMachine/m1: {{metadata: {{annotations: {{{HOME}: {{$not: '${{FIRST}}'}}}}}}}}}}
    conditions: {{ToyMachine/m1: {{Ready: true}}}}
- drill
- settle
- expect: {{conditions: {{ToyMachine/m1: {{Ready: False/Unclaimed}}}}}}
{UNTOUCHED}"
    ));
}

#[test]
fn a_restore_into_another_namespace_is_a_copy_even_when_it_is_claimed() {
    on_toy(&format!(
        "
- drill
- copy: {{Namespace/default: other}}
- claim
- settle
- expect: {{conditions: {{ToyMachine/other/m1: {{Ready: False/Copy}}, ToyCluster/other/c1: {{Ready: False/Copy}}}}}}
{UNTOUCHED}"
    ));
}

#[test]
fn an_object_without_a_stamp_is_stamped_once_and_is_no_copy() {
    with_unique_id(&format!(
        "
- expect: {{objects: {{FlawedMachine/m1: {{metadata: {{annotations: {{{HOME}: {{$capture: STAMP}}}}}}}}}}}}
- patch:
    FlawedCluster/c1: {{metadata: {{annotations: {{{HOME}: null}}}}}}
    FlawedMachine/m1: {{metadata: {{annotations: {{{HOME}: null}}}}}}
    FlawedReceipt/m1: {{metadata: {{annotations: {{{HOME}: null}}}}}}
- settle
- resync
- expect:
    objects: {{FlawedMachine/m1: {{metadata: {{annotations: {{{HOME}: '${{STAMP}}'}}}}}}}}
    conditions: {{FlawedMachine/m1: {{Ready: true}}}}
    writes: 3
{UNTOUCHED}"
    ));
}

#[test]
fn a_machine_that_is_made_again_under_its_name_gets_its_provider_id_and_no_second_server() {
    on_toy(
        "
- expect: {objects: {ToyMachine/m1: {spec: {providerID: {$capture: ID}}}}}
- forceDelete: ToyMachine/m1
- load: shared/machine.yaml
- settle
- expect: {objects: {ToyMachine/m1: {spec: {providerID: '${ID}'}}}, conditions: {ToyMachine/m1: {Ready: true}}}
- delete: ToyMachine/m1
- settle
- load: shared/machine.yaml
- settle
- expect: {conditions: {ToyMachine/m1: {Ready: False/ServerGone}}, resources: {server: []}}",
    );
}

#[test]
fn machines_stay_held_when_their_paused_cluster_is_removed_by_force() {
    on_toy(&format!(
        "
- patch: {{Cluster/c1: {{spec: {{paused: true}}}}}}
- settle
- delete: Namespace/default
- settle
- forceDelete: [Cluster/c1, Machine/m1]
- settle
- restart
- settle
- expect: {{conditions: {{ToyMachine/m1: {{Ready: False/DeletionHeld}}, ToyCluster/c1: {{Ready: False/DeletionHeld}}}}}}
{UNTOUCHED}
- patch: {{ToyMachine/m1: {{metadata: {{annotations: {{wasm.cluster.x-k8s.io/deletion-held: null}}}}}}}}
- settle
- expect: {{objects: {{ToyMachine: []}}, resources: {{server: [], balancer: [{{name: c1}}]}}}}"
    ));
}

#[test]
fn a_running_machine_whose_stamp_is_overwritten_is_blocked_and_its_deletion_waits() {
    on_toy(&format!(
        "
- expect: {{objects: {{ToyCluster/c1: {{metadata: {{annotations: {{{HOME}: {{$capture: OTHER}}}}}}}}}}}}
- patch: {{ToyMachine/m1: {{metadata: {{annotations: {{{HOME}: '${{OTHER}}'}}}}}}}}
- delete: Machine/m1
- settle
- expect: {{conditions: {{ToyMachine/m1: {{Ready: False/Copy}}}}}}
{UNTOUCHED}
- patch: {{ToyMachine/m1: {{metadata: {{annotations: {{{HOME}: null}}}}}}}}
- settle
- expect: {{objects: {{ToyMachine: []}}, resources: {{server: []}}}}"
    ));
}

#[test]
fn an_abandoned_machine_goes_and_keeps_its_server_its_disk_and_its_address() {
    let pool = "{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: pool}";
    let steps = format!(
        "- load: {{file: shared/machine.yaml, patch: {{ToyMachine: {{spec: {{diskGiB: 1, addressFromPool: {pool}}}}}}}}}
- settle
- abandon: Machine/m1
- foregroundDelete: Machine/m1
- settle
- expect:
    objects: {{ToyMachine: [], ToyDisk: [], IPAddressClaim/m1: {{metadata: {{finalizers: null, ownerReferences: null}}}}}}
    resources: {{server: [{{name: m1}}], disk: [{{name: m1}}]}}"
    );
    let ipam = "ipam: {pool: {first: 192.0.2.10, size: 2, prefix: 24}}";
    let draft = Draft::new(&format!("version: 1\ninclude: [shared/cloud.yaml]\n{ipam}\nsteps:\n{steps}"));
    assert_has(&draft.output(), &["ok  ", "passed: steps"]);
}

#[test]
fn a_secret_is_kept_while_it_is_named_and_let_go_once_it_is_not() {
    on_toy(
        "
- apply:
    apiVersion: v1
    kind: Secret
    metadata: {name: newer}
    stringData: {username: '${TOY_USERNAME}', password: '${TOY_PASSWORD}'}
- delete: Secret/credentials
- patch: {ToyCluster/c1: {spec: {cloud: {credentialsSecret: newer}}}}
- settle
- expect:
    objects: {Secret/credentials: {metadata: {finalizers: [wasm.cluster.x-k8s.io/toy]}}}
    events: {$contains: {object: Secret/credentials, message: {$contains: ToyMachine default/m1}}}
- patch: {ToyMachine/m1: {spec: {cloud: {credentialsSecret: newer}}}}
- settle
- expect: {objects: {Secret/credentials: null, Secret/newer: {metadata: {finalizers: [wasm.cluster.x-k8s.io/toy]}}}}
- delete: Cluster/c1
- settle
- expect: {objects: {Secret/newer: {metadata: {name: newer, finalizers: null, labels: null}}}}",
    );
}

#[test]
fn a_secret_that_has_not_been_read_yet_is_kept_for_the_deletion() {
    let steps = "- patch: {ToyCluster/c1: {spec: {cloud: {url: 'https://192.0.2.1'}}}}
- apply: {apiVersion: v1, kind: Secret, metadata: {name: own}, stringData: {username: u, password: unused-so-far}}
- patch: {ToyMachine/m1: {spec: {cloud: {credentialsSecret: own}}}}
- settle
- expect:
    conditions: {ToyMachine/m1: {Ready: False/WaitingForClusterInfrastructureReady}}
    objects: {Secret/own: {metadata: {finalizers: [wasm.cluster.x-k8s.io/toy]}}}";
    assert_has(&Draft::on_toy(steps).output(), &["ok  ", "passed: steps"]);
}

#[test]
fn a_plugin_without_a_unique_id_is_only_warned_of_what_needs_marks() {
    let report = run(&Draft::on_toy("- settle").suite("toy").only("drill"));
    assert_has(&report.scenarios[0].to_string(), &["ok  ", "passed: steps, drill", "warning from drill:namesake"]);
}

#[test]
fn a_drill_builds_nothing_though_its_infra_cluster_has_lost_its_stamp() {
    on_toy(&format!(
        "
- drill
- patch: {{ToyCluster/c1: {{metadata: {{annotations: null}}}}}}
- load: {{file: shared/machine.yaml, with: {{INDEX: 2}}}}
- settle
- expect: {{conditions: {{ToyCluster/c1: {{Ready: False/Unclaimed}}, ToyMachine: {{Ready: False/Unclaimed}}}}}}
{UNTOUCHED}
- claim
- settle
- expect: {{conditions: {{ToyCluster/c1: {{Ready: true}}, ToyMachine: {{Ready: true}}}}}}"
    ));
}

#[test]
fn after_a_restore_a_helper_of_another_name_is_abandoned_with_its_machine() {
    on_toy(
        "
- apply:
    apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
    kind: ToyDisk
    metadata:
      name: data
      ownerReferences: [{apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1, kind: ToyMachine, name: m1}]
    spec: {cloud: '${CLOUD}', sizeGiB: 1}
- settle
- drill
- abandon: Machine/m1
- claim
- delete: Namespace/default
- settle
- expect: {objects: {ToyDisk: [], ToyCluster: []}, resources: {server: [{name: m1}], disk: [{name: data}]}}",
    );
}

#[test]
fn a_copy_that_nobody_owns_does_not_hold_up_the_originals_cluster() {
    on_toy(
        "
- stop: core
- copy: {ToyMachine/m1: m2}
- settle
- delete: [ToyMachine/m1, ToyCluster/c1]
- settle
- expect: {objects: {ToyCluster: [], ToyMachine: [{metadata: {name: m2}}]}, resources: {server: [], balancer: []}}",
    );
}
