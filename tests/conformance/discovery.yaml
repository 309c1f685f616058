vars:
  crds: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  ws: /apis/$ns.example.com/v1/namespaces/$ns/widgets
  free: {type: object, x-kubernetes-preserve-unknown-fields: true}
  version: {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: $free, status: $free}}}}
  crd: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.$ns.example.com}, spec: {group: $ns.example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [$version]}}
  w: {apiVersion: $ns.example.com/v1, kind: Widget, metadata: {name: a}}
  aggregated: application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList

scenarios:
- name: the core group and a named one
  steps:
  - {get: /api, pick: [kind, versions]}
  - {get: /apis/apps}
  - {get: /apis/autoscaling}
  - {get: /apis/apiextensions.k8s.io}
  - {get: /apis/policy/v1}
  - {get: /apis/policy/v1/, accept: application/yaml}
  - {get: /apis/policy/v1, accept: text/html}
  - {get: /api/v1, pick: [kind, apiVersion, groupVersion]}

- name: aggregated discovery of the core group
  steps:
  - {get: /api, accept: $aggregated}
  - {get: /api, accept: "application/json;g=apidiscovery.k8s.io;v=v9;as=APIGroupDiscoveryList,application/json", pick: [kind]}

- name: a CRD comes into discovery and leaves it
  steps:
  - {post: $crds, body: $crd, set: {spec.names.shortNames: [wd], spec.names.categories: [toys], spec.versions.0.subresources: {status: {}, scale: {specReplicasPath: .spec.n, statusReplicasPath: .status.n}}}, pick: []}
  - {get: /apis/$ns.example.com/v1, until: 200, pick: [kind, apiVersion, groupVersion, resources.*.name, resources.*.verbs, resources.*.kind, resources.*.shortNames, resources.*.categories, resources.*.singularName]}
  - {get: /apis/$ns.example.com, until: 200}
  - {get: /apis/$ns.example.com/v2}
  - {get: /apis/$ns.example.com/v1/bogus}
  - {get: $ws/a/bogus}
  - {get: /apis/$ns.example.com/v1/widgets/a}
  - {post: $ws/a, body: $w}
  - {post: /apis/$ns.example.com/v1/widgets, body: $w}
  - {delete: $ws/a/status}
  - {delete: $crds/widgets.$ns.example.com, pick: []}
  - {get: /apis/$ns.example.com/v1, until: 404}

- name: health and version
  steps:
  - {get: /healthz}
  - {get: /livez/ping}
  - {get: /readyz/etcd}
  - {get: /readyz/bogus}
  - {get: /version, pick: [major, minor, gitVersion]}
