apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: websites.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Website, plural: websites}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            properties:
              image: {type: string}
              replicas: {type: integer, format: int32, default: 1, minimum: 1, maximum: 10}
          status:
            type: object
            properties:
              readyReplicas: {type: integer, format: int32}
