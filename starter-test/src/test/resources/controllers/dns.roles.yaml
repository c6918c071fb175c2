apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: dns}
rules:
  - {apiGroups: [acme.test], resources: [dnsrecords], verbs: [list, watch, get, patch]}
  - {apiGroups: [acme.test], resources: [dnsrecords/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
