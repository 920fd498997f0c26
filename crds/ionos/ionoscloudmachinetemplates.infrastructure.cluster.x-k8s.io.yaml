---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: ionos
  name: ionoscloudmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ionoscloud
    kind: IonosCloudMachineTemplate
    listKind: IonosCloudMachineTemplateList
    plural: ionoscloudmachinetemplates
    singular: ionoscloudmachinetemplate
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
                required:
                - spec
                type: object
            required:
            - template
            type: object
          status:
            properties:
              capacity:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  x-kubernetes-int-or-string: true
                description: What one machine offers, for scaling from zero.
                type: object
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
              nodeInfo:
                description: What one machine runs, for scaling from zero.
                properties:
                  architecture:
                    enum:
                    - amd64
                    - arm64
                    - s390x
                    - ppc64le
                    type: string
                  operatingSystem:
                    type: string
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
