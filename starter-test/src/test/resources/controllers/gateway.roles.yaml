apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gateway}
rules:
  - {apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses, httproutes], verbs: [list, watch, get]}
  - {apiGroups: [gateway.networking.k8s.io], resources: [gateways], verbs: [list, watch, get, patch]}
  - {apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses/status, gateways/status, httproutes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
