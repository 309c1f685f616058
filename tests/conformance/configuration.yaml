vars:
  cms: /api/v1/namespaces/$ns/configmaps
  secrets: /api/v1/namespaces/$ns/secrets
  sas: /api/v1/namespaces/$ns/serviceaccounts
  evs: /api/v1/namespaces/$ns/events
  newevs: /apis/events.k8s.io/v1/namespaces/$ns/events
  leases: /apis/coordination.k8s.io/v1/namespaces/$ns/leases
  quotas: /api/v1/namespaces/$ns/resourcequotas
  ranges: /api/v1/namespaces/$ns/limitranges
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  cm: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: v}}
  secret: {apiVersion: v1, kind: Secret, metadata: {name: a}}
  sa: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
  lease: {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a}, spec: {holderIdentity: one}}
  ev: {apiVersion: v1, kind: Event, metadata: {name: a}, involvedObject: {kind: Pod, name: p, namespace: $ns}, reason: Synced, message: hi, type: Normal}
  newev: {apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: a}, eventTime: "2001-02-03T04:05:06.000007Z", regarding: {kind: Pod, name: p, namespace: $ns}, action: Sync, reason: Synced, note: hi, type: Normal, reportingController: example.com/op, reportingInstance: op-1}
  quota: {apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {pods: 1}}}
  range: {apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: Container}]}}

scenarios:
- name: the keys of a ConfigMap
  steps:
  - {post: $cms, body: $cm, set: {data: {"": x}}}
  - {post: $cms, body: $cm, set: {data: {".": x}}}
  - {post: $cms, body: $cm, set: {data: {"..": x}}}
  - {post: $cms, body: $cm, set: {binaryData: {"..a": AA==}}}
  - {post: $cms, body: $cm, set: {data: {$repeat(a*254): x}}}
  - {post: $cms, body: $cm, set: {data: {a: null}, binaryData: {b: null, c: ""}}}
  - {get: $cms/a}
  - {get: $cms, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: a ConfigMap and a Secret hold one mebibyte
  steps:
  - {post: $cms, body: $cm, set: {data: {a: $repeat(a*1048576)}}, pick: []}
  - {merge: $cms/a, body: {binaryData: {b: AA==}}}
  - {post: $secrets, body: $secret, set: {stringData: {a: $repeat(a*1048577)}}}

- name: an immutable ConfigMap
  steps:
  - {post: $cms, body: $cm, set: {immutable: false}}
  - {merge: $cms/a, body: {immutable: true, data: {k: w}}}
  - {merge: $cms/a, body: {immutable: null, data: {"a b": x}, binaryData: {b: AA==}}}
  - {merge: $cms/a, body: {metadata: {labels: {a: b}}}}
  - {delete: $cms/a}

- name: an immutable Secret
  steps:
  - {post: $secrets, body: $secret, set: {immutable: true, stringData: {a: b}}}
  - {merge: $secrets/a, body: {stringData: {a: b}}}
  - {merge: $secrets/a, body: {immutable: false, type: x, stringData: {a: c}}}

- name: each type of Secret has its keys
  steps:
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/tls}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/basic-auth}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: ""}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockercfg}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/service-account-token}}
  - {post: $secrets, body: $secret, set: {stringData: {"a b": c}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/basic-auth, stringData: {password: ""}}}
  - {post: $secrets, body: $secret, name: b, set: {type: kubernetes.io/tls, stringData: {tls.crt: a, tls.key: b}}}
  - {post: $secrets, body: $secret, name: c, set: {type: bootstrap.kubernetes.io/token}}
  - {get: "$secrets?fieldSelector=type!=kubernetes.io/tls", accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: a registry's credentials are JSON
  steps:
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: ""}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: not json}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{'auths': {}}"}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{auths: {}}'}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{"auths" {}}'}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{} x'}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "[]"}}}
  - {post: $secrets, body: $secret, set: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}}

- name: stringData belongs to whom it was written by
  managedFields: true
  steps:
  - {post: $secrets, body: $secret, set: {stringData: {a: b}}}
  - {apply: "$secrets/b?fieldManager=one", body: $secret, name: b, set: {stringData: {a: b}}}
  - {apply: "$secrets/b?fieldManager=one", body: $secret, name: b, set: {stringData: {c: d}}}
  - {apply: "$secrets/b?fieldManager=two", body: $secret, name: b, set: {stringData: {c: e}}}

