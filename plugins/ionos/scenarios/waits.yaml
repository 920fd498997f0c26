version: 1
description: A machine makes no server until its cluster is ready, it has bootstrap data, and its status records no failure.
include: [shared/variation.yaml]
steps:
  - load: {file: shared/cluster.yaml, patch: {IonosCloudCluster: {spec: {credentialsRef: {name: late}}}}}
  - load: shared/machine.yaml
  - settle
  - expect:
      conditions:
        IonosCloudCluster/c1: {ClusterReady: {reason: WaitingForSecret, message: {$contains: late}}}
        IonosCloudMachine/m1: {MachineProvisioned: {reason: WaitingForClusterInfrastructure, severity: Info}}
      objects: {IonosCloudMachine/m1: {metadata: {finalizers: null}}}
  - patch: {Machine/m1: {spec: {bootstrap: {dataSecretName: null}}}}
  - apply:
      apiVersion: v1
      kind: Secret
      metadata: {name: late}
      stringData: {token: "", apiURL: "${IONOS_API_URL}"}
  - settle
  - expect:
      conditions: {IonosCloudCluster/c1: {Ready: {reason: InvalidSecret, message: {$contains: token}}}}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: late}, stringData: {token: "${IONOS_TOKEN}\n"}}
  - settle
  - expect:
      conditions:
        IonosCloudCluster/c1: {Ready: true}
        IonosCloudMachine/m1: {MachineProvisioned: False/WaitingForBootstrapData}
      objects: {IonosCloudMachine/m1: {metadata: {finalizers: null}}}
      requests: []
  - patch:
      Machine/m1: {spec: {bootstrap: {dataSecretName: data}}}
      IonosCloudMachine/m1: {status: {failureMessage: given up}}
  - settle
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: False/MachineFailed}}
      requests: []
  - patch: {IonosCloudMachine/m1: {status: {failureMessage: null}}}
  - settle
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: False/WaitingForBootstrapData}}
      resources: {server: []}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: data}, stringData: {format: ignition}}
  - settle
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: {status: "False", message: {$contains: value}}}}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: data}, stringData: {value: '{"ignition": {}}'}}
  - settle
  - expect:
      resources: {volume: [{details: {userData: '{"ignition": {}}'}}]}
  - delete: Secret/data
  - resync
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: true}}
  - patch: {IonosCloudMachine/m1: {status: {failureReason: UpdateError}}}
  - delete: Machine/m1
  - settle
  - expect:
      resources: {server: []}
