# A quick sweep tries each sort of call in the first scenario that makes it, so the smallest ones are named to come first.
version: 1
description: A machine records the same Events as with upstream, from waiting for bootstrap data to its deletion.
include: [shared/cloud.yaml]
steps:
  - load: shared/plain-cluster.yaml
  - load: shared/machine.yaml
  - patch: {Machine/m1: {spec: {bootstrap: {dataSecretName: null}}}}
  - settle
  - expect:
      objects:
        CloudStackMachine/m1: {spec: {failureDomainName: fd1}}
      conditions:
        CloudStackMachine/m1: {Ready: False/WaitingForBootstrapData}
      mutations: 0
  - patch: {Machine/m1: {spec: {bootstrap: {dataSecretName: m1-bootstrap}}}}
  - settle
  - resync
  - delete: Machine/m1
  - settle
  - expect:
      events:
        - {type: Normal, reason: Creating, message: Bootstrap DataSecretName not yet available}
        - {type: Normal, reason: Creating, message: deploying VM m1}
        - {type: Normal, reason: Created, message: CloudStack instance Created}
        - {type: Warning, reason: Starting, message: "Instance not ready, is Starting"}
        - {type: Normal, reason: Running, message: Machine instance is Running...}
        - {type: Normal, reason: Machine State Checker, message: CloudStackMachineStateChecker created}
        - {type: Normal, reason: Deleting, message: Deleting CloudStack Machine m1}
        - {type: Normal, reason: Destroying, message: destroying and expunging VM m1}
