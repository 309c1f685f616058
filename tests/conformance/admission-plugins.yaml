vars:
  self: /api/v1/namespaces/$ns
  pods: $self/pods
  try: $pods?dryRun=All
  claims: $self/persistentvolumeclaims
  runtimes: /apis/node.k8s.io/v1/runtimeclasses
  priorities: /apis/scheduling.k8s.io/v1/priorityclasses
  classes: /apis/storage.k8s.io/v1/storageclasses
  pod: {metadata: {name: a}, spec: {containers: [{name: c, image: i}]}}
  runtime: {metadata: {name: $ns-r}, handler: h}
  claim: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], storageClassName: $ns-c, resources: {requests: {storage: 1Gi}}}}
  grown: {spec: {resources: {requests: {storage: 2Gi}}}}

scenarios:
- name: a runtime class has to exist
  steps:
  - {post: $try, body: $pod, set: {spec.runtimeClassName: $ns-r}}
  - {post: $try, body: $pod, set: {spec.runtimeClassName: Not_valid}}
  - {post: $try, body: $pod, set: {spec.overhead: {cpu: 1}}}

- name: a runtime class adds its overhead
  steps:
  - {post: $runtimes, body: $runtime, set: {overhead.podFixed: {cpu: 250m, memory: 1Mi}}, pick: []}
  - {post: $try, body: $pod, set: {spec.runtimeClassName: $ns-r}, until: 201, pick: [spec.overhead, status]}
  - {post: $try, body: $pod, set: {spec.runtimeClassName: $ns-r, spec.overhead: {cpu: 250m}}}
  - {post: $try, body: $pod, set: {spec.runtimeClassName: $ns-r, spec.overhead: {cpu: "0.25", memory: 1048576}}, pick: [spec.overhead]}

- name: a runtime class steers scheduling
  steps:
  - {post: $runtimes, body: $runtime, set: {scheduling: {nodeSelector: {a: b}, tolerations: [{key: k, operator: Exists}, {key: j, value: v}]}}, pick: []}
  - {post: $try, body: $pod, set: {spec.runtimeClassName: $ns-r, spec.nodeSelector: {c: d}, spec.tolerations: [{key: k, value: v, effect: NoSchedule}, {key: j, value: v}]}, until: 201, pick: [spec.nodeSelector, spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.runtimeClassName: $ns-r, spec.tolerations: [{operator: Exists}]}, pick: [spec.nodeSelector, spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.runtimeClassName: $ns-r, spec.nodeSelector: {a: c}}}

- name: a priority class is resolved
  steps:
  - {post: $try, body: $pod, set: {spec.priorityClassName: $ns-p}}
  - {post: $priorities, body: {metadata: {name: $ns-p}, value: 7, preemptionPolicy: Never}, pick: []}
  - {post: $try, body: $pod, set: {spec.priorityClassName: $ns-p}, until: 201, pick: [spec.priority, spec.preemptionPolicy]}
  - {post: $try, body: $pod, set: {spec.priorityClassName: $ns-p, spec.priority: 8}}
  - {post: $try, body: $pod, set: {spec.priorityClassName: $ns-p, spec.preemptionPolicy: PreemptLowerPriority}}
  - {post: $try, body: $pod, set: {spec.priority: 8}}
  - {post: $try, body: $pod, set: {spec.preemptionPolicy: Never}}
  - {post: $try, body: $pod, set: {metadata: {generateName: a-}, spec.priority: 8}}
  - {post: $try, body: $pod, set: {metadata: {}, spec.priority: 8}}

- name: default tolerations yield to the pod's own
  steps:
  - {post: $try, body: $pod, set: {spec.tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]}, pick: [spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.tolerations: [{operator: Exists, effect: NoSchedule}]}, pick: [spec.tolerations]}
  - {post: $try, body: $pod, set: {spec.tolerations: [{operator: Exists}]}, pick: [spec.tolerations]}
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a, body: {spec: {tolerations: null, priority: null}}, pick: [spec.tolerations, spec.priority]}

- name: storage is protected from deletion
  steps:
  - {post: $claims, body: $claim, set: {metadata.finalizers: [example.com/a]}, pick: [metadata.finalizers]}
  - {post: "/api/v1/persistentvolumes?dryRun=All", body: {metadata: {name: $ns-v}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}}, pick: [metadata.finalizers]}
  - {post: "/apis/storage.k8s.io/v1/volumeattributesclasses?dryRun=All", body: {metadata: {name: $ns-v}, driverName: d, parameters: {a: b}}, pick: [metadata.finalizers]}

- name: a claim grows only if its class allows
  steps:
  - {post: $claims, body: $claim, set: {spec.volumeName: v}, pick: []}
  - {merge: $claims/a/status, body: {status: {phase: Bound}}, pick: []}
  - {merge: $claims/a, body: $grown}
  - {post: $classes, body: {metadata: {name: $ns-c}, provisioner: p, allowVolumeExpansion: true}, pick: []}
  - {merge: $claims/a, body: $grown, until: 200, pick: [spec.resources]}

- name: nothing is made in a missing or terminating namespace
  steps:
  - {post: $self-absent/configmaps, body: {metadata: {name: a}}}
  - {put: $self-absent/configmaps/a, body: {metadata: {name: a}}}
  - {delete: $self-absent/configmaps/a}
  - {post: $self-absent/pods/a/eviction, body: {metadata: {name: a}}}
  - {post: $pods, body: $pod, pick: []}
  - {post: $self/serviceaccounts, body: {metadata: {name: a}}, pick: []}
  - {delete: $self, pick: []}
  - {post: $try, body: $pod, set: {metadata: {generateName: a-}}, until: 403}
  - {post: $pods/a/eviction, body: {metadata: {name: a}}}
  - {post: $self/serviceaccounts/a/token, body: {}}
  - {merge: $pods/a, body: {metadata: {labels: {a: b}}}, pick: []}
