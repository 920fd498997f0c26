version: 1
description: A control plane with failure domains gets a cluster module on each compute cluster that it has VMs on.
include: [shared/vcenter.yaml]
settings: {nodeAntiAffinity: "true"}
steps:
  - action: {name: add-compute-cluster, body: {name: other}}
  - action: {name: add-tag, body: {category: region, name: north, attachTo: [/DC0]}}
  - action: {name: add-tag, body: {category: zone, name: a, attachTo: [/DC0/host/DC0_C0]}}
  - action: {name: add-tag, body: {category: zone, name: b, attachTo: [/DC0/host/other]}}
  - load: {file: shared/zone.yaml, with: {NAME: a}}
  - load:
      file: shared/zone.yaml
      with: {NAME: b}
      patch:
        VSphereFailureDomain: {spec: {topology: {computeCluster: other}}}
        VSphereDeploymentZone: {spec: {placementConstraint: {resourcePool: other/Resources}}}
  - load: {file: shared/cluster.yaml, patch: {VSphereCluster: {spec: {failureDomainSelector: {}}}}}
  - apply:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      metadata: {name: c1}
      spec:
        machineTemplate:
          spec:
            infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: nodes}
  - load:
      file: shared/machine.yaml
      count: 3
      with: {NAME: "m${INDEX}"}
      patch: {VSphereMachine: {metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}}}
  - patch:
      Cluster/c1:
        spec: {controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: c1}}
      Machine/m1: {spec: {failureDomain: a}}
      Machine/m2: {spec: {failureDomain: b}}
      Machine/m3: {spec: {failureDomain: a}}
  - settle
  - expect:
      conditions: {VSphereCluster/c1: {ClusterModulesReady: true}}
      resources:
        cluster-module: [{name: DC0_C0, details: {members: [m1, m3]}}, {name: other, details: {members: [m2]}}]
      events: {$not: {$contains: {type: Warning}}}
