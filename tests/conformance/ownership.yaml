vars:
  cms: /api/v1/namespaces/$ns/configmaps
  pods: /api/v1/namespaces/$ns/pods
  deps: /apis/apps/v1/namespaces/$ns/deployments
  sets: /apis/apps/v1/namespaces/$ns/statefulsets
  hpa1: /apis/autoscaling/v1/namespaces/$ns/horizontalpodautoscalers
  hpa2: /apis/autoscaling/v2/namespaces/$ns/horizontalpodautoscalers
  rbac: /apis/rbac.authorization.k8s.io/v1
  crds: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  own: $crds/widgets.$ns.example.com
  v1: /apis/$ns.example.com/v1/namespaces/$ns/widgets
  v2: /apis/$ns.example.com/v2/namespaces/$ns/widgets
  cm: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: v}}
  c: {name: c, image: "app:1"}
  pod: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [$c]}}
  work: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [$c]}}}
  dep: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: $work}
  scale: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: a}, spec: {replicas: 3}}
  target: {apiVersion: apps/v1, kind: Deployment, name: a}
  text: {type: string}
  pair: {type: object, properties: {a: $text, b: $text}}
  schema:
    openAPIV3Schema:
      type: object
      properties:
        spec: {type: object, properties: {replicas: {type: integer}, note: $text, pair: $pair, list: {type: array, items: $text}}}
        status: {type: object, properties: {replicas: {type: integer}, phase: $text}}
  routes: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
  first: {name: v1, served: true, storage: true, schema: $schema, subresources: $routes}
  second: {name: v2, served: true, storage: false, schema: $schema, subresources: $routes}
  crd: {metadata: {name: widgets.$ns.example.com}, spec: {group: $ns.example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [$first, $second]}}
  w: {apiVersion: $ns.example.com/v1, kind: Widget, metadata: {name: a}}
  w2: {apiVersion: $ns.example.com/v2, kind: Widget, metadata: {name: a}}
  entry: {manager: old, operation: Update, apiVersion: v1, time: "2001-01-01T00:00:00Z", fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:k": {}}}}

scenarios:
- name: an apply to a custom resource refuses a null that a create drops
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v1, until: 200, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {note: null}}}
  - {post: $v1, body: $w, set: {spec: {note: null, pair: {a: x}}}}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {list: null}}}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {pair: null}}}

- name: an emptied struct of a custom resource is a null
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v1, until: 200, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {pair: {a: x}}}}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {pair: {}}}}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {}}}
  - {apply: "$v1/a?fieldManager=one", body: $w}
  - {apply: "$v1/a/status?fieldManager=one", body: $w, set: {status: {phase: Up}}}
  - {apply: "$v1/a/status?fieldManager=one", body: $w, set: {status: {}}}

# Within one second, the real server writes only if its cache has the object, so these steps wait for that.
- name: an apply of empty labels to a custom resource is a write
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v1, until: 200, pick: []}
  - {watch: "$v1?resourceVersion=0", until: 200, events: 0, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {metadata: {name: a, labels: {}}}}
  - {get: "$v1/a?resourceVersion=0", until: 200, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {metadata: {name: a, labels: {}}}}
  - {apply: "$v1/b?fieldManager=one", body: $w, set: {metadata: {name: b, finalizers: []}}}
  - {get: "$v1/b?resourceVersion=0", until: 200, pick: []}
  - {apply: "$v1/b?fieldManager=one", body: $w, set: {metadata: {name: b, finalizers: []}}}
  - {apply: "$v1/c?fieldManager=one", body: $w, set: {metadata: {name: c, annotations: null}}}
  - {get: "$v1/c?resourceVersion=0", until: 200, pick: []}
  - {apply: "$v1/c?fieldManager=one", body: $w, set: {metadata: {name: c, annotations: null}}}
  - {apply: "$v1/d?fieldManager=one", body: $w, set: {metadata: {name: d, creationTimestamp: null}}}
  - {get: "$v1/d?resourceVersion=0", until: 200, pick: []}
  - {apply: "$v1/d?fieldManager=one", body: $w, set: {metadata: {name: d, creationTimestamp: null}}}
  - {apply: "$cms/a?fieldManager=one", body: $cm, set: {metadata.labels: {}}}
  - {apply: "$cms/a?fieldManager=one", body: $cm, set: {metadata.labels: {}}}

- name: an apply cannot scale a custom resource
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v1, until: 200, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {replicas: 2}}}
  - {apply: "$v1/a/scale?fieldManager=two", body: $scale}
  - {apply: "$v1/a/scale?fieldManager=two&force=true", body: $scale}
  - {apply: "$v1/a/scale?fieldManager=two", body: $scale, set: {spec.replicas: 2}}
  - {get: $v1/a}
  - {apply: "$v1/b?fieldManager=one", body: $w, name: b}
  - {apply: "$v1/b/scale?fieldManager=two", body: $scale, name: b}

- name: a write to a Scale that changes nothing splits the entry of an updater
  managedFields: true
  steps:
  - {post: "$deps?fieldManager=maker", body: $dep, pick: []}
  - {merge: "$deps/a/scale?fieldManager=scaler", body: {spec: {replicas: 1}}}
  - {get: $deps/a, pick: [metadata]}
  - {merge: "$deps/a/scale?fieldManager=scaler", body: {spec: {replicas: 2}}}
  - {merge: "$deps/a/scale?fieldManager=scaler", body: {spec: {replicas: 2}}}
  - {merge: "$deps/a/scale?fieldManager=other", body: {status: {replicas: 9}}}
  - {get: $deps/a, pick: [metadata]}
  - {apply: "$deps/a/scale?fieldManager=sharer", body: $scale, set: {spec.replicas: 2}}
  - {get: $deps/a, pick: [metadata]}
  - {apply: "$deps/a/scale?fieldManager=sharer", body: $scale, set: {spec: {}}}
  - {get: $deps/a, pick: [metadata]}

