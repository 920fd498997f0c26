---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    wasm.cluster.x-k8s.io/unique-id: spec.biosUUID
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: vsphere
  name: vspherevms.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - vsphere
    kind: VSphereVM
    listKind: VSphereVMList
    plural: vspherevms
    singular: vspherevm
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.addresses[0]
      name: Address
      type: string
    - jsonPath: .status.host
      name: Host
      priority: 10
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: One VM in vCenter. The provider makes one of these for each VSphereMachine.
            properties:
              additionalDisksGiB:
                description: >-
                  The sizes of a full clone's further disks, in the template's order. 0 keeps a
                  size.
                items:
                  format: int32
                  type: integer
                maxItems: 128
                type: array
              biosUUID:
                description: The VM's BIOS UUID. Once it is set, the VM is never cloned again.
                maxLength: 1024
                minLength: 1
                type: string
              bootstrapRef:
                description: The Secret with the Machine's bootstrap data.
                properties:
                  name:
                    description: The Secret's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              cloneMode:
                description: >-
                  linkedClone (the default) shares the disks of a snapshot, and falls back to
                  fullClone if there is none.
                enum:
                - fullClone
                - linkedClone
                type: string
              contentLibrary:
                description: >-
                  The name or ID of the content library that holds the template, as an OVF
                  package or a VM template.
                maxLength: 1024
                minLength: 1
                type: string
              cryptoKeyID:
                description: The key provider from which the VM's encryption key is generated.
                maxLength: 128
                minLength: 1
                type: string
              cryptoProfile:
                description: The storage policy that encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              customVMXKeys:
                additionalProperties:
                  type: string
                description: >-
                  Further entries for the VM's advanced configuration. Keys that start with
                  capwasm. are the provider's own.
                type: object
              dataDisks:
                description: Empty disks to add.
                items:
                  properties:
                    name:
                      description: Tells the disks in this list apart.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    provisioningMode:
                      description: How its space is allocated. Defaults to what the datastore prefers.
                      enum:
                      - Thin
                      - Thick
                      - EagerlyZeroed
                      type: string
                    sizeGiB:
                      description: The disk's size.
                      format: int32
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - sizeGiB
                  type: object
                maxItems: 29
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              datacenter:
                description: The datacenter's name, path or object ID. Defaults to the only one.
                maxLength: 2048
                minLength: 1
                type: string
              datastore:
                description: >-
                  The datastore's name, path or object ID. Defaults to one that suits the storage
                  policy, or else the only one.
                maxLength: 2048
                minLength: 1
                type: string
              datastoreCluster:
                description: "In place of datastore: the name, path or object ID of a datastore cluster, in which Storage DRS picks one."
                maxLength: 2048
                minLength: 1
                type: string
              diskGiB:
                description: The size of a full clone's first disk, no less than the template's.
                format: int32
                minimum: 1
                type: integer
              folder:
                description: >-
                  The name, path or object ID of the folder for the VM. Defaults to the
                  datacenter's VM folder.
                maxLength: 2048
                minLength: 1
                type: string
              ftEncryptionMode:
                description: Whether Fault Tolerance traffic is encrypted.
                enum:
                - ftEncryptionDisabled
                - ftEncryptionOpportunistic
                - ftEncryptionRequired
                type: string
              guestSoftPowerOffTimeoutSeconds:
                description: How long trySoft waits for the guest. Defaults to 300.
                format: int32
                minimum: 1
                type: integer
              hardwareVersion:
                description: The least virtual hardware version, such as vmx-21.
                maxLength: 128
                minLength: 1
                type: string
              memoryMiB:
                description: The memory size. Defaults to 2048.
                format: int64
                minimum: 1
                type: integer
              migrateEncryption:
                description: Whether vMotion traffic is encrypted.
                enum:
                - disabled
                - opportunistic
                - required
                type: string
              nestedHV:
                description: Whether the guest may run a hypervisor of its own.
                type: boolean
              network:
                description: The VM's network cards, which replace the template's.
                properties:
                  devices:
                    description: One entry per network card, in order.
                    items:
                      properties:
                        addressesFromPools:
                          description: IPAM pools; the card gets one address from each.
                          items:
                            properties:
                              apiGroup:
                                description: The pool's API group.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              kind:
                                description: The pool's kind.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                type: string
                              name:
                                description: The pool's name.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - apiGroup
                            - kind
                            - name
                            type: object
                          maxItems: 128
                          type: array
                        deviceName:
                          description: The interface's name in the guest. Defaults to eth0, eth1 and so on.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        dhcp4:
                          description: Whether the guest asks for an IPv4 address by DHCP.
                          type: boolean
                        dhcp4Overrides:
                          description: What the guest takes from a DHCPv4 lease.
                          properties:
                            hostname:
                              description: The host name to send, in place of the machine's.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the lease's routes.
                              format: int32
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: Whether to send a host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the lease's DNS servers.
                              type: boolean
                            useDomains:
                              description: "Whether to use the lease's domain for searches: true, false, or route for routing queries only."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the lease's host name.
                              type: boolean
                            useMTU:
                              description: Whether to use the lease's MTU.
                              type: boolean
                            useNTP:
                              description: Whether to use the lease's time servers.
                              type: boolean
                            useRoutes:
                              description: "Whether to use the lease's routes: true or false."
                              maxLength: 128
                              type: string
                          type: object
                        dhcp6:
                          description: Whether the guest asks for an IPv6 address by DHCP.
                          type: boolean
                        dhcp6Overrides:
                          description: What the guest takes from a DHCPv6 lease.
                          properties:
                            hostname:
                              description: The host name to send, in place of the machine's.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the lease's routes.
                              format: int32
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: Whether to send a host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the lease's DNS servers.
                              type: boolean
                            useDomains:
                              description: "Whether to use the lease's domain for searches: true, false, or route for routing queries only."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the lease's host name.
                              type: boolean
                            useMTU:
                              description: Whether to use the lease's MTU.
                              type: boolean
                            useNTP:
                              description: Whether to use the lease's time servers.
                              type: boolean
                            useRoutes:
                              description: "Whether to use the lease's routes: true or false."
                              maxLength: 128
                              type: string
                          type: object
                        gateway4:
                          description: The IPv4 gateway for static addresses.
                          maxLength: 64
                          minLength: 1
                          type: string
                        gateway6:
                          description: The IPv6 gateway for static addresses.
                          maxLength: 64
                          minLength: 1
                          type: string
                        ipAddrs:
                          description: Static addresses, each with its prefix length, such as 192.0.2.10/24.
                          items:
                            maxLength: 39
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                        macAddr:
                          description: A fixed MAC address. By default vCenter picks one.
                          maxLength: 23
                          minLength: 1
                          type: string
                        mtu:
                          description: The largest packet, in bytes.
                          format: int64
                          type: integer
                        nameservers:
                          description: The addresses of DNS servers.
                          items:
                            maxLength: 64
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                        networkName:
                          description: >-
                            The network's name, path or object ID, or an NSX segment's ID or logical switch
                            UUID.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        routes:
                          description: Static routes through this card.
                          items:
                            properties:
                              metric:
                                description: The route's cost; the lowest wins.
                                format: int32
                                minimum: 0
                                type: integer
                              to:
                                description: The destination network.
                                maxLength: 39
                                minLength: 1
                                type: string
                              via:
                                description: The next hop.
                                maxLength: 39
                                minLength: 1
                                type: string
                            required:
                            - to
                            - via
                            - metric
                            type: object
                          maxItems: 512
                          type: array
                        searchDomains:
                          description: DNS search domains.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                        skipIPAllocation:
                          description: Lets the card go without any address.
                          type: boolean
                      required:
                      - networkName
                      type: object
                    maxItems: 128
                    type: array
                  routes:
                    description: Static routes, each for the card that leads to its gateway.
                    items:
                      properties:
                        metric:
                          description: The route's cost; the lowest wins.
                          format: int32
                          minimum: 0
                          type: integer
                        to:
                          description: The destination network.
                          maxLength: 39
                          minLength: 1
                          type: string
                        via:
                          description: The next hop.
                          maxLength: 39
                          minLength: 1
                          type: string
                      required:
                      - to
                      - via
                      - metric
                      type: object
                    maxItems: 512
                    type: array
                required:
                - devices
                type: object
              numCPUs:
                description: The number of virtual CPUs. Defaults to 2.
                format: int32
                minimum: 2
                type: integer
              numCoresPerSocket:
                description: How many of those CPUs share a socket.
                format: int32
                minimum: 0
                type: integer
              os:
                description: >-
                  The guest's operating system, Linux or Windows. A Windows VM gets a name of at
                  most 15 characters.
                maxLength: 128
                minLength: 1
                type: string
              pciDevices:
                description: PCI devices and vGPUs to pass through.
                items:
                  properties:
                    customLabel:
                      description: The hardware label that the device must carry.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    deviceId:
                      description: The PCI device ID; goes with vendorId.
                      format: int32
                      type: integer
                    vGPUProfile:
                      description: A vGPU profile, in place of the two IDs.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    vendorId:
                      description: The PCI vendor ID; goes with deviceId.
                      format: int32
                      type: integer
                  type: object
                maxItems: 128
                type: array
              powerOffMode:
                description: |-
                  How the VM is stopped before it is destroyed: hard (the default) cuts the power, soft asks the guest and waits,
                  and trySoft asks first and cuts the power after a timeout.
                enum:
                - hard
                - soft
                - trySoft
                type: string
              resourcePool:
                description: >-
                  The resource pool's name, path or object ID. Defaults to the datacenter's only
                  root pool.
                maxLength: 2048
                minLength: 1
                type: string
              resources:
                description: Reservations, limits and shares of CPU and memory.
                minProperties: 1
                properties:
                  limits:
                    description: The most that the VM may use.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: CPU in hertz, such as 2G.
                        pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9.]+)?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9.]+)?$
                        x-kubernetes-int-or-string: true
                    type: object
                  requests:
                    description: What is reserved for the VM.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: CPU in hertz, such as 2G.
                        pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9.]+)?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9.]+)?$
                        x-kubernetes-int-or-string: true
                    type: object
                  shares:
                    description: The VM's weight when resources are short.
                    minProperties: 1
                    properties:
                      cpu:
                        description: Shares of CPU.
                        format: int32
                        minimum: 1
                        type: integer
                      memory:
                        description: Shares of memory.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                type: object
              server:
                description: "The vCenter: a host, host:port or URL. Defaults to the VSphereCluster's."
                maxLength: 1024
                minLength: 1
                type: string
              snapshot:
                description: >-
                  The snapshot behind a linked clone. Defaults to the template's current one. One
                  that is named must exist.
                maxLength: 1024
                minLength: 1
                type: string
              storagePolicyName:
                description: The storage policy for the VM and its disks.
                maxLength: 1024
                minLength: 1
                type: string
              tagIDs:
                description: The URNs of tags to attach to the VM.
                items:
                  maxLength: 1024
                  minLength: 1
                  type: string
                maxItems: 128
                type: array
              template:
                description: |-
                  The VM or template to clone: its name, inventory path, object ID or instance UUID. With contentLibrary, the name
                  or ID of an item there.
                maxLength: 2048
                minLength: 1
                type: string
              thumbprint:
                description: >-
                  The SHA-1 or SHA-256 digest of the vCenter's certificate. Defaults to the
                  VSphereCluster's.
                maxLength: 1024
                minLength: 1
                type: string
            required:
            - template
            - network
            type: object
          status:
            properties:
              addresses:
                description: The addresses of all its network cards.
                items:
                  type: string
                type: array
              cloneMode:
                description: How it was cloned.
                enum:
                - fullClone
                - linkedClone
                type: string
              computeCluster:
                description: "For a control-plane VM with failure domains: the ID of the compute cluster on which it needs a cluster module."
                type: string
              conditions:
                description: The object's state, with Ready as its summary.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: The cause in one word.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deprecated:
                description: Status in the shape of older API versions.
                properties:
                  v1beta1:
                    description: What v1beta1 had.
                    properties:
                      conditions:
                        description: Conditions in their old form.
                        items:
                          description: |-
                            A condition in the shape of contract v1beta1. Give a status a list of these, under `conditions` or
                            `deprecated.v1beta1.conditions`, only to match an existing CRD: the host fills it in.
                          properties:
                            lastTransitionTime:
                              description: When the status last changed.
                              format: date-time
                              type: string
                            message:
                              description: The cause in full.
                              type: string
                            reason:
                              description: The cause in one word.
                              type: string
                            severity:
                              description: Error, Warning or Info, while it is False.
                              type: string
                            status:
                              description: True, False or Unknown.
                              type: string
                            type:
                              description: What it is about.
                              type: string
                          required:
                          - type
                          - status
                          type: object
                        type: array
                      failureMessage:
                        description: That failure in full.
                        type: string
                      failureReason:
                        description: A terminal failure that an older controller recorded, in one word.
                        type: string
                    type: object
                type: object
              failedTask:
                description: The last task that failed, until the VM is up.
                properties:
                  count:
                    description: How often that step has failed.
                    format: int32
                    minimum: 0
                    type: integer
                  error:
                    description: What the infrastructure said.
                    type: string
                  generation:
                    description: The generation that it failed for. A later one is tried at once.
                    format: int64
                    minimum: 0
                    type: integer
                  retryAt:
                    description: When the step is tried again.
                    format: date-time
                    type: string
                  step:
                    description: What it was to do.
                    type: string
                required:
                - step
                - error
                - count
                - retryAt
                - generation
                type: object
              host:
                description: The ESXi host that runs it.
                type: string
              moduleUUID:
                description: The cluster module that it is in.
                type: string
              network:
                description: Its network cards.
                items:
                  description: One network card, as vCenter and the guest report it.
                  properties:
                    connected:
                      description: Whether it is connected.
                      type: boolean
                    ipAddrs:
                      description: Its routable addresses.
                      items:
                        type: string
                      type: array
                    macAddr:
                      description: Its MAC address.
                      type: string
                    networkName:
                      description: The network that it is on.
                      type: string
                  required:
                  - macAddr
                  type: object
                type: array
              possibleCloneTasks:
                description: "After a clone request whose answer was lost: the tasks that it may have started."
                items:
                  type: string
                type: array
              ready:
                description: Whether the VM has ever been up with an address.
                type: boolean
              retryAfter:
                description: When the step whose task failed is tried again.
                format: date-time
                type: string
              snapshot:
                description: The ID of the snapshot behind a linked clone.
                type: string
              taskRef:
                description: The vCenter task that was last started for it, until that has been dealt with.
                type: string
              vmRef:
                description: Its reference in vCenter, such as VirtualMachine:vm-42.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.addresses[0]
      name: Address
      type: string
    - jsonPath: .status.host
      name: Host
      priority: 10
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: One VM in vCenter. The provider makes one of these for each VSphereMachine.
            properties:
              additionalDisksGiB:
                description: >-
                  The sizes of a full clone's further disks, in the template's order. 0 keeps a
                  size.
                items:
                  format: int32
                  type: integer
                maxItems: 128
                type: array
              biosUUID:
                description: The VM's BIOS UUID. Once it is set, the VM is never cloned again.
                maxLength: 1024
                type: string
              bootstrapRef:
                description: The Secret with the Machine's bootstrap data.
                properties:
                  apiVersion:
                    description: "Unused: the Secret is found by its name."
                    type: string
                  fieldPath:
                    description: "Unused: the Secret is found by its name."
                    type: string
                  kind:
                    description: "Unused: the Secret is found by its name."
                    type: string
                  name:
                    description: The Secret's name.
                    maxLength: 253
                    type: string
                  namespace:
                    description: "Unused: the Secret is found by its name."
                    type: string
                  resourceVersion:
                    description: "Unused: the Secret is found by its name."
                    type: string
                  uid:
                    description: "Unused: the Secret is found by its name."
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              cloneMode:
                description: linkedClone or fullClone.
                type: string
              contentLibrary:
                description: >-
                  The name or ID of the content library that holds the template, as an OVF
                  package or a VM template.
                maxLength: 1024
                type: string
              cryptoKeyID:
                description: The key provider from which the VM's encryption key is generated.
                maxLength: 128
                type: string
              cryptoProfile:
                description: The storage policy that encrypts the VM.
                maxLength: 128
                type: string
              customVMXKeys:
                additionalProperties:
                  type: string
                description: >-
                  Further entries for the VM's advanced configuration. Keys that start with
                  capwasm. are the provider's own.
                type: object
              dataDisks:
                description: Empty disks to add.
                items:
                  properties:
                    name:
                      description: Tells the disks in this list apart.
                      maxLength: 1024
                      type: string
                    provisioningMode:
                      description: How its space is allocated. Defaults to what the datastore prefers.
                      enum:
                      - Thin
                      - Thick
                      - EagerlyZeroed
                      type: string
                    sizeGiB:
                      description: The disk's size.
                      format: int32
                      type: integer
                  required:
                  - name
                  - sizeGiB
                  type: object
                maxItems: 29
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              datacenter:
                description: The datacenter's name, path or object ID. Defaults to the only one.
                maxLength: 2048
                type: string
              datastore:
                description: >-
                  The datastore's name, path or object ID. Defaults to one that suits the storage
                  policy, or else the only one.
                maxLength: 2048
                type: string
              datastoreCluster:
                description: "In place of datastore: the name, path or object ID of a datastore cluster, in which Storage DRS picks one."
                maxLength: 2048
                type: string
              diskGiB:
                description: The size of a full clone's first disk, no less than the template's.
                format: int32
                type: integer
              folder:
                description: >-
                  The name, path or object ID of the folder for the VM. Defaults to the
                  datacenter's VM folder.
                maxLength: 2048
                type: string
              ftEncryptionMode:
                description: Whether Fault Tolerance traffic is encrypted.
                enum:
                - ftEncryptionDisabled
                - ftEncryptionOpportunistic
                - ftEncryptionRequired
                type: string
              guestSoftPowerOffTimeout:
                description: How long trySoft waits for the guest. Defaults to 5m.
                pattern: ^[-+]?(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$
                type: string
              hardwareVersion:
                description: The least virtual hardware version, such as vmx-21.
                maxLength: 128
                type: string
              memoryMiB:
                description: The memory size. Defaults to 2048.
                format: int64
                type: integer
              migrateEncryption:
                description: Whether vMotion traffic is encrypted.
                enum:
                - disabled
                - opportunistic
                - required
                type: string
              nestedHV:
                description: Whether the guest may run a hypervisor of its own.
                type: boolean
              network:
                description: The VM's network cards, which replace the template's.
                properties:
                  devices:
                    description: One entry per network card, in order.
                    items:
                      properties:
                        addressesFromPools:
                          description: IPAM pools; the card gets one address from each.
                          items:
                            properties:
                              apiGroup:
                                description: The pool's API group.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              kind:
                                description: The pool's kind.
                                maxLength: 63
                                pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                type: string
                              name:
                                description: The pool's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          maxItems: 128
                          type: array
                        deviceName:
                          description: The interface's name in the guest. Defaults to eth0, eth1 and so on.
                          maxLength: 1024
                          type: string
                        dhcp4:
                          description: Whether the guest asks for an IPv4 address by DHCP.
                          type: boolean
                        dhcp4Overrides:
                          description: What the guest takes from a DHCPv4 lease.
                          properties:
                            hostname:
                              description: The host name to send, in place of the machine's.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the lease's routes.
                              format: int32
                              type: integer
                            sendHostname:
                              description: Whether to send a host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the lease's DNS servers.
                              type: boolean
                            useDomains:
                              description: "Whether to use the lease's domain for searches: true, false, or route for routing queries only."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the lease's host name.
                              type: boolean
                            useMTU:
                              description: Whether to use the lease's MTU.
                              type: boolean
                            useNTP:
                              description: Whether to use the lease's time servers.
                              type: boolean
                            useRoutes:
                              description: "Whether to use the lease's routes: true or false."
                              maxLength: 128
                              type: string
                          type: object
                        dhcp6:
                          description: Whether the guest asks for an IPv6 address by DHCP.
                          type: boolean
                        dhcp6Overrides:
                          description: What the guest takes from a DHCPv6 lease.
                          properties:
                            hostname:
                              description: The host name to send, in place of the machine's.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the lease's routes.
                              format: int32
                              type: integer
                            sendHostname:
                              description: Whether to send a host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the lease's DNS servers.
                              type: boolean
                            useDomains:
                              description: "Whether to use the lease's domain for searches: true, false, or route for routing queries only."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the lease's host name.
                              type: boolean
                            useMTU:
                              description: Whether to use the lease's MTU.
                              type: boolean
                            useNTP:
                              description: Whether to use the lease's time servers.
                              type: boolean
                            useRoutes:
                              description: "Whether to use the lease's routes: true or false."
                              maxLength: 128
                              type: string
                          type: object
                        gateway4:
                          description: The IPv4 gateway for static addresses.
                          maxLength: 64
                          type: string
                        gateway6:
                          description: The IPv6 gateway for static addresses.
                          maxLength: 64
                          type: string
                        ipAddrs:
                          description: Static addresses, each with its prefix length, such as 192.0.2.10/24.
                          items:
                            maxLength: 39
                            type: string
                          maxItems: 128
                          type: array
                        macAddr:
                          description: A fixed MAC address. By default vCenter picks one.
                          maxLength: 23
                          type: string
                        mtu:
                          description: The largest packet, in bytes.
                          format: int64
                          type: integer
                        nameservers:
                          description: The addresses of DNS servers.
                          items:
                            maxLength: 64
                            type: string
                          maxItems: 128
                          type: array
                        networkName:
                          description: >-
                            The network's name, path or object ID, or an NSX segment's ID or logical switch
                            UUID.
                          maxLength: 2048
                          type: string
                        routes:
                          description: Static routes through this card.
                          items:
                            properties:
                              metric:
                                description: The route's cost; the lowest wins.
                                format: int32
                                type: integer
                              to:
                                description: The destination network.
                                maxLength: 39
                                type: string
                              via:
                                description: The next hop.
                                maxLength: 39
                                type: string
                            required:
                            - to
                            - via
                            - metric
                            type: object
                          maxItems: 512
                          type: array
                        searchDomains:
                          description: DNS search domains.
                          items:
                            maxLength: 1024
                            type: string
                          maxItems: 128
                          type: array
                        skipIPAllocation:
                          description: Lets the card go without any address.
                          type: boolean
                      required:
                      - networkName
                      type: object
                    maxItems: 128
                    type: array
                  preferredAPIServerCidr:
                    description: Unused.
                    type: string
                  routes:
                    description: Static routes, each for the card that leads to its gateway.
                    items:
                      properties:
                        metric:
                          description: The route's cost; the lowest wins.
                          format: int32
                          type: integer
                        to:
                          description: The destination network.
                          maxLength: 39
                          type: string
                        via:
                          description: The next hop.
                          maxLength: 39
                          type: string
                      required:
                      - to
                      - via
                      - metric
                      type: object
                    maxItems: 512
                    type: array
                required:
                - devices
                type: object
              numCPUs:
                description: The number of virtual CPUs. Defaults to 2.
                format: int32
                type: integer
              numCoresPerSocket:
                description: How many of those CPUs share a socket.
                format: int32
                type: integer
              os:
                description: >-
                  The guest's operating system, Linux or Windows. A Windows VM gets a name of at
                  most 15 characters.
                maxLength: 128
                type: string
              pciDevices:
                description: PCI devices and vGPUs to pass through.
                items:
                  properties:
                    customLabel:
                      description: The hardware label that the device must carry.
                      maxLength: 1024
                      type: string
                    deviceId:
                      description: The PCI device ID; goes with vendorId.
                      format: int32
                      type: integer
                    vGPUProfile:
                      description: A vGPU profile, in place of the two IDs.
                      maxLength: 1024
                      type: string
                    vendorId:
                      description: The PCI vendor ID; goes with deviceId.
                      format: int32
                      type: integer
                  type: object
                maxItems: 128
                type: array
              powerOffMode:
                default: hard
                description: |-
                  How the VM is stopped before it is destroyed: hard (the default) cuts the power, soft asks the guest and waits,
                  and trySoft asks first and cuts the power after a timeout.
                enum:
                - hard
                - soft
                - trySoft
                type: string
              resourcePool:
                description: >-
                  The resource pool's name, path or object ID. Defaults to the datacenter's only
                  root pool.
                maxLength: 2048
                type: string
              resources:
                description: Reservations, limits and shares of CPU and memory.
                properties:
                  limits:
                    description: The most that the VM may use.
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: CPU in hertz, such as 2G.
                        pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9.]+)?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9.]+)?$
                        x-kubernetes-int-or-string: true
                    type: object
                  requests:
                    description: What is reserved for the VM.
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: CPU in hertz, such as 2G.
                        pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9.]+)?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9.]+)?$
                        x-kubernetes-int-or-string: true
                    type: object
                  shares:
                    description: The VM's weight when resources are short.
                    properties:
                      cpu:
                        description: Shares of CPU.
                        format: int32
                        type: integer
                      memory:
                        description: Shares of memory.
                        format: int32
                        type: integer
                    type: object
                type: object
              server:
                description: "The vCenter: a host, host:port or URL. Defaults to the VSphereCluster's."
                maxLength: 1024
                type: string
              snapshot:
                description: >-
                  The snapshot behind a linked clone. Defaults to the template's current one. One
                  that is named must exist.
                maxLength: 1024
                type: string
              storagePolicyName:
                description: The storage policy for the VM and its disks.
                maxLength: 1024
                type: string
              tagIDs:
                description: The URNs of tags to attach to the VM.
                items:
                  maxLength: 1024
                  type: string
                maxItems: 128
                type: array
              template:
                description: |-
                  The VM or template to clone: its name, inventory path, object ID or instance UUID. With contentLibrary, the name
                  or ID of an item there.
                maxLength: 2048
                type: string
              thumbprint:
                description: >-
                  The SHA-1 or SHA-256 digest of the vCenter's certificate. Defaults to the
                  VSphereCluster's.
                maxLength: 1024
                type: string
            required:
            - template
            - network
            type: object
          status:
            properties:
              addresses:
                description: The addresses of all its network cards.
                items:
                  type: string
                type: array
              cloneMode:
                description: linkedClone or fullClone.
                type: string
              computeCluster:
                description: "For a control-plane VM with failure domains: the ID of the compute cluster on which it needs a cluster module."
                type: string
              conditions:
                description: The object's state, in the older form.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    severity:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - lastTransitionTime
                  - status
                  - type
                  type: object
                type: array
              failedTask:
                description: The last task that failed, until the VM is up.
                properties:
                  count:
                    description: How often that step has failed.
                    format: int32
                    type: integer
                  error:
                    description: What the infrastructure said.
                    type: string
                  generation:
                    description: The generation that it failed for. A later one is tried at once.
                    format: int64
                    type: integer
                  retryAt:
                    description: When the step is tried again.
                    format: date-time
                    type: string
                  step:
                    description: What it was to do.
                    type: string
                required:
                - step
                - error
                - count
                - retryAt
                - generation
                type: object
              failureMessage:
                description: That failure in full.
                type: string
              failureReason:
                description: A terminal failure that an older controller recorded, in one word.
                type: string
              host:
                description: The ESXi host that runs it.
                type: string
              moduleUUID:
                description: The cluster module that it is in.
                type: string
              network:
                description: Its network cards.
                items:
                  description: One network card, as vCenter and the guest report it.
                  properties:
                    connected:
                      description: Whether it is connected.
                      type: boolean
                    ipAddrs:
                      description: Its routable addresses.
                      items:
                        type: string
                      type: array
                    macAddr:
                      description: Its MAC address.
                      type: string
                    networkName:
                      description: The network that it is on.
                      type: string
                  required:
                  - macAddr
                  type: object
                type: array
              possibleCloneTasks:
                description: "After a clone request whose answer was lost: the tasks that it may have started."
                items:
                  type: string
                type: array
              ready:
                description: Whether the VM has ever been up with an address.
                type: boolean
              retryAfter:
                description: When the step whose task failed is tried again.
                format: date-time
                type: string
              snapshot:
                description: The ID of the snapshot behind a linked clone.
                type: string
              taskRef:
                description: The vCenter task that was last started for it, until that has been dealt with.
                type: string
              v1beta2:
                properties:
                  conditions:
                    description: The object's state, with Ready as its summary.
                    items:
                      properties:
                        lastTransitionTime:
                          format: date-time
                          type: string
                        message:
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: The cause in one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
              vmRef:
                description: Its reference in vCenter, such as VirtualMachine:vm-42.
                type: string
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
