version: 1
description: On a settled fleet as upstream's controller leaves it, `plan` finds nothing before the first pass.
include: [shared/vcenter.yaml]
skip: {conformance: adoption.yaml takes over the same VM., sweep: So it does.}
mayDelete: [server/m1]
variables:
  UUID: 4211aaaa-bbbb-cccc-dddd-eeeeffff0001
  METADATA: |
    instance-id: "m1"
    local-hostname: "m1"
    wait-on-network: {ipv4: true, ipv6: false}
    network:
      version: 2
      ethernets:
        id0:
          match: {macaddress: "00:50:56:00:00:01"}
          set-name: "eth0"
          wakeonlan: true
          dhcp4: true
          dhcp6: false
          accept-ra: false
steps:
  - action: {name: set-boot-time, body: {seconds: 0}}
  - load:
      file: shared/cluster.yaml
      patch:
        VSphereCluster:
          metadata: {finalizers: [vspherecluster.infrastructure.cluster.x-k8s.io]}
          status: {initialization: {provisioned: true}}
  - load:
      file: shared/machine.yaml
      patch:
        VSphereMachine:
          metadata: {finalizers: [vspheremachine.infrastructure.cluster.x-k8s.io]}
          spec: {providerID: "vsphere://${UUID}", datacenter: "*", storagePolicyName: "${VSPHERE_STORAGE_POLICY}"}
          status: {initialization: {provisioned: true}}
  - expect:
      objects:
        VSphereCluster/c1: {metadata: {uid: {$capture: CLUSTER_UID}}}
        VSphereMachine/m1: {metadata: {uid: {$capture: MACHINE_UID}}}
  - apply:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: VSphereVM
      metadata:
        name: m1
        labels: {cluster.x-k8s.io/cluster-name: c1}
        finalizers: [vspherevm.infrastructure.cluster.x-k8s.io]
        ownerReferences:
          - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereMachine, name: m1, uid: "${MACHINE_UID}"}
      spec:
        biosUUID: ${UUID}
        bootstrapRef: {name: m1-bootstrap}
        server: ${VSPHERE_SERVER}
        thumbprint: ${VSPHERE_TLS_THUMBPRINT}
        template: ${VSPHERE_TEMPLATE}
        os: Linux
        datacenter: "*"
        datastore: ${VSPHERE_DATASTORE}
        storagePolicyName: ${VSPHERE_STORAGE_POLICY}
        network: {devices: [{networkName: "${VSPHERE_NETWORK}", dhcp4: true}]}
      status: {ready: true, cloneMode: fullClone, host: DC0_C0_H0}
  - patch:
      Secret/c1-vcenter:
        metadata:
          finalizers: [vspherecluster/infrastructure.cluster.x-k8s.io]
          ownerReferences:
            - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereCluster, name: c1, uid: "${CLUSTER_UID}"}
  - expect:
      objects: {VSphereVM/m1: {metadata: {uid: {$capture: VM_UID}}}}
  - action:
      name: add-vm
      body:
        name: m1
        biosUUID: ${UUID}
        instanceUUID: ${VM_UID}
        macAddress: "00:50:56:00:00:01"
        power: "on"
        extraConfig: {guestinfo.metadata: "${METADATA|base64}", guestinfo.userdata: I2Nsb3VkLWNvbmZpZw==}
  - plan: {expect: []}
  - settle
  - expect:
      conditions: {VSphereMachine/m1: {Ready: true}}
      mutations: 0
