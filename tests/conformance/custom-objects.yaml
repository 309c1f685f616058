vars:
  crds: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  try: /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All
  it: /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.com
  ws: /apis/$ns.example.com/v1/namespaces/$ns/widgets
  free: {type: object, x-kubernetes-preserve-unknown-fields: true}
  int: {type: integer}
  str: {type: string}
  version: {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: $free, status: $free}}}}
  crd: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.$ns.example.com}, spec: {group: $ns.example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [$version]}}
  schema: spec.versions.0.schema.openAPIV3Schema
  spec: spec.versions.0.schema.openAPIV3Schema.properties.spec
  w: {apiVersion: $ns.example.com/v1, kind: Widget, metadata: {name: a}}
  v2: {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {spec: $free, status: $free}}}}
  ws2: /apis/$ns.example.com/v2/namespaces/$ns/widgets
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  scaled: {status: {}, scale: {specReplicasPath: .spec.n, statusReplicasPath: .status.n, labelSelectorPath: .status.selector}}

scenarios:
- name: bounds of numbers, strings, lists and maps
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, properties: {i: {type: integer, minimum: 1, maximum: 9, exclusiveMaximum: true, multipleOf: 2}, f: {type: number, minimum: 0.5, exclusiveMinimum: true, multipleOf: 0.25}, s: {type: string, minLength: 2, maxLength: 3, pattern: "^[a-zé]+$"}, l: {type: array, items: $int, minItems: 1, maxItems: 2}, m: {type: object, additionalProperties: $str, minProperties: 1, maxProperties: 2}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {i: 9, f: 0.5, s: a, l: [], m: {}}}, unordered: true}
  - {post: $ws, body: $w, set: {spec: {i: 0, f: 0.6, s: abcd, l: [1, 2, 3], m: {a: a, b: b, c: c}}}, unordered: true}
  - {post: $ws, body: $w, set: {spec: {i: 2.5, s: AB, l: [x, null], m: {a: 1}}}, unordered: true}
  - {post: $ws, body: $w, set: {spec: {i: 2.0, f: 1, s: ééé}}}

- name: formats of strings and numbers
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, properties: {a: {type: string, format: date-time}, b: {type: string, format: date}, c: {type: string, format: duration}, d: {type: string, format: byte}, e: {type: string, format: uuid}, f: {type: string, format: ipv4}, g: {type: string, format: cidr}, h: {type: string, format: hostname}, i: {type: string, format: email}, j: {type: string, format: uri}, k: {type: integer, format: int32}, l: {type: string, format: k8s-short-name}, m: {type: number, format: float}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {a: "2001-01-01", b: "2001-02-30", c: soon, d: "!", e: "1", f: 1.2.3, g: 1.2.3.4, h: "-a", i: a, j: a, k: 3000000000, l: A, m: 1.0e+40}}, unordered: true}
  - {post: $ws, body: $w, set: {spec: {a: 1, k: "1", m: true, e: []}}, unordered: true}
  - {post: $ws, body: $w, set: {spec: {a: "2001-01-01T00:00:00.5+01:00", b: "2001-02-28", c: 3 days, d: YQ==, f: 1.2.3.4, g: 1.2.3.4/8, h: a.example.com, i: a@example.com, j: /a, k: 1, l: a}}}

- name: anyOf, oneOf, allOf and not
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, properties: {a: $int, b: $int, s: {type: string, anyOf: [{pattern: "^x"}, {pattern: "y$"}]}, n: {type: integer, allOf: [{minimum: 1}, {multipleOf: 2}], not: {enum: [4]}}}, oneOf: [{required: [a]}, {required: [b]}]}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {}}}
  - {post: $ws, body: $w, set: {spec: {a: 1, b: 1}}}
  - {post: $ws, body: $w, set: {spec: {a: 1, s: z}}}
  - {post: $ws, body: $w, set: {spec: {a: 1, n: -1}}}
  - {post: $ws, body: $w, set: {spec: {a: 1, n: 4}}}

