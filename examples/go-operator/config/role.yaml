apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: websites}
rules:
- {apiGroups: [example.com], resources: [websites], verbs: [list, watch]}
- {apiGroups: [example.com], resources: [websites/status], verbs: [update]}
- {apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, patch]}