- name: a ServiceAccount keeps only the names of its secrets
  steps:
  - {post: $sas, body: $sa, name: A}
  - {post: $sas, body: $sa, set: {secrets: [{name: s, namespace: other, kind: Secret}, {}], imagePullSecrets: [{name: p}, {}], automountServiceAccountToken: false}}
  - {merge: $sas/a, body: {metadata: {annotations: {kubernetes.io/enforce-mountable-secrets: "true"}}}, pick: []}
  - {get: $sas, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {delete: $sas/a}

- name: a Lease is checked
  steps:
  - {post: $leases, body: $lease, set: {spec: {leaseDurationSeconds: -1, leaseTransitions: -1}}}
  - {post: $leases, body: $lease, set: {spec.acquireTime: "2001-02-03T04:05:06.123Z"}}
  - {post: $leases, body: $lease, set: {spec.acquireTime: "2001-02-03T04:05:06.123456789Z"}}
  - {post: $leases, body: $lease, set: {spec: {strategy: Nope, preferredHolder: a, holderIdentity: ""}}}
  - {put: $leases/a, body: $lease}
  - {put: $leases/b, body: $lease, name: b}
  - {get: $leases, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: an old-style Event lives beside its subject
  steps:
  - {post: $evs, body: $ev, set: {involvedObject.namespace: other}}
  - {post: $evs, body: $ev, set: {involvedObject.namespace: null}}
  - {post: $evs, body: $ev, name: A_b, set: {type: Whatever, count: -1}}
  - {merge: $evs/A_b, body: {message: changed, count: 2, involvedObject: {name: q}}}
  - {merge: $evs/A_b, body: {involvedObject: {namespace: other}}}
  - {get: $newevs/A_b}
  - {put: $evs/b, body: $ev, name: b}
  - {delete: $newevs/b}

- name: an Event with a time is strict in the core group too
  steps:
  - {post: $evs, body: $ev, set: {eventTime: "2001-02-03T04:05:06.000007Z"}}
  - {post: $evs, body: $ev, set: {eventTime: "2001-02-03T04:05:06.000007Z", reportingComponent: "a b", reportingInstance: $repeat(a*129), action: $repeat(a*129), reason: $repeat(a*129), message: $repeat(a*1025)}}
  - {post: $evs, body: $ev, set: {eventTime: "2001-02-03T04:05:06.000007Z", reportingComponent: a, reportingInstance: a, action: a, involvedObject.namespace: other, series: {}}}
  - {get: $newevs/a}

- name: a new-style Event refuses the old fields
  steps:
  - {post: $newevs, body: $newev, set: {eventTime: null}}
  - {post: $newevs, body: $newev, name: A_b}
  - {post: $newevs, body: $newev, set: {deprecatedCount: 1, deprecatedSource: {host: a}, deprecatedFirstTimestamp: "2001-02-03T04:05:06Z", deprecatedLastTimestamp: "2001-02-03T04:05:06Z"}}
  - {post: $newevs, body: $newev, set: {series: {count: 1}, reportingController: null, reportingInstance: null, reason: null, type: null}}
  - {post: $newevs, body: $newev, set: {regarding: null}}
  - {post: $newevs, body: $newev, set: {note: $repeat(a*1025)}}

- name: a new-style Event is immutable
  steps:
  - {post: $newevs, body: $newev, pick: []}
  - {merge: $newevs/a, body: {regarding: {name: q}, related: {name: r}, reason: Other, type: Warning, action: Other, eventTime: "2001-02-03T04:05:07.000000Z"}}
  - {merge: $newevs/a, body: {reportingController: other, reportingInstance: other, deprecatedCount: 2, deprecatedSource: {host: a}, deprecatedFirstTimestamp: "2001-02-03T04:05:06Z"}}
  - {merge: $newevs/a, body: {series: {count: 1}}}
  - {merge: $newevs/a, body: {metadata: {labels: {a: b}}}}
  - {post: $evs, body: $ev}
  - {get: $newevs/missing}

- name: Events by field and as a table
  steps:
  - {post: $evs, body: $ev, set: {source: {component: kubelet, host: node}, involvedObject.fieldPath: "spec.containers{a}", count: 3, message: " hi\n"}, pick: []}
  - {post: $newevs, body: $newev, name: b, set: {type: Warning, series: {count: 4, lastObservedTime: "2001-02-03T04:05:07.000000Z"}}, pick: []}
  - {get: $evs, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {get: $newevs, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {get: "$evs?fieldSelector=involvedObject.name=p,type=Warning", pick: [items.*.metadata.name]}
  - {get: "$evs?fieldSelector=source=example.com/op", pick: [items.*.metadata.name]}
  - {get: "$newevs?fieldSelector=regarding.kind=Pod,reportingController=example.com/op", pick: [items.*.metadata.name]}
  - {get: "$newevs?fieldSelector=involvedObject.name=p"}
  - {get: "$evs?fieldSelector=message=hi"}

- name: both groups watch and own one Event
  managedFields: true
  steps:
  - {watch: $newevs, events: 1, meanwhile: [{post: $evs, body: $ev}]}
  - {post: $newevs, body: $newev, name: b}
  - {merge: $evs/b, body: {message: changed}}
  - {apply: "$newevs/b?fieldManager=one", body: $newev, name: b}

- name: the resources of a quota
  steps:
  - {post: $quotas, body: $quota, set: {spec.hard: {nope: 1}}}
  - {post: $quotas, body: $quota, set: {spec.hard: {"a b/c": 1}}}
  - {post: $quotas, body: $quota, set: {spec.hard: {storage: 1}}}
  - {post: $quotas, body: $quota, set: {spec.hard: {pods: -1.5}}}
  - {post: $quotas, body: $quota, set: {spec.hard: {count/pods: 0.5}}}
  - {post: $quotas, body: $quota, set: {spec.hard: {limits.hugepages-2Mi: 1}}}
  - {post: $quotas, body: $quota, set: {spec.hard: {cpu: 2.00001, limits.cpu: 1, requests.memory: 2048Mi, limits.memory: 1Gi, requests.example.com/gpu: 1.5, hugepages-2Mi: 1}}, unordered: true}
  - {merge: $quotas/a, body: {spec: {hard: {cpu: 3}}}, pick: [metadata]}

- name: the scopes of a quota
  steps:
  - {post: $quotas, body: $quota, set: {spec.scopes: [Nope]}}
  - {post: $quotas, body: $quota, set: {spec.scopes: [BestEffort, NotBestEffort], spec.hard: {cpu: 1}}}
  - {post: $quotas, body: $quota, set: {spec.scopes: [Terminating], spec.hard: {secrets: 1, count/secrets: 1}}}
  - {post: $quotas, body: $quota, set: {spec.scopeSelector.matchExpressions: [{scopeName: Nope, operator: Nope}, {scopeName: BestEffort, operator: In}, {scopeName: PriorityClass, operator: Exists, values: [a]}]}}
  - {post: $quotas, body: $quota, set: {spec.hard: {secrets: 1}, spec.scopeSelector.matchExpressions: [{scopeName: Terminating, operator: Exists}, {scopeName: NotTerminating, operator: Exists}]}}
  - {post: $quotas, body: $quota, set: {spec.scopes: [Terminating]}}
  - {merge: $quotas/a, body: {spec: {scopes: null}}}

- name: the status of a quota, and its table
  steps:
  - {post: $quotas, body: $quota, set: {status: {used: {pods: 1}}}}
  - {merge: $quotas/a/status, body: {status: {used: {nope: -1}}}}
  - {merge: $quotas/a/status, body: {spec: null, status: {hard: {pods: 1, limits.cpu: 2, requests.cpu: 1}, used: {limits.cpu: 0.5}}}}
  - {get: $quotas, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {delete: $quotas/a}

- name: a LimitRange fills in its defaults
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{type: Container, max: {cpu: 2}, min: {memory: 1Mi}, default: {ephemeral-storage: 1Gi}}, {type: Pod, max: {cpu: 4.00001}}]}}
  - {put: $ranges/b, body: $range, name: b, set: {spec: {}}}
  - {get: $ranges, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells.0]}
  - {delete: $ranges/a}

- name: the bounds of a LimitRange agree
  steps:
  - {post: $ranges, body: $range, set: {spec.limits.0.min: {cpu: 2}, spec.limits.0.max: {cpu: 1}}}
  - {post: $ranges, body: $range, set: {spec.limits.0.default: {cpu: 3}, spec.limits.0.defaultRequest: {cpu: 4}, spec.limits.0.max: {cpu: 2}}}
  - {post: $ranges, body: $range, set: {spec.limits.0.maxLimitRequestRatio: {cpu: 0.5}}}
  - {post: $ranges, body: $range, set: {spec.limits.0.maxLimitRequestRatio: {cpu: 5}, spec.limits.0.min: {cpu: 300m}, spec.limits.0.max: {cpu: 1}}}
  - {post: $ranges, body: $range, set: {spec.limits.0.default: {example.com/gpu: 2}, spec.limits.0.defaultRequest: {example.com/gpu: 1}}}

- name: the types of a LimitRange
  steps:
  - {post: $ranges, body: $range, set: {spec.limits: [{}, {type: Nope}, {type: Pod}, {type: Pod, default: {cpu: 1}, defaultRequest: {cpu: 1}}]}}
  - {post: $ranges, body: $range, set: {spec.limits: [{type: PersistentVolumeClaim}]}}
  - {post: $ranges, body: $range, set: {spec.limits.0.min: {storage: 1}}}
  - {post: $ranges, body: $range, set: {spec.limits: [{type: PersistentVolumeClaim, max: {storage: -1Gi}}, {type: example.com/thing, max: {pods: 1}}]}}
