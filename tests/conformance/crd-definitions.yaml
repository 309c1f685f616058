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
  hooked: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: $ns, name: gone}}}}

scenarios:
- name: a definition is defaulted and then established
  managedFields: true
  steps:
  - {post: $crds, body: $crd, set: {spec.names.shortNames: [w], status: {storedVersions: [v9]}}}
  - {get: $it, until: InitialNamesAccepted}
  - {get: $it, accept: "application/json;as=Table;v=v1;g=meta.k8s.io", pick: [rows.*.cells, columnDefinitions.*.name]}

- name: names, group and scope are validated
  steps:
  - {post: $crds, body: $crd, name: other.$ns.example.com}
  - {post: $crds, body: $crd, set: {spec: {}}}
  - {post: $crds, body: $crd, name: widgets.$ns, set: {spec.group: $ns, spec.scope: Global}}
  - {post: $crds, body: $crd, set: {spec.names: {plural: widgets, singular: A, kind: a_b, listKind: a_b, shortNames: [W], categories: [""]}}}

- name: a Kubernetes group needs approval
  steps:
  - {post: $try, body: $crd, name: widgets.$ns.k8s.io, set: {spec.group: $ns.k8s.io}}
  - {post: $try, body: $crd, set: {spec.group: $ns.k8s.io, metadata: {name: widgets.$ns.k8s.io, annotations: {api-approved.kubernetes.io: yes please}}}}
  - {post: $crds, body: $crd, set: {spec.group: $ns.k8s.io, metadata: {name: widgets.$ns.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}}, pick: []}
  - {get: /apis/$ns.k8s.io/v1/widgets, until: 200, pick: []}

- name: versions are validated
  steps:
  - {post: $crds, body: $crd, set: {spec.versions.0.storage: false}}
  - {post: $crds, body: $crd, set: {spec.versions: [$version, $version]}}
  - {post: $crds, body: $crd, set: {spec.versions.0.name: V1}}
  - {post: $crds, body: $crd, set: {spec.versions.0.schema: null}}
  - {post: $crds, body: $crd, set: {spec.versions.0.deprecationWarning: old}}
  - {post: $crds, body: $crd, set: {spec.preserveUnknownFields: true}}

- name: subresources and columns are validated
  steps:
  - {post: $crds, body: $crd, set: {spec.versions.0.subresources: {scale: {}}}}
  - {post: $crds, body: $crd, set: {spec.versions.0.subresources: {scale: {specReplicasPath: spec.n, statusReplicasPath: .spec.n, labelSelectorPath: .x}}}}
  - {post: $crds, body: $crd, set: {spec.versions.0.additionalPrinterColumns: [{}, {name: A, type: text, format: odd, jsonPath: x}]}}
  - {post: $crds, body: $crd, set: {spec.versions: [$version, $v2], spec.versions.1.additionalPrinterColumns: [{name: A}]}}

- name: selectable fields are validated
  steps:
  - {post: $crds, body: $crd, set: {$spec: {type: object, properties: {a: $str, l: {type: array, items: $str}}}, spec.versions.0.selectableFields: [{jsonPath: .spec.a}, {jsonPath: .spec.a}, {jsonPath: .spec.l}, {jsonPath: .spec.x}, {jsonPath: ""}, {jsonPath: .metadata.name}, {jsonPath: ".spec['a']"}, {jsonPath: spec.a}]}}

- name: conversion settings are validated
  steps:
  - {post: $crds, body: $crd, set: {spec.conversion: {strategy: Webhook}}}
  - {post: $crds, body: $crd, set: {spec.conversion: $hooked, spec.conversion.strategy: None}}
  - {post: $crds, body: $crd, set: {spec.conversion: {strategy: Magic}}}
  - {post: $crds, body: $crd, set: {spec.conversion: $hooked, spec.conversion.webhook: {conversionReviewVersions: [v3], clientConfig: {url: "http://a.example.com"}}}}
  - {post: $try, body: $crd, set: {spec.conversion: $hooked}, pick: [spec.conversion]}

- name: a conversion webhook that is missing spares the stored version
  steps:
  - {post: $crds, body: $crd, set: {spec.versions: [$version, $v2], spec.conversion: $hooked}, pick: []}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, pick: []}
  - {get: /apis/$ns.example.com/v2/namespaces/$ns/widgets/a}
  - {get: $ws/a, pick: []}

- name: keywords that are not supported
  steps:
  - {post: $crds, body: $crd, set: {$spec: {type: object, $ref: "#/a"}}}
  - {post: $crds, body: $crd, set: {$spec: {type: object, patternProperties: {a: $str}, definitions: {a: $str}, id: x}}}
  - {post: $crds, body: $crd, set: {$spec: {type: array, items: [$str]}}}
  - {post: $crds, body: $crd, set: {$spec: {type: "null"}}}
  - {post: $crds, body: $crd, set: {$spec: {type: object, x-kubernetes-preserve-unknown-fields: false}}}
  - {post: $crds, body: $crd, set: {$spec: {type: string, pattern: "(?=a)"}}}
  - {post: $try, body: $crd, set: {$spec: {type: string, format: colour, readOnly: true}}, pick: [spec.versions]}

- name: the root and its metadata are restricted
  steps:
  - {post: $crds, body: $crd, set: {$schema: {type: string, nullable: true}}}
  - {post: $crds, body: $crd, set: {$schema: {}}}
  - {post: $crds, body: $crd, set: {$schema.properties.metadata: {type: object, properties: {labels: $free}}, $schema.properties.kind: $int}}
  - {post: $crds, body: $crd, set: {$schema.properties.metadata: {type: object, properties: {name: {type: string, default: a}}}}}
  - {post: $crds, body: $crd, set: {spec.versions.0.subresources: {status: {}}, $schema.anyOf: [{required: [spec]}]}}

