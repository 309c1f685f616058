vars:
  apps: /apis/apps/v1/namespaces/$ns
  deps: $apps/deployments
  rss: $apps/replicasets
  stss: $apps/statefulsets
  dss: $apps/daemonsets
  rcs: /api/v1/namespaces/$ns/replicationcontrollers
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  c: {name: c, image: "app:1"}
  tpl: {metadata: {labels: {app: a}}, spec: {containers: [$c]}}
  sel: {matchLabels: {app: a}}
  any: {metadata: {name: a}, spec: {selector: $sel, template: $tpl}}
  rc: {metadata: {name: a}, spec: {template: $tpl}}
  claim: {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}

scenarios:
- name: a selector is required and matches the template
  steps:
  - {post: $deps, body: $any, set: {spec.selector: null}}
  - {post: $rss, body: $any, set: {spec.selector: {}}}
  - {post: $stss, body: $any, set: {spec.selector.matchLabels.app: b}}
  - {post: $dss, body: $any, set: {spec.selector: null}}
  - {post: $deps, body: $any, set: {spec.template.metadata: null}}

- name: a selector is well formed
  steps:
  - {post: $deps, body: $any, set: {spec.selector.matchExpressions: [{key: k, operator: In}]}}
  - {post: $stss, body: $any, set: {spec.selector.matchExpressions: [{key: k, operator: Is}]}}
  - {post: $dss, body: $any, set: {spec.selector.matchLabels: {"a b": c}}}

- name: an empty spec
  steps:
  - {post: $deps, body: {metadata: {name: a}}}
  - {post: $rss, body: {metadata: {name: a}}}
  - {post: $stss, body: {metadata: {name: a}}}
  - {post: $dss, body: {metadata: {name: a}}}
  - {post: $rcs, body: {metadata: {name: a}}}

- name: replicated pods never end
  steps:
  - {post: $deps, body: $any, set: {spec.template.spec.restartPolicy: Never, spec.template.spec.activeDeadlineSeconds: 5}}
  - {post: $stss, body: $any, set: {spec.template.spec.restartPolicy: Never, spec.template.spec.activeDeadlineSeconds: 5}}
  - {post: $dss, body: $any, set: {spec.template.spec.restartPolicy: Never, spec.template.spec.activeDeadlineSeconds: 5}}
  - {post: $rcs, body: $rc, set: {spec.template.spec.restartPolicy: Never, spec.template.spec.activeDeadlineSeconds: 5}}

- name: a template is spared some of a pod's rules
  steps:
  - {post: $deps, body: $any, set: {spec.template.spec.containers.0.image: " ", spec.template.spec.terminationGracePeriodSeconds: -1}, pick: [spec.template]}
  - {post: $deps, body: $any, name: b, set: {spec.template.spec.ephemeralContainers: [{name: e, image: e}]}}

- name: a Deployment's strategy
  steps:
  - {post: $deps, body: $any, set: {spec.strategy: {type: Recreate, rollingUpdate: {}}}}
  - {post: $deps, body: $any, set: {spec.strategy: {type: Slowly}}}
  - {post: $deps, body: $any, set: {spec.strategy.rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}}
  - {post: $deps, body: $any, set: {spec.strategy.rollingUpdate: {maxSurge: "1", maxUnavailable: 101%}}}
  - {post: $deps, body: $any, set: {spec.strategy: {type: Recreate}}, pick: [spec.strategy]}

- name: switching to Recreate needs the old parameters gone
  steps:
  - {post: $deps, body: $any, pick: []}
  - {strategic: $deps/a, body: {spec: {strategy: {type: Recreate}}}}
  - {strategic: $deps/a, body: {spec: {strategy: {$retainKeys: [type], type: Recreate}}}, pick: [spec.strategy]}

- name: a Deployment's numbers
  steps:
  - {post: $deps, body: $any, set: {spec.replicas: -1, spec.minReadySeconds: 600, spec.revisionHistoryLimit: -1}}
  - {post: $deps, body: $any, set: {spec.progressDeadlineSeconds: 0}}

- name: annotations raise a Deployment's generation and labels do not
  steps:
  - {post: $deps, body: $any, set: {metadata.generation: 7, status.replicas: 3}, pick: [metadata.generation, status]}
  - {merge: $deps/a, body: {metadata: {labels: {a: b}}}, pick: [metadata.generation]}
  - {merge: $deps/a, body: {metadata: {annotations: {a: b}}}, pick: [metadata.generation]}
  - {merge: $deps/a/status, body: {metadata: {annotations: {c: d}, labels: {c: d}}, spec: {replicas: 9}}, pick: [metadata, spec.replicas]}

