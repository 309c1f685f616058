# Stands for your dump: two nodes, and four replicas that all sit on one of them.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: old}
  status: &node
    capacity: {cpu: "4", memory: 16Gi, pods: "110"}
    conditions: [{type: Ready, status: "True"}]
- {apiVersion: v1, kind: Node, metadata: {name: new}, status: *node}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: web, namespace: shop, uid: 7d0c1a52-0000-4000-8000-000000000001}
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: &spec
        containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
- &pod
  apiVersion: v1
  kind: Pod
  metadata: &metadata
    name: web-a
    namespace: shop
    labels: {app: web}
    ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: 7d0c1a52-0000-4000-8000-000000000001, controller: true}
  spec: {<<: *spec, nodeName: old}
  status: {phase: Running}
- {<<: *pod, metadata: {<<: *metadata, name: web-b}}
- {<<: *pod, metadata: {<<: *metadata, name: web-c}}
- {<<: *pod, metadata: {<<: *metadata, name: web-d}}
