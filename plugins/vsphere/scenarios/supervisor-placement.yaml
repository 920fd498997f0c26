version: 1
description: The first workers are placed as one group, and later ones follow their MachineDeployment into its zone.
include: [shared/supervisor.yaml]
settings: {nodeAutoPlacement: "true"}
steps:
  - load: shared/supervisor-cluster.yaml
  - load:
      file: shared/supervisor-machine.yaml
      with: {NAME: leader}
      patch:
        VSphereMachine: &control-plane {metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}}
        Machine: *control-plane
  - apply:
      - apiVersion: cluster.x-k8s.io/v1beta2
        kind: MachineDeployment
        metadata: {name: web, labels: &cluster {cluster.x-k8s.io/cluster-name: c1}}
        spec: {clusterName: c1, replicas: 1}
      - apiVersion: cluster.x-k8s.io/v1beta2
        kind: MachineDeployment
        metadata: {name: db, labels: *cluster}
        spec: {clusterName: c1, replicas: 1}
      - apiVersion: cluster.x-k8s.io/v1beta2
        kind: MachineDeployment
        metadata: {name: pinned, labels: *cluster}
        spec: {clusterName: c1, replicas: 0, template: {spec: {failureDomain: zone-c}}}
  - load: {file: shared/supervisor-worker.yaml, with: {NAME: web-1, DEPLOYMENT: web}}
  - advance: 30
  - expect:
      conditions:
        VSphereMachine.vmware.infrastructure.cluster.x-k8s.io/web-1: {Ready: False/WaitingForVirtualMachineGroup}
      objects: {VirtualMachineGroup: [], VirtualMachine: [{metadata: {name: leader}, spec: {groupName: null}}]}
  - load: {file: shared/supervisor-worker.yaml, with: {NAME: db-1, DEPLOYMENT: db}}
  - settle
  - load: {file: shared/supervisor-worker.yaml, with: {NAME: web-2, DEPLOYMENT: web}}
  - advance: 30
  - expect:
      objects:
        VirtualMachineGroup/c1:
          metadata: {annotations: {$exact: {zone.vmware.infrastructure.cluster.x-k8s.io/pinned: zone-c}}}
          spec: {bootOrder: [{members: [{kind: VirtualMachine, name: db-1}, {name: web-1}]}]}
        VirtualMachine/web-2: null
        VirtualMachine/web-1:
          metadata: {labels: {topology.kubernetes.io/zone: null}}
          spec:
            groupName: c1
            affinity:
              vmAffinity:
                requiredDuringSchedulingPreferredDuringExecution:
                  - labelSelector: &web {matchLabels: {cluster.x-k8s.io/deployment-name: web}}
                    topologyKey: topology.kubernetes.io/zone
              vmAntiAffinity:
                preferredDuringSchedulingPreferredDuringExecution:
                  - {labelSelector: *web, topologyKey: kubernetes.io/hostname}
                  - {labelSelector: {matchExpressions: [{operator: In, values: [db]}]}, topologyKey: topology.kubernetes.io/zone}
  - patch:
      VirtualMachineGroup/c1:
        status:
          members:
            - {name: web-1, placement: {zoneID: zone-b}, conditions: [{type: PlacementReady, status: "True"}]}
            - {name: db-1, conditions: [{type: PlacementReady, status: "True", reason: AlreadyPlaced, message: zone-a}]}
  - settle
  - expect:
      conditions: {VSphereMachine.vmware.infrastructure.cluster.x-k8s.io: {Ready: true}}
      objects:
        VirtualMachine/web-2: {metadata: {labels: {topology.kubernetes.io/zone: zone-b}}, spec: {groupName: c1}}
        VirtualMachineGroup/c1: {metadata: {annotations: {zone.vmware.infrastructure.cluster.x-k8s.io/db: zone-a}}}
        Cluster/c1: {metadata: {uid: {$capture: CLUSTER_UID}}}
  # Upstream's group belongs to the Cluster, and stays as it is.
  - patch:
      VirtualMachineGroup/c1:
        metadata:
          ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: c1, uid: "${CLUSTER_UID}", controller: true}]
  - plan: {expect: []}
  - delete: [MachineDeployment/db, Machine/db-1]
  - settle
  - expect:
      objects:
        VirtualMachineGroup/c1:
          metadata: {ownerReferences: [{kind: Cluster}], annotations: {zone.vmware.infrastructure.cluster.x-k8s.io/db: null}}
          spec: {bootOrder: [{members: [{name: web-1}, {name: web-2}]}]}
