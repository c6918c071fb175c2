apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: apps.acme.test}
spec:
  group: acme.test
  scope: Namespaced
  names: {kind: App, plural: apps}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        # It keeps every field, so that one which is written under a wrong name shows.
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
