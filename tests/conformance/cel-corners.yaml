vars:
  crds: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  try: /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All
  ws: /apis/$ns.example.com/v1/namespaces/$ns/widgets
  version: {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}
  crd: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.$ns.example.com}, spec: {group: $ns.example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [$version]}}
  w: {apiVersion: $ns.example.com/v1, kind: Widget, metadata: {name: a}, spec: {}}
  rules: spec.versions.0.schema.openAPIV3Schema.properties.spec.x-kubernetes-validations
  classes: /apis/resource.k8s.io/v1/deviceclasses?dryRun=All
  class: {metadata: {name: $ns}}

scenarios:
- name: what the specification allows and the server refuses
  steps:
  - post: $try
    body: $crd
    pick: [details.causes.*.message]
    set:
      $rules:
      - {rule: "[4, 'four'].size() == 2"}
      - {rule: "{'a': 1, 'b': null}.size() == 2"}
      - {rule: "{'a-b': true}.`a-b`"}
      - {rule: "'%f'.format([7]) == ''"}
      - {rule: "'%d'.format([null]) == ''"}
      - {rule: "'%x'.format([duration('1s')]) == ''"}
      - {rule: "'ab'.reverse() == 'ba'"}
      - {rule: "timestamp(300000000000) > timestamp(0)"}
      - {rule: "Widget{size: 1} == null"}
      - {rule: "{'a': true}[dyn(null)]"}
      - {rule: "{'a': true}[dyn(b'a')]"}
      - {rule: "int(-9223372036854775808.0) < 0"}

- name: libraries that a rule cannot use
  steps:
  - post: $try
    body: $crd
    pick: [details.causes.*.message]
    set:
      $rules:
      - {rule: "math.abs(-1) == 1"}
      - {rule: "base64.encode(b'a') == 'YQ=='"}
      - {rule: "cel.bind(a, true, a)"}
      - {rule: "lists.range(2).size() == 2"}
      - {rule: "[2, 1].sort()[0] == 1"}
      - {rule: "[[1]].flatten()[0] == 1"}
      - {rule: "[1, 1].distinct().size() == 1"}

- name: numbers, indexes and formats at their edges
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $rules:
      - {rule: "9007199254740993 > 9007199254740992.0"}
      - {rule: "dyn(9007199254740993) != 9007199254740992.0"}
      - {rule: "dyn(null) < dyn(null)"}
      - {rule: "[1, 2][dyn(0.5)] == 1"}
      - {rule: "'%s'.format([dyn(b'\\xfe')]) == ''"}
      - {rule: "'%s'.format([dyn(optional.of(1))]) == ''"}
      - {rule: "cidr('fe80::2%eth0/64').prefixLength() == 64"}
      - {rule: "cidr('::ffff:192.0.2.1/120').prefixLength() == 120"}
      - {rule: "ip('2001:::1').family() == 6"}
      - {rule: "false", messageExpression: "'%e %.2e %.20e %e'.format([31415.9, -0.00025, 1.5, 1.0 / 0.0])"}
      - {rule: "false", messageExpression: "'%f %.1f %s'.format([0.0 / 0.0, -1.0 / 0.0, [1.0 / 0.0]])"}
      - {rule: "false", messageExpression: "'%s'.format([['\\x02\\x7f\\u00a0é']])"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, pick: [details.causes.*.message]}

- name: a device selector can bind a name
  steps:
  - {post: $classes, body: $class, set: {spec.selectors: [{cel: {expression: "cel.bind(gpu, device.attributes['example.com'], gpu.a == 1 && gpu.b == 2)"}}]}}
  - {post: $classes, body: $class, set: {spec.selectors: [{cel: {expression: "cel.bind(d, device.driver, d + 1 == 2)"}}]}}
  - {post: $classes, body: $class, set: {spec.selectors: [{cel: {expression: "cel.bind(a.b, true, true)"}}]}}
  - {post: $classes, body: $class, set: {spec.selectors: [{cel: {expression: ""}}]}}
