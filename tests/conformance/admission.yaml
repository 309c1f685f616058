vars:
  self: /api/v1/namespaces/$ns
  cms: /api/v1/namespaces/$ns/configmaps
  pods: /api/v1/namespaces/$ns/pods
  quotas: /api/v1/namespaces/$ns/resourcequotas
  ranges: /api/v1/namespaces/$ns/limitranges
  deps: /apis/apps/v1/namespaces/$ns/deployments
  cm: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: v}}
  c: {name: c, image: "app:1"}
  pod: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [$c]}}
  tpl: {metadata: {labels: {app: a}}, spec: {containers: [$c]}}
  sel: {matchLabels: {app: a}}
  dep: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: $sel, template: $tpl}}
  range: {apiVersion: v1, kind: LimitRange, metadata: {name: l}}
  quota: {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}}

scenarios:
- name: a LimitRange fills in resources
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, max: {memory: 1Gi}, default: {cpu: 500m}, defaultRequest: {cpu: 100m}}]}}
  - {post: "$pods?dryRun=All", body: $pod, until: limit-ranger, pick: [metadata.annotations, spec.containers.*.resources, status]}
  - {post: $pods, body: $pod, set: {spec.containers.0.resources: {limits: {cpu: 2}}, spec.initContainers: [{name: i, image: i}]}, pick: [metadata.annotations, spec.containers.*.resources, spec.initContainers.*.resources]}
  - {post: $pods, body: $pod, name: b, set: {spec.containers.0.resources: {requests: {cpu: 1}}}}

- name: a quota counts objects
  steps:
  - {post: $quotas, body: $quota, set: {spec.hard: {count/configmaps: 1}}}
  - {merge: $quotas/q/status, body: {status: {hard: {count/configmaps: 1}, used: {count/configmaps: 1}}}}
  - {post: "$cms?dryRun=All", body: $cm, until: 403}
  - {merge: $quotas/q/status, body: {status: {used: {count/configmaps: 0}}}}
  - {post: $cms, body: $cm, until: 201}
  - {get: $quotas/q}

- name: the baseline Pod Security level
  steps:
  - {merge: $self, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}}
  - {post: "$pods?dryRun=All", body: $pod, set: {spec.containers.0.securityContext: {privileged: true}}, until: 403}
  - {post: $pods, body: $pod, set: {spec.hostPID: true, spec.volumes: [{name: v, hostPath: {path: /x}}], spec.containers.0.ports: [{containerPort: 80, hostPort: 80}], spec.containers.0.securityContext: {capabilities: {add: [NET_ADMIN]}}}}
  - {post: $pods, body: $pod, pick: []}

- name: the restricted Pod Security level
  steps:
  - {merge: $self, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}}
  - {post: "$pods?dryRun=All", body: $pod, until: 403}
  - {post: $deps, body: $dep, pick: []}
  - {post: $pods, body: $pod, set: {spec.securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, spec.containers.0.securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}, pick: []}

- name: Pod Security warnings and label checks
  steps:
  - {merge: $self, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: strict}}}}
  - {merge: $self, body: {metadata: {labels: {pod-security.kubernetes.io/warn: baseline, pod-security.kubernetes.io/warn-version: v1.30}}}}
  - {post: "$pods?dryRun=All", body: $pod, set: {spec.hostNetwork: true}, until: would violate, pick: []}
  - {post: $pods, body: $pod, set: {spec.hostNetwork: true}, pick: []}
  - {merge: $self, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}, pick: []}
