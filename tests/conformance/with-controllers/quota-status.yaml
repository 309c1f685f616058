vars:
  self: /api/v1/namespaces/$ns
  quotas: $self/resourcequotas
  pods: $self/pods
  account: $self/serviceaccounts/default
  quota: {metadata: {name: q}}
  named: {metadata: {name: a}}
  pod: {metadata: {name: a}, spec: {schedulerName: none, containers: [{name: c, image: i, resources: {requests: {cpu: 300m, memory: 1Mi}, limits: {cpu: 1}}}]}}
  bare: {metadata: {name: bare}, spec: {schedulerName: none, containers: [{name: c, image: i}]}}

scenarios:
- name: a new quota counts what is there
  steps:
  - {get: $account, until: 200, pick: []}
  - {post: $pods, body: $pod, until: 201, pick: []}
  - {post: $pods, body: $pod, name: b, pick: []}
  - {post: $self/secrets, body: $named, pick: []}
  - {post: $self/services, body: $named, set: {spec: {type: LoadBalancer, ports: [{name: a, port: 1}, {name: b, port: 2}]}}, pick: []}
  - {post: $self/persistentvolumeclaims, body: $named, set: {spec: {accessModes: [ReadWriteOnce], storageClassName: gold, resources: {requests: {storage: 2Gi}}}}, pick: []}
  - {post: $quotas, body: $quota, set: {spec.hard: {pods: 1, cpu: 1, limits.cpu: 1, requests.memory: 1Gi, limits.memory: 1Gi, secrets: 5, services.nodeports: 5, services.loadbalancers: 5, requests.storage: 5Gi, gold.storageclass.storage.k8s.io/requests.storage: 5Gi, iron.storageclass.storage.k8s.io/persistentvolumeclaims: 5, resourcequotas: 1, count/jobs.batch: 1, requests.example.com/gpu: 1}}, pick: [status]}
  - {get: $quotas/q, until: '"pods": "2"', pick: [status]}

- name: what nothing counts has no usage
  steps:
  - {post: $quotas, body: $quota, set: {spec.hard: {pods: 1, count/things.example.com: 1, example.com/gpu: 1, limits.example.com/gpu: 1, count/events: 1, count/nodes: 1}}, pick: []}
  - {get: $quotas/q, until: used, pick: [status]}

- name: usage is given back when a pod ends or goes
  steps:
  - {get: $account, until: 200, pick: []}
  - {post: $quotas, body: $quota, set: {spec.hard: {pods: 1, count/pods: 2, requests.cpu: 1}}, pick: []}
  - {get: $quotas/q, until: used, pick: [status]}
  - {post: "$pods?dryRun=All", body: $bare, until: must specify}
  - {post: $pods, body: $pod, pick: []}
  - {post: $pods, body: $pod, name: b}
  - {merge: $pods/a/status, body: {status: {phase: Succeeded}}, pick: []}
  - {get: $quotas/q, until: '"pods": "0"', pick: [status]}
  - {delete: $pods/a, pick: []}
  - {get: $quotas/q, until: '"count/pods": "0"', pick: [status]}

- name: the status follows a changed quota
  steps:
  - {post: $quotas, body: $quota, set: {spec.hard: {pods: 1, secrets: 1}}, pick: []}
  - {get: $quotas/q, until: used, pick: [status]}
  - {merge: $quotas/q, body: {spec: {hard: {pods: null, secrets: 2, services: 3}}}, pick: []}
  - {get: $quotas/q, until: '"services": "0"', pick: [status]}
  - {merge: $quotas/q, body: {spec: {hard: null}}, pick: []}
  - {get: $quotas/q, until: '"status": {}', pick: [status]}

- name: a scoped quota counts its own pods
  steps:
  - {get: $account, until: 200, pick: []}
  - {post: $pods, body: $pod, until: 201, pick: []}
  - {post: $pods, body: $pod, name: b, set: {spec.activeDeadlineSeconds: 100}, pick: []}
  - {post: $pods, body: $bare, pick: []}
  - {post: $quotas, body: $quota, set: {spec: {hard: {pods: 5}, scopes: [BestEffort]}}, pick: []}
  - {post: $quotas, body: $quota, name: r, set: {spec: {hard: {pods: 5, cpu: 5}, scopes: [NotTerminating]}}, pick: []}
  - {get: $quotas/q, until: '"pods": "1"', pick: [status]}
  - {get: $quotas/r, until: '"pods": "2"', pick: [status]}
  - {merge: $pods/a, body: {spec: {activeDeadlineSeconds: 100}}, pick: []}
  - {get: $quotas/r, until: '"pods": "1"', pick: [status]}