- name: nulls are pruned, defaulted or kept
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, default: {}, properties: {plain: $str, kept: {type: string, nullable: true, default: k}, filled: {type: string, default: f}, l: {type: array, items: {type: object, default: {}, properties: {a: {type: integer, default: 1}}}}, m: {type: object, additionalProperties: {type: string, default: d}}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w}
  - {post: $ws, body: $w, name: b, set: {spec: {plain: null, kept: null, filled: null, l: [null, {}], m: {a: null}}}}
  - {merge: $ws/b, body: {spec: null}}

- name: an integer or a string
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: array, items: {x-kubernetes-int-or-string: true, pattern: "%$"}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: [1, 5%]}}
  - {post: $ws, body: $w, set: {spec: [1.5, five, true, {}]}}

- name: embedded resources have checked metadata
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {}}}
  - {post: $ws, body: $w, set: {spec: {apiVersion: a/b/c, kind: a_b, metadata: {name: a/b, labels: {"a b": c}}}}, unordered: true}
  - {post: $ws, body: $w, set: {spec: {apiVersion: v1, kind: 1}}}
  - {post: $ws, body: $w, set: {spec: {apiVersion: v1, kind: Pod, metadata: {name: a, odd: 1}, any: 1}}}

- name: strict validation names unknown and repeated fields
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, properties: {a: $int}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: "$ws?fieldValidation=Strict", body: $w, set: {spec: {b: 1}, metadata.odd: 1, top: 1}}
  - {post: "$ws?fieldValidation=Strict", raw: '{"apiVersion":"$ns.example.com/v1","kind":"Widget","metadata":{"name":"a"},"spec":{"z":1,"a":1,"a":2}}'}
  - {post: $ws, raw: '{"apiVersion":"$ns.example.com/v1","kind":"Widget","metadata":{"name":"a"},"spec":{"z":1,"a":1,"a":2}}'}
  - {merge: "$ws/a?fieldValidation=Strict", body: {spec: {c: 1}}}
  - {merge: $ws/a, body: {spec: {c: 1}}}
  - {apply: "$ws/a?fieldManager=m", body: $w, set: {spec: {c: 1}}}

- name: a custom object needs its kind and version
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {kind: null}}
  - {post: $ws, body: $w, set: {apiVersion: null}}
  - {post: $ws, body: $w, set: {apiVersion: $ns.example.com/v2}}
  - {post: $ws, body: $w, set: {apiVersion: v1, kind: ConfigMap}}
  - {post: $ws, body: $w, pick: []}
  - {put: $ws/a, body: $w, set: {kind: Gadget, metadata.resourceVersion: "1"}}
  - {merge: $ws/a, body: {kind: Gadget}}
  - {merge: $ws/a, body: {apiVersion: a/v1}}

- name: the metadata of a custom object
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$schema.properties.metadata: {type: object, properties: {name: {type: string, maxLength: 8}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {metadata: null}}
  - {post: $ws, body: $w, name: A_}
  - {post: $ws, body: $w, name: much-too-long}
  - {post: $ws, body: $w, set: {metadata.labels: {a: 1}}}
  - {post: $ws, body: $w, set: {metadata: {generateName: g-, finalizers: [plain], generation: 7}}}
  - {put: $ws/absent, body: $w, name: absent}

- name: generation follows all but metadata
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {a: 1}}}
  - {merge: $ws/a, body: {metadata: {labels: {a: b}}}}
  - {merge: $ws/a, body: {spec: {a: 1}}}
  - {merge: $ws/a, body: {spec: {a: true}}}
  - {merge: $ws/a, body: {status: {a: 1}}}

