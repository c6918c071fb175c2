apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reloader}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch, get, patch]}