- name: warnings come when the spec changes
  steps:
  - {post: $deps, body: $any, name: a.b, set: {spec.template.spec.nodeSelector: {beta.kubernetes.io/os: linux}}, pick: []}
  - {merge: $deps/a.b, body: {metadata: {labels: {a: b}}}, pick: []}
  - {merge: $deps/a.b, body: {spec: {replicas: 2}}, pick: []}
  - {merge: $deps/a.b/scale, body: {spec: {replicas: 3}}, pick: []}

- name: a DaemonSet warns when its template changes
  steps:
  - {post: $dss, body: $any, name: a.b, set: {spec.template.spec.nodeSelector: {beta.kubernetes.io/os: linux}}, pick: []}
  - {merge: $dss/a.b, body: {spec: {minReadySeconds: 2}}, pick: []}
  - {merge: $dss/a.b, body: {spec: {template: {spec: {hostname: h}}}}, pick: []}

- name: a template's AppArmor annotation stays one
  steps:
  - {post: $deps, body: $any, set: {spec.template.metadata.annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}, spec.template.spec.securityContext.appArmorProfile.type: RuntimeDefault}}
  - {post: $deps, body: $any, set: {spec.template.metadata.annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}}, pick: [spec.template]}

- name: a collision count never goes down
  steps:
  - {post: $deps, body: $any, pick: []}
  - {merge: $deps/a/status, body: {status: {collisionCount: 2, terminatingReplicas: 1}}, pick: [status]}
  - {merge: $deps/a/status, body: {status: {collisionCount: 1, observedGeneration: -1}}}
  - {merge: $deps/a/status, body: {status: {collisionCount: null}}}

- name: the rows of workloads
  steps:
  - {post: $deps, body: $any, set: {spec.selector.matchExpressions: [{key: k, operator: NotIn, values: [b, a]}], spec.template.spec.containers: [$c, {name: d, image: d}]}, pick: []}
  - {get: $deps, accept: $table, pick: [columnDefinitions.*.name, columnDefinitions.*.type, rows.*.cells]}
  - {post: $rss, body: $any, pick: []}
  - {get: $rss, accept: $table, pick: [columnDefinitions.*.name, columnDefinitions.*.type, rows.*.cells]}
  - {post: $stss, body: $any, pick: []}
  - {get: $stss, accept: $table, pick: [columnDefinitions.*.name, columnDefinitions.*.type, rows.*.cells]}
  - {post: $rcs, body: $rc, pick: []}
  - {get: $rcs, accept: $table, pick: [columnDefinitions.*.name, columnDefinitions.*.type, rows.*.cells]}

- name: the row of a Scale or a status
  steps:
  - {post: $deps, body: $any, pick: []}
  - {get: $deps/a/scale, accept: $table, pick: [kind, columnDefinitions.*.name, columnDefinitions.*.type, rows.*.cells]}
  - {get: $deps/a/status, accept: $table, pick: [kind, rows.*.cells]}

- name: ReplicaSet defaults and selector
  steps:
  - {post: $rss, body: $any}
  - {merge: $rss/a, body: {spec: {replicas: -1, selector: {matchLabels: {app: b}}}}}
  - {merge: $rss/a/status, body: {status: {replicas: 1, fullyLabeledReplicas: 2}}}

- name: ReplicaSets are selected by their replicas
  steps:
  - {post: $rss, body: $any, pick: []}
  - {post: $deps, body: $any, pick: []}
  - {get: "$rss?fieldSelector=status.replicas=0", pick: [message, items.*.metadata.name]}
  - {get: "$deps?fieldSelector=status.replicas=0", pick: [message, items.*.metadata.name]}
  - {get: "$stss?fieldSelector=status.successful=0", pick: [message, items.*.metadata.name]}
  - {get: "$rcs?fieldSelector=status.replicas=0", pick: [message, items.*.metadata.name]}

- name: scaling the other kinds
  steps:
  - {post: $rss, body: $any, pick: []}
  - {merge: $rss/a/scale, body: {spec: {replicas: 3}, status: {replicas: 9}}}
  - {post: $stss, body: $any, pick: []}
  - {put: $stss/a/scale, body: {metadata: {name: a}, spec: {replicas: 2}}}
  - {merge: $stss/a/scale, body: {spec: {replicas: -1}}}
  - {post: $rcs, body: $rc, pick: []}
  - {jsonpatch: $rcs/a/scale, body: [{op: replace, path: /spec/replicas, value: 4}]}
  - {merge: $rcs/a/scale, body: {spec: {replicas: -1}}}
  - {get: $deps/a/scale}
  - {get: $dss/a/scale}