- name: a status is validated on its own route
  steps:
  - {post: $crds, body: $crd, pick: [], set: {spec.versions.0.subresources: {status: {}}, $schema.properties.status: {type: object, required: [phase], properties: {phase: {type: string, enum: [Up]}, n: {type: integer, default: 1}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {status: {phase: Down}}}
  - {merge: $ws/a/status, body: {status: {phase: Down, n: x}}, unordered: true}
  - {merge: $ws/a/status, body: {status: {}}}
  - {merge: $ws/a/status, body: {metadata: {labels: {a: b}}, spec: {a: 1}, status: {phase: Up}}}
  - {merge: $ws/a/status, body: {status: null}}

- name: a default status shows although a create drops the status
  steps:
  - {post: $crds, body: $crd, pick: [], set: {spec.versions.0.subresources: {status: {}}, $schema.properties.status: {type: object, default: {}, properties: {phase: {type: string, default: New}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {status: {phase: Up}}}
  - {get: $ws/a}
  - {post: "$ws?dryRun=All", body: $w, name: b}

- name: the scale of a custom object
  steps:
  - {post: $crds, body: $crd, pick: [], set: {spec.versions.0.subresources: $scaled}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {n: -1}}}
  - {post: $ws, body: $w, set: {spec: {n: x}}}
  - {post: $ws, body: $w, pick: []}
  - {get: $ws/a/scale}
  - {merge: $ws/a/scale, body: {spec: {replicas: 2}}}
  - {merge: $ws/a/status, body: {status: {n: 1, selector: a=b}}, pick: []}
  - {put: $ws/a/scale, body: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: a}, spec: {replicas: 3}}}
  - {merge: $ws/a/scale, body: {spec: {replicas: -1}}}
  - {get: $ws/a}

- name: versions share their objects and prune them each in its way
  steps:
  - {post: $crds, body: $crd, pick: [], set: {spec.versions: [$version, $v2], $spec: {type: object, properties: {a: $int, old: {type: string, default: o}}}, spec.versions.1.schema.openAPIV3Schema.properties.spec: {type: object, properties: {a: $int, new: {type: string, default: n}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws2, body: $w, set: {apiVersion: $ns.example.com/v2, spec: {a: 1}}}
  - {get: $ws/a}
  - {get: $ws2}
  - {merge: $ws2/a, body: {spec: {a: 2}}}
  - {watch: "$ws2?resourceVersion=0", events: 1, until: '"a": 2'}

- name: managers keep the version that they wrote in
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: [], set: {spec.versions: [$version, $v2]}}
  - {get: $ws, until: 200, pick: []}
  - {apply: "$ws/a?fieldManager=one", body: $w, set: {spec: {a: 1}}}
  - {apply: "$ws2/a?fieldManager=two", body: $w, set: {apiVersion: $ns.example.com/v2, spec: {a: 2}}}
  - {apply: "$ws2/a?fieldManager=two", body: $w, set: {apiVersion: $ns.example.com/v2, spec: {b: 2}}}
  - {apply: "$ws2/a?fieldManager=one", body: $w, set: {apiVersion: $ns.example.com/v2, spec: {c: 3}}}

- name: apply merges by the list and map types
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, properties: {set: {type: array, items: $str, x-kubernetes-list-type: set}, whole: {type: object, additionalProperties: $str, x-kubernetes-map-type: atomic}, keyed: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, p], items: {type: object, required: [k], properties: {k: $str, p: {type: string, default: TCP}, v: $int}}}}}}}
  - {get: $ws, until: 200, pick: []}
  - {apply: "$ws/a?fieldManager=one", body: $w, set: {spec: {set: [a], whole: {a: a}, keyed: [{k: a, v: 1}]}}}
  - {apply: "$ws/a?fieldManager=two", body: $w, set: {spec: {set: [b], keyed: [{k: b}]}}}
  - {apply: "$ws/a?fieldManager=two", body: $w, set: {spec: {whole: {b: b}, keyed: [{k: a, v: 2}]}}}
  - {apply: "$ws/a?fieldManager=one", body: $w}

