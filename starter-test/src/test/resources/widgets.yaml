apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.acme.test
spec:
  group: acme.test
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v2
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: acme.test/v2
kind: Widget
metadata:
  name: first
spec:
  parts: [a, b]
status:
  phase: Made
