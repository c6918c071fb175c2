apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: cron}
rules:
  - {apiGroups: [acme.test], resources: [crons], verbs: [list, watch, get]}
  - {apiGroups: [acme.test], resources: [crons/status], verbs: [patch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch, get, create, patch, delete]}
