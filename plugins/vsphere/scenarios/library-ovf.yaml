version: 1
description: An OVF package is deployed with the machine's mark, and then given the hardware and data that a clone gets.
include: [shared/vcenter.yaml]
steps:
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: ovf}}
  - action: {name: revoke, body: {privileges: [VApp.Import]}}
  - check:
      file: shared/site.yaml
      with: {VSPHERE_TEMPLATE: ubuntu}
      patch: {VSphereMachineTemplate: {spec: {template: {spec: {contentLibrary: images, snapshot: base}}}}}
      expect:
        - {field: spec.template.spec.folder, message: {$contains: VApp.Import}}
        - {field: spec.template.spec.resourcePool, message: {$contains: VApp.Import}}
        - {field: spec.template.spec.snapshot, message: {$contains: OVF package}}
  - action: {name: revoke, body: {privileges: []}}
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      patch:
        VSphereMachine:
          spec:
            contentLibrary: images
            template: ubuntu
            numCPUs: 4
            diskGiB: 30
            dataDisks: [{name: data, sizeGiB: 1}]
            network: {devices: [{networkName: DC0_DVPG0, dhcp4: true}, {networkName: VM Network, dhcp4: true}]}
  - settle
  - expect:
      conditions: {VSphereMachine/m1: {Ready: true}}
      objects: {VSphereVM/m1: {metadata: {uid: {$capture: UID}}}}
  - expect:
      resources:
        server:
          - name: m1
            running: true
            details:
              instanceUUID: ${UID}
              numCPUs: 4
              disksKiB: [31457280, 1048576]
              networks: [DC0_DVPG0, VM Network]
              extraConfig: {capwasm.owner: default/m1}
      requests:
        $all:
          - $where: {query: {"~action": deploy}}
            $items:
              - body: {$json: {deployment_spec: {annotation: {$contains: capwasm.owner=default/m1}, network_mappings: [{key: nic0}]}}}
          - $contains: {operation: ReconfigVM_Task, body: {$contains: guestinfo.userdata.encoding}}
