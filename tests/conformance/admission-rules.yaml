vars:
  self: /api/v1/namespaces/$ns
  pods: $self/pods
  try: $pods?dryRun=All
  cms: $self/configmaps
  claims: $self/persistentvolumeclaims
  services: $self/services
  quotas: $self/resourcequotas
  ranges: $self/limitranges
  deps: /apis/apps/v1/namespaces/$ns/deployments
  label: pod-security.kubernetes.io
  c: {name: c, image: i}
  cm: {metadata: {name: a}}
  pod: {metadata: {name: a}, spec: {containers: [$c]}}
  dep: {metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [$c]}}}}
  claim: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], storageClassName: gold, resources: {requests: {storage: 2Gi}}}}
  quota: {metadata: {name: q}}
  range: {metadata: {name: l}}
  rbac: /apis/rbac.authorization.k8s.io/v1
  csrs: /apis/certificates.k8s.io/v1/certificatesigningrequests
  of_team: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHT01FSUNBUUF3RHpFTk1Bc0dBMVVFQ2d3RWRHVmhiVEFxTUFVR0F5dGxjQU1oQU02YWc0akxMYVZWeWZiNQpmSVNLMW1qRXJybHhvOHJHdVc2NzJUcHQ4Nkdnb0FBd0JRWURLMlZ3QTBFQXRzLzZDajVFSVE0UUxaeHJNSlJtCnY0ak1KcHY1TXc0L2tyVGVSaEs0RHRuV1RWcW5DdUp2aFNDRnRoM1hzV1IxeW1NS0VPUzlLRTRBc2dSZUNGSkgKQXc9PQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
  of_masters: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHWU1Fd0NBUUF3R1RFWE1CVUdBMVVFQ2d3T2MzbHpkR1Z0T20xaGMzUmxjbk13S2pBRkJnTXJaWEFESVFBWApZaCtjNVNnd000eks1N3pYdnJLelo4NzJWaXlxb2x5S3NCbXk1T2pjaWFBQU1BVUdBeXRsY0FOQkFEU3Z4b25YCkRKSytNdmFVYmN2NGdNMDBTT2FIcURTWDBRVUpOak45QW9qSGplZ05PZlhJVGs1TDBQTTF5dTFWeUxSQmtQYnkKT0NVeTVaOThZS01vQmc4PQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
  csr: {metadata: {name: $ns-c}, spec: {request: $of_team, signerName: example.com/a, usages: [client auth]}}
  approved: {status: {conditions: [{type: Approved, status: "True"}]}}

scenarios:
- name: defaults of a range belong to no manager
  managedFields: true
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, default: {cpu: 1, example.com/gpu: 1, ephemeral-storage: 1Gi}}]}, pick: []}
  - {post: $try, body: $pod, set: {metadata.annotations: {kubernetes.io/limit-ranger: mine}}, until: plugin set}
  - {apply: "$pods/a?fieldManager=m", body: $pod, set: {apiVersion: v1, kind: Pod}}
  - {apply: "$pods/a?fieldManager=m", body: $pod, set: {apiVersion: v1, kind: Pod}, pick: [metadata.annotations, spec.containers]}

- name: a range leaves templates and running pods alone
  steps:
  - {post: $pods, body: $pod, name: old, set: {spec.containers.0.resources.limits: {cpu: 2}}, pick: []}
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, max: {cpu: 1}}]}, pick: []}
  - {post: $try, body: $pod, until: limit-ranger, pick: [spec.containers]}
  - {post: $deps, body: $dep, pick: [spec.template.spec.containers]}
  - {merge: $pods/old, body: {metadata: {labels: {a: b}}}, pick: [metadata.annotations]}
  - {strategic: $pods/old/ephemeralcontainers, body: {spec: {ephemeralContainers: [{name: e, image: i}]}}, pick: [spec.ephemeralContainers]}
  - {strategic: $pods/old/resize, body: {spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}}}

- name: a range is judged after validation
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, min: {cpu: 100m}, max: {cpu: 1}}, {type: Pod, max: {cpu: 1500m}}]}, pick: []}
  - {post: $try, body: $pod, until: limit-ranger, pick: [metadata.annotations]}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.requests: {cpu: 2}}}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.limits: {cpu: 2}}}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.limits: {cpu: 0}}}
  - {post: $try, body: $pod, set: {spec.containers: [$c, {name: d, image: i}]}}
  - {post: $try, body: $pod, set: {spec.initContainers: [{name: s, image: i, restartPolicy: Always}]}}
  - {post: $try, body: $pod, set: {spec.initContainers: [{name: s, image: i}]}, pick: [metadata.annotations]}
  - {post: $try, body: $pod, set: {spec.containers: []}}
  - {post: $try, body: $pod, set: {spec.resources.limits: {cpu: 500m}}}

