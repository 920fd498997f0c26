# Machine m1 runs on host-1, and a health check has just asked for its remediation.
include: [one-machine.yaml]
standIns:
  # A reboot annotation ends in a UID, which a pattern cannot name. It is the only annotation that these rules meet.
  power:
    # baremetal-operator drops a saved status once the host has its own.
    - for: BareMetalHost
      when:
        metadata: {annotations: {baremetalhost.metal3.io/status: {$exists: true}, baremetalhost.metal3.io/paused: null}}
        status: {$exists: true}
      patch: {metadata: {annotations: {baremetalhost.metal3.io/status: null}}}
    - for: BareMetalHost
      when:
        metadata:
          annotations:
            $all: [{$length: {$min: 1}}, {baremetalhost.metal3.io/paused: null, capm3.metal3.io/unhealthy: null}]
        spec: {disablePowerOff: null}
        status: {poweredOn: true}
      after: 10
      patch: {status: {poweredOn: false}}
    - for: BareMetalHost
      when: {metadata: {annotations: {$length: 0}}, spec: {online: true}, status: {poweredOn: false, provisioning: {state: provisioned}}}
      after: 10
      patch: {status: {poweredOn: true}}
    # A host that cannot be switched off is reset, and only a request without a suffix is then removed.
    - for: BareMetalHost
      when: {metadata: {annotations: {reboot.metal3.io: {$exists: true}}}, spec: {disablePowerOff: true}}
      after: 10
      patch: {metadata: {annotations: {reboot.metal3.io: null}}}
steps:
  - settle
  - apply:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: Metal3Remediation
      metadata:
        name: m1
        ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: m1}]
      spec:
        strategy: {type: Reboot, retryLimit: 1, timeoutSeconds: 300}
