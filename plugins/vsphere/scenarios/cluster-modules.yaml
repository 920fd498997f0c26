version: 1
description: Each control plane and MachineDeployment gets one cluster module, which is replaced only when it is gone.
include: [shared/vcenter.yaml]
settings: {nodeAntiAffinity: "true"}
skip:
  earlyDeletion: modules-in-zones.yaml makes modules in the same way
  sweep: so it does
steps:
  - load: shared/cluster.yaml
  - apply:
      - apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: VSphereMachineTemplate
        metadata: {name: nodes}
        spec:
          template:
            spec: {template: "${VSPHERE_TEMPLATE}", network: {devices: [{networkName: VM Network}]}}
      - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlane
        metadata: {name: c1}
        spec:
          machineTemplate: &template
            spec:
              infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: nodes}
      - apiVersion: cluster.x-k8s.io/v1beta2
        kind: MachineDeployment
        metadata: {name: workers, labels: {cluster.x-k8s.io/cluster-name: c1}}
        spec: {clusterName: c1, template: *template}
  - load:
      file: shared/machine.yaml
      with: {NAME: leader}
      patch:
        VSphereMachine:
          metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}
  - load:
      file: shared/machine.yaml
      with: {NAME: worker}
      patch:
        VSphereMachine:
          metadata: {labels: {cluster.x-k8s.io/deployment-name: workers}}
  - patch:
      Cluster/c1:
        spec: {controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: c1}}
  - settle
  - expect:
      conditions:
        VSphereCluster/c1: {ClusterModulesReady: true}
      objects:
        VSphereCluster/c1:
          spec:
            clusterModules:
              - {controlPlane: true, targetObjectName: c1}
              - {controlPlane: false, targetObjectName: workers, moduleUUID: {$capture: FIRST}}
      resources:
        cluster-module: {$unordered: [{details: {members: [leader]}}, {details: {members: [worker]}}]}
  - reply: {when: {path: {$regex: /members$}}, times: 3, status: 503, body: ""}
  - resync
  - expect:
      objects:
        VSphereVM/worker: {status: {moduleUUID: "${FIRST}"}}
      calls: {POST /rest/vcenter/cluster/modules: 2}
  - remove: cluster-module/${FIRST}
  - resync
  - expect:
      resources:
        cluster-module: {$unordered: [{details: {members: [leader]}}, {details: {members: [worker]}}]}
  # A cluster that was given the same IDs takes no module along.
  - expect:
      objects: {VSphereCluster/c1: {spec: {clusterModules: {$capture: MODULES}}}}
  - load: {file: shared/cluster.yaml, with: {NAMESPACE: staging}, patch: {VSphereCluster: {spec: {clusterModules: "${MODULES}"}}}}
  - settle
  - delete: Namespace/staging
  - settle
  - expect:
      objects: {VSphereCluster/staging/c1: null}
      resources: {cluster-module: {$length: 2}}
      events: {$contains: {type: Warning, reason: NotOwned}}
  # A proxy's empty answer does not pass for the module's deletion.
  - reply: {when: {method: DELETE}, times: 1, body: {}}
  - delete: [MachineDeployment/workers, Machine/worker]
  - settle
  - expect:
      objects:
        VSphereCluster/c1: {spec: {clusterModules: [{controlPlane: true}]}}
      resources:
        cluster-module: [{details: {members: [leader]}}]
  # The VM is destroyed although it cannot leave its module.
  - reply: {when: {query: {action: remove}}, status: 403, body: ""}
  - delete: Machine/leader
  - settle
  - expect:
      resources: {server: []}
