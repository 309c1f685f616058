vars:
  self: /api/v1/namespaces/$ns
  nss: /api/v1/namespaces
  nodes: /api/v1/nodes
  it: $nodes/$ns-n
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  space: {metadata: {name: $ns-x}}
  node: {metadata: {name: $ns-n}}

scenarios:
- name: a node is created with its status
  steps:
  - {post: $nodes, body: $node, set: {metadata.namespace: x, status.capacity: {cpu: 2000m, memory: 1024Mi, pods: 110}}}
  - {merge: $it, body: {status: {capacity: {cpu: 9}}}, pick: [status.capacity]}
  - {merge: $it/status, body: {metadata: {labels: {a: b}}, spec: {unschedulable: true}, status: {capacity: {cpu: 4}}}}
  - {delete: $it}

- name: taints are validated
  steps:
  - {post: $nodes, body: $node, set: {spec.taints: [{key: k}, {key: "a b", value: "a b", effect: Never}, {key: k, effect: NoSchedule}, {key: k, value: v, effect: NoSchedule}]}}
  - {post: $nodes, body: $node, pick: []}
  - {merge: $it, body: {spec: {taints: [{key: k}]}}}
  - {strategic: $it, body: {spec: {taints: [{key: k, effect: NoExecute}]}}, pick: [spec]}

- name: a node has one range of each family
  steps:
  - {post: $nodes, body: $node, set: {spec.podCIDRs: [192.0.2.0/24, 198.51.100.0/24]}}
  - {post: $nodes, body: $node, set: {spec.podCIDRs: [192.0.2.0/24, x]}}
  - {post: $nodes, body: $node, set: {spec.podCIDRs: [192.0.2.1/24, "2001:db8::/64"], spec.externalID: e, spec.configSource: {}}, pick: [spec]}
  - {merge: $it, body: {spec: {podCIDRs: [192.0.2.1/24], externalID: f}}}

- name: a node's status is validated
  steps:
  - {post: $nodes, body: $node, pick: []}
  - {merge: $it/status, body: {status: {capacity: {pods: 1500m}, allocatable: {cpu: -1}, addresses: [{type: Hostname, address: a}, {type: Hostname, address: a}]}}}

- name: a node's conditions merge by type
  steps:
  - {post: $nodes, body: $node, set: {status.conditions: [{type: Ready, status: "True"}, {type: DiskPressure, status: "False"}]}, pick: []}
  - {strategic: $it/status, body: {status: {conditions: [{type: Ready, status: Unknown, reason: Lost}]}}, pick: [status.conditions]}

- name: the row of a node
  steps:
  - {post: $nodes, body: $node, set: {metadata.labels: {node-role.kubernetes.io/b: "", node-role.kubernetes.io/a: x, kubernetes.io/role: c}}, pick: []}
  - {get: $it, accept: $table, pick: [rows.*.cells]}
  - {merge: $it/status, body: {status: {conditions: [{type: Ready, status: Unknown}], addresses: [{type: ExternalIP, address: 192.0.2.1}, {type: InternalIP, address: 192.0.2.2}], nodeInfo: {osImage: o, kernelVersion: k, containerRuntimeVersion: r}}}, pick: []}
  - {get: $it, accept: $table, pick: [rows.*.cells]}
  - {get: "$nodes?fieldSelector=spec.podCIDR=x"}
  - {get: "$nodes?fieldSelector=metadata.namespace=x", pick: [message, items]}

- name: a namespace's name is a label
  steps:
  - {post: $nss, body: $space, name: $ns.x}
  - {post: $nss, body: $space, name: $ns-X}
  - {post: $nss, body: $space, name: $ns}

- name: a namespace keeps the label with its name
  steps:
  - {post: $nss, body: {metadata: {generateName: $ns-}}, pick: [spec, status]}
  - {post: $nss, body: $space, set: {metadata.labels: {kubernetes.io/metadata.name: other}, status.phase: Terminating}}
  - {merge: $nss/$ns-x, body: {metadata: {labels: null}, spec: {finalizers: null}}}

- name: a namespace's finalizers need a domain
  steps:
  - {post: $nss, body: $space, set: {spec.finalizers: [mine]}}
  - {put: $self/finalize, body: {metadata: {name: $ns}, spec: {finalizers: [mine]}}}
  - {put: $self/finalize, body: {metadata: {name: $ns}, spec: {finalizers: [example.com/a]}}}
  - {get: $self/finalize}
  - {merge: $self, body: {metadata: {finalizers: [mine]}}}

- name: a namespace waits for both kinds of finalizer
  steps:
  - {post: $nss, body: $space, set: {metadata.finalizers: [example.com/a]}, pick: []}
  - {delete: $nss/$ns-x, save: a}
  - {put: $nss/$ns-x/finalize, body: $a, set: {spec: {}}}
  - {delete: $nss/$ns-x}
  - {merge: $nss/$ns-x, body: {metadata: {finalizers: null}}}
  - {get: $nss/$ns-x}

- name: a namespace without finalizers takes two deletes
  steps:
  - {put: $self/finalize, body: {metadata: {name: $ns}}, pick: [spec]}
  - {delete: $self}
  - {delete: $self}
  - {get: $self}

- name: deleting a namespace takes options
  steps:
  - {delete: $self, body: {preconditions: {uid: other}}}
  - {delete: $self, body: {preconditions: {resourceVersion: "1"}}, pick: [reason, details]}
  - {delete: "$self?propagationPolicy=Foreground"}
  - {post: $nss, body: $space, name: $ns}

- name: some namespaces cannot be deleted
  steps:
  - {delete: "$nss/default?dryRun=All"}
  - {delete: "$nss/kube-public?dryRun=All"}
  - {delete: "$nss?dryRun=All&labelSelector=run=$ns"}

- name: namespaces are selected by their phase
  steps:
  - {delete: $self, pick: []}
  - {get: "$nss?fieldSelector=status.phase=Terminating,metadata.name=$ns", accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {get: "$nss?fieldSelector=name=$ns", pick: [message, items.*.metadata.name]}
  - {get: "$nss?fieldSelector=metadata.namespace=x", pick: [message, items]}
