# The least that a finalizer of orders needs, if only the namespace "shop" is a tenant.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: namespaces}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: orders}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch]}
  - {apiGroups: [acme.test], resources: [orders], verbs: [list, watch, get, patch]}
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: [list, watch]}
