vars:
  self: /api/v1/namespaces/$ns
  try: $self/pods?dryRun=All
  pod: {metadata: {name: a}, spec: {containers: [{name: c, image: i}]}}
  burstable: [{name: c, image: i, resources: {requests: {cpu: 1}}}]

scenarios:
- name: a namespace selects nodes
  steps:
  - {merge: $self, body: {metadata: {annotations: {scheduler.alpha.kubernetes.io/node-selector: "a=b, c = d"}}}, pick: []}
  - {post: $try, body: $pod, set: {spec.nodeSelector: {a: x}}, until: 403}
  - {post: $try, body: $pod, set: {spec.nodeSelector: {a: b, e: f}}, pick: [spec.nodeSelector]}
  - {merge: $self, body: {metadata: {annotations: {scheduler.alpha.kubernetes.io/node-selector: "a=b=c"}}}, pick: []}
  - {post: $try, body: $pod, until: 500}
  - {merge: $self, body: {metadata: {annotations: {scheduler.alpha.kubernetes.io/node-selector: "a!=b"}}}, pick: []}
  - {post: $try, body: $pod, until: a!}
  - {merge: $self, body: {metadata: {annotations: {scheduler.alpha.kubernetes.io/node-selector: "a=b?"}}}, pick: []}
  - {post: $try, body: $pod, until: "b?"}

- name: a pod with requests tolerates memory pressure
  steps:
  - {post: $try, body: $pod, pick: [spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.containers: $burstable}, pick: [spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.containers: $burstable, spec.tolerations: [{key: a, value: b}, {operator: Exists}]}, pick: [spec.tolerations]}

- name: a namespace adds and limits tolerations
  steps:
  - merge: $self
    body: {metadata: {annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key": "a", "operator": "Equal", "value": "b"}]'}}}
    pick: []
  - {post: $try, body: $pod, until: Equal, pick: [spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.tolerations: [{key: a, value: b}, {key: a, value: b, effect: NoSchedule}]}, pick: [spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.tolerations: [{key: a, operator: Exists}]}, pick: [spec.tolerations]}
  - merge: $self
    body: {metadata: {annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"key": "a", "value": "b"}, {"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}]'}}}
    pick: []
  - {post: $try, body: $pod, set: {spec.containers: $burstable}, until: 500}
  - {post: $try, body: $pod, pick: [spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 301}]}}
