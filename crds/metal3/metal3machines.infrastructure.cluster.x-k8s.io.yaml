---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    wasm.cluster.x-k8s.io/unique-id: spec.providerID
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: metal3
  name: metal3machines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - metal3
    kind: Metal3Machine
    listKind: Metal3MachineList
    plural: metal3machines
    shortNames:
    - m3m
    - m3machine
    - m3machines
    - metal3m
    - metal3machine
    singular: metal3machine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.providerID
      name: ProviderID
      type: string
    - jsonPath: .status.initialization.provisioned
      name: Provisioned
      type: string
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .metadata.annotations.metal3\.io/BareMetalHost
      name: Host
      priority: 10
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
            description: Which host a machine may have, and what to install on it.
            properties:
              automatedCleaningMode:
                description: >-
                  Whether the host's disks are wiped around provisioning. Unset leaves the host's
                  own setting.
                enum:
                - metadata
                - disabled
                type: string
              customDeploy:
                description: >-
                  A deploy step of the provisioning ramdisk to run, in place of or besides the
                  image.
                properties:
                  method:
                    description: The step's name.
                    maxLength: 512
                    minLength: 1
                    type: string
                required:
                - method
                type: object
              dataTemplate:
                description: The Metal3DataTemplate from which metadata and network data are rendered.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              failureDomain:
                description: >-
                  Hosts labelled with this failure domain are preferred. The Machine's value
                  replaces it.
                maxLength: 256
                minLength: 1
                type: string
              hostSelector:
                description: Limits the choice to hosts with these labels.
                properties:
                  matchExpressions:
                    description: Further requirements, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          maxLength: 512
                          minLength: 1
                          type: string
                        operator:
                          description: One of =, ==, !=, in, notin, exists, !, gt and lt, in any case.
                          type: string
                        values:
                          description: "What to compare with: none for exists and !, one or more for in and notin, and otherwise one."
                          items:
                            type: string
                          maxItems: 512
                          type: array
                          x-kubernetes-list-type: set
                      required:
                      - key
                      - operator
                      type: object
                    maxItems: 512
                    type: array
                    x-kubernetes-list-map-keys:
                    - key
                    x-kubernetes-list-type: map
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must have exactly these values.
                    type: object
                type: object
              image:
                description: The disk image to install. Changing it later does not reinstall the host.
                properties:
                  checksum:
                    description: Its digest, or the URL of a file that holds it. May be empty for a live ISO.
                    maxLength: 512
                    type: string
                  checksumType:
                    description: The digest's algorithm.
                    enum:
                    - md5
                    - sha256
                    - sha512
                    type: string
                  diskFormat:
                    description: Its format. A live-iso is booted without being written to disk.
                    enum:
                    - raw
                    - qcow2
                    - vdi
                    - vmdk
                    - live-iso
                    type: string
                  url:
                    description: Where the host downloads it from.
                    format: uri
                    maxLength: 512
                    minLength: 1
                    type: string
                required:
                - url
                - checksum
                type: object
              metaData:
                description: A Secret with metadata, used in place of that rendered from dataTemplate.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              networkData:
                description: A Secret with network data, used in place of that rendered from dataTemplate.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              providerID:
                description: The ID that the machine's Node has. The provider sets it.
                maxLength: 512
                minLength: 1
                type: string
              userData:
                description: A Secret with user data. The Machine's bootstrap data takes its place.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
            type: object
          status:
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
              failureDomain:
                description: The failure domain that the server is in.
                maxLength: 256
                minLength: 1
                type: string
              initialization:
                properties:
                  provisioned:
                    description: True once the infrastructure has been ready. It stays true.
                    type: boolean
                type: object
              lastUpdated:
                description: When the addresses last changed.
                format: date-time
                type: string
              metaData:
                description: The Secret with the host's metadata.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              networkData:
                description: The Secret with the host's network data.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              renderedData:
                description: The machine's Metal3Data.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              userData:
                description: The Secret with the host's user data.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.providerID
      name: ProviderID
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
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
            description: Which host a machine may have, and what to install on it.
            properties:
              automatedCleaningMode:
                description: >-
                  Whether the host's disks are wiped around provisioning. Unset leaves the host's
                  own setting.
                enum:
                - metadata
                - disabled
                type: string
              customDeploy:
                description: >-
                  A deploy step of the provisioning ramdisk to run, in place of or besides the
                  image.
                properties:
                  method:
                    description: The step's name.
                    type: string
                required:
                - method
                type: object
              dataTemplate:
                description: The Metal3DataTemplate from which metadata and network data are rendered.
                properties:
                  apiVersion:
                    description: Not used.
                    type: string
                  fieldPath:
                    description: Not used.
                    type: string
                  kind:
                    description: Not used.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                  resourceVersion:
                    description: Not used.
                    type: string
                  uid:
                    description: Not used.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              failureDomain:
                description: >-
                  Hosts labelled with this failure domain are preferred. The Machine's value
                  replaces it.
                type: string
              hostSelector:
                description: Limits the choice to hosts with these labels.
                properties:
                  matchExpressions:
                    description: Further requirements, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          type: string
                        operator:
                          description: One of =, ==, !=, in, notin, exists, !, gt and lt, in any case.
                          type: string
                        values:
                          description: "What to compare with: none for exists and !, one or more for in and notin, and otherwise one."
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
              image:
                description: The disk image to install. Changing it later does not reinstall the host.
                properties:
                  checksum:
                    description: Its digest, or the URL of a file that holds it. May be empty for a live ISO.
                    type: string
                  checksumType:
                    description: The digest's algorithm.
                    enum:
                    - md5
                    - sha256
                    - sha512
                    type: string
                  format:
                    description: Its format. A live-iso is booted without being written to disk.
                    enum:
                    - raw
                    - qcow2
                    - vdi
                    - vmdk
                    - live-iso
                    type: string
                  url:
                    description: Where the host downloads it from.
                    type: string
                required:
                - url
                - checksum
                type: object
              metaData:
                description: A Secret with metadata, used in place of that rendered from dataTemplate.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              networkData:
                description: A Secret with network data, used in place of that rendered from dataTemplate.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              providerID:
                description: The ID that the machine's Node has. The provider sets it.
                type: string
              userData:
                description: A Secret with user data. The Machine's bootstrap data takes its place.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
            type: object
          status:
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
              failureDomain:
                description: The failure domain that the server is in.
                maxLength: 256
                minLength: 1
                type: string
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
                description: When the addresses last changed.
                format: date-time
                type: string
              metaData:
                description: The Secret with the host's metadata.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              networkData:
                description: The Secret with the host's network data.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              phase:
                description: Not used.
                type: string
              ready:
                description: True once the infrastructure has been ready.
                type: boolean
              renderedData:
                description: The machine's Metal3Data.
                properties:
                  apiVersion:
                    description: Not used.
                    type: string
                  fieldPath:
                    description: Not used.
                    type: string
                  kind:
                    description: Not used.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                  resourceVersion:
                    description: Not used.
                    type: string
                  uid:
                    description: Not used.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              userData:
                description: The Secret with the host's user data.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace, which can only be that of the referring object.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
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
