---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: ionos
  name: ionoscloudclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ionoscloud
    kind: IonosCloudClusterTemplate
    listKind: IonosCloudClusterTemplateList
    plural: ionoscloudclustertemplates
    singular: ionoscloudclustertemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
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
                required:
                - spec
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
