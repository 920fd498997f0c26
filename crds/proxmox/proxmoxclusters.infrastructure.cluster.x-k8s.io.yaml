---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1beta1
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: proxmox
  name: proxmoxclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - proxmox
    kind: ProxmoxCluster
    listKind: ProxmoxClusterList
    plural: proxmoxclusters
    singular: proxmoxcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.serverRef.endpoint
      name: Proxmox-Server
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: ControlPlane
      type: string
    - jsonPath: .status.v1beta2.conditions[?(@.type=="Paused")].status
      name: Paused
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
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
            description: One Kubernetes cluster on one Proxmox VE installation.
            properties:
              allowedNodes:
                description: >-
                  The nodes that machines may be placed on, and that are offered as failure
                  domains. All by default.
                items:
                  type: string
                type: array
              controlPlaneEndpoint:
                description: >-
                  Where the cluster's API server is reached. You supply this address, with
                  kube-vip for instance.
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
              pool:
                description: The resource pool that new VMs join, unless a machine names its own.
                type: string
              schedulerHints:
                description: Limits on placement.
                properties:
                  memoryAdjustment:
                    description: >-
                      The percentage of a node's memory that its running VMs may be given. 0, the
                      default, sets no limit.
                    format: int32
                    minimum: 0
                    type: integer
                type: object
              serverRef:
                description: The Proxmox VE installation.
                properties:
                  endpoint:
                    description: The API's base URL, such as https://pve.example:8006/api2/json.
                    type: string
                  secretRef:
                    description: >-
                      A Secret with PROXMOX_TOKENID and PROXMOX_SECRET, or PROXMOX_USER and
                      PROXMOX_PASSWORD.
                    properties:
                      name:
                        description: The Secret's name.
                        type: string
                      namespace:
                        description: Its namespace; this object's by default.
                        type: string
                    required:
                    - name
                    type: object
                required:
                - endpoint
                - secretRef
                type: object
              storage:
                description: The storage for downloaded images and for the machines' seed ISOs.
                properties:
                  name:
                    description: >-
                      The storage's ID; by default local-dir- and the Cluster's name. It is created
                      if it does not exist.
                    type: string
                  path:
                    description: >-
                      The directory of a storage that has to be created; by default its ID below
                      /var/lib/vz.
                    type: string
                type: object
            required:
            - serverRef
            type: object
          status:
            description: What the provider has found out.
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