- name: a ReplicationController takes its labels from the template
  steps:
  - {post: $rcs, body: $rc}
  - {merge: $rcs/a, body: {spec: {selector: {app: b}, template: {metadata: {labels: {app: b}}}}}, pick: [metadata, spec.selector]}
  - {merge: $rcs/a, body: {spec: {replicas: -1, minReadySeconds: -1}}}
  - {delete: $rcs/a, pick: [kind, metadata.finalizers]}

- name: deleting a workload
  steps:
  - {post: $deps, body: $any, pick: []}
  - {delete: $deps/a}
  - {post: $stss, body: $any, pick: []}
  - {delete: "$stss/a?propagationPolicy=Foreground", pick: [kind, metadata]}

- name: a StatefulSet's ordinals and service
  steps:
  - {post: $stss, body: $any, set: {spec.ordinals.start: -1, spec.serviceName: A.b, spec.updateStrategy.rollingUpdate.partition: -1}}
  - {post: $stss, body: $any, set: {spec.ordinals: {}, spec.revisionHistoryLimit: -1, spec.updateStrategy.rollingUpdate.maxUnavailable: 2}, pick: [spec.ordinals, spec.updateStrategy, status]}
  - {merge: $stss/a, body: {spec: {ordinals: {start: 3}, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}, pick: [spec.persistentVolumeClaimRetentionPolicy]}
  - {merge: $stss/a, body: {spec: {podManagementPolicy: Parallel}}}
  - {merge: $stss/a, body: {spec: {selector: {matchLabels: {app: b}}}}}

- name: a StatefulSet's mounts find its claims
  steps:
  - {post: $stss, body: $any, set: {spec.volumeClaimTemplates: [$claim], spec.template.spec.containers.0.volumeMounts: [{name: other, mountPath: /d}]}}
  - {post: $stss, body: $any, set: {spec.volumeClaimTemplates: [$claim], spec.volumeClaimTemplates.0.spec.resources.requests.storage: 100m, spec.template.spec.containers.0.volumeDevices: [{name: data, devicePath: /d}]}, pick: [spec.volumeClaimTemplates]}

- name: a StatefulSet's status
  steps:
  - {post: $stss, body: $any, pick: []}
  - {merge: $stss/a/status, body: {status: {replicas: 1, availableReplicas: 2, currentReplicas: 2}}}

- name: a DaemonSet surges or goes unavailable
  steps:
  - {post: $dss, body: $any, set: {spec.updateStrategy.rollingUpdate: {maxSurge: 1}}}
  - {post: $dss, body: $any, set: {spec.updateStrategy.rollingUpdate: {maxUnavailable: 0}}}
  - {post: $dss, body: $any, set: {spec.updateStrategy.rollingUpdate: {maxUnavailable: 0, maxSurge: 101%}}}
  - {post: $dss, body: $any, set: {spec.updateStrategy: {type: OnDelete}}, pick: [spec.updateStrategy]}

- name: a DaemonSet's template generation is a number
  steps:
  - {post: $dss, body: $any, set: {metadata.annotations: {deprecated.daemonset.template.generation: x}}}
  - {post: $dss, body: $any, set: {metadata.annotations: {deprecated.daemonset.template.generation: "5"}}, pick: [metadata]}
  - {merge: $dss/a, body: {metadata: {annotations: null}}, pick: [metadata]}

- name: a ControllerRevision keeps its data
  steps:
  - {post: $apps/controllerrevisions, body: {metadata: {name: a}, revision: -1}}
  - {post: $apps/controllerrevisions, body: {metadata: {name: a, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, uid: u, controller: true}]}, revision: 1, data: {}}}
  - {merge: $apps/controllerrevisions/a, body: {data: {a: b}}}
  - {merge: $apps/controllerrevisions/a, body: {revision: 2}, pick: [revision]}
  - {get: $apps/controllerrevisions, accept: $table, pick: [rows.*.cells]}

- name: a PodTemplate
  steps:
  - {post: /api/v1/namespaces/$ns/podtemplates, body: {metadata: {name: a}, template: $tpl}}
  - {merge: /api/v1/namespaces/$ns/podtemplates/a, body: {template: {spec: {restartPolicy: Never}}}, pick: [metadata.generation]}
  - {get: /api/v1/namespaces/$ns/podtemplates, accept: $table, pick: [rows.*.cells]}
  - {delete: /api/v1/namespaces/$ns/podtemplates/a, pick: [kind]}
