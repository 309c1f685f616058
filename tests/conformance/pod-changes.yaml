vars:
  pods: /api/v1/namespaces/$ns/pods
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  c: {name: c, image: "app:1"}
  pod: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [$c]}}
  pair: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [$c, {name: d, image: d}]}}
  staged: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [$c], initContainers: [{name: s, image: s, restartPolicy: Always}, {name: i, image: i}]}}
  gated: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [$c], schedulingGates: [{name: example.com/a}, {name: b}]}}
  binding: {apiVersion: v1, kind: Binding, metadata: {name: a}, target: {name: n1}}
  running: {name: c, ready: true, state: {running: {}}}

scenarios:
- name: a refused change is explained with a diff
  steps:
  - {post: $pods, body: $pod, set: {spec.volumes: [{name: v}]}, pick: []}
  - {strategic: $pods/a, body: {spec: {containers: [{name: c, env: [{name: A, value: b}], ports: [{containerPort: 80}]}]}}}
  - {merge: $pods/a, body: {spec: {nodeName: n1, hostNetwork: true, securityContext: {fsGroup: 1}}}}
  - {merge: $pods/a, body: {spec: {volumes: [{name: v, configMap: {name: m}}]}}}

- name: the deadline can only come nearer
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a, body: {spec: {activeDeadlineSeconds: 60}}, pick: [metadata.generation]}
  - {merge: $pods/a, body: {spec: {activeDeadlineSeconds: 61}}}
  - {merge: $pods/a, body: {spec: {activeDeadlineSeconds: null}}}
  - {merge: $pods/a, body: {spec: {activeDeadlineSeconds: 0}}}
  - {merge: $pods/a, body: {spec: {activeDeadlineSeconds: 1}}, pick: [metadata.generation]}

- name: tolerations can only be added
  steps:
  - {post: $pods, body: $pod, set: {spec.tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}, pick: []}
  - {jsonpatch: $pods/a, body: [{op: replace, path: /spec/tolerations/0/tolerationSeconds, value: 9}, {op: add, path: /spec/tolerations/-, value: {key: l}}], pick: [spec.tolerations]}
  - {jsonpatch: $pods/a, body: [{op: remove, path: /spec/tolerations/0}]}

- name: respelling an amount is no change
  steps:
  - {post: $pods, body: $pod, set: {spec.containers.0.resources.limits.memory: 1Ki}, pick: []}
  - {strategic: $pods/a, body: {spec: {containers: [{name: c, resources: {limits: {memory: "1024"}}}]}}, pick: [metadata.generation, spec.containers.*.resources]}

- name: an image cannot be taken away
  steps:
  - {post: $pods, body: $staged, pick: []}
  - {strategic: $pods/a, body: {spec: {initContainers: [{name: i, image: "i:2"}]}}, pick: [metadata.generation, spec.initContainers.*.image]}
  - {strategic: $pods/a, body: {spec: {containers: [{name: c, image: null}]}}}
  - {merge: $pods/a, body: {spec: {initContainers: null}}}

- name: gates can only be removed
  steps:
  - {post: $pods, body: $gated, pick: [status]}
  - {get: $pods/a, accept: $table, pick: [rows.*.cells]}
  - {post: $pods/a/binding, body: $binding}
  - {merge: $pods/a, body: {spec: {schedulingGates: [{name: b}, {name: new}]}}}
  - {merge: $pods/a, body: {spec: {schedulingGates: null}}, pick: [metadata.generation, status]}
  - {post: $pods, body: $gated, name: b, set: {spec.nodeName: n1}}

- name: a gated pod's choice of nodes can narrow
  steps:
  - {post: $pods, body: $gated, set: {spec.nodeSelector: {a: a}}, pick: []}
  - {merge: $pods/a, body: {spec: {nodeSelector: {b: b}, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: Exists}]}]}}}}}, pick: [spec.nodeSelector, spec.affinity]}
  - {merge: $pods/a, body: {spec: {nodeSelector: {a: z}}}}
  - {merge: $pods/a, body: {spec: {affinity: null}}}

