vars:
  crds: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  own: $crds/widgets.$ns.example.com
  apis: /apis/apiregistration.k8s.io/v1/apiservices
  v1: /apis/$ns.example.com/v1/namespaces/$ns/widgets
  v2: /apis/$ns.example.com/v2/namespaces/$ns/widgets
  w: {apiVersion: $ns.example.com/v1, kind: Widget, metadata: {name: a}}
  w2: {apiVersion: $ns.example.com/v2, kind: Widget, metadata: {name: a}}
  text: {type: string}
  first: {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {both: $text, old: $text}}}}}}
  second: {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {both: $text, new: $text}}}}}}
  crd: {metadata: {name: widgets.$ns.example.com}, spec: {group: $ns.example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [$first, $second]}}
  fields: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties
  inner: {apiVersion: v1, kind: Part, metadata: {name: b, stray: x}}

scenarios:
- name: without a conversion, an object must fit the versions of all its owners
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v2, until: 200, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {both: x, old: x}}}
  - {apply: "$v2/a?fieldManager=two", body: $w2, set: {spec: {both: x}}}
  - {apply: "$v2/a?fieldManager=two", body: $w2, set: {spec: {new: x}}}
  - {merge: "$v2/a?dryRun=All", body: {spec: {new: z}}}
  - {merge: $v1/a, body: {spec: {old: z}}}
  - {apply: "$v1/b?fieldManager=one", body: $w, name: b, set: {spec: {both: x}}}
  - {apply: "$v2/b?fieldManager=two", body: $w2, name: b, set: {spec: {both: x}}}
  - {apply: "$v1/b?fieldManager=one", body: $w, name: b, set: {spec: {old: x}}}

- name: a value whose type has changed stays, and its object loses its owners
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $v1, until: 200, pick: []}
  - {post: $v1, body: $w, set: {spec: {old: x}}}
  - {jsonpatch: $own, body: [{op: replace, path: $fields/old/type, value: integer}], pick: []}
  - {post: "$v1?dryRun=All", body: $w, name: b, set: {spec: {old: 1}}, until: 201, pick: []}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {both: x}}}
  - {merge: $v1/a, body: {spec: {both: x}}}
  - {apply: "$v1/a?fieldManager=one", body: $w, set: {spec: {both: x}}}
  - {merge: $v1/a, body: {spec: {old: z}}}

- name: the default of an embedded resource loses unknown metadata
  managedFields: true
  steps:
  - {post: $crds, body: $crd, set: {spec.versions.0.schema.openAPIV3Schema.properties.spec.properties.part: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true, default: $inner}}, pick: []}
  - {get: $v1, until: 200, pick: []}
  - {post: $v1, body: $w, set: {spec: {}}}

- name: each served version has a local APIService
  managedFields: true
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {get: $apis/v1.$ns.example.com, until: Local}
  - {get: $apis/v2.$ns.example.com, until: Local, pick: [spec]}
  - {jsonpatch: $own, body: [{op: replace, path: /spec/versions/1/served, value: false}], pick: []}
  - {get: $apis/v2.$ns.example.com, until: 404}
  - {merge: $apis/v1.$ns.example.com, body: {spec: {versionPriority: 7}}, pick: [spec]}
  - {get: $apis/v1.$ns.example.com, until: '"versionPriority": 100', pick: [spec]}

- name: a definition in a built-in group is established and not served
  steps:
  - {post: $crds, body: $crd, set: {metadata: {name: $ns.node.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}, spec.group: node.k8s.io, spec.names: {plural: $ns, kind: K$ns}, spec.versions: [$first]}, pick: []}
  - {get: $crds/$ns.node.k8s.io, until: InitialNamesAccepted, pick: [status.acceptedNames]}
  - {get: /apis/node.k8s.io/v1/namespaces/$ns/$ns}
  - {get: /apis/node.k8s.io/v1/runtimeclasses?labelSelector=$ns}