- name: a range compares large and small amounts
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, min: {cpu: 1m}, max: {memory: 1Pi}, maxLimitRequestRatio: {memory: 3}}]}, pick: []}
  - {post: $try, body: $pod, until: limit-ranger, pick: [spec.containers]}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.limits: {memory: 2Pi, cpu: 1u}}}
  - {post: $try, body: $pod, set: {spec.containers.0.resources: {limits: {memory: 3Gi}, requests: {memory: 1Gi}}}, pick: []}
  - {post: $try, body: $pod, set: {spec.containers.0.resources: {limits: {memory: 3Gi}, requests: {memory: 1G}}}}
  - {post: $try, body: $pod, set: {spec.containers.0.resources: {requests: {memory: 0}}}}

- name: a range holds a claim that grows
  steps:
  - {post: $claims, body: $claim, pick: []}
  - {post: $ranges, body: $range, set: {spec.limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}}]}, pick: []}
  - {post: "$claims?dryRun=All", body: $claim, name: b, until: 403}
  - {merge: $claims/a, body: {metadata: {labels: {a: b}}}}
  - {merge: $claims/a/status, body: {status: {phase: Bound}}, pick: []}
  - {delete: $claims/a, pick: []}
  - {merge: $claims/a, body: {metadata: {finalizers: null}}, pick: []}

- name: every quota of a namespace is charged
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {post: $quotas, body: $quota, name: r, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {configmaps: 5}, used: {configmaps: 0}}}, pick: []}
  - {merge: $quotas/r/status, body: {status: {hard: {configmaps: 1, count/configmaps: 1}, used: {configmaps: 1, count/configmaps: 1}}}, pick: []}
  - {post: $cms, body: $cm, set: {metadata: {generateName: a-}}, until: 403, pick: [reason]}
  - {merge: $quotas/q/status, body: {status: {used: {configmaps: 0}}}, pick: []}
  - {post: $cms, body: $cm}
  - {apply: "$cms/a?fieldManager=m", body: $cm, set: {apiVersion: v1, kind: ConfigMap}}
  - {merge: $quotas/r/status, body: {status: {hard: {configmaps: 2, count/configmaps: 2}}}, pick: []}
  - {post: $cms, body: $cm, until: 201}
  - {get: $quotas, pick: [items.*.status]}

- name: a quota is not charged for what is refused or tried
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {configmaps: 1, secrets: 0}, used: {configmaps: 0, secrets: 0}}}, pick: []}
  - {post: "$self/secrets?dryRun=All", body: $cm, until: 403}
  - {post: $self/secrets, body: $cm, name: Not_valid, pick: [reason]}
  - {post: $cms, body: $cm, name: Not_valid, pick: [reason]}
  - {post: "$cms?dryRun=All", body: $cm, pick: []}
  - {get: $quotas/q, pick: [status]}
  - {post: $cms, body: $cm, pick: []}
  - {merge: $cms/a, body: {data: {a: b}}, pick: []}
  - {delete: $cms/a, pick: []}
  - {get: $quotas/q, pick: [status]}

- name: a quota that is overdrawn admits what asks for none of it
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {requests.cpu: 1, requests.example.com/gpu: 1, services.nodeports: 0}, used: {requests.cpu: 2, requests.example.com/gpu: 2, services.nodeports: 1}}}, pick: []}
  - {post: $try, body: $pod, until: 403}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.requests: {cpu: 0}}, pick: []}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.requests: {cpu: 1m}}}
  - {post: $try, body: $pod, set: {spec.resources.requests: {memory: 1Mi}}, pick: []}
  - {post: "$services?dryRun=All", body: $cm, set: {spec.ports: [{port: 1}]}, pick: []}

- name: quotas count themselves, workloads and events
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {resourcequotas: 1, count/deployments.apps: 0, count/events: 0, count/serviceaccounts: 0, count/endpoints: 0, count/roles.rbac.authorization.k8s.io: 0}, used: {resourcequotas: 1, count/deployments.apps: 0, count/events: 0, count/serviceaccounts: 0, count/endpoints: 0, count/roles.rbac.authorization.k8s.io: 0}}}, pick: []}
  - {post: "$quotas?dryRun=All", body: $quota, name: r, until: 403}
  - {post: $deps, body: $dep}
  - {post: $self/events, body: $cm, set: {involvedObject.namespace: $ns}, pick: []}
  - {post: $self/serviceaccounts, body: $cm}
  - {put: $self/endpoints/a, body: $cm}
  - {put: /apis/rbac.authorization.k8s.io/v1/namespaces/$ns/roles/a, body: $cm}

