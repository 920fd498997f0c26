---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: metal3
  name: metal3clusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - metal3
    kind: Metal3Cluster
    listKind: Metal3ClusterList
    plural: metal3clusters
    shortNames:
    - m3c
    - m3cluster
    - m3clusters
    - metal3c
    - metal3cluster
    singular: metal3cluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.initialization.provisioned
      name: Provisioned
      type: string
    - jsonPath: .status.deprecated.v1beta1.failureReason
      name: Error
      type: string
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.controlPlaneEndpoint
      name: Endpoint
      type: string
    - jsonPath: .status.conditions[?(@.type=="Paused")].status
      name: Paused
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
            description: A cluster on bare-metal hosts.
            properties:
              cloudProviderEnabled:
                description: >-
                  Whether a cloud controller gives the Nodes their provider IDs. If not, the
                  provider does.
                type: boolean
              controlPlaneEndpoint:
                description: Where the API server will be reached. The provider does not set this address up.
                properties:
                  host:
                    description: Its name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: Its port.
                    format: int32
                    maximum: 65535
                    minimum: 0
                    type: integer
                type: object
              failureDomains:
                description: >-
                  The values of the hosts' infrastructure.cluster.x-k8s.io/failure-domain label
                  to spread machines over.
                items:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Free-form notes, passed on to the Cluster.
                      type: object
                    controlPlane:
                      description: Whether control-plane machines may be placed in it.
                      type: boolean
                    name:
                      description: The domain's name.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
          status:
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
              deprecated:
                description: Fields kept for clients of older contracts.
                properties:
                  v1beta1:
                    description: Those of contract v1beta1.
                    properties:
                      conditions:
                        description: Ready, in the older shape.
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
                        description: What is wrong, in full.
                        type: string
                      failureReason:
                        description: What is wrong, in one word.
                        type: string
                    type: object
                type: object
              failureDomains:
                description: Where machines can be placed.
                items:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      type: object
                    controlPlane:
                      description: Whether control-plane machines may go there.
                      type: boolean
                    name:
                      description: What a Machine's spec.failureDomain names.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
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
              lastUpdated:
                description: When the cluster was first found ready.
                format: date-time
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.failureReason
      name: Error
      type: string
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.controlPlaneEndpoint
      name: Endpoint
      type: string
    - jsonPath: .status.v1beta2.conditions[?(@.type=="Paused")].status
      name: Paused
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
            description: A cluster on bare-metal hosts.
            properties:
              cloudProviderEnabled:
                description: >-
                  Whether a cloud controller gives the Nodes their provider IDs. If not, the
                  provider does.
                type: boolean
              controlPlaneEndpoint:
                description: Where the API server will be reached. The provider does not set this address up.
                properties:
                  host:
                    description: Its name or address.
                    type: string
                  port:
                    description: Its port.
                    format: int32
                    maximum: 65535
                    minimum: 0
                    type: integer
                type: object
              failureDomains:
                additionalProperties:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts about it.
                      type: object
                    controlPlane:
                      description: Whether control-plane machines may go there.
                      type: boolean
                  type: object
                description: Where machines can be placed.
                type: object
              noCloudProvider:
                description: The opposite of cloudProviderEnabled. A value given here is ignored.
                type: boolean
            type: object
          status:
            properties:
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
              failureDomains:
                additionalProperties:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts about it.
                      type: object
                    controlPlane:
                      description: Whether control-plane machines may go there.
                      type: boolean
                  type: object
                description: Where machines can be placed.
                type: object
              failureMessage:
                description: What is wrong, in full.
                type: string
              failureReason:
                description: What is wrong, in one word.
                type: string
              initialization:
                properties:
                  provisioned:
                    description: True once the infrastructure has been ready. It stays true.
                    type: boolean
                type: object
              lastUpdated:
                description: When the cluster was first found ready.
                format: date-time
                type: string
              ready:
                description: True once the infrastructure has been ready.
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
    storage: false
    subresources:
      status: {}