- name: status and spec are written apart
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a, body: {status: {phase: Running}}, pick: [status, metadata.resourceVersion]}
  - {merge: $pods/a/status, body: {metadata: {labels: {a: b}, ownerReferences: [{apiVersion: v1, kind: A, name: a, uid: u}]}, spec: {nodeName: n1}, status: {phase: Odd, qosClass: null}}}
  - {merge: $pods/a/status, body: {status: {qosClass: Guaranteed, nominatedNodeName: A, conditions: [{type: "a b", status: "True"}]}}}

- name: a pod's addresses agree
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a/status, body: {status: {podIPs: [{ip: 192.0.2.1}, {ip: "2001:db8::1"}]}}, pick: [status]}
  - {merge: $pods/a/status, body: {status: {podIP: 192.0.2.2}}, pick: [status]}
  - {merge: $pods/a/status, body: {status: {podIPs: [{ip: 192.0.2.2}, {ip: 192.0.2.3}], hostIPs: [{ip: 192.0.2.9}]}}}
  - {merge: $pods/a/status, body: {status: {podIP: nonsense}}}
  - {merge: $pods/a/status, body: {status: {podIP: 192.0.02.1}}, pick: [status]}

- name: an ended container stays ended
  steps:
  - {post: $pods, body: $pair, set: {spec.restartPolicy: OnFailure}, pick: []}
  - {merge: $pods/a/status, body: {status: {containerStatuses: [{name: c, state: {terminated: {exitCode: 0}}}, {name: d, state: {terminated: {exitCode: 1}}}]}}, pick: [status]}
  - {merge: $pods/a/status, body: {status: {containerStatuses: [$running, {name: d, state: {running: {}}}]}}}

- name: ephemeral containers are added through their subresource
  steps:
  - {post: $pods, body: $pod, set: {spec.ephemeralContainers: [{name: e, image: e}]}}
  - {post: $pods, body: $pod, pick: []}
  - {strategic: $pods/a, body: {spec: {ephemeralContainers: [{name: e, image: e}]}}}
  - {strategic: $pods/a/ephemeralcontainers, body: {metadata: {labels: {a: b}}, spec: {hostname: h, ephemeralContainers: [{name: e, image: e, targetContainerName: c}]}}}
  - {get: $pods/a/ephemeralcontainers, pick: [kind, spec.ephemeralContainers]}

- name: ephemeral containers are simple and stay as they are
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {strategic: $pods/a/ephemeralcontainers, body: {spec: {ephemeralContainers: [{name: c, image: e, targetContainerName: x, ports: [{containerPort: 1}], resources: {limits: {cpu: 1}}, livenessProbe: {exec: {command: [a]}}}]}}}
  - {strategic: $pods/a/ephemeralcontainers, body: {spec: {ephemeralContainers: [{name: e, image: e}]}}, pick: []}
  - {strategic: $pods/a/ephemeralcontainers, body: {spec: {ephemeralContainers: [{name: e, image: f}]}}}
  - {merge: $pods/a/ephemeralcontainers, body: {spec: {ephemeralContainers: null}}}