- name: a quota shows its amounts in their own units
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {requests.memory: 2Gi, limits.memory: 2G, ephemeral-storage: 1Ki, limits.ephemeral-storage: 1e3}, used: {requests.memory: 0, limits.memory: 1Mi, ephemeral-storage: 0, limits.ephemeral-storage: 0}}}, pick: []}
  - {post: $try, body: $pod, until: 403}
  - {post: $try, body: $pod, set: {spec.containers.0.resources.limits: {memory: 2.5Gi, ephemeral-storage: 2e3}}}
  - {post: $pods, body: $pod, set: {spec.containers: [{name: a, image: i, resources: {limits: {memory: 1M}}}, {name: b, image: i, resources: {limits: {memory: 1Mi, ephemeral-storage: 1k}}}]}, pick: []}
  - {get: $quotas/q, pick: [status]}

- name: a range fills in what a quota demands
  steps:
  - {post: $quotas, body: $quota, pick: []}
  - {merge: $quotas/q/status, body: {status: {hard: {limits.cpu: 1}, used: {limits.cpu: 0}}}, pick: []}
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, default: {cpu: 2}}]}, pick: []}
  - {post: $try, body: $pod, until: exceeded}
  - {merge: $self, body: {metadata: {labels: {$label/enforce: restricted}}}, pick: []}
  - {post: $try, body: $pod, until: violates}

- name: warnings of the enforced level come with the refusal of a later plugin
  steps:
  - {merge: $self, body: {metadata: {labels: {$label/enforce: baseline, $label/warn: restricted, $label/audit: restricted}}}, pick: []}
  - {post: $try, body: $pod, set: {spec.hostPID: true}, until: 403}
  - {post: $try, body: $pod, pick: [metadata.annotations]}
  - {post: $try, body: $pod, set: {spec.overhead: {cpu: 1}}}
  - {post: $try, body: $pod, set: {spec.priority: 1}}
  - {post: $try, body: $pod, name: Not_valid, pick: [reason]}
  - {post: $try, body: $pod, set: {metadata: {generateName: a-}, spec.hostPID: true}, pick: [reason]}
  - {post: $deps, body: $dep, pick: []}
  - {merge: $deps/a, body: {spec: {replicas: 2}}, pick: []}
  - {merge: $deps/a/scale, body: {spec: {replicas: 3}}, pick: []}
  - {merge: $deps/a/status, body: {status: {replicas: 3}}, pick: []}

- name: the subresources of a pod under Pod Security
  steps:
  - {post: $pods, body: $pod, set: {spec.hostPID: true, spec.containers.0.resources.requests: {cpu: 1}}, pick: []}
  - {merge: $self, body: {metadata: {labels: {$label/enforce: baseline, $label/warn: restricted}}}, pick: []}
  - {post: $try, body: $pod, name: b, set: {spec.hostPID: true}, until: 403}
  - {merge: $pods/a/status, body: {status: {phase: Running}}, pick: []}
  - {strategic: $pods/a/resize, body: {spec: {containers: [{name: c, resources: {requests: {cpu: 2}}}]}}, pick: [reason]}
  - {strategic: $pods/a/ephemeralcontainers, body: {spec: {ephemeralContainers: [{name: e, image: i}]}}}
  - {merge: $pods/a, body: {spec: {activeDeadlineSeconds: 5}, metadata: {annotations: {a: b}}}, pick: []}
  - {post: $pods/a/binding, body: {metadata: {name: a}, target: {name: $ns-n}}}
  - {post: $pods/a/eviction, body: $cm}

- name: the versions of a level
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: "$self?dryRun=All", body: {metadata: {labels: {$label/enforce: restricted}}}, until: existing pods, pick: []}
  - {merge: $self, body: {metadata: {labels: {$label/enforce: restricted, $label/enforce-version: v1.0}}}, pick: []}
  - {post: $try, body: $pod, name: b, until: 403}
  - {merge: $self, body: {metadata: {labels: {$label/enforce-version: v1.99}}}, pick: []}
  - {post: $try, body: $pod, name: b, until: v1.99}
  - {merge: $self, body: {metadata: {labels: {$label/enforce: privileged, $label/enforce-version: v1.30, $label/other: x}}}, pick: []}
  - {merge: $self, body: {metadata: {labels: {$label/enforce: "", $label/warn-version: "", $label/audit-version: v2.0}}}}
  - {merge: $self/status, body: {metadata: {labels: {$label/enforce: nonsense}}}, pick: [metadata.labels]}
  - {post: $try, body: $pod, name: b, until: 403}
  - {merge: $self, body: {metadata: {labels: {a: b}}}, pick: []}
  - {post: /api/v1/namespaces, body: {metadata: {name: $ns-x, labels: {$label/warn: x}}}}

