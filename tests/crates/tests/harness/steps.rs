//! The steps that the toy's own scenarios do not take. Each scenario's expectations are the assertions.

use crate::{Draft, assert_has, run};

#[track_caller]
fn assert_holds(steps: &str) {
    assert_has(&Draft::on_toy(steps).output(), &["ok  ", "passed: steps"]);
}

#[test]
fn the_plugin_runs_only_for_as_long_as_it_is_told_to() {
    assert_holds(
        "
- expect: {passes: 0}
- reconcile: ToyCluster/c1
- expect: {passes: 1, resources: {balancer: [{name: c1}], server: []}}
- advance: 1
- expect: {conditions: {ToyMachine/m1: {Ready: False/Booting}}}
- advance: 1
- expect: {conditions: {ToyMachine/m1: {Ready: {status: 'True', lastTransitionTime: '2030-01-01T00:00:02Z'}}}}
- mark
- advance: 86400
- expect: {passes: 0, writes: 0, requests: []}",
    );
}

#[test]
fn a_claim_that_is_made_again_gets_another_address() {
    let claim = "
- apply:
    apiVersion: ipam.cluster.x-k8s.io/v1beta2
    kind: IPAddressClaim
    metadata: {name: a}
    spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: pool}}
- settle";
    let has = |address| format!("- expect: {{objects: {{IPAddress/a: {{spec: {{address: {address}}}}}}}}}");
    let scenario = format!(
        "version: 1\nipam: {{pool: {{first: 192.0.2.1, size: 2, prefix: 24}}}}\nsteps:{claim}\n{}\n- delete: IPAddressClaim/a\n- settle{claim}\n{}",
        has("192.0.2.1"),
        has("192.0.2.2"),
    );
    assert_has(&run(&Draft::new(&scenario).suite("toy").only("steps")).scenarios[0].to_string(), &["passed: steps"]);
}

#[test]
fn settling_waits_out_a_slow_server_without_polling_every_second() {
    assert_holds(
        "
- action: {name: plan, body: {bootSeconds: 590}}
- settle
- expect: {conditions: {ToyMachine/m1: {Ready: true}}, passes: {$max: 40}}",
    );
}

#[test]
fn a_restart_forgets_the_session_and_a_new_grant_does_not() {
    assert_holds(
        "
- settle
- mark
- grant: {settings: {defaultZone: south}}
- load: {file: shared/machine.yaml, with: {INDEX: 2}}
- settle
- expect: {calls: {Login: 0}, resources: {server/m2: {details: {zone: south}}}}
- restart
- settle
- expect: {calls: {Login: 1}}
- grant: {secrets: null}
- settle
- expect: {conditions: {ToyMachine: {Ready: False/NotGranted}}}",
    );
}

#[test]
fn a_move_keeps_owners_and_a_restore_does_not_and_both_drop_status_and_uids() {
    assert_holds(
        "
- settle
- expect: {objects: {ToyMachine/m1: {metadata: {uid: {$capture: UID}}}}}
- mark
- move
- expect:
    objects:
      Machine/m1: {metadata: {uid: {$capture: OWNER}}}
      ToyMachine/m1: {metadata: {uid: {$not: '${UID}'}}, status: {addresses: null}}
- expect: {objects: {Secret/m1-bootstrap: {metadata: {ownerReferences: [{uid: '${OWNER}'}]}}}}
- settle
- restore
- expect: {objects: {Secret/m1-bootstrap: {metadata: {ownerReferences: null}}, ToyMachine/m1: {status: null}}}
- settle
- expect: {conditions: {ToyMachine/m1: {Ready: true}}, mutations: 0}",
    );
}

#[test]
fn a_forced_deletion_leaves_what_the_object_owns() {
    assert_holds(
        "
- settle
- forceDelete: Machine/m1
- settle
- expect: {objects: {Machine/m1: null}, conditions: {ToyMachine/m1: {Ready: False/WaitingForMachine}}}
- delete: ToyMachine/m1
- settle
- expect: {resources: {server: []}}",
    );
}

#[test]
fn a_workload_cluster_can_be_out_of_reach_and_a_stand_in_can_fill_it() {
    assert_holds(
        "
- stop: [kubelet, workload, racks]
- patch: {ToyMachine/m1: {spec: {nodeRole: worker}}}
- apply: {apiVersion: a.example/v1, kind: Rack, metadata: {name: m1}}
- settle
- expect: {conditions: {ToyMachine/m1: {NodeLabelled: {message: {$contains: does not answer}}}}}
- start: [workload, racks]
- advance: 59
- expect: {objects: {Node@c1: []}}
- settle
- expect:
    objects:
      Rack/m1: {status: {serial: 1}}
      Node/m1@c1: {metadata: {labels: {toy.example/role: worker}}}
kinds: [{apiVersion: a.example/v1, kind: Rack}]
standIns:
  racks:
    - for: Rack
      when: {status: null}
      after: 60
      apply: {apiVersion: v1, kind: Node, workload: c1, metadata: {name: '${object.metadata.name}'}}
      patch: {status: {serial: '${SERIAL}'}}",
    );
}

fn unruly_output(attempts: &str, steps: &str) -> String {
    run(&Draft::on_unruly(attempts, steps).suite("unruly").only("steps")).scenarios[0].to_string()
}

#[test]
fn a_name_resolves_only_to_what_the_scenario_says() {
    let look_up = |name: &str, addresses: &str| {
        let steps = format!(
            "- grant: {{lookups: ['*.example.test']}}
- reconcile: UnrulyTask/t
- expect: {{objects: {{UnrulyTask/t: {{status: {{results: [[192.0.2.7, '2001:db8::7']]}}}}}}}}
hosts: {{DB.example.test: {addresses}}}"
        );
        unruly_output(&format!("[{{do: resolve, name: {name}}}]"), &steps)
    };
    assert_has(&look_up("db.example.test", "[192.0.2.7, '2001:db8::7']"), &["ok  ", "passed: steps"]);
    assert_has(&look_up("web.example.test", "192.0.2.7"), &["FAIL", "cannot resolve web.example.test"]);
    assert_has(&look_up("db.example.test", "192.0.2"), &["FAIL", "hosts.DB.example.test", "is not an address"]);
}

#[test]
fn logs_are_matched_with_secrets_masked_and_start_afresh_at_a_mark() {
    let attempts = "[{do: echo, value: hello}, {do: mask, value: a-secret-word}, {do: tell}]";
    let steps = "- reconcile: UnrulyTask/t
- expect:
    logs:
      - {object: UnrulyTask/t, level: info, message: {$regex: '^in a line: hello .* .masked. '}}
      - {message: 'in a field:', fields: {all: {$contains: hello, $not: {$contains: a-secret-word}}}}
      - {message: {$contains: 'on stdout: hello'}}
- mark
- expect: {logs: []}";
    assert_has(&unruly_output(attempts, steps), &["ok  ", "passed: steps"]);
    let output = unruly_output(attempts, "- reconcile: UnrulyTask/t\n- expect: {logs: []}");
    assert_has(&output, &["FAIL", "draft.yaml:5: an expectation does not hold", "in a line: hello"]);
}
