vars:
  pods: /api/v1/namespaces/$ns/pods
  try: $pods?dryRun=All
  claims: /api/v1/namespaces/$ns/persistentvolumeclaims
  services: /api/v1/namespaces/$ns/services
  secrets: /api/v1/namespaces/$ns/secrets
  quotas: /api/v1/namespaces/$ns/resourcequotas
  ranges: /api/v1/namespaces/$ns/limitranges
  c: {name: c, image: i}
  pod: {metadata: {name: a}, spec: {containers: [$c]}}
  claim: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], storageClassName: gold, resources: {requests: {storage: 2Gi}}}}
  quota: {metadata: {name: q}}
  range: {metadata: {name: l}}
  full: {status: {hard: {pods: 0}, used: {pods: 0}}}

scenarios:
- name: a quota without usage refuses
  steps:
  - {post: $quotas, body: $quota, set: {spec.hard: {pods: 0}}, pick: []}
  - {post: $try, body: $pod, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {pods: 5, count/pods: 5, secrets: 1}, used: {pods: 0}}}, pick: []}
  - {post: $try, body: $pod, until: 403}

- name: containers state what a quota limits
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {cpu: 1, limits.memory: 1Gi, requests.ephemeral-storage: 1Gi}, used: {cpu: 0, limits.memory: 0, requests.ephemeral-storage: 0}}}, pick: []}
  - {post: $try, body: $pod, set: {spec.initContainers: [{name: b, image: i, resources: {requests: {cpu: 1}}}]}, until: 403}
  - {post: $try, body: $pod, set: {metadata: {generateName: a-}}, pick: [reason]}
  - {post: $pods, body: $pod, set: {spec.resources: {requests: {cpu: 500m}, limits: {memory: 512Mi}}}, pick: []}
  - {get: $quotas/q, pick: [status]}

- name: a pod is charged for all that it asks
  managedFields: true
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {pods: 1, requests.cpu: 2, limits.cpu: 4, memory: 1Gi, hugepages-2Mi: 4Mi, requests.example.com/gpu: 1}, used: {pods: 0, requests.cpu: 0, limits.cpu: 0, memory: 1M, hugepages-2Mi: 0, requests.example.com/gpu: 0}}}, pick: []}
  - {post: $try, body: $pod, until: 403, pick: []}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.limits: {cpu: 3, memory: 1Gi, hugepages-2Mi: 6Mi, example.com/gpu: 2}}}
  - {post: $pods, body: $pod, set: {spec.containers.0.resources.limits: {cpu: 500m, memory: 1Mi, hugepages-2Mi: 2Mi, example.com/gpu: 1}, spec.initContainers: [{name: s, image: i, restartPolicy: Always, resources: {limits: {cpu: 250m, memory: 1Mi}}}, {name: i, image: i, resources: {limits: {cpu: 1, memory: 1Ki}}}]}, pick: []}
  - {get: $quotas/q}

- name: a resize is charged the difference
  steps:
  - {post: $pods, body: $pod, set: {spec.containers.0.resources.requests: {cpu: 1}}, pick: []}
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {cpu: 2}, used: {cpu: 1}}}, pick: []}
  - {strategic: "$pods/a/resize?dryRun=All", body: {spec: {containers: [{name: c, resources: {requests: {cpu: 3}}}]}}, until: 403}
  - {strategic: $pods/a/resize, body: {spec: {containers: [{name: c, resources: {requests: {cpu: 1500m}}}]}}, pick: []}
  - {get: $quotas/q, pick: [status]}

- name: the scope Terminating is entered by an update too
  steps:
  - {post: $quotas, body: $quota, set: {spec.scopes: [Terminating]}, pick: []}
  - {merge: $quotas/q/status, body: $full, pick: []}
  - {post: $try, body: $pod, set: {spec.activeDeadlineSeconds: 5}, until: 403}
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a, body: {spec: {activeDeadlineSeconds: 5}}}

- name: the scope BestEffort
  steps:
  - {post: $quotas, body: $quota, set: {spec.scopes: [BestEffort, NotTerminating]}, pick: []}
  - {merge: $quotas/q/status, body: $full, pick: []}
  - {post: $try, body: $pod, until: 403}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.requests: {cpu: 1}}, pick: []}
  - {post: $try, body: $pod, set: {spec.activeDeadlineSeconds: 5}, pick: []}

- name: the scope PriorityClass
  steps:
  - {post: $quotas, body: $quota, set: {spec.scopeSelector.matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [system-node-critical]}]}, pick: []}
  - {merge: $quotas/q/status, body: $full, pick: []}
  - {post: $try, body: $pod, until: 403}
  - {post: $try, body: $pod, set: {spec.priorityClassName: system-node-critical}, pick: []}
  - {post: $try, body: $pod, set: {spec.priorityClassName: system-cluster-critical}}