- name: a deprecated version warns
  steps:
  - {post: $crds, body: $crd, pick: [], set: {spec.versions: [$version, $v2, $v2], spec.versions.0.deprecated: true, spec.versions.2.name: v1beta1, spec.versions.2.deprecated: true, spec.versions.2.deprecationWarning: use another}}
  - {get: $ws, until: 200, pick: []}
  - {get: $ws/a}
  - {get: /apis/$ns.example.com/v1beta1/namespaces/$ns/widgets, pick: []}
  - {get: $ws2, pick: []}

- name: selectable fields select
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, properties: {s: $str, i: $int, b: {type: boolean}, other: $str}}, spec.versions.0.selectableFields: [{jsonPath: .spec.s}, {jsonPath: .spec.i}, {jsonPath: .spec.b}]}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {s: x, i: 1, b: true}}, pick: []}
  - {post: $ws, body: $w, name: b, pick: []}
  - {get: "$ws?fieldSelector=spec.s=x,spec.i=1,spec.b=true", pick: [items.*.metadata.name]}
  - {get: "$ws?fieldSelector=spec.i=", pick: [items.*.metadata.name]}
  - {get: "$ws?fieldSelector=spec.b!=true,metadata.name=b", pick: [items.*.metadata.name]}
  - {get: "$ws?fieldSelector=spec.other=x"}

- name: columns of every type and path
  steps:
  - {post: $crds, body: $crd, pick: [], set: {spec.versions.0.additionalPrinterColumns: [{name: A, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', description: Whether it is ready}, {name: B, type: number, jsonPath: .spec.f, priority: 1}, {name: C, type: string, jsonPath: .spec.m}, {name: D, type: integer, format: int32, jsonPath: .spec.f}, {name: E, type: boolean, jsonPath: .spec.f}, {name: F, type: string, jsonPath: ".spec.l[*]"}, {name: G, type: date, jsonPath: .spec.m.a}, {name: H, type: string, jsonPath: '.metadata.labels.a\.b/c'}, {name: I, type: string, jsonPath: ".spec.l[-1:]"}]}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {metadata.labels: {a.b/c: d}, spec: {f: 1.5, m: {a: b}, l: [x, z]}, status: {conditions: [{type: Other, status: "False"}, {type: Ready, status: "True"}]}}, pick: []}
  - {post: $ws, body: $w, name: b, pick: []}
  - {get: $ws, accept: $table, pick: [rows.*.cells, columnDefinitions.*.name, columnDefinitions.*.format, columnDefinitions.1, columnDefinitions.2]}

- name: a cluster-scoped custom object
  steps:
  - {post: $crds, body: $crd, pick: [], set: {spec.scope: Cluster}}
  - {get: /apis/$ns.example.com/v1/widgets, until: 200, pick: []}
  - {post: /apis/$ns.example.com/v1/widgets, body: $w, set: {metadata.namespace: $ns}}
  - {get: $ws/a}
  - {get: /apis/$ns.example.com/v1/widgets, accept: $table, pick: [rows.*.cells, columnDefinitions.*.name]}
  - {delete: /apis/$ns.example.com/v1/widgets}

- name: what a stricter schema refuses may stay as it is
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {s: long, n: 1, l: [a, a], gone: 1}}, pick: []}
  - {merge: $it, body: {spec: {versions: [$version]}}, pick: [], set: {$spec: {type: object, properties: {s: {type: string, maxLength: 2}, n: {type: integer, x-kubernetes-validations: [{rule: self > 5}]}, l: {type: array, items: $str, x-kubernetes-list-type: set}, other: $int}}}}
  - {post: "$ws?dryRun=All", body: $w, name: b, set: {spec: {s: long}}, until: 422}
  - {get: $ws/a}
  - {merge: $ws/a, body: {spec: {other: 1}}}
  - {merge: $ws/a, body: {spec: {s: longer}}}
  - {merge: $ws/a, body: {spec: {n: 2}}}
