version: 1
description: What cannot work is reported under its field, and nothing is cloned for it.
include: [shared/base.yaml]
steps:
  - action: {name: add-guest, body: {vmid: 200, node: pve2, name: namesake1}}
  - action: {name: change-guest, body: {vmid: 9000, node: pve2}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, with: {NAME: namesake}}
  - load: {file: shared/machine.yaml, with: {NAME: taken}, patch: {ProxmoxMachine: {spec: {virtualMachineID: 100}}}}
  - load: {file: shared/machine.yaml, with: {NAME: range}, patch: {ProxmoxMachine: {spec: {vmIDRange: {start: 100, end: 102}}}}}
  - load:
      file: shared/machine.yaml
      with: {NAME: exact}
      patch: {ProxmoxMachine: {spec: {sourceNode: null, templateID: null, templateSelector: {matchTags: [ubuntu]}}}}
  - load:
      file: shared/machine.yaml
      with: {NAME: tie}
      patch: {ProxmoxMachine: {spec: {sourceNode: null, templateID: null, templateSelector: {matchTags: [ubuntu], matchPolicy: bestSubset}}}}
  - load: {file: shared/machine.yaml, with: {NAME: disk}, patch: {ProxmoxMachine: {spec: {disks: {bootVolume: {disk: scsi0, sizeGb: 20}}}}}}
  - load: {file: shared/machine.yaml, with: {NAME: small}, patch: {ProxmoxMachine: {spec: {disks: {bootVolume: {disk: virtio0, sizeGb: 5}}}}}}
  - load: {file: shared/machine.yaml, with: {NAME: zone}, patch: {ProxmoxMachine: {spec: {network: {zone: west}}}}}
  - load:
      file: shared/machine.yaml
      with: {NAME: bridge}
      patch: {ProxmoxMachine: {spec: {network: {networkDevices: [{name: net0}, {name: net1}]}}}}
  - load:
      file: shared/machine.yaml
      with: {NAME: route}
      patch: {ProxmoxMachine: {spec: {network: {networkDevices: [{name: net0, defaultIPv4: false}]}}}}
  - advance: 10
  - expect:
      conditions:
        ProxmoxMachine/namesake1: {Ready: False/NameInUse}
        ProxmoxMachine/taken1: {Ready: False/VMIDInUse}
        ProxmoxMachine/range1: {Ready: {reason: NoFreeVMID, message: {$contains: spec.vmIDRange}}}
        ProxmoxMachine/exact1: {Ready: False/TemplateNotFound}
        ProxmoxMachine/tie1: {Ready: False/TemplateAmbiguous}
        ProxmoxMachine/disk1: {Ready: {message: {$regex: "^spec.disks.bootVolume.disk: .*it has virtio0"}}}
        ProxmoxMachine/small1: {Ready: {message: {$regex: "^spec.disks.bootVolume.sizeGb: .*cannot shrink"}}}
        ProxmoxMachine/zone1: {Ready: {message: {$regex: "^spec.network.zone: "}}}
        ProxmoxMachine/bridge1: {Ready: {message: {$contains: "networkDevices[1].bridge"}}}
        ProxmoxMachine/route1: {Ready: {message: {$contains: no default route}}}
      mutations: 0
  - delete: Machine
  - settle
  - expect:
      objects: {ProxmoxMachine: [], IPAddressClaim: []}
      mutations: 0
