vars:
  self: /api/v1/namespaces/$ns
  pods: $self/pods
  nodes: /api/v1/nodes
  me: system:node:$ns
  group: &nodes {Impersonate-Group: "system:nodes"}
  bindings: /apis/rbac.authorization.k8s.io/v1/clusterrolebindings
  rights:
    metadata: {name: $ns}
    roleRef: {kind: ClusterRole, name: cluster-admin}
    subjects: [{kind: User, name: "system:node:$ns"}]
  pod: {metadata: {name: a}, spec: {nodeName: $ns, containers: [{name: c, image: i}]}}
  mirror: {kubernetes.io/config.mirror: x}

scenarios:
- name: a node changes only itself
  steps:
  - {post: $bindings, body: $rights, pick: []}
  - {get: $self, as: $me, until: 200, pick: []}
  - {post: $nodes, body: {metadata: {name: $ns-other}}, as: $me, headers: *nodes}
  - {post: $nodes, body: {metadata: {name: $ns, labels: {node-role.kubernetes.io/worker: "", a.k8s.io/b: c, kubernetes.io/os: linux}}}, as: $me, headers: *nodes}
  - {post: $nodes, body: {metadata: {name: $ns, labels: {a.node.kubernetes.io/b: c, kubernetes.io: d}}}, as: $me, headers: *nodes, pick: []}
  - {merge: $nodes/$ns, body: {spec: {taints: [{key: a, effect: NoSchedule}]}}, as: $me, headers: *nodes}
  - {merge: $nodes/$ns, body: {metadata: {labels: {node-restriction.kubernetes.io/a: b}}}, as: $me, headers: *nodes}
  - {merge: $nodes/$ns, body: {metadata: {labels: {node-restriction.kubernetes.io/a: b}}}, as: $me, pick: []}
  - {post: /apis/coordination.k8s.io/v1/namespaces/$ns/leases, body: {metadata: {name: $ns}}, as: $me, headers: *nodes}
  - {post: /apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases, body: {metadata: {name: b}}, as: $me, headers: *nodes}
  - {post: /apis/storage.k8s.io/v1/csinodes, body: {metadata: {name: b}, spec: {drivers: []}}, as: $me, headers: *nodes}

- name: a node makes only mirror pods
  steps:
  - {post: $bindings, body: $rights, pick: []}
  - {post: $nodes, body: {metadata: {name: $ns}}, save: node, pick: []}
  - {get: $self, as: $me, until: 200, pick: []}
  - {post: $pods, body: $pod, as: $me, headers: *nodes}
  - {post: $pods, body: $pod, set: {metadata.annotations: $mirror, spec.nodeName: b}, as: $me, headers: *nodes}
  - {post: $pods, body: $pod, set: {metadata.annotations: $mirror}, as: $me, headers: *nodes}
  - post: $pods
    body: $pod
    set: {metadata.annotations: $mirror, metadata.ownerReferences: [{apiVersion: v1, kind: Node, name: $ns, uid: $node.metadata.uid, controller: true}], spec.volumes: [{name: v, configMap: {name: c}}]}
    as: $me
    headers: *nodes
    until: 403
  - post: $pods
    body: $pod
    set: {metadata.annotations: $mirror, metadata.ownerReferences: [{apiVersion: v1, kind: Node, name: $ns, uid: $node.metadata.uid, controller: true}]}
    as: $me
    headers: *nodes
    pick: []
  - {merge: $pods/a, body: {metadata: {labels: {a: b}}}, as: $me, headers: *nodes}
  - {merge: $pods/a/status, body: {metadata: {labels: {a: b}}}, as: $me, headers: *nodes}

- name: a node leaves the pods of others alone
  steps:
  - {post: $bindings, body: $rights, pick: []}
  - {post: $self/serviceaccounts, body: {metadata: {name: s}}, pick: []}
  - {post: $pods, body: $pod, set: {spec.nodeName: b}, save: foreign, pick: []}
  - {get: $self, as: $me, until: 200, pick: []}
  - {delete: $pods/a, as: $me, headers: *nodes, until: nodeName}
  - {merge: $pods/a/status, body: {status: {message: m}}, as: $me, headers: *nodes}
  - {post: $pods/a/eviction, body: {apiVersion: policy/v1, kind: Eviction, metadata: {name: a}}, as: $me, headers: *nodes}
  - {post: $self/serviceaccounts/s/token, body: {spec: {}}, as: $me, headers: *nodes}
  - {post: $self/serviceaccounts/s/token, body: {spec: {boundObjectRef: {apiVersion: v1, kind: Pod, name: a, uid: $foreign.metadata.uid}}}, as: $me, headers: *nodes}
  - {post: $self/serviceaccounts/s/token, body: {spec: {boundObjectRef: {apiVersion: v1, kind: Pod, name: b, uid: u}}}, as: $me, headers: *nodes}
