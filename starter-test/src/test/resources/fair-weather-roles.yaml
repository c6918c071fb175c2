apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: watching}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: writing}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create, patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
