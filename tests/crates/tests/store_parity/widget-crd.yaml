apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.parity.example
spec:
  group: parity.example
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                count: {type: integer, format: int32, minimum: 1, maximum: 9, default: 1}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true}
                colour: {type: string, enum: [red, green]}
                code: {type: string, pattern: "^[a-zé]+$", minLength: 2, maxLength: 3}
                since: {type: string, format: date-time}
                address: {type: string, format: ipv4}
                optional: {type: string, nullable: true}
                port:
                  x-kubernetes-int-or-string: true
                  anyOf: [{type: integer}, {type: string}]
                tags: {type: array, maxItems: 2, x-kubernetes-list-type: set, items: {type: string}}
                sizes: {type: object, maxProperties: 2, additionalProperties: {type: integer}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      spare: {type: boolean, default: false}
                nested:
                  type: object
                  default: {}
                  properties:
                    depth: {type: integer, default: 2}
            status:
              type: object
              properties:
                phase: {type: string, enum: [Up, Down]}
                seen: {type: integer}
