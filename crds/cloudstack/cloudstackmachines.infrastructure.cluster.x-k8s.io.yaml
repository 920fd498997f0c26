---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    wasm.cluster.x-k8s.io/unique-id: spec.providerID
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1beta3
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: cloudstack
  name: cloudstackmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - cloudstack
    kind: CloudStackMachine
    listKind: CloudStackMachineList
    plural: cloudstackmachines
    shortNames:
    - csm
    singular: cloudstackmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.instanceState
      name: InstanceState
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.providerID
      name: ProviderID
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 10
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
            description: One VM, named after this object.
            properties:
              affinity:
                description: >-
                  Whether the machines of one owner run on the same host (pro), on different
                  hosts (anti), or anywhere (no).
                type: string
              affinityGroupIDs:
                description: Existing affinity groups to join, in place of the one that affinity would make.
                items:
                  type: string
                type: array
              cloudstackAffinityRef:
                description: The CloudStackAffinityGroup that affinity led to.
                properties:
                  apiVersion:
                    description: Unused.
                    type: string
                  fieldPath:
                    description: Unused.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: The object's namespace.
                    type: string
                  resourceVersion:
                    description: Unused.
                    type: string
                  uid:
                    description: The object's UID.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              details:
                additionalProperties:
                  type: string
                description: >-
                  Settings that are passed to deployVirtualMachine, such as cpuNumber for a
                  custom offering.
                type: object
              diskOffering:
                description: A data disk, which is deleted with the VM.
                properties:
                  customSizeInGB:
                    description: The disk's size. A customizable offering needs it, and a fixed one forbids it.
                    format: int64
                    type: integer
                  device:
                    description: The disk's device in the guest. Not sent to CloudStack.
                    type: string
                  filesystem:
                    description: The file system that the bootstrap configuration makes. Not sent to CloudStack.
                    type: string
                  id:
                    description: Its ID. If the name is given too, they must agree.
                    type: string
                  label:
                    description: That file system's label. Not sent to CloudStack.
                    type: string
                  mountPath:
                    description: Where the bootstrap configuration mounts the disk. Not sent to CloudStack.
                    type: string
                  name:
                    description: Its name in the zone.
                    type: string
                type: object
              failureDomainName:
                description: Where the VM runs. By default the Machine's failure domain, or else any.
                type: string
              id:
                description: Unused.
                type: string
              instanceID:
                description: The VM's ID, once it exists.
                type: string
              name:
                description: Unused.
                type: string
              networks:
                description: >-
                  One NIC per entry. The first must be the failure domain's network, which is
                  also the default.
                items:
                  properties:
                    id:
                      description: The network's ID, which wins over the name.
                      type: string
                    ip:
                      description: A fixed IPv4 address in that network.
                      type: string
                    name:
                      description: The network's name.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              offering:
                description: The compute offering.
                properties:
                  id:
                    description: Its ID. If the name is given too, they must agree.
                    type: string
                  name:
                    description: Its name in the zone.
                    type: string
                type: object
              providerID:
                description: "The Node's provider ID: cloudstack:/// and the VM's ID."
                type: string
              sshKey:
                description: The name of an SSH key pair that is registered in CloudStack.
                type: string
              template:
                description: The image to boot.
                properties:
                  id:
                    description: Its ID. If the name is given too, they must agree.
                    type: string
                  name:
                    description: Its name in the zone.
                    type: string
                type: object
              uncompressedUserData:
                description: >-
                  Whether to send user data without gzip. By default only Ignition data is sent
                  so.
                type: boolean
            required:
            - offering
            - template
            type: object
          status:
            properties:
              addresses:
                description: The address of each NIC.
                items:
                  properties:
                    address:
                      description: The address.
                      type: string
                    type:
                      description: InternalIP.
                      type: string
                  required:
                  - type
                  - address
                  type: object
                type: array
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
              instanceState:
                description: The VM's state in CloudStack.
                type: string
              instanceStateLastUpdated:
                description: When that state was first seen.
                format: date-time
                type: string
              ready:
                description: Whether the VM has been running. The Ready condition tells whether it still is.
                type: boolean
              reason:
                description: The cause of a Failure.
                type: string
              status:
                description: >-
                  Success once CloudStack has accepted the VM; Failure while a machine being
                  deleted cannot look for its VM.
                type: string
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
    - jsonPath: .status.instanceState
      name: InstanceState
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.providerID
      name: ProviderID
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 10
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
            description: One VM, named after this object.
            properties:
              affinity:
                description: >-
                  Whether the machines of one owner run on the same host (pro), on different
                  hosts (anti), or anywhere (no).
                type: string
              affinityGroupIDs:
                description: Existing affinity groups to join, in place of the one that affinity would make.
                items:
                  type: string
                type: array
              cloudstackAffinityRef:
                description: The CloudStackAffinityGroup that affinity led to.
                properties:
                  apiVersion:
                    description: Unused.
                    type: string
                  fieldPath:
                    description: Unused.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: The object's namespace.
                    type: string
                  resourceVersion:
                    description: Unused.
                    type: string
                  uid:
                    description: The object's UID.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              details:
                additionalProperties:
                  type: string
                description: >-
                  Settings that are passed to deployVirtualMachine, such as cpuNumber for a
                  custom offering.
                type: object
              diskOffering:
                description: A data disk, which is deleted with the VM.
                properties:
                  customSizeInGB:
                    description: The disk's size. A customizable offering needs it, and a fixed one forbids it.
                    format: int64
                    type: integer
                  device:
                    description: The disk's device in the guest. Not sent to CloudStack.
                    type: string
                  filesystem:
                    description: The file system that the bootstrap configuration makes. Not sent to CloudStack.
                    type: string
                  id:
                    description: Its ID. If the name is given too, they must agree.
                    type: string
                  label:
                    description: That file system's label. Not sent to CloudStack.
                    type: string
                  mountPath:
                    description: Where the bootstrap configuration mounts the disk. Not sent to CloudStack.
                    type: string
                  name:
                    description: Its name in the zone.
                    type: string
                type: object
              failureDomainName:
                description: Where the VM runs. By default the Machine's failure domain, or else any.
                type: string
              id:
                description: Unused.
                type: string
              instanceID:
                description: The VM's ID, once it exists.
                type: string
              name:
                description: Unused.
                type: string
              networks:
                description: >-
                  One NIC per entry. The first must be the failure domain's network, which is
                  also the default.
                items:
                  properties:
                    id:
                      description: The network's ID, which wins over the name.
                      type: string
                    ip:
                      description: A fixed IPv4 address in that network.
                      type: string
                    name:
                      description: The network's name.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              offering:
                description: The compute offering.
                properties:
                  id:
                    description: Its ID. If the name is given too, they must agree.
                    type: string
                  name:
                    description: Its name in the zone.
                    type: string
                type: object
              providerID:
                description: "The Node's provider ID: cloudstack:/// and the VM's ID."
                type: string
              sshKey:
                description: The name of an SSH key pair that is registered in CloudStack.
                type: string
              template:
                description: The image to boot.
                properties:
                  id:
                    description: Its ID. If the name is given too, they must agree.
                    type: string
                  name:
                    description: Its name in the zone.
                    type: string
                type: object
              uncompressedUserData:
                description: >-
                  Whether to send user data without gzip. By default only Ignition data is sent
                  so.
                type: boolean
            required:
            - offering
            - template
            type: object
          status:
            properties:
              addresses:
                description: The address of each NIC.
                items:
                  properties:
                    address:
                      description: The address.
                      type: string
                    type:
                      description: InternalIP.
                      type: string
                  required:
                  - type
                  - address
                  type: object
                type: array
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
              instanceState:
                description: The VM's state in CloudStack.
                type: string
              instanceStateLastUpdated:
                description: When that state was first seen.
                format: date-time
                type: string
              ready:
                description: Whether the VM has been running. The Ready condition tells whether it still is.
                type: boolean
              reason:
                description: The cause of a Failure.
                type: string
              status:
                description: >-
                  Success once CloudStack has accepted the VM; Failure while a machine being
                  deleted cannot look for its VM.
                type: string
            required:
            - ready
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
