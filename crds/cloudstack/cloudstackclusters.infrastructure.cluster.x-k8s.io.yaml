---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta1: v1beta3
    cluster.x-k8s.io/v1beta2: v1beta4
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: cloudstack
  name: cloudstackclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - cloudstack
    kind: CloudStackCluster
    listKind: CloudStackClusterList
    plural: cloudstackclusters
    singular: cloudstackcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Paused")].status
      name: Paused
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta3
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
            description: The places in CloudStack where a cluster's machines may run.
            properties:
              controlPlaneEndpoint:
                description: >-
                  Where the API server is reached. On an isolated network, an empty host is given
                  a free public address.
                properties:
                  host:
                    description: Its address. On an isolated network, one of the zone's public addresses.
                    type: string
                  port:
                    description: Its port. On an isolated network, 0 stands for 6443.
                    format: int32
                    maximum: 65535
                    minimum: 0
                    type: integer
                type: object
              failureDomains:
                description: The places. Removing one moves its machines to the others, one at a time.
                items:
                  description: A zone and a network, with the credentials to use there.
                  properties:
                    account:
                      description: >-
                        The account to act as, with the keys of one of its users. By default the
                        Secret's own.
                      type: string
                    acsEndpoint:
                      description: >-
                        The Secret with the keys api-url, api-key, secret-key and, optionally,
                        verify-ssl.
                      properties:
                        name:
                          description: The Secret's name.
                          type: string
                        namespace:
                          description: Its namespace. By default the object's own.
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    domain:
                      description: The path of that account's domain, such as ROOT/tenants.
                      type: string
                    name:
                      description: Its name, unique in the cluster.
                      type: string
                    project:
                      description: The name of the project that holds the resources.
                      type: string
                    zone:
                      description: The zone and its network.
                      properties:
                        id:
                          description: The zone's ID, if it has no name or the name is not found.
                          type: string
                        name:
                          description: The zone's name.
                          type: string
                        network:
                          description: The machines' first network.
                          properties:
                            gateway:
                              description: The gateway of a network that is created.
                              type: string
                            id:
                              description: The network's ID, if the name is empty, not found or ambiguous.
                              type: string
                            name:
                              description: >-
                                The network's name. If the zone has none of that name, an isolated network is
                                created.
                              type: string
                            netmask:
                              description: The netmask of a network that is created.
                              type: string
                            offering:
                              description: >-
                                The name of the offering for a network that is created. By default CloudStack's
                                own for such networks.
                              type: string
                            routingMode:
                              description: "Its routing mode as CloudStack reports it: Static or Dynamic for a routed network."
                              type: string
                            type:
                              description: Its type as CloudStack reports it, such as Isolated or Shared.
                              type: string
                            vpc:
                              description: The VPC in which the network is created as a tier.
                              properties:
                                cidr:
                                  description: The address range of a VPC that is created.
                                  type: string
                                id:
                                  description: The ID of an existing VPC.
                                  type: string
                                name:
                                  description: The VPC's name. If the zone has none of that name, it is created.
                                  type: string
                                offering:
                                  description: >-
                                    The name of the offering for a VPC that is created. By default "Default VPC
                                    offering".
                                  type: string
                              type: object
                          required:
                          - name
                          type: object
                      required:
                      - network
                      type: object
                  required:
                  - name
                  - zone
                  - acsEndpoint
                  type: object
                type: array
              syncWithACS:
                description: >-
                  Whether to list the cluster in CloudStack's Kubernetes service, with its VMs.
                  It needs CloudStack 4.19.
                type: boolean
            required:
            - failureDomains
            type: object
          status:
            properties:
              cloudStackClusterId:
                description: The cluster's ID in CloudStack's Kubernetes service.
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
              failureDomains:
                additionalProperties:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: MetaHashName is the name of its CloudStackFailureDomain.
                      type: object
                    controlPlane:
                      description: Whether control-plane machines may run there.
                      type: boolean
                  type: object
                description: The failure domains, by name.
                type: object
              initialization:
                properties:
                  provisioned:
                    description: True once the infrastructure has been ready. It stays true.
                    type: boolean
                type: object
              ready:
                description: Whether machines can be created.
                type: boolean
            required:
            - ready
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Paused")].status
      name: Paused
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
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
            description: The places in CloudStack where a cluster's machines may run.
            properties:
              controlPlaneEndpoint:
                description: >-
                  Where the API server is reached. On an isolated network, an empty host is given
                  a free public address.
                properties:
                  host:
                    description: Its address. On an isolated network, one of the zone's public addresses.
                    type: string
                  port:
                    description: Its port. On an isolated network, 0 stands for 6443.
                    format: int32
                    maximum: 65535
                    minimum: 0
                    type: integer
                type: object
              failureDomains:
                description: The places. Removing one moves its machines to the others, one at a time.
                items:
                  description: A zone and a network, with the credentials to use there.
                  properties:
                    account:
                      description: >-
                        The account to act as, with the keys of one of its users. By default the
                        Secret's own.
                      type: string
                    acsEndpoint:
                      description: >-
                        The Secret with the keys api-url, api-key, secret-key and, optionally,
                        verify-ssl.
                      properties:
                        name:
                          description: The Secret's name.
                          type: string
                        namespace:
                          description: Its namespace. By default the object's own.
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    domain:
                      description: The path of that account's domain, such as ROOT/tenants.
                      type: string
                    name:
                      description: Its name, unique in the cluster.
                      type: string
                    project:
                      description: The name of the project that holds the resources.
                      type: string
                    zone:
                      description: The zone and its network.
                      properties:
                        id:
                          description: The zone's ID, if it has no name or the name is not found.
                          type: string
                        name:
                          description: The zone's name.
                          type: string
                        network:
                          description: The machines' first network.
                          properties:
                            gateway:
                              description: The gateway of a network that is created.
                              type: string
                            id:
                              description: The network's ID, if the name is empty, not found or ambiguous.
                              type: string
                            name:
                              description: >-
                                The network's name. If the zone has none of that name, an isolated network is
                                created.
                              type: string
                            netmask:
                              description: The netmask of a network that is created.
                              type: string
                            offering:
                              description: >-
                                The name of the offering for a network that is created. By default CloudStack's
                                own for such networks.
                              type: string
                            routingMode:
                              description: "Its routing mode as CloudStack reports it: Static or Dynamic for a routed network."
                              type: string
                            type:
                              description: Its type as CloudStack reports it, such as Isolated or Shared.
                              type: string
                            vpc:
                              description: The VPC in which the network is created as a tier.
                              properties:
                                cidr:
                                  description: The address range of a VPC that is created.
                                  type: string
                                id:
                                  description: The ID of an existing VPC.
                                  type: string
                                name:
                                  description: The VPC's name. If the zone has none of that name, it is created.
                                  type: string
                                offering:
                                  description: >-
                                    The name of the offering for a VPC that is created. By default "Default VPC
                                    offering".
                                  type: string
                              type: object
                          required:
                          - name
                          type: object
                      required:
                      - network
                      type: object
                  required:
                  - name
                  - zone
                  - acsEndpoint
                  type: object
                type: array
              syncWithACS:
                description: >-
                  Whether to list the cluster in CloudStack's Kubernetes service, with its VMs.
                  It needs CloudStack 4.19.
                type: boolean
            required:
            - failureDomains
            type: object
          status:
            properties:
              cloudStackClusterId:
                description: The cluster's ID in CloudStack's Kubernetes service.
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
              failureDomains:
                additionalProperties:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: MetaHashName is the name of its CloudStackFailureDomain.
                      type: object
                    controlPlane:
                      description: Whether control-plane machines may run there.
                      type: boolean
                  type: object
                description: The failure domains, by name.
                type: object
              initialization:
                properties:
                  provisioned:
                    description: True once the infrastructure has been ready. It stays true.
                    type: boolean
                type: object
              ready:
                description: Whether machines can be created.
                type: boolean
            required:
            - ready
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Paused")].status
      name: Paused
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta4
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
            description: The places in CloudStack where a cluster's machines may run.
            properties:
              controlPlaneEndpoint:
                description: >-
                  Where the API server is reached. On an isolated network, an empty host is given
                  a free public address.
                properties:
                  host:
                    description: Its address. On an isolated network, one of the zone's public addresses.
                    type: string
                  port:
                    description: Its port. On an isolated network, 0 stands for 6443.
                    format: int32
                    maximum: 65535
                    minimum: 0
                    type: integer
                type: object
              failureDomains:
                description: The places. Removing one moves its machines to the others, one at a time.
                items:
                  description: A zone and a network, with the credentials to use there.
                  properties:
                    account:
                      description: >-
                        The account to act as, with the keys of one of its users. By default the
                        Secret's own.
                      type: string
                    acsEndpoint:
                      description: >-
                        The Secret with the keys api-url, api-key, secret-key and, optionally,
                        verify-ssl.
                      properties:
                        name:
                          description: The Secret's name.
                          type: string
                        namespace:
                          description: Its namespace. By default the object's own.
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    domain:
                      description: The path of that account's domain, such as ROOT/tenants.
                      type: string
                    name:
                      description: Its name, unique in the cluster.
                      type: string
                    project:
                      description: The name of the project that holds the resources.
                      type: string
                    zone:
                      description: The zone and its network.
                      properties:
                        id:
                          description: The zone's ID, if it has no name or the name is not found.
                          type: string
                        name:
                          description: The zone's name.
                          type: string
                        network:
                          description: The machines' first network.
                          properties:
                            gateway:
                              description: The gateway of a network that is created.
                              type: string
                            id:
                              description: The network's ID, if the name is empty, not found or ambiguous.
                              type: string
                            name:
                              description: >-
                                The network's name. If the zone has none of that name, an isolated network is
                                created.
                              type: string
                            netmask:
                              description: The netmask of a network that is created.
                              type: string
                            offering:
                              description: >-
                                The name of the offering for a network that is created. By default CloudStack's
                                own for such networks.
                              type: string
                            routingMode:
                              description: "Its routing mode as CloudStack reports it: Static or Dynamic for a routed network."
                              type: string
                            type:
                              description: Its type as CloudStack reports it, such as Isolated or Shared.
                              type: string
                            vpc:
                              description: The VPC in which the network is created as a tier.
                              properties:
                                cidr:
                                  description: The address range of a VPC that is created.
                                  type: string
                                id:
                                  description: The ID of an existing VPC.
                                  type: string
                                name:
                                  description: The VPC's name. If the zone has none of that name, it is created.
                                  type: string
                                offering:
                                  description: >-
                                    The name of the offering for a VPC that is created. By default "Default VPC
                                    offering".
                                  type: string
                              type: object
                          required:
                          - name
                          type: object
                      required:
                      - network
                      type: object
                  required:
                  - name
                  - zone
                  - acsEndpoint
                  type: object
                type: array
              syncWithACS:
                description: >-
                  Whether to list the cluster in CloudStack's Kubernetes service, with its VMs.
                  It needs CloudStack 4.19.
                type: boolean
            required:
            - failureDomains
            type: object
          status:
            properties:
              cloudStackClusterId:
                description: The cluster's ID in CloudStack's Kubernetes service.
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
              failureDomains:
                description: Where machines can be placed.
                items:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts about it.
                      type: object
                    controlPlane:
                      description: Whether control-plane machines may go there.
                      type: boolean
                    name:
                      description: What a Machine's spec.failureDomain names.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              initialization:
                properties:
                  provisioned:
                    description: True once the infrastructure has been ready. It stays true.
                    type: boolean
                type: object
              ready:
                description: Whether machines can be created.
                type: boolean
            required:
            - ready
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
