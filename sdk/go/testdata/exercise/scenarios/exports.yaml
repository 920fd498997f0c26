version: 1
description: Every field of a request reaches the plugin, and every field of an outcome reaches the host.
steps:
  - load: {file: shared/machine.yaml, with: {CLUSTER: c1, MACHINE: m1}}
  - apply:
      - {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: GoMachineTemplate, metadata: {name: t}, spec: {template: {spec: {}}}}
      - {apiVersion: v1, kind: Node, workload: c1, metadata: {name: n1, labels: {role: other}}}
  - patch:
      GoMachine/m1:
        status: {conditions: [{type: Old, status: "True", reason: Old, message: "", lastTransitionTime: "2030-01-01T00:00:00Z"}]}
  - settle
  - expect:
      objects:
        GoCluster/c1:
          spec: {controlPlaneEndpoint: {host: api.example, port: 6443}}
          status: {failureDomains: [{name: a, controlPlane: false}, {name: b, controlPlane: true, attributes: {k: v}}]}
        GoMachine/m1:
          spec: {providerID: "go://c1/c1/c1/small/cloud-config"}
          status: {failureDomain: north, addresses: [{type: Hostname, address: m}, {type: ExternalDNS, address: m.example}]}
        GoMachineTemplate/t:
          status: {capacity: {cpu: "2", memory: 4Gi}, nodeInfo: {architecture: arm64, operatingSystem: linux}}
      conditions:
        GoMachine/m1:
          Ready: true
          Old: null
          Cabled: False/Loose
          Powered: {status: Unknown, reason: NotAsked, message: nobody looked}
          Neighboured: {status: "True", message: n1}
  - mark
  - advance: 3700
  - expect: {passes: 1}
  - check:
      file: shared/machine.yaml
      with: {CLUSTER: c2, MACHINE: m2, SIZE: huge}
      expect: {$contains: {field: spec.size, message: {$contains: that size is refused}}}
  - check:
      file: shared/machine.yaml
      with: {CLUSTER: c1, MACHINE: m1, SIZE: large}
      expect: {$contains: {field: spec.size, message: {$contains: that size is refused}}}
  - load: {file: shared/task.yaml, with: {DO: cut}}
  - load: {file: shared/task.yaml, with: {DO: wait}}
  - advance: 0
  - expect:
      conditions:
        GoTask/cut: {Ready: {reason: Cut, message: "caf\uFFFD"}}
        GoTask/wait: {Ready: {reason: Busy, message: not yet}}
  - mark
  - advance: 250
  - expect: {passes: 2}
  - patch:
      GoTask/wait: {metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}
  - settle
  - expect:
      logs: {$contains: {level: warn, message: paused, fields: {a: "1", g.b: x}}}
