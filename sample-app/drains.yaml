# The sample's optional custom resource. It may be installed or removed while the sample runs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: drains.sample.kubeinformer.github.io
spec:
  group: sample.kubeinformer.github.io
  scope: Namespaced
  names: {kind: Drain, plural: drains, singular: drain}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [addresses]
              properties:
                addresses:
                  description: Addresses to leave out of the directory.
                  type: array
                  items: {type: string}
