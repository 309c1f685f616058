vars:
  crds: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  own: $crds/widgets.$ns.example.com
  ws: /apis/$ns.example.com/v1/namespaces/$ns/widgets
  strict: fieldManager=m&fieldValidation=Strict
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  str: {type: string}
  free: {type: object, x-kubernetes-preserve-unknown-fields: true}
  version: {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: $free}}}}
  second: {name: v2, served: true, storage: false, schema: {openAPIV3Schema: $free}}
  crd: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.$ns.example.com, labels: {of: $ns}}, spec: {group: $ns.example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [$version]}}
  schema: spec.versions.0.schema.openAPIV3Schema
  w: {apiVersion: $ns.example.com/v1, kind: Widget, metadata: {name: a}}
  head: "apiVersion: $ns.example.com/v1\nkind: Widget\nmetadata:\n  name: a\n"

scenarios:
- name: a version is published under its new name until it is no longer served
  steps:
  - {post: $crds, body: $crd, set: {spec.versions: [$version, $second]}, pick: []}
  - {get: /openapi/v3/apis/$ns.example.com/v2, until: 200, pick: [openapi]}
  - {jsonpatch: $own, body: [{op: replace, path: /spec/versions/1/name, value: v3}], pick: []}
  - {get: /openapi/v3/apis/$ns.example.com/v3, until: 200, pick: [openapi]}
  - {jsonpatch: $own, body: [{op: replace, path: /spec/versions/1/served, value: false}], pick: []}
  - {get: /apis/$ns.example.com/v3, until: 404}
  - {get: /apis/$ns.example.com/v2, until: 404}

- name: definitions are deleted by label, with their objects
  steps:
  - {post: $crds, body: $crd, pick: []}
  - {post: $ws, body: $w, until: 201, pick: []}
  - {merge: $own/status, body: {status: {storedVersions: [v1]}, spec: {scope: Cluster}}, pick: [spec.scope, status.storedVersions]}
  - {delete: "$crds?labelSelector=of=$ns", pick: [kind, items.*.metadata.name]}
  - {get: $own, until: 404}
  - {get: $ws, until: 404}

- name: a watch selects by a custom field
  steps:
  - {post: $crds, body: $crd, set: {$schema.properties.spec: {type: object, properties: {host: $str}}, spec.versions.0.selectableFields: [{jsonPath: .spec.host}]}, pick: []}
  - {post: $ws, body: $w, set: {spec.host: x}, until: 201, save: a, pick: []}
  - {post: $ws, body: $w, name: b, set: {spec.host: x}, pick: []}
  - {merge: $ws/a, body: {spec: {host: z}}, pick: []}
  - {delete: "$ws?fieldSelector=spec.host=x", pick: [items.*.metadata.name]}
  - {watch: "$ws?fieldSelector=spec.host=x&resourceVersion=$a.metadata.resourceVersion", events: 3}

- name: a strict apply of a custom object
  steps:
  - {post: $crds, body: $crd, set: {$schema.properties.inner: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: $free}}}, pick: []}
  - {get: $ws, until: 200, pick: []}
  - {apply: "$ws/a?$strict", raw: "$head\nspec:\n  any: 1\n  any: 2\n"}
  - {apply: "$ws/a?$strict", raw: "$head\nodd: 1\n"}
  - {apply: "$ws/a?$strict", raw: "$head  odd: 1\n"}
  - {apply: "$ws/a?$strict", body: $w, set: {inner: {apiVersion: v1, kind: Thing, metadata: {name: b, odd: 1}}}}
  - {post: "$ws?$strict", body: $w, set: {inner: {apiVersion: v1, kind: Thing, metadata: {name: b, odd: 1}}}}
  - {apply: "$ws/a?$strict", body: $w, set: {spec: {any: [{thing: 1}]}}}

- name: a strict apply where the schema keeps everything
  steps:
  - {post: $crds, body: $crd, set: {$schema: $free}, pick: []}
  - {get: $ws, until: 200, pick: []}
  - {apply: "$ws/a?$strict", body: $w, set: {metadata.odd: 1}}
  - {apply: "$ws/a?$strict", body: $w, set: {odd: 1}}

- name: a review is no table
  steps:
  - {post: /apis/authorization.k8s.io/v1/selfsubjectaccessreviews, accept: $table, body: {spec: {nonResourceAttributes: {path: /, verb: get}}}}
  - {post: /apis/authentication.k8s.io/v1/selfsubjectreviews, accept: $table, body: {}}
  - {post: /apis/authentication.k8s.io/v1/tokenreviews, accept: $table, body: {spec: {token: x}}}
