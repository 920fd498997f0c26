---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1alpha2
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: capmox
  name: proxmoxmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - proxmox
    kind: ProxmoxMachineTemplate
    listKind: ProxmoxMachineTemplateList
    plural: proxmoxmachinetemplates
    shortNames:
    - pmt
    singular: proxmoxmachinetemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha2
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
            description: The pattern from which Cluster API makes objects.
            properties:
              template:
                description: What each new object starts as.
                properties:
                  metadata:
                    description: Its labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  spec:
                    description: Its spec.
                    properties:
                      allowedNodes:
                        description: >-
                          The nodes that the scheduler may choose from. Replaces the ProxmoxCluster's
                          list.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                      checks:
                        description: What the machine waits for before it is ready.
                        properties:
                          skipCloudInitStatus:
                            description: >-
                              Does not wait for cloud-init to finish. Guests without cloud-init, such as
                              Flatcar and Talos, need this.
                            type: boolean
                          skipQemuGuestAgent:
                            description: Waits neither for the QEMU guest agent nor for cloud-init.
                            type: boolean
                        type: object
                      description:
                        description: >-
                          The notes that Proxmox shows for the VM. The provider adds a last line that
                          names the machine.
                        type: string
                      disks:
                        description: The disks to grow.
                        properties:
                          bootVolume:
                            description: The disk that the guest boots from. It cannot be changed.
                            properties:
                              disk:
                                description: Its key in the template, such as scsi0.
                                minLength: 1
                                type: string
                              sizeGb:
                                description: Its size in GiB. That must not be less than the template's.
                                format: int32
                                minimum: 5
                                type: integer
                            required:
                            - disk
                            - sizeGb
                            type: object
                        type: object
                      format:
                        description: The format of a full clone's disks.
                        enum:
                        - raw
                        - qcow2
                        - vmdk
                        type: string
                      full:
                        default: true
                        description: Whether the clone gets disks of its own. False makes a linked clone.
                        type: boolean
                      memoryMiB:
                        description: Memory in MiB. By default, the template's.
                        format: int32
                        minimum: 0
                        multipleOf: 8
                        type: integer
                      metadataSettings:
                        description: What the guest is told about itself.
                        properties:
                          providerIDInjection:
                            description: Adds provider-id to the guest's meta-data.
                            type: boolean
                        required:
                        - providerIDInjection
                        type: object
                      network:
                        description: The network devices, and the guest's addresses and routes.
                        properties:
                          networkDevices:
                            description: >-
                              The devices net0, net1 and so on. In the guest they are eth0, eth1 and so on,
                              in the order of this list.
                            items:
                              properties:
                                bridge:
                                  description: The bridge or SDN VNet that it is plugged into. By default, the template's.
                                  minLength: 1
                                  type: string
                                defaultIPv4:
                                  description: >-
                                    Whether it gets an address from the cluster's IPv4 pool. By default, the first
                                    device does.
                                  type: boolean
                                defaultIPv6:
                                  description: >-
                                    Whether it gets an address from the cluster's IPv6 pool. By default, the first
                                    device does.
                                  type: boolean
                                dnsServers:
                                  description: Its name servers. By default, the zone's or the cluster's.
                                  items:
                                    type: string
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-type: set
                                ipPoolRef:
                                  description: Further pools, each of which gives it one address.
                                  items:
                                    properties:
                                      apiGroup:
                                        description: Always ipam.cluster.x-k8s.io.
                                        pattern: ^ipam\.cluster\.x-k8s\.io$
                                        type: string
                                      kind:
                                        description: InClusterIPPool or GlobalInClusterIPPool.
                                        pattern: ^(Global)?InClusterIPPool$
                                        type: string
                                      name:
                                        description: The pool's name.
                                        type: string
                                    required:
                                    - kind
                                    - name
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  type: array
                                linkMtu:
                                  description: Its MTU in the guest, at least 1280.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                  x-kubernetes-validations:
                                  - message: this is no valid MTU
                                    rule: self == 1 || (self >= 576 && self <= 65520)
                                model:
                                  default: virtio
                                  description: The emulated card.
                                  enum:
                                  - e1000
                                  - virtio
                                  - rtl8139
                                  - vmxnet3
                                  type: string
                                mtu:
                                  description: "Its MTU in Proxmox: at least 1280, or 1 to take the bridge's."
                                  format: int32
                                  minimum: 0
                                  type: integer
                                  x-kubernetes-validations:
                                  - message: this is no valid MTU
                                    rule: self == 1 || (self >= 576 && self <= 65520)
                                name:
                                  default: net0
                                  description: Its key in the VM's configuration.
                                  pattern: ^net[0-9]+$
                                  type: string
                                queues:
                                  description: Packet queues.
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                                routes:
                                  description: Static routes.
                                  items:
                                    properties:
                                      is6:
                                        description: Whether default or all means IPv6. It is needed if there is no via.
                                        type: boolean
                                      metric:
                                        description: Lower is preferred.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      table:
                                        description: The routing table. By default, the VRF's or the main one.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: "The destination: an address, a CIDR block, or default or all for every address."
                                        type: string
                                      via:
                                        description: The next hop.
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                                routingPolicy:
                                  description: Rules that choose a routing table.
                                  items:
                                    properties:
                                      from:
                                        description: The sources that it covers, in the same form.
                                        type: string
                                      is6:
                                        description: >-
                                          Whether default or all means IPv6. It is needed if the rule has no other
                                          address.
                                        type: boolean
                                      priority:
                                        description: Lower comes first.
                                        format: int64
                                        maximum: 4294967295
                                        minimum: 0
                                        type: integer
                                        x-kubernetes-validations:
                                        - message: this priority belongs to the kernel
                                          rule: self > 0 && self != 32765 && self != 32766
                                      table:
                                        description: The routing table to use. A VRF's rules use its own.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: "The destinations that it covers: an address, a CIDR block, or default or all for every address."
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                                vlan:
                                  description: Its VLAN.
                                  format: int32
                                  maximum: 4094
                                  minimum: 1
                                  type: integer
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          vrfs:
                            description: Virtual routing and forwarding domains in the guest.
                            items:
                              properties:
                                interfaces:
                                  description: The network devices that belong to it, such as net1.
                                  items:
                                    pattern: ^net[0-9]+$
                                    type: string
                                  type: array
                                name:
                                  description: The name of its device in the guest.
                                  minLength: 3
                                  type: string
                                routes:
                                  description: Static routes.
                                  items:
                                    properties:
                                      is6:
                                        description: Whether default or all means IPv6. It is needed if there is no via.
                                        type: boolean
                                      metric:
                                        description: Lower is preferred.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      table:
                                        description: The routing table. By default, the VRF's or the main one.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: "The destination: an address, a CIDR block, or default or all for every address."
                                        type: string
                                      via:
                                        description: The next hop.
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                                routingPolicy:
                                  description: Rules that choose a routing table.
                                  items:
                                    properties:
                                      from:
                                        description: The sources that it covers, in the same form.
                                        type: string
                                      is6:
                                        description: >-
                                          Whether default or all means IPv6. It is needed if the rule has no other
                                          address.
                                        type: boolean
                                      priority:
                                        description: Lower comes first.
                                        format: int64
                                        maximum: 4294967295
                                        minimum: 0
                                        type: integer
                                        x-kubernetes-validations:
                                        - message: this priority belongs to the kernel
                                          rule: self > 0 && self != 32765 && self != 32766
                                      table:
                                        description: The routing table to use. A VRF's rules use its own.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: "The destinations that it covers: an address, a CIDR block, or default or all for every address."
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                                table:
                                  description: Its routing table.
                                  format: int32
                                  minimum: 1
                                  type: integer
                                  x-kubernetes-validations:
                                  - message: tables 254 and 255 belong to the kernel
                                    rule: self < 254 || self > 255
                              required:
                              - name
                              - table
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          zone:
                            description: The entry of the ProxmoxCluster's zoneConfig that gives the default addresses.
                            pattern: ^[a-z0-9A-Z](?:[a-z0-9A-Z-_.]{0,61}[a-z0-9A-Z])?$
                            type: string
                        required:
                        - networkDevices
                        type: object
                      numCores:
                        description: Cores in each socket. By default, the template's.
                        format: int32
                        minimum: 1
                        type: integer
                      numSockets:
                        description: Processor sockets. By default, the template's.
                        format: int32
                        minimum: 1
                        type: integer
                      pool:
                        description: The resource pool that the VM joins.
                        type: string
                      providerID:
                        description: proxmox:// and the UUID in the VM's SMBIOS settings. The provider sets it.
                        pattern: ^proxmox://[a-fA-F0-9]{8}(-[a-fA-F0-9]{4}){3}-[a-fA-F0-9]{12}$
                        type: string
                      snapName:
                        description: The snapshot to clone.
                        type: string
                      sourceNode:
                        description: The node that has that template.
                        minLength: 1
                        type: string
                      storage:
                        description: The storage for a full clone's disks. By default, the template's.
                        type: string
                      tags:
                        description: Tags for the VM, besides the template's. They cannot be changed.
                        items:
                          pattern: ^(?i)[a-z0-9_][a-z0-9_\-\+\.]*$
                          type: string
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: set
                      templateID:
                        description: The ID of the VM template to clone. It goes with sourceNode.
                        format: int32
                        minimum: 0
                        type: integer
                      templateSelector:
                        description: Finds the VM template by its tags instead.
                        properties:
                          matchPolicy:
                            default: exact
                            description: >-
                              exact allows the template no further tags, uniqueSubset any, and bestSubset
                              takes the one with the fewest.
                            enum:
                            - exact
                            - uniqueSubset
                            - bestSubset
                            type: string
                          matchTags:
                            description: Tags that the template must all have, in any letter case.
                            items:
                              pattern: ^(?i)[a-z0-9_][a-z0-9_\-\+\.]*$
                              type: string
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: set
                        required:
                        - matchTags
                        type: object
                      virtualMachineID:
                        description: >-
                          The VM's ID. The provider sets it. If you do, a VM with that ID and the
                          machine's name is taken over.
                        format: int64
                        type: integer
                      vmIDRange:
                        description: >-
                          The IDs to choose the lowest free one from. By default, the VM gets Proxmox's
                          next.
                        properties:
                          end:
                            description: The last ID.
                            format: int64
                            maximum: 999999999
                            minimum: 100
                            type: integer
                          start:
                            description: The first ID.
                            format: int64
                            maximum: 999999999
                            minimum: 100
                            type: integer
                        required:
                        - start
                        - end
                        type: object
                        x-kubernetes-validations:
                        - message: end must not be less than start
                          rule: self.end >= self.start
                    required:
                    - network
                    type: object
                    x-kubernetes-validations:
                    - message: "format and storage need full: true"
                      rule: self.full || !(has(self.format) || has(self.storage))
                required:
                - spec
                type: object
            required:
            - template
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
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
            description: The pattern from which Cluster API makes objects.
            properties:
              template:
                description: What each new object starts as.
                properties:
                  metadata:
                    description: Its labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  spec:
                    description: Its spec.
                    properties:
                      allowedNodes:
                        description: >-
                          The nodes that the scheduler may choose from. Replaces the ProxmoxCluster's
                          list.
                        items:
                          type: string
                        type: array
                      checks:
                        description: What the machine waits for before it is ready.
                        properties:
                          skipCloudInitStatus:
                            description: >-
                              Does not wait for cloud-init to finish. Guests without cloud-init, such as
                              Flatcar and Talos, need this.
                            type: boolean
                          skipQemuGuestAgent:
                            description: Waits neither for the QEMU guest agent nor for cloud-init.
                            type: boolean
                        type: object
                      description:
                        description: >-
                          The notes that Proxmox shows for the VM. The provider adds a last line that
                          names the machine.
                        type: string
                      disks:
                        description: The disks to grow.
                        properties:
                          bootVolume:
                            description: The disk that the guest boots from. It cannot be changed.
                            properties:
                              disk:
                                description: Its key in the template, such as scsi0.
                                minLength: 1
                                type: string
                              sizeGb:
                                description: Its size in GiB. That must not be less than the template's.
                                format: int32
                                minimum: 5
                                type: integer
                            required:
                            - disk
                            - sizeGb
                            type: object
                        type: object
                      format:
                        description: The format of a full clone's disks.
                        enum:
                        - raw
                        - qcow2
                        - vmdk
                        type: string
                      full:
                        default: true
                        description: Whether the clone gets disks of its own. False makes a linked clone.
                        type: boolean
                      memoryMiB:
                        description: Memory in MiB. By default, the template's.
                        format: int32
                        minimum: 0
                        multipleOf: 8
                        type: integer
                      metadataSettings:
                        description: What the guest is told about itself.
                        properties:
                          providerIDInjection:
                            description: Adds provider-id to the guest's meta-data.
                            type: boolean
                        type: object
                      network:
                        description: The network devices, and the guest's addresses and routes.
                        properties:
                          additionalDevices:
                            description: The devices net1, net2 and so on.
                            items:
                              properties:
                                bridge:
                                  description: The bridge or SDN VNet that it is plugged into. By default, the template's.
                                  minLength: 1
                                  type: string
                                dnsServers:
                                  description: Its name servers. By default, the zone's or the cluster's.
                                  items:
                                    type: string
                                  minItems: 1
                                  type: array
                                ipv4PoolRef:
                                  description: A pool that gives it an IPv4 address.
                                  properties:
                                    apiGroup:
                                      description: Always ipam.cluster.x-k8s.io.
                                      pattern: ^ipam\.cluster\.x-k8s\.io$
                                      type: string
                                    kind:
                                      description: InClusterIPPool or GlobalInClusterIPPool.
                                      pattern: ^(Global)?InClusterIPPool$
                                      type: string
                                    name:
                                      description: The pool's name.
                                      type: string
                                  required:
                                  - kind
                                  - name
                                  type: object
                                  x-kubernetes-map-type: atomic
                                ipv6PoolRef:
                                  description: A pool that gives it an IPv6 address.
                                  properties:
                                    apiGroup:
                                      description: Always ipam.cluster.x-k8s.io.
                                      pattern: ^ipam\.cluster\.x-k8s\.io$
                                      type: string
                                    kind:
                                      description: InClusterIPPool or GlobalInClusterIPPool.
                                      pattern: ^(Global)?InClusterIPPool$
                                      type: string
                                    name:
                                      description: The pool's name.
                                      type: string
                                  required:
                                  - kind
                                  - name
                                  type: object
                                  x-kubernetes-map-type: atomic
                                linkMtu:
                                  description: Its MTU in the guest, at least 1280.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                  x-kubernetes-validations:
                                  - message: this is no valid MTU
                                    rule: self == 1 || (self >= 576 && self <= 65520)
                                model:
                                  default: virtio
                                  description: The emulated card.
                                  enum:
                                  - e1000
                                  - virtio
                                  - rtl8139
                                  - vmxnet3
                                  type: string
                                mtu:
                                  description: "Its MTU in Proxmox: at least 1280, or 1 to take the bridge's."
                                  format: int32
                                  minimum: 0
                                  type: integer
                                  x-kubernetes-validations:
                                  - message: this is no valid MTU
                                    rule: self == 1 || (self >= 576 && self <= 65520)
                                name:
                                  description: Its key in the VM's configuration.
                                  pattern: ^net[1-9][0-9]*$
                                  type: string
                                routes:
                                  description: Static routes.
                                  items:
                                    properties:
                                      metric:
                                        description: Lower is preferred.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      table:
                                        description: The routing table. By default, the VRF's or the main one.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: "The destination: an address, a CIDR block, or default or all for every address."
                                        type: string
                                      via:
                                        description: The next hop.
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                                routingPolicy:
                                  description: Rules that choose a routing table.
                                  items:
                                    properties:
                                      from:
                                        description: The sources that it covers, in the same form.
                                        type: string
                                      priority:
                                        description: Lower comes first.
                                        format: int64
                                        maximum: 4294967295
                                        minimum: 0
                                        type: integer
                                        x-kubernetes-validations:
                                        - message: this priority belongs to the kernel
                                          rule: self > 0 && self != 32765 && self != 32766
                                      table:
                                        description: The routing table to use. A VRF's rules use its own.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: "The destinations that it covers: an address, a CIDR block, or default or all for every address."
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                                vlan:
                                  description: Its VLAN.
                                  format: int32
                                  maximum: 4094
                                  minimum: 1
                                  type: integer
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          default:
                            description: The device net0, which gets the cluster's addresses.
                            properties:
                              bridge:
                                description: The bridge or SDN VNet that it is plugged into. By default, the template's.
                                minLength: 1
                                type: string
                              dnsServers:
                                description: Its name servers. By default, the zone's or the cluster's.
                                items:
                                  type: string
                                minItems: 1
                                type: array
                              ipv4PoolRef:
                                description: A pool that gives it an IPv4 address.
                                properties:
                                  apiGroup:
                                    description: Always ipam.cluster.x-k8s.io.
                                    pattern: ^ipam\.cluster\.x-k8s\.io$
                                    type: string
                                  kind:
                                    description: InClusterIPPool or GlobalInClusterIPPool.
                                    pattern: ^(Global)?InClusterIPPool$
                                    type: string
                                  name:
                                    description: The pool's name.
                                    type: string
                                required:
                                - kind
                                - name
                                type: object
                                x-kubernetes-map-type: atomic
                              ipv6PoolRef:
                                description: A pool that gives it an IPv6 address.
                                properties:
                                  apiGroup:
                                    description: Always ipam.cluster.x-k8s.io.
                                    pattern: ^ipam\.cluster\.x-k8s\.io$
                                    type: string
                                  kind:
                                    description: InClusterIPPool or GlobalInClusterIPPool.
                                    pattern: ^(Global)?InClusterIPPool$
                                    type: string
                                  name:
                                    description: The pool's name.
                                    type: string
                                required:
                                - kind
                                - name
                                type: object
                                x-kubernetes-map-type: atomic
                              model:
                                default: virtio
                                description: The emulated card.
                                enum:
                                - e1000
                                - virtio
                                - rtl8139
                                - vmxnet3
                                type: string
                              mtu:
                                description: "Its MTU in Proxmox: at least 1280, or 1 to take the bridge's."
                                format: int32
                                minimum: 0
                                type: integer
                                x-kubernetes-validations:
                                - message: this is no valid MTU
                                  rule: self == 1 || (self >= 576 && self <= 65520)
                              vlan:
                                description: Its VLAN.
                                format: int32
                                maximum: 4094
                                minimum: 1
                                type: integer
                            type: object
                          vrfs:
                            description: Virtual routing and forwarding domains in the guest.
                            items:
                              properties:
                                interfaces:
                                  description: The network devices that belong to it, such as net1.
                                  items:
                                    pattern: ^net[0-9]+$
                                    type: string
                                  type: array
                                name:
                                  description: The name of its device in the guest.
                                  minLength: 3
                                  type: string
                                routes:
                                  description: Static routes.
                                  items:
                                    properties:
                                      metric:
                                        description: Lower is preferred.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      table:
                                        description: The routing table. By default, the VRF's or the main one.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: "The destination: an address, a CIDR block, or default or all for every address."
                                        type: string
                                      via:
                                        description: The next hop.
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                                routingPolicy:
                                  description: Rules that choose a routing table.
                                  items:
                                    properties:
                                      from:
                                        description: The sources that it covers, in the same form.
                                        type: string
                                      priority:
                                        description: Lower comes first.
                                        format: int64
                                        maximum: 4294967295
                                        minimum: 0
                                        type: integer
                                        x-kubernetes-validations:
                                        - message: this priority belongs to the kernel
                                          rule: self > 0 && self != 32765 && self != 32766
                                      table:
                                        description: The routing table to use. A VRF's rules use its own.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: "The destinations that it covers: an address, a CIDR block, or default or all for every address."
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                                table:
                                  description: Its routing table.
                                  format: int32
                                  minimum: 1
                                  type: integer
                                  x-kubernetes-validations:
                                  - message: tables 254 and 255 belong to the kernel
                                    rule: self < 254 || self > 255
                              required:
                              - name
                              - table
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                        type: object
                      numCores:
                        description: Cores in each socket. By default, the template's.
                        format: int32
                        minimum: 1
                        type: integer
                      numSockets:
                        description: Processor sockets. By default, the template's.
                        format: int32
                        minimum: 1
                        type: integer
                      pool:
                        description: The resource pool that the VM joins.
                        type: string
                      providerID:
                        description: proxmox:// and the UUID in the VM's SMBIOS settings. The provider sets it.
                        type: string
                      snapName:
                        description: The snapshot to clone.
                        type: string
                      sourceNode:
                        description: The node that has that template.
                        minLength: 1
                        type: string
                      storage:
                        description: The storage for a full clone's disks. By default, the template's.
                        type: string
                      tags:
                        description: Tags for the VM, besides the template's. They cannot be changed.
                        items:
                          pattern: ^(?i)[a-z0-9_][a-z0-9_\-\+\.]*$
                          type: string
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: set
                      target:
                        description: The node for the VM. It replaces allowedNodes.
                        type: string
                      templateID:
                        description: The ID of the VM template to clone. It goes with sourceNode.
                        format: int32
                        minimum: 0
                        type: integer
                      templateSelector:
                        description: Finds the VM template by its tags instead.
                        properties:
                          matchPolicy:
                            default: exact
                            description: >-
                              exact allows the template no further tags, uniqueSubset any, and bestSubset
                              takes the one with the fewest.
                            enum:
                            - exact
                            - uniqueSubset
                            - bestSubset
                            type: string
                          matchTags:
                            description: Tags that the template must all have, in any letter case.
                            items:
                              pattern: ^(?i)[a-z0-9_][a-z0-9_\-\+\.]*$
                              type: string
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: set
                        required:
                        - matchTags
                        type: object
                      virtualMachineID:
                        description: >-
                          The VM's ID. The provider sets it. If you do, a VM with that ID and the
                          machine's name is taken over.
                        format: int64
                        type: integer
                      vmIDRange:
                        description: >-
                          The IDs to choose the lowest free one from. By default, the VM gets Proxmox's
                          next.
                        properties:
                          end:
                            description: The last ID.
                            format: int64
                            maximum: 999999999
                            minimum: 100
                            type: integer
                          start:
                            description: The first ID.
                            format: int64
                            maximum: 999999999
                            minimum: 100
                            type: integer
                        required:
                        - start
                        - end
                        type: object
                        x-kubernetes-validations:
                        - message: end must not be less than start
                          rule: self.end >= self.start
                    type: object
                    x-kubernetes-validations:
                    - message: "format and storage need full: true"
                      rule: self.full || !(has(self.format) || has(self.storage))
                required:
                - spec
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: false
