vars:
  pods: /api/v1/namespaces/$ns/pods
  pdbs: /apis/policy/v1/namespaces/$ns/poddisruptionbudgets
  evict: $pods/a/eviction
  pod: {metadata: {name: a, labels: {app: a}}, spec: {nodeName: $ns-n, containers: [{name: c, image: i}]}}
  ready: {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
  pdb: {metadata: {name: b}, spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}}
  eviction: {apiVersion: policy/v1, kind: Eviction, metadata: {name: a}}

scenarios:
- name: an eviction marks the pod and deletes it
  steps:
  - {post: $evict, body: $eviction}
  - {post: $pods, body: $pod, pick: []}
  - {post: $evict, body: $eviction, name: other}
  - {post: $evict, body: $eviction, set: {metadata.namespace: other}}
  - {post: $evict, body: $eviction, set: {deleteOptions.gracePeriodSeconds: 100}}
  - {get: $pods/a, pick: [metadata, status]}
  - {post: $evict, body: $eviction, set: {apiVersion: policy/v1beta1, deleteOptions.gracePeriodSeconds: 0}}
  - {get: $pods/a}

- name: an eviction keeps to its preconditions
  steps:
  - {post: $pods, body: $pod, save: p, pick: []}
  - {post: $evict, body: $eviction, set: {deleteOptions.preconditions.uid: other}}
  - {post: $evict, body: $eviction, set: {deleteOptions.preconditions.resourceVersion: "1"}}
  - {post: $evict, body: $eviction, set: {deleteOptions.preconditions: {uid: $p.metadata.uid, resourceVersion: $p.metadata.resourceVersion}}}

- name: an eviction with bad options
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {post: $evict, body: $eviction, set: {deleteOptions.propagationPolicy: Sideways}}
  - {get: $pods/a, pick: [metadata.deletionTimestamp, status.conditions]}
  - {post: $pods/absent/eviction, body: $eviction, name: absent, set: {deleteOptions.propagationPolicy: Sideways}}

- name: a budget that was not looked at yet allows nothing
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a/status, body: $ready, pick: []}
  - {post: $pdbs, body: $pdb, pick: []}
  - {post: $evict, body: $eviction}

- name: a spent budget refuses
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a/status, body: $ready, pick: []}
  - {post: $pdbs, body: $pdb, pick: []}
  - {merge: $pdbs/b/status, body: {status: {observedGeneration: 1, currentHealthy: 1, desiredHealthy: 1}}, pick: []}
  - {post: $evict, body: $eviction}
  - {merge: $pdbs/b/status, body: {status: {currentHealthy: 3}}, pick: []}
  - {post: $evict, body: $eviction}
  - {merge: $pdbs/b/status, body: {status: {conditions: [{type: DisruptionAllowed, status: "False", reason: SyncFailed, message: why, lastTransitionTime: "2001-01-01T00:00:00Z"}]}}, pick: []}
  - {post: $evict, body: $eviction}

- name: an eviction is charged to the budget
  managedFields: true
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a/status, body: $ready, pick: []}
  - {post: $pods, body: $pod, name: c, pick: []}
  - {merge: $pods/c/status, body: $ready, pick: []}
  - {post: $pdbs, body: $pdb, pick: []}
  - {merge: $pdbs/b/status, body: {status: {observedGeneration: 1, disruptionsAllowed: 2}}, pick: []}
  - {post: $evict, body: $eviction}
  - {get: $pdbs/b}
  - {post: $evict, body: $eviction}
  - {post: $pods/c/eviction, body: $eviction, name: c}
  - {get: $pdbs/b}
  - {get: $pods/c, pick: [metadata, status]}

- name: a dry run writes nothing
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a/status, body: $ready, pick: [metadata]}
  - {post: $pdbs, body: $pdb, pick: []}
  - {merge: $pdbs/b/status, body: {status: {observedGeneration: 1, disruptionsAllowed: 1}}}
  - {post: "$evict?dryRun=All", body: $eviction}
  - {post: $evict, body: $eviction, set: {deleteOptions.dryRun: [All]}}
  - {get: $pdbs/b}
  - {get: $pods/a, pick: [metadata, status]}

- name: a pod that does not run needs no budget
  steps:
  - {post: $pdbs, body: $pdb, pick: []}
  - {post: $pods, body: $pod, pick: []}
  - {post: $evict, body: $eviction}
  - {post: $pods, body: $pod, name: c, pick: []}
  - {merge: $pods/c/status, body: {status: {phase: Failed}}, pick: []}
  - {post: $pods/c/eviction, body: $eviction, name: c}
  - {get: $pods/c}

- name: an unready pod goes while enough are healthy, or always if the budget says so
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a/status, body: {status: {phase: Running}}, pick: []}
  - {post: $pdbs, body: $pdb, pick: []}
  - {merge: $pdbs/b/status, body: {status: {observedGeneration: 1, desiredHealthy: 1}}, pick: []}
  - {post: "$evict?dryRun=All", body: $eviction}
  - {merge: $pdbs/b/status, body: {status: {currentHealthy: 1}}, pick: []}
  - {post: "$evict?dryRun=All", body: $eviction}
  - {merge: $pdbs/b/status, body: {status: {currentHealthy: 0}}, pick: []}
  - {merge: $pdbs/b, body: {spec: {unhealthyPodEvictionPolicy: AlwaysAllow}}, pick: []}
  - {post: $evict, body: $eviction}

- name: an empty selector covers every pod and a null one none
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a/status, body: $ready, pick: []}
  - {post: $pdbs, body: $pdb, name: none, set: {spec.selector: null}, pick: []}
  - {post: "$evict?dryRun=All", body: $eviction}
  - {post: $pdbs, body: $pdb, name: all, set: {spec.selector: {}}, pick: []}
  - {post: $evict, body: $eviction}
  - {post: $pdbs, body: $pdb, pick: []}
  - {post: $evict, body: $eviction}
