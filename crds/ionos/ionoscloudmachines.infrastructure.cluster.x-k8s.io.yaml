---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    wasm.cluster.x-k8s.io/unique-id: spec.providerID
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: ionos
  name: ionoscloudmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ionoscloud
    kind: IonosCloudMachine
    listKind: IonosCloudMachineList
    plural: ionoscloudmachines
    shortNames:
    - icm
    singular: ionoscloudmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.machineNetworkInfo.nicInfo[*].ipv4Addresses
      name: IPv4 Addresses
      type: string
    - jsonPath: .status.machineNetworkInfo.nicInfo[*].networkID
      name: Machine Connected Networks
      type: string
    - jsonPath: .status.machineNetworkInfo.nicInfo[*].ipv6Addresses
      name: IPv6 Addresses
      priority: 10
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.v1beta2.conditions[?(@.type=="Paused")].status
      name: Paused
      type: string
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
            description: One server. Changing this does not change a server that exists.
            properties:
              additionalNetworks:
                description: Further NICs, in order.
                items:
                  properties:
                    dhcp:
                      default: true
                      description: Whether the NIC is configured by DHCP.
                      type: boolean
                    ipv4PoolRef:
                      description: Takes the NIC's IPv4 address from this pool rather than from the cloud.
                      properties:
                        apiGroup:
                          description: Always ipam.cluster.x-k8s.io.
                          pattern: ^ipam\.cluster\.x-k8s\.io$
                          type: string
                        kind:
                          description: InClusterIPPool or GlobalInClusterIPPool.
                          pattern: ^(InClusterIPPool|GlobalInClusterIPPool)$
                          type: string
                        name:
                          description: The pool's name.
                          minLength: 1
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                      - message: needs apiGroup ipam.cluster.x-k8s.io
                        rule: has(self.apiGroup)
                    ipv6PoolRef:
                      description: Takes the NIC's IPv6 address from this pool rather than from the cloud.
                      properties:
                        apiGroup:
                          description: Always ipam.cluster.x-k8s.io.
                          pattern: ^ipam\.cluster\.x-k8s\.io$
                          type: string
                        kind:
                          description: InClusterIPPool or GlobalInClusterIPPool.
                          pattern: ^(InClusterIPPool|GlobalInClusterIPPool)$
                          type: string
                        name:
                          description: The pool's name.
                          minLength: 1
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                      - message: needs apiGroup ipam.cluster.x-k8s.io
                        rule: has(self.apiGroup)
                    networkID:
                      description: The LAN, which must exist.
                      format: int32
                      minimum: 1
                      type: integer
                    vnet:
                      description: The cloud's vnet for the NIC.
                      type: string
                  required:
                  - networkID
                  type: object
                type: array
              availabilityZone:
                default: AUTO
                description: >-
                  The zone that runs it. AUTO leaves that to the cluster's failureDomains or,
                  without any, to the cloud.
                enum:
                - AUTO
                - ZONE_1
                - ZONE_2
                type: string
              cpuFamily:
                description: >-
                  The processor of an ENTERPRISE server, such as AMD_EPYC. By default the cloud
                  chooses.
                type: string
              datacenterID:
                description: The datacenter, which must exist.
                format: uuid
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              disk:
                description: Its boot volume.
                properties:
                  availabilityZone:
                    default: AUTO
                    description: >-
                      The zone that stores it. With AUTO, an HDD follows a server that is placed by
                      the cluster's failureDomains.
                    enum:
                    - AUTO
                    - ZONE_1
                    - ZONE_2
                    - ZONE_3
                    type: string
                  diskType:
                    default: HDD
                    description: The kind of storage.
                    enum:
                    - HDD
                    - SSD Standard
                    - SSD Premium
                    type: string
                  image:
                    description: What it starts as a copy of.
                    properties:
                      id:
                        description: An image's ID. It wins over the selector.
                        type: string
                      selector:
                        description: Finds an image by its labels, in the datacenter's location.
                        properties:
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that the image must all have.
                            minProperties: 1
                            type: object
                          resolutionPolicy:
                            default: Exact
                            description: Whether several matches are an error (Exact), or the latest is taken (Newest).
                            enum:
                            - Exact
                            - Newest
                            type: string
                          useMachineVersion:
                            default: true
                            description: Whether the image's name must contain the Machine's Kubernetes version.
                            type: boolean
                        required:
                        - matchLabels
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: needs an id or a selector
                      rule: has(self.selector) || (has(self.id) && size(self.id) > 0)
                  name:
                    description: "Not used: the volume is named after the machine."
                    type: string
                  sizeGB:
                    default: 20
                    description: Its size.
                    format: int64
                    minimum: 10
                    type: integer
                required:
                - image
                type: object
              failoverIP:
                description: >-
                  A reserved address that a worker shares with others, or AUTO to reserve one for
                  its MachineDeployment.
                pattern: >-
                  ^(AUTO|((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))$
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              ipv4PoolRef:
                description: Takes the NIC's IPv4 address from this pool rather than from the cloud.
                properties:
                  apiGroup:
                    description: Always ipam.cluster.x-k8s.io.
                    pattern: ^ipam\.cluster\.x-k8s\.io$
                    type: string
                  kind:
                    description: InClusterIPPool or GlobalInClusterIPPool.
                    pattern: ^(InClusterIPPool|GlobalInClusterIPPool)$
                    type: string
                  name:
                    description: The pool's name.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: needs apiGroup ipam.cluster.x-k8s.io
                  rule: has(self.apiGroup)
              ipv6PoolRef:
                description: Takes the NIC's IPv6 address from this pool rather than from the cloud.
                properties:
                  apiGroup:
                    description: Always ipam.cluster.x-k8s.io.
                    pattern: ^ipam\.cluster\.x-k8s\.io$
                    type: string
                  kind:
                    description: InClusterIPPool or GlobalInClusterIPPool.
                    pattern: ^(InClusterIPPool|GlobalInClusterIPPool)$
                    type: string
                  name:
                    description: The pool's name.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: needs apiGroup ipam.cluster.x-k8s.io
                  rule: has(self.apiGroup)
              memoryMB:
                default: 3072
                description: Its memory, in whole GiB.
                format: int32
                minimum: 2048
                multipleOf: 1024
                type: integer
              networkID:
                description: An existing public LAN for the primary NIC, in place of the cluster's own.
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              numCores:
                default: 1
                description: How many cores it has.
                format: int32
                minimum: 1
                type: integer
              providerID:
                description: Identifies the server, as its Node does. The provider sets it.
                type: string
              type:
                default: ENTERPRISE
                description: Dedicated cores (ENTERPRISE) or shared ones (VCPU).
                enum:
                - ENTERPRISE
                - VCPU
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
            required:
            - datacenterID
            - disk
            type: object
            x-kubernetes-validations:
            - message: networkID cannot be removed
              rule: has(self.networkID) || !has(oldSelf.networkID)
            - message: type VCPU takes no cpuFamily
              rule: "!(self.type == 'VCPU' && has(self.cpuFamily))"
          status:
            description: What is known of a server.
            properties:
              addresses:
                description: The server's addresses.
                items:
                  properties:
                    address:
                      description: The address or name.
                      maxLength: 256
                      minLength: 1
                      type: string
                    type:
                      enum:
                      - Hostname
                      - InternalIP
                      - ExternalIP
                      - InternalDNS
                      - ExternalDNS
                      type: string
                  required:
                  - type
                  - address
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: The machine's state.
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
              currentRequest:
                description: The last write for this machine.
                properties:
                  failures:
                    description: How many requests for this purpose have failed in a row.
                    format: int32
                    minimum: 0
                    type: integer
                  message:
                    description: Why the last of them failed.
                    type: string
                  method:
                    description: Its HTTP method.
                    type: string
                  purpose:
                    description: What it is for.
                    type: string
                  requestPath:
                    description: The URL that tells how it is going.
                    type: string
                  since:
                    description: When it was sent or found to be done. If it has failed, when it is sent again.
                    format: date-time
                    type: string
                  state:
                    description: How it was going when this was written.
                    enum:
                    - QUEUED
                    - RUNNING
                    - DONE
                    - FAILED
                    type: string
                required:
                - method
                - requestPath
                type: object
              failureDomain:
                description: The failure domain that the server is in.
                maxLength: 256
                minLength: 1
                type: string
              failureMessage:
                description: The same, in full.
                type: string
              failureReason:
                description: >-
                  If set, the machine is left alone until it is deleted. The provider never sets
                  it.
                type: string
              initialization:
                properties:
                  provisioned:
                    description: True once the infrastructure has been ready. It stays true.
                    type: boolean
                type: object
              location:
                description: The datacenter's location, once it was needed.
                type: string
              machineNetworkInfo:
                description: The server's NICs, as last seen.
                properties:
                  nicInfo:
                    description: One entry for each NIC.
                    items:
                      properties:
                        ipv4Addresses:
                          description: Its IPv4 addresses.
                          items:
                            type: string
                          type: array
                        ipv6Addresses:
                          description: Its IPv6 addresses.
                          items:
                            type: string
                          type: array
                        networkID:
                          description: Its LAN; 0 until the server exists.
                          format: int32
                          minimum: 0
                          type: integer
                        primary:
                          description: Whether it is the primary NIC.
                          type: boolean
                      required:
                      - networkID
                      - primary
                      type: object
                    type: array
                type: object
              ready:
                description: Whether the server has been ready.
                type: boolean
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