- name: a status route takes fields of the spec from those who wrote in another version
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v2, until: 200, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {note: x, replicas: 1}}}
  - {apply: "$v1/a/status?fieldManager=same", body: $w, set: {spec: {note: z}, status: {phase: Up}}}
  - {apply: "$v2/a/status?fieldManager=other", body: $w2, set: {spec: {note: z}, status: {replicas: 1}}}
  - {merge: "$v2/a/status?fieldManager=other", body: {spec: {note: z}, status: {replicas: 1}}}

- name: owners in a version that the definition has dropped
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v2, until: 200, pick: []}
  - {apply: "$v2/a?fieldManager=one", body: $w2, set: {spec: {note: x}}}
  - {jsonpatch: $own, body: [{op: replace, path: /spec/versions/1/served, value: false}], pick: []}
  - {get: $v2, until: 404, pick: []}
  - {apply: "$v1/a?fieldManager=two", body: $w, set: {spec: {note: z}}}
  - {merge: $own, body: {spec: {versions: [$first]}}, pick: []}
  - {apply: "$v1/a?fieldManager=two&dryRun=All", body: $w, set: {spec: {replicas: 1}}, until: 500}
  - {merge: "$v1/a?fieldManager=editor", body: {spec: {replicas: 2}}}
  - {merge: "$v1/a?fieldManager=editor", body: {metadata: {managedFields: [{}]}}}
  - {apply: "$v1/a?fieldManager=two", body: $w, set: {spec: {replicas: 2}}}

- name: an autoscaler's owners conflict across its versions
  managedFields: true
  steps:
  - {apply: "$hpa2/a?fieldManager=new", body: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: $target, maxReplicas: 3, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]}}, name: a}
  - {apply: "$hpa1/a?fieldManager=old", body: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec: {targetCPUUtilizationPercentage: 60}}, name: a}
  - {merge: "$hpa1/a?fieldManager=editor", body: {spec: {targetCPUUtilizationPercentage: 70}}}
  - {merge: "$hpa2/a?fieldManager=editor", body: {spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 10}}}]}}}
  - {post: $hpa1, body: {spec: {scaleTargetRef: $target, maxReplicas: 3}}, name: b}

- name: owners in a version that the server does not know are forgotten
  managedFields: true
  steps:
  - {post: $cms, body: $cm, pick: []}
  - {merge: $cms/a, body: {metadata: {managedFields: [$entry]}}, set: {metadata.managedFields.0.apiVersion: v9}}
  - {post: $deps, body: $dep, set: {metadata.managedFields: [$entry], metadata.managedFields.0.apiVersion: extensions/v1beta1}, pick: [metadata]}
  - {merge: $deps/a, body: {metadata: {managedFields: [$entry]}}, set: {metadata.managedFields.0.apiVersion: apps/v1beta2}, pick: [metadata]}

- name: a list that a definition makes atomic has one owner from the next write
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v1, until: 200, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {pair: {a: x}}}}
  - {jsonpatch: $own, body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/pair/x-kubernetes-map-type, value: atomic}], pick: []}
  - {apply: "$v1/a?fieldManager=two&dryRun=All", body: $w, set: {spec: {pair: {b: x}}}, until: 409}
  - {merge: "$v1/a?fieldManager=editor", body: {spec: {note: x}}}
  - {merge: "$v1/a?fieldManager=editor", body: {spec: {pair: {a: z}}}}

- name: repeated keys of a list are owned as one item
  managedFields: true
  steps:
  - {post: "$deps?fieldManager=maker", body: $dep, set: {spec.template.spec.containers.0.env: [{name: A, value: "1"}, {name: B}, {name: A, value: "2"}]}, pick: [metadata]}
  - {apply: "$deps/a?fieldManager=one", body: $dep, set: {spec.template.spec.containers.0.env: [{name: C}]}, pick: [metadata, spec.template]}
  - {apply: "$deps/a?fieldManager=one", body: $dep, set: {spec.template.spec.containers.0.env: [{name: A, value: "3"}]}}
  - {apply: "$deps/a?fieldManager=one&force=true", body: $dep, set: {spec.template.spec.containers.0.env: [{name: A, value: "3"}]}, pick: [metadata, spec.template]}

- name: the server owns what it starts with
  managedFields: true
  steps:
  - {get: /api/v1/namespaces/kube-public}
  - {apply: "$rbac/clusterroles/system:basic-user?fieldManager=one&dryRun=All", body: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "system:basic-user"}, rules: []}}
  - {merge: "/api/v1/namespaces/kube-public?dryRun=All", body: {metadata: {labels: {a: b}}}}

- name: an apply that creates takes the right to create
  steps:
  - {post: $rbac/namespaces/$ns/roles, body: {rules: [{apiGroups: [""], resources: [configmaps, limitranges], verbs: [patch, update]}]}, name: r, pick: []}
  - {post: $rbac/namespaces/$ns/rolebindings, body: {roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: ann}]}, name: r, pick: []}
  - {merge: $cms/a, body: {}, as: ann, until: 404}
  - {apply: "$cms/a?fieldManager=one", body: $cm, as: ann}
  - {put: /api/v1/namespaces/$ns/limitranges/a, body: {}, name: a, as: ann}
  - {post: $cms, body: $cm, pick: []}
  - {apply: "$cms/a?fieldManager=one", body: $cm, as: ann}
