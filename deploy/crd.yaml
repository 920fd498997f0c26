---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move: ""
  name: wasmproviders.wasm.cluster.x-k8s.io
spec:
  group: wasm.cluster.x-k8s.io
  names:
    kind: WasmProvider
    listKind: WasmProviderList
    plural: wasmproviders
    singular: wasmprovider
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.digest
      name: Digest
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="UpToDate")].status
      name: Up-to-date
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Lets the plugin whose file has this name run, and shows how it is doing.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What the plugin whose file has this object's name may do. All else is denied.
            properties:
              brake:
                description: Limits how many servers it destroys in a period. There is no limit by default.
                properties:
                  allowUntil:
                    description: >-
                      Deletions that began until this time, such as 2030-01-01T12:00:00Z, go ahead
                      and are not counted.
                    pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$
                    type: string
                  minutes:
                    description: The length of the period.
                    minimum: 1
                    type: integer
                  servers:
                    description: How many servers may be destroyed in the period. With 0, every deletion waits.
                    maximum: 1000
                    minimum: 0
                    type: integer
                required:
                - servers
                - minutes
                type: object
              digest:
                description: Runs only the file with this digest.
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
              endpoints:
                description: Where it may send HTTP requests.
                items:
                  description: One service that the plugin may call.
                  properties:
                    allowUncheckedTLS:
                      description: Lets the plugin turn certificate checks off.
                      type: boolean
                    caBundle:
                      description: PEM certificates to trust in place of whatever the plugin asks for.
                      type: string
                    host:
                      description: >-
                        A name, *.suffix, *, an address or a CIDR range. A range matches only URLs that
                        hold an address.
                      type: string
                    namespaceSelector:
                      description: Admits only objects in the namespaces with these labels.
                      properties:
                        matchExpressions:
                          description: Further requirements.
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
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
                          description: Labels that must have these values.
                          type: object
                      type: object
                    port:
                      description: The scheme's own by default.
                      maximum: 65535
                      minimum: 0
                      type: integer
                    proxy:
                      description: The URL of an HTTP proxy to go through.
                      type: string
                    rateLimit:
                      description: Spaces requests out.
                      properties:
                        burst:
                          description: Requests that may go at once; 1 by default.
                          minimum: 0
                          type: integer
                        perSecond:
                          description: Requests a second, on average.
                          type: number
                      required:
                      - perSecond
                      type: object
                    scheme:
                      description: https by default.
                      enum:
                      - http
                      - https
                      type: string
                    thumbprint:
                      description: >-
                        The SHA-1 or SHA-256 digest of the server's certificate, trusted in place of
                        whatever the plugin asks for.
                      type: string
                  required:
                  - host
                  type: object
                type: array
              kinds:
                description: The kinds that it may own, each written Kind.group.
                items:
                  pattern: ^[A-Z][A-Za-z0-9]*(\.[a-z0-9.-]+)?$
                  type: string
                type: array
              limits:
                description: Replaces default limits.
                properties:
                  bodyMiB:
                    description: One HTTP body; 32 by default.
                    minimum: 0
                    type: integer
                  cacheMiB:
                    description: The plugin's cache; 4 by default.
                    minimum: 0
                    type: integer
                  callSeconds:
                    description: Duration of one call; 60 by default. One request may take half of it.
                    minimum: 0
                    type: integer
                  concurrentCalls:
                    description: >-
                      Calls that work at once, and calls that may wait for any one endpoint; 16 by
                      default.
                    minimum: 0
                    type: integer
                  cpuSeconds:
                    description: CPU time of one call; 5 by default.
                    minimum: 0
                    type: integer
                  fileMiB:
                    description: The plugin's file; 64 by default.
                    minimum: 0
                    type: integer
                  hostCalls:
                    description: Host calls in one call; 1000 by default.
                    minimum: 0
                    type: integer
                  logKiB:
                    description: Log text and events of one call; 256 by default.
                    minimum: 0
                    type: integer
                  memoryMiB:
                    description: Memory of one call; 128 by default.
                    minimum: 0
                    type: integer
                type: object
              lookups:
                description: "The names that it may look up: exact, *.suffix or *."
                items:
                  type: string
                type: array
              objects:
                description: Foreign kinds in the management cluster, and its own kinds in other namespaces.
                items:
                  description: Access to one kind that is not the plugin's.
                  properties:
                    fields:
                      description: >-
                        Dotted paths that a write may change, with all below them, such as spec.image
                        or metadata.ownerReferences.
                      items:
                        type: string
                      type: array
                    kind:
                      description: The kind, written Kind.group.
                      pattern: ^[A-Z][A-Za-z0-9]*(\.[a-z0-9.-]+)?$
                      type: string
                    namespaces:
                      description: Namespaces besides that of the object being reconciled; * stands for all.
                      items:
                        type: string
                      type: array
                    prefixes:
                      description: The labels, annotations and finalizers that a write may change.
                      properties:
                        annotations:
                          description: Prefixes of annotation keys.
                          items:
                            type: string
                          type: array
                        finalizers:
                          description: Prefixes of finalizers.
                          items:
                            type: string
                          type: array
                        labels:
                          description: Prefixes of label keys.
                          items:
                            type: string
                          type: array
                      type: object
                    verbs:
                      description: What the plugin may do.
                      items:
                        description: An action on an object.
                        enum:
                        - get
                        - list
                        - create
                        - patch
                        - patchStatus
                        - delete
                        type: string
                      type: array
                  required:
                  - kind
                  - verbs
                  type: object
                type: array
              publicKeys:
                description: >-
                  Runs only a file that one of these PEM public keys has signed, in NAME.wasm.sig
                  beside it.
                items:
                  type: string
                type: array
              reads:
                description: >-
                  The requests that change nothing. `capwasm check`, `plan` and `orphans` send no
                  others.
                items:
                  description: Requests that change nothing. The read-only commands send no others.
                  properties:
                    method:
                      description: The HTTP method, in capitals.
                      type: string
                    path:
                      description: >-
                        The URL's path, where * stands for one segment and ** for any number. Any path
                        by default.
                      type: string
                    query:
                      additionalProperties:
                        items:
                          type: string
                        type: array
                      description: >-
                        Parameters that the query or form must have exactly once, each with the values
                        that it may have.
                      type: object
                    soap:
                      description: The operations of which a SOAP body must hold exactly one.
                      items:
                        type: string
                      type: array
                  required:
                  - method
                  type: object
                type: array
              secrets:
                description: Secrets, other than its machines' bootstrap data.
                items:
                  description: >-
                    Access to the Secrets that exactly one of referencedBy, name and controlled
                    selects.
                  properties:
                    controlled:
                      description: The Secrets whose controlling owner is of one of the plugin's kinds.
                      type: boolean
                    name:
                      description: The Secret of this name.
                      type: string
                    namespace:
                      description: Where the Secrets are, if not beside the object.
                      type: string
                    namespaces:
                      description: Other namespaces that a reference may point into; * stands for all.
                      items:
                        type: string
                      type: array
                    prefixes:
                      description: The labels, annotations and finalizers that editMetadata may change.
                      properties:
                        annotations:
                          description: Prefixes of annotation keys.
                          items:
                            type: string
                          type: array
                        finalizers:
                          description: Prefixes of finalizers.
                          items:
                            type: string
                          type: array
                        labels:
                          description: Prefixes of label keys.
                          items:
                            type: string
                          type: array
                      type: object
                    referencedBy:
                      description: The Secrets named by objects that the call was handed or has read.
                      properties:
                        kind:
                          description: The kind, written Kind.group.
                          pattern: ^[A-Z][A-Za-z0-9]*(\.[a-z0-9.-]+)?$
                          type: string
                        namespaceField:
                          description: The field beside it that may hold a namespace.
                          type: string
                        path:
                          description: The field under spec that holds the name, such as spec.zones[].credentials.name.
                          type: string
                        when:
                          additionalProperties:
                            type: string
                          description: "Values that the fields beside it must have, such as kind: Secret."
                          type: object
                      required:
                      - kind
                      - path
                      type: object
                    usedBy:
                      description: >-
                        The namespaces whose objects may use a Secret outside their own namespace; *
                        stands for all. None by default.
                      items:
                        type: string
                      type: array
                    verbs:
                      description: What the plugin may do.
                      items:
                        description: An action on a Secret.
                        enum:
                        - read
                        - editMetadata
                        - create
                        - delete
                        type: string
                      type: array
                  required:
                  - verbs
                  type: object
                type: array
              settings:
                additionalProperties:
                  description: Text, or a YAML number or boolean that stands for its text.
                  x-kubernetes-preserve-unknown-fields: true
                description: Values for the settings that the plugin declares.
                type: object
              workload:
                description: Kinds in its workload clusters.
                items:
                  description: Access to one kind that is not the plugin's.
                  properties:
                    fields:
                      description: >-
                        Dotted paths that a write may change, with all below them, such as spec.image
                        or metadata.ownerReferences.
                      items:
                        type: string
                      type: array
                    kind:
                      description: The kind, written Kind.group.
                      pattern: ^[A-Z][A-Za-z0-9]*(\.[a-z0-9.-]+)?$
                      type: string
                    namespaces:
                      description: Namespaces besides that of the object being reconciled; * stands for all.
                      items:
                        type: string
                      type: array
                    prefixes:
                      description: The labels, annotations and finalizers that a write may change.
                      properties:
                        annotations:
                          description: Prefixes of annotation keys.
                          items:
                            type: string
                          type: array
                        finalizers:
                          description: Prefixes of finalizers.
                          items:
                            type: string
                          type: array
                        labels:
                          description: Prefixes of label keys.
                          items:
                            type: string
                          type: array
                      type: object
                    verbs:
                      description: What the plugin may do.
                      items:
                        description: An action on an object.
                        enum:
                        - get
                        - list
                        - create
                        - patch
                        - patchStatus
                        - delete
                        type: string
                      type: array
                  required:
                  - kind
                  - verbs
                  type: object
                type: array
              workloadProxy:
                description: The http URL of a proxy through which workload clusters are reached.
                type: string
            type: object
          status:
            properties:
              brake:
                description: >-
                  What the brake has counted. It is kept here so that it outlasts a restart, and
                  so that shards share it.
                properties:
                  deletions:
                    description: The servers whose deletion it has let begin lately.
                    items:
                      properties:
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        time:
                          type: string
                      required:
                      - namespace
                      - kind
                      - name
                      - time
                      type: object
                    type: array
                  holdingSince:
                    description: When the brake began to hold deletions.
                    type: string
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
              digest:
                description: The digest of the file that is running.
                type: string
              kinds:
                description: The kinds that it defines.
                items:
                  type: string
                type: array
              missingPermissions:
                description: What the file in the directory asks for and this grant lacks.
                items:
                  type: string
                type: array
              refusedNamespaces:
                description: >-
                  The namespaces whose objects need a Secret in another namespace, and are
                  refused it.
                items:
                  type: string
                type: array
              version:
                description: The version of the plugin that is running.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
