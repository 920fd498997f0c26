---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move: ""
    wasm.cluster.x-k8s.io/plugin: vsphere
  name: vspherefailuredomains.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - vsphere
    kind: VSphereFailureDomain
    listKind: VSphereFailureDomainList
    plural: vspherefailuredomains
    singular: vspherefailuredomain
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.region.name
      name: Region
      type: string
    - jsonPath: .spec.zone.name
      name: Zone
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
            description: A part of a vCenter that fails independently of others.
            properties:
              region:
                description: The tag that marks its region.
                properties:
                  name:
                    description: The tag's name.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  tagCategory:
                    description: The name of the tag's category.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  type:
                    description: "What carries the tag: the datacenter, the compute cluster, or each host of the host group."
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - tagCategory
                - type
                type: object
              topology:
                description: What it consists of.
                properties:
                  computeCluster:
                    description: The compute cluster, which must own the zone's resource pool.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  datacenter:
                    description: Replaces a machine's datacenter.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  datastore:
                    description: Replaces a machine's datastore or datastore cluster.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  datastoreCluster:
                    description: Replaces a machine's datastore with a datastore cluster.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  hosts:
                    description: Confines VMs to some of the compute cluster's hosts.
                    properties:
                      hostGroupName:
                        description: The host group that a rule ties that VM group to.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      vmGroupName:
                        description: The VM group that each VM joins before it is powered on.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - vmGroupName
                    - hostGroupName
                    type: object
                  networkConfigurations:
                    description: Like networks, with each card's addressing.
                    items:
                      properties:
                        addressesFromPools:
                          description: Replace the card's IPAM pools.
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
                        dhcp4:
                          description: Replaces the card's dhcp4.
                          type: boolean
                        dhcp4Overrides:
                          description: Replaces the card's dhcp4Overrides.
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
                          description: Replaces the card's dhcp6.
                          type: boolean
                        dhcp6Overrides:
                          description: Replaces the card's dhcp6Overrides.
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
                        nameservers:
                          description: Replace the card's DNS servers.
                          items:
                            maxLength: 64
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                        networkName:
                          description: The card's network.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        searchDomains:
                          description: Replace the card's DNS search domains.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                      required:
                      - networkName
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-map-keys:
                    - networkName
                    x-kubernetes-list-type: map
                  networks:
                    description: Replace the networks of a machine's cards, in order. Further entries add cards.
                    items:
                      maxLength: 2048
                      minLength: 1
                      type: string
                    maxItems: 128
                    type: array
                required:
                - datacenter
                type: object
              zone:
                description: The tag that marks its zone.
                properties:
                  name:
                    description: The tag's name.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  tagCategory:
                    description: The name of the tag's category.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  type:
                    description: "What carries the tag: the datacenter, the compute cluster, or each host of the host group."
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - tagCategory
                - type
                type: object
            required:
            - region
            - zone
            - topology
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .spec.region.name
      name: Region
      type: string
    - jsonPath: .spec.zone.name
      name: Zone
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
            description: A part of a vCenter that fails independently of others.
            properties:
              region:
                description: The tag that marks its region.
                properties:
                  autoConfigure:
                    description: "Unused: tags are never made."
                    type: boolean
                  name:
                    description: The tag's name.
                    maxLength: 1024
                    type: string
                  tagCategory:
                    description: The name of the tag's category.
                    maxLength: 1024
                    type: string
                  type:
                    description: "What carries the tag: the datacenter, the compute cluster, or each host of the host group."
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - tagCategory
                - type
                type: object
              topology:
                description: What it consists of.
                properties:
                  computeCluster:
                    description: The compute cluster, which must own the zone's resource pool.
                    maxLength: 2048
                    type: string
                  datacenter:
                    description: Replaces a machine's datacenter.
                    maxLength: 2048
                    type: string
                  datastore:
                    description: Replaces a machine's datastore or datastore cluster.
                    maxLength: 2048
                    type: string
                  datastoreCluster:
                    description: Replaces a machine's datastore with a datastore cluster.
                    maxLength: 2048
                    type: string
                  hosts:
                    description: Confines VMs to some of the compute cluster's hosts.
                    properties:
                      hostGroupName:
                        description: The host group that a rule ties that VM group to.
                        maxLength: 2048
                        type: string
                      vmGroupName:
                        description: The VM group that each VM joins before it is powered on.
                        maxLength: 2048
                        type: string
                    required:
                    - vmGroupName
                    - hostGroupName
                    type: object
                  networkConfigurations:
                    description: Like networks, with each card's addressing.
                    items:
                      properties:
                        addressesFromPools:
                          description: Replace the card's IPAM pools.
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
                        dhcp4:
                          description: Replaces the card's dhcp4.
                          type: boolean
                        dhcp4Overrides:
                          description: Replaces the card's dhcp4Overrides.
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
                          description: Replaces the card's dhcp6.
                          type: boolean
                        dhcp6Overrides:
                          description: Replaces the card's dhcp6Overrides.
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
                        nameservers:
                          description: Replace the card's DNS servers.
                          items:
                            maxLength: 64
                            type: string
                          maxItems: 128
                          type: array
                        networkName:
                          description: The card's network.
                          maxLength: 2048
                          type: string
                        searchDomains:
                          description: Replace the card's DNS search domains.
                          items:
                            maxLength: 1024
                            type: string
                          maxItems: 128
                          type: array
                      required:
                      - networkName
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-map-keys:
                    - networkName
                    x-kubernetes-list-type: map
                  networks:
                    description: Replace the networks of a machine's cards, in order. Further entries add cards.
                    items:
                      maxLength: 2048
                      type: string
                    maxItems: 128
                    type: array
                required:
                - datacenter
                type: object
              zone:
                description: The tag that marks its zone.
                properties:
                  autoConfigure:
                    description: "Unused: tags are never made."
                    type: boolean
                  name:
                    description: The tag's name.
                    maxLength: 1024
                    type: string
                  tagCategory:
                    description: The name of the tag's category.
                    maxLength: 1024
                    type: string
                  type:
                    description: "What carries the tag: the datacenter, the compute cluster, or each host of the host group."
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - tagCategory
                - type
                type: object
            required:
            - region
            - zone
            - topology
            type: object
        type: object
    served: true
    storage: false
