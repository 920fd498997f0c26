# A Supervisor's kinds, with stand-ins for VM Operator and the network operators.
version: 1
grant: ../../grant.yaml
variables: {VSPHERE_HOST: api.example.test}
crds: [supervisor-crds.yaml]
kinds:
  - {apiVersion: v1, kind: PersistentVolumeClaim}
  - {apiVersion: v1, kind: Service}
  - {apiVersion: v1, kind: Endpoints}
standIns:
  vm-operator:
    - for: VirtualMachine
      when: {metadata: {deletionTimestamp: null}, spec: {powerState: PoweredOn}, status: {powerState: null}}
      after: 5
      patch:
        metadata: {finalizers: [virtualmachine.vmoperator.vmware.com]}
        status:
          conditions: [{type: VirtualMachineCreated, status: "True"}]
          powerState: PoweredOn
          biosUUID: 42110000-0000-0000-0000-00000000000${SERIAL}
          nodeName: esx-1.example.test
          zone: zone-a
          network:
            primaryIP4: 192.0.2.${SERIAL}
            primaryIP6: 2001:db8::${SERIAL}
            interfaces: [{name: eth0, deviceKey: 4000, ip: {macAddr: "00:50:56:00:00:01"}}]
    - for: VirtualMachine
      when: {metadata: {deletionTimestamp: {$exists: true}}}
      after: 5
      patch: {metadata: {finalizers: null}}
    - for: VirtualMachineService
      after: 5
      patch: {status: {loadBalancer: {ingress: [{ip: 198.51.100.1}]}}}
  nsx:
    - for: VirtualNetwork
      after: 5
      patch: {status: {conditions: [{type: Ready, status: "True"}]}}
    - for: SubnetSet
      after: 5
      patch: {status: {conditions: [{type: Ready, status: "True"}]}}
