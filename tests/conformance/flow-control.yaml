vars:
  schemas: /apis/flowcontrol.apiserver.k8s.io/v1/flowschemas
  levels: /apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations

scenarios:
- name: a FlowSchema says whether its priority level exists
  managedFields: true
  steps:
  - {post: $schemas, body: {spec: {priorityLevelConfiguration: {name: $ns}}}, name: $ns}
  - {get: $schemas/$ns, until: NotFound}
  - {post: $levels, body: {spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}, name: $ns}
  - {get: $schemas/$ns, until: it exists, pick: [status]}
  - {delete: $levels/$ns, pick: []}
  - {get: $schemas/$ns, until: NotFound, pick: [status]}
