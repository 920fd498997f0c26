---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: ionos
  name: ionoscloudclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ionoscloud
    kind: IonosCloudCluster
    listKind: IonosCloudClusterList
    plural: ionoscloudclusters
    shortNames:
    - icc
    singular: ionoscloudcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.controlPlaneEndpoint
      name: Endpoint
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
            description: What a cluster's machines share.
            properties:
              controlPlaneEndpoint:
                description: "Where the API server is reached: a reserved IPv4 address, or a name for one."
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
                required:
                - host
                - port
                type: object
                x-kubernetes-validations:
                - message: a host needs a port from 1 to 65535
                  rule: self.port > 0 || self.host == ''
              credentialsRef:
                description: A Secret with the key token, and optionally apiURL and caBundle.
                properties:
                  name:
                    default: ""
                    description: The name of an object in this namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: needs a name
                  rule: size(self.name) > 0
              failureDomains:
                description: >-
                  The availability zones to spread new machines over. Without any, only a
                  machine's own availabilityZone counts.
                items:
                  enum:
                  - ZONE_1
                  - ZONE_2
                  type: string
                maxItems: 2
                type: array
                x-kubernetes-list-type: set
              loadBalancerProviderRef:
                description: >-
                  If present, an endpoint without a host gets a newly reserved address. The name
                  is not used.
                properties:
                  name:
                    default: ""
                    description: The name of an object in this namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              location:
                description: Where the endpoint's IP block is, such as de/txl.
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
            required:
            - credentialsRef
            type: object
            x-kubernetes-validations:
            - message: loadBalancerProviderRef needs a location
              rule: has(self.location) || !has(self.loadBalancerProviderRef)
          status:
            description: What is known of a cluster's resources.
            properties:
              conditions:
                description: The cluster's state.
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
              controlPlaneEndpointIPBlockID:
                description: The IP block that holds the endpoint's address.
                type: string
              currentClusterRequest:
                description: The last write to that block.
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
              currentRequest:
                additionalProperties:
                  description: A write that the cloud has accepted.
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
                description: >-
                  An earlier controller's last write to the cluster's LAN, by datacenter. It is
                  cleared.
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
              ready:
                description: Whether machines can be made.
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
