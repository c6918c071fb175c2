# It lacks "watch" on ConfigMaps and "create" on Secrets. The test runs in another namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: orders, namespace: production}
rules:
  - {apiGroups: [coordination.k8s.io, acme.test], resources: ["*"], verbs: ["*"]}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, get, create, patch]}
  - {apiGroups: [""], resources: [secrets], verbs: [list, watch, get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: orders, namespace: production}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: orders}
subjects: [{kind: ServiceAccount, name: orders, namespace: production}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: unbound}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
