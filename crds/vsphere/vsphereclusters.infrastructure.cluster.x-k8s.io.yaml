---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: vsphere
  name: vsphereclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - vsphere
    kind: VSphereCluster
    listKind: VSphereClusterList
    plural: vsphereclusters
    singular: vspherecluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .spec.server
      name: Server
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: ControlPlane Endpoint
      type: string
    - jsonPath: .status.conditions[?(@.type=="Paused")].status
      name: Paused
      priority: 10
      type: string
    - jsonPath: .status.initialization.provisioned
      name: Provisioned
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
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
            description: The vCenter that a cluster's machines live in, and how to log in to it.
            properties:
              clusterModules:
                description: The vCenter cluster modules that keep this cluster's VMs on different hosts.
                items:
                  properties:
                    controlPlane:
                      description: Whether the module is the control plane's rather than a MachineDeployment's.
                      type: boolean
                    moduleUUID:
                      description: The module's ID in vCenter.
                      maxLength: 2048
                      minLength: 1
                      type: string
                    targetObjectName:
                      description: The name of that control plane or MachineDeployment.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - controlPlane
                  - targetObjectName
                  - moduleUUID
                  type: object
                maxItems: 512
                type: array
              controlPlaneEndpoint:
                description: Where the cluster's API server is reached. The provider makes no load balancer.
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
              disableClusterModule:
                description: Turns cluster modules off for this cluster.
                type: boolean
              failureDomainSelector:
                description: >-
                  Selects the VSphereDeploymentZones that are the cluster's failure domains.
                  Without it there are none.
                properties:
                  matchExpressions:
                    description: Further requirements.
                    items:
                      description: One requirement on a label.
                      properties:
                        key:
                          description: The label's key.
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          type: string
                        values:
                          description: The values for In and NotIn.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must have exactly these values.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              identityRef:
                description: Where the credentials are. Defaults to the controller-wide ones.
                properties:
                  kind:
                    description: >-
                      A Secret beside the cluster, with the keys username and password, or a
                      VSphereClusterIdentity.
                    enum:
                    - VSphereClusterIdentity
                    - Secret
                    type: string
                  name:
                    description: That object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              server:
                description: "The vCenter: a host, host:port or URL."
                maxLength: 1024
                minLength: 1
                type: string
              thumbprint:
                description: >-
                  The SHA-1 or SHA-256 digest of the vCenter's certificate. Without one, the
                  system's roots must vouch for it.
                maxLength: 1024
                minLength: 1
                type: string
            required:
            - server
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
              knownModules:
                description: >-
                  The IDs that spec.clusterModules last had, by which one that is edited away is
                  noticed.
                items:
                  type: string
                type: array
              vCenterVersion:
                description: The version that the vCenter reports.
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
    - jsonPath: .spec.server
      name: Server
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: ControlPlane Endpoint
      type: string
    - jsonPath: .status.conditions[?(@.type=="Paused")].status
      name: Paused
      priority: 10
      type: string
    - jsonPath: .status.initialization.provisioned
      name: Provisioned
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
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
            description: The vCenter that a cluster's machines live in, and how to log in to it.
            properties:
              clusterModules:
                description: The vCenter cluster modules that keep this cluster's VMs on different hosts.
                items:
                  properties:
                    controlPlane:
                      description: Whether the module is the control plane's rather than a MachineDeployment's.
                      type: boolean
                    moduleUUID:
                      description: The module's ID in vCenter.
                      maxLength: 2048
                      type: string
                    targetObjectName:
                      description: The name of that control plane or MachineDeployment.
                      maxLength: 253
                      type: string
                  required:
                  - controlPlane
                  - targetObjectName
                  - moduleUUID
                  type: object
                maxItems: 512
                type: array
              controlPlaneEndpoint:
                description: Where the cluster's API server is reached. The provider makes no load balancer.
                properties:
                  host:
                    description: Its name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: Its port.
                    format: int32
                    maximum: 65535
                    type: integer
                type: object
              disableClusterModule:
                description: Turns cluster modules off for this cluster.
                type: boolean
              failureDomainSelector:
                description: >-
                  Selects the VSphereDeploymentZones that are the cluster's failure domains.
                  Without it there are none.
                properties:
                  matchExpressions:
                    description: Further requirements.
                    items:
                      description: One requirement on a label.
                      properties:
                        key:
                          description: The label's key.
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          type: string
                        values:
                          description: The values for In and NotIn.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must have exactly these values.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              identityRef:
                description: Where the credentials are. Defaults to the controller-wide ones.
                properties:
                  kind:
                    description: >-
                      A Secret beside the cluster, with the keys username and password, or a
                      VSphereClusterIdentity.
                    enum:
                    - VSphereClusterIdentity
                    - Secret
                    type: string
                  name:
                    description: That object's name.
                    maxLength: 253
                    type: string
                required:
                - kind
                - name
                type: object
              server:
                description: "The vCenter: a host, host:port or URL."
                maxLength: 1024
                type: string
              thumbprint:
                description: >-
                  The SHA-1 or SHA-256 digest of the vCenter's certificate. Without one, the
                  system's roots must vouch for it.
                maxLength: 1024
                type: string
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
              initialization:
                properties:
                  provisioned:
                    description: True once the infrastructure has been ready. It stays true.
                    type: boolean
                type: object
              knownModules:
                description: >-
                  The IDs that spec.clusterModules last had, by which one that is edited away is
                  noticed.
                items:
                  type: string
                type: array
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
              vCenterVersion:
                description: The version that the vCenter reports.
                type: string
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
