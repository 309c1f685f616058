vars:
  v1: /apis/autoscaling/v1/namespaces/$ns/horizontalpodautoscalers
  v2: /apis/autoscaling/v2/namespaces/$ns/horizontalpodautoscalers
  pdbs: /apis/policy/v1/namespaces/$ns/poddisruptionbudgets
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  hpa: {metadata: {name: a}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 3}}
  pdb: {metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}}}
  memory: {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}
  queue: {type: External, external: {metric: {name: q, selector: {matchLabels: {a: b}}}, target: {type: Value, value: 30}}}

scenarios:
- name: an autoscaler's defaults in both versions
  steps:
  - {post: $v2, body: $hpa}
  - {get: $v1/a}
  - {post: $v1, body: $hpa, name: b}
  - {get: $v2/b}

- name: a behavior is filled in
  steps:
  - {post: $v2, body: $hpa, set: {spec.behavior: {scaleDown: {selectPolicy: Disabled, tolerance: 50m}}}, pick: [spec.behavior]}
  - {get: $v1/a, pick: [metadata.annotations]}

- name: an edit through v1 keeps the metrics of v2
  steps:
  - {post: $v2, body: $hpa, set: {spec.metrics: [$memory, $queue]}, pick: []}
  - {merge: $v1/a, body: {spec: {maxReplicas: 5, targetCPUUtilizationPercentage: 60}}}
  - {get: $v2, pick: [apiVersion, items]}
  - {get: $v1, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: an autoscaler's bounds and target
  steps:
  - {post: $v2, body: $hpa, set: {spec.minReplicas: 4}}
  - {post: $v2, body: $hpa, set: {spec.minReplicas: 0}}
  - {post: $v2, body: $hpa, set: {spec: {}}}
  - {post: $v2, body: $hpa, set: {spec.scaleTargetRef: {kind: Deployment, name: a/b}}}
  - {post: $v1, body: $hpa, set: {spec.targetCPUUtilizationPercentage: 0}}

- name: a metric has the source of its type
  steps:
  - {post: $v2, body: $hpa, set: {spec.metrics: [{}, {type: Pods, resource: $memory.resource}, {type: Resource, resource: {name: cpu, target: {type: Utilization}}}, {type: Object, object: {}}, {type: ContainerResource, containerResource: {name: gpu, target: {type: Value, averageValue: 1, averageUtilization: 1}}}]}}

- name: a behavior has limits
  steps:
  - {post: $v2, body: $hpa, set: {spec.behavior.scaleUp: {stabilizationWindowSeconds: 3601, selectPolicy: Mean, policies: [{type: Nodes, value: 0, periodSeconds: 1801}]}}}

- name: an autoscaler's status
  steps:
  - {post: $v2, body: $hpa, pick: []}
  - {merge: $v2/a/status, body: {status: {currentReplicas: 2, desiredReplicas: 3, conditions: [{type: AbleToScale, status: "True"}], currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 91, averageValue: 91m}}}]}}}
  - {get: $v1/a}
  - {get: $v2, accept: $table, pick: [rows.*.cells]}
  - {merge: $v2/a/status, body: {status: {desiredReplicas: -1}}}

- name: an autoscaler's fields are owned across versions
  managedFields: true
  steps:
  - {apply: "$v2/a?fieldManager=one", body: $hpa, set: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}}
  - {apply: "$v1/a?fieldManager=two", body: $hpa, set: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec.maxReplicas: 4}}

- name: a budget has at most one bound
  steps:
  - {post: $pdbs, body: $pdb, set: {spec.minAvailable: 1, spec.maxUnavailable: 10%}}
  - {post: $pdbs, body: $pdb, set: {spec.minAvailable: 101%, spec.unhealthyPodEvictionPolicy: Never}}
  - {post: $pdbs, body: $pdb, set: {spec.maxUnavailable: "1"}}
  - {post: $pdbs, body: $pdb, set: {spec.selector: {}}}

- name: a budget's spec can change
  steps:
  - {post: $pdbs, body: $pdb, set: {spec.maxUnavailable: 0}, pick: [spec]}
  - {strategic: $pdbs/a, body: {spec: {maxUnavailable: 50%, selector: {matchLabels: {b: b}}}}, pick: [metadata.generation, spec]}
  - {put: $pdbs/a, body: $pdb}
  - {get: $pdbs, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: a budget's status
  steps:
  - {post: $pdbs, body: $pdb, pick: []}
  - {merge: $pdbs/a/status, body: {status: {disruptionsAllowed: -1, conditions: [{type: A, status: Maybe}]}}}
  - {merge: $pdbs/a/status, body: {status: {disruptionsAllowed: 1, disruptedPods: {p: "2001-01-01T00:00:00Z"}}}, pick: [status]}
