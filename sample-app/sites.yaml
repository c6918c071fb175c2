# The custom resource of the sample's operator.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sites.sample.kubeinformer.github.io
spec:
  group: sample.kubeinformer.github.io
  scope: Namespaced
  names: {kind: Site, plural: sites, singular: site}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Host, type: string, jsonPath: .spec.host}
        - {name: Phase, type: string, jsonPath: .status.phase}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: The name becomes a label, and so has at most 63 characters.
          properties:
            spec:
              type: object
              required: [host, page, tlsSecret]
              properties:
                host:
                  description: The name under which the site is published.
                  type: string
                page:
                  description: The HTML that it serves.
                  type: string
                tlsSecret:
                  description: A Secret of type kubernetes.io/tls in the same namespace.
                  type: string
            status:
              type: object
              properties:
                phase:
                  type: string
                  enum: [WaitingForSecret, Starting, Ready]
                observedGeneration: {type: integer}
