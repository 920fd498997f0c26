version: 1
description: A guest is asked to shut down if powerOffMode says so, and only trySoft cuts the power after a timeout.
include: [shared/vcenter.yaml]
skip: {conformance: a deaf guest would hold up its deletions}
steps:
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      with: {NAME: obliging}
      patch:
        VSphereMachine:
          spec: {powerOffMode: soft}
  - load:
      file: shared/machine.yaml
      with: {NAME: deaf}
      patch:
        VSphereMachine:
          spec: {powerOffMode: trySoft, guestSoftPowerOffTimeoutSeconds: 60}
  - settle
  - mark
  - delete: Machine/obliging
  - settle
  - expect:
      calls: {ShutdownGuest: 1, PowerOffVM_Task: {$max: 0}, Destroy_Task: 1}
  - reply:
      when: {operation: ShutdownGuest}
      body: <Envelope><Body><ShutdownGuestResponse/></Body></Envelope>
  - delete: Machine/deaf
  - advance: 55
  - expect:
      conditions:
        VSphereVM/deaf: {GuestSoftPowerOffSucceeded: False/InProgress}
      requests: {$where: {operation: ShutdownGuest}, $length: 2}
  - advance: 15
  - expect:
      resources: {server: []}
  - reply: {clear: true}
  # These two never start VMware Tools.
  - action: {name: set-boot-time, body: {seconds: 100000}}
  - load:
      file: shared/machine.yaml
      with: {NAME: patient}
      patch:
        VSphereMachine:
          spec: {powerOffMode: soft}
  - load:
      file: shared/machine.yaml
      with: {NAME: hasty}
      patch:
        VSphereMachine:
          spec: {powerOffMode: trySoft}
  - advance: 5
  - delete: [Machine/patient, Machine/hasty]
  - advance: 400
  - expect:
      conditions:
        VSphereVM/patient: {GuestSoftPowerOffSucceeded: False/Failed}
      resources: {server: [{name: patient, details: {powerState: poweredOn}}]}
  - patch:
      VSphereVM/patient: {spec: {powerOffMode: hard}}
  - settle
  - expect:
      resources: {server: []}