- name: a sidecar can be resized and an init container cannot
  steps:
  - {post: $pods, body: $staged, set: {spec.containers.0.resources.requests.cpu: 1}, pick: []}
  - {strategic: $pods/a/resize, body: {spec: {initContainers: [{name: s, resources: {requests: {cpu: 1}}}]}}, pick: [metadata.generation, spec.initContainers.*.resources]}
  - {strategic: $pods/a/resize, body: {spec: {initContainers: [{name: i, resources: {requests: {cpu: 1}}}]}}}
  - {strategic: $pods/a/resize, body: {spec: {containers: [{name: c, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]}}, pick: [message, spec.containers]}
  - {strategic: $pods/a/resize, body: {spec: {containers: [{name: d, image: d}]}}}

- name: some pods cannot be resized
  steps:
  - {post: $pods, body: $pod, set: {spec.resources.limits.cpu: 1}, pick: []}
  - {merge: $pods/a/resize, body: {}}
  - {post: $pods, body: $pod, name: b, set: {spec.os.name: windows}, pick: []}
  - {merge: $pods/b/resize, body: {}}
  - {post: $pods, body: $pod, name: c, pick: []}
  - {merge: $pods/c/status, body: {status: {containerStatuses: [$running]}}, pick: []}
  - {strategic: $pods/c/resize, body: {spec: {containers: [{name: c, resources: {limits: {cpu: 1}}}]}}}

- name: who owns what after a resize or a debug container
  managedFields: true
  steps:
  - {post: $pods, body: $pod, set: {spec.containers.0.resources.requests.cpu: 1}, pick: []}
  - {strategic: "$pods/a/resize?fieldManager=r", body: {spec: {hostname: h, containers: [{name: c, resources: {requests: {cpu: 2}}}]}, status: {reason: r}}, pick: [metadata]}
  - {strategic: "$pods/a/ephemeralcontainers?fieldManager=e", body: {spec: {subdomain: h, ephemeralContainers: [{name: e, image: e}]}, status: {message: m}}, pick: [metadata]}

- name: a binding names a node
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {post: $pods/a/binding, body: $binding, set: {target: {}}}
  - {post: $pods/a/binding, body: $binding, set: {target: {kind: Pod}}}
  - {post: $pods/a/binding, body: $binding, name: b}
  - {post: "$pods/a/binding?dryRun=All", body: $binding}
  - {get: $pods/a, pick: [spec.nodeName]}
  - {get: $pods/a/binding}

- name: a binding has preconditions
  steps:
  - {post: $pods, body: $pod, save: p, pick: []}
  - {merge: $pods/a/status, body: {status: {nominatedNodeName: n2}}, pick: []}
  - {post: $pods/a/binding, body: $binding, set: {metadata.uid: other}, pick: [reason, details]}
  - {post: $pods/a/binding, body: $binding, set: {metadata.resourceVersion: $p.metadata.resourceVersion}, pick: [reason, details]}
  - {post: $pods/a/binding, body: $binding, set: {metadata.uid: $p.metadata.uid, metadata.labels: {a: b}}}
  - {get: $pods/a, pick: [metadata, status]}

- name: the old bindings resource binds too
  steps:
  - {post: $pods, body: $pod, set: {metadata.finalizers: [example.com/a]}, pick: []}
  - {post: $pods, body: $pod, name: b, pick: []}
  - {post: /api/v1/namespaces/$ns/bindings, body: $binding, name: b}
  - {get: $pods/b, pick: [spec.nodeName, status]}
  - {delete: $pods/a, pick: [metadata]}
  - {post: /api/v1/namespaces/$ns/bindings, body: $binding}
  - {get: /api/v1/namespaces/$ns/bindings}

- name: an unbound or finished pod goes at once
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {delete: $pods/a, pick: [kind, metadata]}
  - {post: $pods, body: $pod, set: {spec.nodeName: n1}, pick: []}
  - {merge: $pods/a/status, body: {status: {phase: Succeeded}}, pick: []}
  - {delete: "$pods/a?gracePeriodSeconds=60", pick: [kind, metadata]}
  - {get: $pods/a}

- name: a terminating pod takes updates
  steps:
  - {post: $pods, body: $pod, set: {spec.nodeName: n1, metadata.finalizers: [example.com/a]}, pick: []}
  - {delete: "$pods/a?gracePeriodSeconds=-1", pick: [metadata]}
  - {get: $pods/a, accept: $table, pick: [rows.*.cells]}
  - {merge: $pods/a, body: {metadata: {finalizers: null}}, pick: [metadata]}
  - {merge: $pods/a/status, body: {status: {reason: NodeLost}}, pick: []}
  - {get: $pods/a, accept: $table, pick: [rows.*.cells]}
  - {delete: $pods/a, pick: [metadata]}

- name: deleting all pods waits for the bound ones
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {post: $pods, body: $pod, name: b, set: {spec.nodeName: n1, spec.terminationGracePeriodSeconds: 7}, pick: []}
  - {delete: $pods, pick: [kind, items.*.metadata]}
  - {get: $pods, pick: [items.*.metadata]}

- name: pods are selected by their fields
  steps:
  - {post: $pods, body: $pod, set: {spec.nodeName: n1, spec.hostNetwork: true, spec.serviceAccountName: s}, pick: []}
  - {post: $pods, body: $pod, name: b, set: {spec.restartPolicy: Never, spec.schedulerName: mine}, pick: []}
  - {merge: $pods/b/status, body: {status: {phase: Failed, podIP: 192.0.2.1, nominatedNodeName: n2}}, pick: []}
  - {get: "$pods?fieldSelector=spec.nodeName=", pick: [items.*.metadata.name]}
  - {get: "$pods?fieldSelector=spec.host=n1,spec.hostNetwork=true,spec.serviceAccountName=s,status.phase!=Failed", pick: [items.*.metadata.name]}
  - {get: "$pods?fieldSelector=spec.restartPolicy=Never,spec.schedulerName=mine,status.podIP=192.0.2.1,status.nominatedNodeName=n2", pick: [items.*.metadata.name]}
  - {get: "$pods?fieldSelector=status.podIPs=192.0.2.1", pick: [message, items.*.metadata.name]}
  - {get: "$pods?fieldSelector=status.hostIP=x"}

- name: the row of a starting pod
  steps:
  - {post: $pods, body: $staged, set: {spec.readinessGates: [{conditionType: example.com/a}]}, pick: []}
  - {get: $pods, accept: $table, pick: [columnDefinitions.*.name, columnDefinitions.*.type, columnDefinitions.*.priority, rows.*.cells]}
  - {merge: $pods/a/status, body: {status: {initContainerStatuses: [{name: s, started: true, ready: true, restartCount: 1}, {name: i, restartCount: 2, state: {waiting: {reason: PodInitializing}}}]}}, pick: []}
  - {get: $pods, accept: $table, pick: [rows.*.cells]}
  - {merge: $pods/a/status, body: {status: {initContainerStatuses: [{name: s, state: {terminated: {exitCode: 1, signal: 9}}}, {name: i, restartCount: 2}]}}, pick: []}
  - {get: $pods, accept: $table, pick: [rows.*.cells]}
  - {merge: $pods/a/status, body: {status: {conditions: [{type: Initialized, status: "True"}, {type: example.com/a, status: "True"}], containerStatuses: [$running]}}, pick: []}
  - {get: $pods, accept: $table, pick: [rows.*.cells]}

- name: the row of an ending pod
  steps:
  - {post: $pods, body: $pair, pick: []}
  - {merge: $pods/a/status, body: {status: {phase: Running, containerStatuses: [$running, {name: d, state: {terminated: {exitCode: 0, reason: Completed}}}]}}, pick: []}
  - {get: $pods, accept: $table, pick: [rows.*.cells]}
  - {merge: $pods/a/status, body: {status: {phase: Failed, containerStatuses: [{name: c, state: {terminated: {exitCode: 0, reason: Completed}}}, {name: d, state: {terminated: {exitCode: 1, reason: Error}}}]}}, pick: []}
  - {get: $pods, accept: $table, pick: [rows.*.cells, rows.*.conditions]}
  - {merge: $pods/a/status, body: {status: {phase: Succeeded, reason: Evicted, containerStatuses: null}}, pick: []}
  - {get: $pods, accept: $table, pick: [rows.*.cells, rows.*.conditions]}

- name: log options are validated
  steps:
  - {post: $pods, body: $staged, pick: []}
  - {get: $pods/a/log}
  - {get: "$pods/a/log?container=i"}
  - {get: "$pods/a/log?limitBytes=0&sinceSeconds=0"}
  - {get: "$pods/a/log?sinceSeconds=1&sinceTime=2001-01-01T00:00:00Z"}
  - {get: "$pods/a/log?tailLines=x"}
  - {get: "$pods/a/log?stream=Stdout"}
  - {get: $pods/b/log}

- name: the log of a pod on a node that does not exist
  steps:
  - {post: $pods, body: $pod, set: {spec.nodeName: $ns}, pick: []}
  - {get: $pods/a/log}

- name: no connection to a pod without a node
  steps:
  - {post: $pods, body: $pod, pick: []}
  - {post: "$pods/a/exec?command=ls&stdout=true"}
  - {post: "$pods/a/exec?command=ls&stdout=true&container=x"}
  - {post: "$pods/b/exec?command=ls&stdout=true"}