- name: the system's priority classes
  steps:
  - {post: $try, body: $pod, set: {spec.priorityClassName: system-node-critical}, pick: [spec.priority, spec.preemptionPolicy]}
  - {post: $try, body: $pod, set: {spec.priorityClassName: system-cluster-critical, spec.priority: 2000000000}, pick: [spec.priority]}
  - {post: $try, body: $pod, set: {spec.priority: 0, spec.preemptionPolicy: PreemptLowerPriority}, pick: [spec.priority]}
  - {post: $try, body: $pod, set: {spec.priorityClassName: Not_valid}}
  - {post: $deps, body: $dep, set: {spec.template.spec.priorityClassName: absent}, pick: [spec.template.spec.priority]}

- name: a new node is tainted until it is ready
  steps:
  - {post: "/api/v1/nodes?dryRun=All", body: $cm, name: $ns-n, set: {spec.taints: [{key: node.kubernetes.io/not-ready, effect: NoExecute}]}, pick: [spec]}
  - {post: "/api/v1/nodes?dryRun=All", body: $cm, name: $ns-n, set: {spec.taints: [{key: node.kubernetes.io/not-ready, value: v, effect: NoSchedule}]}, pick: [spec]}
  - {post: "/api/v1/nodes?dryRun=All", body: $cm, name: $ns-n, set: {status.conditions: [{type: Ready, status: "True"}]}, pick: [spec]}
  - {post: "/api/v1/nodes?dryRun=All", body: $cm, name: $ns-n, set: {spec.taints: [{}]}, pick: [details.causes.*.field]}

- name: three namespaces cannot be deleted
  steps:
  - {delete: "/api/v1/namespaces/default?dryRun=All"}
  - {delete: "/api/v1/namespaces/kube-system?dryRun=All"}
  - {delete: "/api/v1/namespaces/kube-public?dryRun=All"}
  - {delete: "/api/v1/namespaces/kube-node-lease?dryRun=All", pick: [status]}

- name: an eviction with options that disagree
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {post: "$pods/a/eviction?dryRun=All", body: $cm, set: {deleteOptions.dryRun: [All, All]}}
  - {post: $pods/a/eviction, body: $cm, set: {deleteOptions.dryRun: [Some]}}
  - {post: "$pods/a/eviction?dryRun=All", body: $cm, set: {deleteOptions.preconditions.uid: other}}
  - {post: $pods/a/eviction, body: {}}
  - {post: $pods/a/eviction, body: $cm, set: {apiVersion: v1, kind: Eviction}, pick: [reason]}
  - {get: $pods/a/eviction}
  - {post: $pods/a/eviction, body: $cm, set: {deleteOptions: {propagationPolicy: Foreground, bogus: 1}}}
  - {get: $pods/a, pick: [metadata, status.conditions]}

- name: no client certificate is requested for the masters
  steps:
  - {post: $csrs, body: $csr, set: {spec.request: $of_masters, spec.signerName: kubernetes.io/kube-apiserver-client}}
  - {post: $csrs, body: $csr, set: {spec.request: $of_masters}, pick: []}

- name: approving and signing take rights on the signer
  steps:
  - {post: $csrs, body: $csr, pick: []}
  - {post: $rbac/clusterroles, body: $cm, name: $ns-r, set: {rules: [{apiGroups: [certificates.k8s.io], resources: ["*/approval", "*/status"], verbs: [patch]}]}, pick: []}
  - {post: $rbac/clusterrolebindings, body: $cm, name: $ns-b, set: {roleRef: {kind: ClusterRole, name: $ns-r}, subjects: [{kind: User, name: $ns-u}]}, pick: []}
  - {merge: $csrs/$ns-c/status, body: {metadata: {labels: {a: b}}}, as: $ns-u, until: 200, pick: []}
  - {merge: $csrs/$ns-c/approval, body: $approved, as: $ns-u}
  - {merge: $csrs/$ns-c/approval, body: {}, as: $ns-u}
  - {jsonpatch: $rbac/clusterroles/$ns-r, body: [{op: add, path: /rules/-, value: {apiGroups: [certificates.k8s.io], resources: [signers], resourceNames: [example.com/*], verbs: [approve]}}], pick: []}
  - {merge: $csrs/$ns-c/approval, body: $approved, as: $ns-u, until: 200, pick: [status]}
  - {merge: $csrs/$ns-c/status, body: {status: {conditions: [{type: Approved, status: "True"}, {type: Failed, status: "True"}]}}, as: $ns-u}