- name: the scope CrossNamespacePodAffinity
  steps:
  - {post: $quotas, body: $quota, set: {spec.scopes: [CrossNamespacePodAffinity]}, pick: []}
  - {merge: $quotas/q/status, body: $full, pick: []}
  - {post: $try, body: $pod, set: {spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: k, namespaceSelector: {}}}]}, until: 403}
  - {post: $try, body: $pod, set: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k}]}, pick: []}

- name: services are counted by type and port
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {services: 2, services.nodeports: 1, services.loadbalancers: 0}, used: {services: 0, services.nodeports: 0, services.loadbalancers: 0}}}, pick: []}
  - {post: "$services?dryRun=All", body: {metadata: {name: a}, spec: {type: LoadBalancer, ports: [{name: a, port: 1}, {name: b, port: 2}]}}, until: 403}
  - {post: $services, body: {metadata: {name: a}, spec: {ports: [{port: 1}]}}, pick: []}
  - {merge: $services/a, body: {spec: {type: NodePort}}, pick: []}
  - {get: $quotas/q, pick: [status]}

- name: claims are counted by class
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {requests.storage: 10Gi, persistentvolumeclaims: 5, gold.storageclass.storage.k8s.io/requests.storage: 1Gi}, used: {requests.storage: 0, persistentvolumeclaims: 0, gold.storageclass.storage.k8s.io/requests.storage: 0}}}, pick: []}
  - {post: "$claims?dryRun=All", body: $claim, until: 403}
  - {post: $claims, body: $claim, set: {spec.storageClassName: tin}, pick: []}
  - {get: $quotas/q, pick: [status]}

- name: any kind can be counted, and a failed create stays charged
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {secrets: 5, count/leases.coordination.k8s.io: 0, count/events: 0}, used: {secrets: 0, count/leases.coordination.k8s.io: 0, count/events: 0}}}, pick: []}
  - {post: "/apis/coordination.k8s.io/v1/namespaces/$ns/leases?dryRun=All", body: {metadata: {name: a}}, until: 403}
  - {post: /api/v1/namespaces/$ns/events, body: {metadata: {name: a}, involvedObject: {namespace: $ns}}, pick: []}
  - {post: $secrets, body: {metadata: {name: a}}, pick: []}
  - {post: $secrets, body: {metadata: {name: a}}}
  - {get: $quotas/q, pick: [status]}

- name: a container is held to its bounds
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, min: {cpu: 100m}, max: {memory: 1Gi}}]}, pick: []}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.requests: {cpu: 50m}}, until: 403}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.limits: {cpu: 50m, memory: 2G}, spec.initContainers: [{name: i, image: i, resources: {limits: {memory: 3Gi}}}]}}
  - {post: $pods, body: $pod, set: {metadata.annotations: {a: b}}, pick: [metadata.annotations, spec.containers.*.resources]}
  - {strategic: $pods/a/resize, body: {spec: {containers: [{name: c, resources: {limits: {memory: 2Gi}}}]}}}

- name: a pod is held to its bounds as a whole
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Pod, min: {memory: 1Mi}, max: {cpu: 1}}]}, pick: []}
  - {post: $try, body: $pod, until: 403}
  - {post: $try, body: $pod, set: {spec.containers: [{name: a, image: i, resources: {limits: {cpu: 600m, memory: 1Ki}}}, {name: b, image: i, resources: {limits: {cpu: 600m, memory: 1Ki}}}]}}
  - {post: $try, body: $pod, set: {spec.containers: [{name: a, image: i, resources: {limits: {cpu: 600m, memory: 1Ki}}}, {name: b, image: i, resources: {requests: {cpu: 600m, memory: 1Gi}}}]}}
  - {post: $try, body: $pod, set: {spec.resources.limits: {cpu: 2, memory: 1Gi}}}

- name: the ratio of limit to request
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, maxLimitRequestRatio: {cpu: 1500m}}]}, pick: []}
  - {post: $try, body: $pod, until: 403}
  - {post: $try, body: $pod, set: {spec.containers.0.resources: {requests: {cpu: 1}}}}
  - {post: $try, body: $pod, set: {spec.containers.0.resources: {requests: {cpu: 300m}, limits: {cpu: 1}}}}
  - {post: $try, body: $pod, set: {spec.containers.0.resources: {requests: {cpu: 2}, limits: {cpu: 3}}}, pick: []}

- name: a claim is held to its bounds
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 1500Mi}}]}, pick: []}
  - {post: "$claims?dryRun=All", body: $claim, until: 403}
  - {post: $claims, body: $claim, set: {spec.resources.requests.storage: 1G}}
  - {post: $try, body: $pod, pick: [metadata.annotations]}