- name: alternatives only restrict values
  steps:
  - {post: $crds, body: $crd, set: {$spec: {type: object, oneOf: [{type: object, description: d, default: {}, nullable: true}]}}}
  - {post: $crds, body: $crd, set: {$schema.not: {properties: {other: {minLength: 1}}}}}
  - {post: $try, body: $crd, set: {$spec: {x-kubernetes-int-or-string: true, anyOf: [$int, $str]}}, pick: []}
  - {post: $try, body: $crd, set: {$spec: {type: object, anyOf: [{properties: {a: {minLength: 1}}}]}}, pick: [message]}

- name: list and map types are validated
  steps:
  - {post: $crds, body: $crd, set: {$spec: {type: array, items: $str, x-kubernetes-list-type: map}}}
  - {post: $crds, body: $crd, set: {$spec: {type: array, items: {type: object, properties: {a: $str, b: $free}}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a, b, c, a]}}}
  - {post: $crds, body: $crd, set: {$spec: {type: array, items: $free, x-kubernetes-list-type: set}}}
  - {post: $crds, body: $crd, set: {$spec: {type: string, x-kubernetes-list-type: bag, x-kubernetes-map-type: odd}}}

- name: defaults must fit their schema
  steps:
  - {post: $crds, body: $crd, set: {$spec: {type: object, properties: {a: $int}, default: {b: 1}}}}
  - {post: $crds, body: $crd, set: {$spec: {type: object, properties: {a: {type: integer, minimum: 3}}, required: [c], default: {a: 1}}}}
  - {post: $crds, body: $crd, set: {$spec: {type: string, enum: [a], default: b}}}
  - {post: $crds, body: $crd, set: {$spec: {type: integer, default: 1, x-kubernetes-validations: [{rule: self > 1}]}}}
  - {post: $crds, body: $crd, set: {$spec: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true, default: {metadata: {name: a/b}}}}}

- name: what cannot change once it is established
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $it, until: InitialNamesAccepted, pick: []}
  - {merge: $it, body: {spec: {scope: Cluster, names: {kind: Gadget}}}}
  - {merge: $it, body: {spec: {group: other.example.com, names: {plural: gadgets}}}}
  - {put: $it, body: $crd}
  - {merge: $it, body: {spec: {names: {shortNames: [w], categories: [all]}}}, pick: [metadata.generation]}
  - {get: /apis/$ns.example.com/v1, until: shortNames}

- name: a stored version stays until the status lets it go
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $it, until: InitialNamesAccepted, pick: []}
  - {merge: $it, body: {spec: {versions: [$version, $v2]}}, set: {spec.versions.0.storage: false, spec.versions.1.storage: true}, pick: [status.storedVersions]}
  - {jsonpatch: $it, body: [{op: remove, path: /spec/versions/0}]}
  - {merge: $it/status, body: {status: {storedVersions: [v2]}}, pick: [status.storedVersions]}
  - {jsonpatch: $it, body: [{op: remove, path: /spec/versions/0}], pick: [metadata.generation]}
  - {get: $ws, until: 404}

- name: a name that is taken is accepted once it is free
  steps:
  - {post: $crds, body: $crd, set: {spec.names.shortNames: [w]}, pick: []}
  - {get: $it, until: InitialNamesAccepted, pick: []}
  - {post: $crds, body: $crd, name: gadgets.$ns.example.com, set: {spec.names: {plural: gadgets, kind: Gadget, shortNames: [w]}}, pick: []}
  - {get: $crds/gadgets.$ns.example.com, until: ShortNamesConflict, pick: [status]}
  - {get: /apis/$ns.example.com/v1/gadgets, pick: []}
  - {delete: $it, pick: []}
  - {get: $crds/gadgets.$ns.example.com, until: InitialNamesAccepted, pick: [status]}

- name: discovery orders versions and lists subresources
  steps:
  - {post: $crds, body: $crd, set: {spec.versions: [$v2, $version, $v2, $v2], spec.versions.0.name: v2beta1, spec.versions.2.name: other, spec.versions.3.served: false, spec.versions.1.subresources: {status: {}, scale: {specReplicasPath: .spec.n, statusReplicasPath: .status.n}}}, pick: []}
  - {get: /apis/$ns.example.com/v1, until: 200}
  - {get: /apis/$ns.example.com}
  - {get: /apis/$ns.example.com/v2/widgets}

- name: deleting a definition waits for its objects' finalizers
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {metadata.finalizers: [example.com/f]}, pick: []}
  - {post: $ws, body: $w, name: b, pick: []}
  - {delete: $it}
  - {get: $ws/b, until: 404}
  - {get: $ws/a, until: deletionTimestamp}
  - {post: $ws, body: $w, name: c}
  - {get: /apis/$ns.example.com/v1, pick: [resources.*.verbs]}
  - {merge: $ws/a, body: {metadata: {finalizers: null}}, pick: []}
  - {get: $it, until: 404}

- name: a definition made anew starts empty
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, pick: []}
  - {delete: $it, pick: []}
  - {get: $it, until: 404, pick: []}
  - {get: $ws, until: 404}
  - {post: $crds, body: $crd, pick: []}
  - {get: $ws, until: 200}
