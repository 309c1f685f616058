vars:
  self: /api/v1/namespaces/$ns
  pods: $self/pods
  pdbs: /apis/policy/v1/namespaces/$ns/poddisruptionbudgets
  apps: /apis/apps/v1/namespaces/$ns
  spec: {schedulerName: none, containers: [{name: c, image: i}]}
  selector: {matchLabels: {app: a}}
  pod: {metadata: {name: a, labels: {app: a}}, spec: $spec}
  ready: {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
  pdb: {metadata: {name: b}, spec: {selector: $selector}}
  set: {metadata: {name: s}, spec: {replicas: 3, podManagementPolicy: Parallel, selector: $selector, template: {metadata: {labels: {app: a}}, spec: $spec}}}

scenarios:
- name: a budget without pods allows nothing
  steps:
  - {post: $pdbs, body: $pdb, set: {spec.minAvailable: 0}, pick: []}
  - {get: $pdbs/b, until: DisruptionAllowed, pick: [status]}
  - {get: "$self/events?fieldSelector=reason=NoPods", until: No matching, pick: [items.0.message, items.0.type, items.0.source]}

- name: a number of pods stays available
  steps:
  - {post: $pods, body: $pod, until: 201, pick: []}
  - {post: $pods, body: $pod, name: c, pick: []}
  - {merge: $pods/a/status, body: $ready, pick: []}
  - {post: $pdbs, body: $pdb, set: {spec.minAvailable: 1}, pick: []}
  - {get: $pdbs/b, until: '"currentHealthy": 1', pick: [status]}
  - {merge: $pods/c/status, body: $ready, pick: []}
  - {get: $pdbs/b, until: '"currentHealthy": 2', pick: [status]}
  - {post: $pods/a/eviction, body: {metadata: {name: a}}}
  - {post: $pods/c/eviction, body: {metadata: {name: c}}, until: has 1 currently}
  - {get: $pdbs/b, until: '"expectedPods": 1', pick: [status]}

- name: a share of a workload is rounded up
  steps:
  - {post: $apps/statefulsets, body: $set, pick: []}
  - {merge: $pods/s-0/status, body: $ready, until: 200, pick: []}
  - {merge: $pods/s-1/status, body: $ready, until: 200, pick: []}
  - {merge: $pods/s-2/status, body: $ready, until: 200, pick: []}
  - {post: $pdbs, body: $pdb, set: {spec.minAvailable: 34%}, pick: []}
  - {get: $pdbs/b, until: '"currentHealthy": 3', pick: [status]}
  - {merge: $pdbs/b, body: {spec: {minAvailable: null, maxUnavailable: 34%}}, pick: []}
  - {get: $pdbs/b, until: '"observedGeneration": 2', pick: [status]}
  - {merge: $pdbs/b, body: {spec: {maxUnavailable: 9}}, pick: []}
  - {get: $pdbs/b, until: '"observedGeneration": 3', pick: [status]}
  - {merge: $pdbs/b, body: {spec: {maxUnavailable: null}}, pick: []}
  - {get: $pdbs/b, until: '"observedGeneration": 4', pick: [status]}

- name: pods without a controller cannot be counted
  steps:
  - {post: $pods, body: $pod, until: 201, pick: []}
  - {merge: $pods/a/status, body: $ready, pick: []}
  - {post: $pdbs, body: $pdb, set: {spec.maxUnavailable: 1}, pick: []}
  - {get: $pdbs/b, until: '"currentHealthy": 1', pick: [status]}
  - {get: "$self/events?fieldSelector=reason=UnmanagedPods", until: Warning, pick: [items.0.type]}

- name: an owner without a scale fails the budget
  steps:
  - {post: $self/configmaps, body: {metadata: {name: o}}, save: o, pick: []}
  - {post: $pods, body: $pod, set: {metadata.ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: o, uid: $o.metadata.uid, controller: true}]}, until: 201, pick: []}
  - {merge: $pods/a/status, body: $ready, pick: []}
  - {post: $pdbs, body: $pdb, set: {spec.maxUnavailable: 1}, pick: []}
  - {get: $pdbs/b, until: SyncFailed, pick: [status]}
  - {post: $pods/a/eviction, body: {metadata: {name: a}}}
