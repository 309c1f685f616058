vars:
  mutating: /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations
  validating: /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  rule: {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  hook: {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: $ns, name: gone}}}
  config: {metadata: {name: $ns}, webhooks: [$hook]}
  here: {matchLabels: {kubernetes.io/metadata.name: $ns}}
  try: /api/v1/namespaces/$ns/configmaps?dryRun=All

scenarios:
- name: defaults, generation and table of a mutating configuration
  steps:
  - {post: $mutating, body: $config, set: {webhooks.0.rules: [$rule], webhooks.0.rules.0.apiGroups: [$ns.example.com]}, save: c}
  - {merge: $mutating/$ns, body: {metadata: {labels: {a: b}}}, pick: [metadata.generation]}
  - {strategic: $mutating/$ns, body: {webhooks: [{name: a.example.com, timeoutSeconds: 3}]}, pick: [metadata.generation, webhooks]}
  - {put: $mutating/$ns, body: $config}
  - {get: $mutating/$ns, accept: $table, pick: [rows.*.cells]}
  - {delete: $mutating/$ns}

- name: defaults of a validating configuration
  steps:
  - {post: $validating, body: $config, set: {webhooks.0.reinvocationPolicy: Never}}
  - {post: $validating, body: {metadata: {name: $ns-empty}}}
  - {post: $validating, body: {metadata: {name: A_}}}
  - {merge: $validating/$ns, body: {webhooks: [{name: b}]}}

- name: names and settings of webhooks are validated
  steps:
  - {post: $validating, body: $config, set: {webhooks: [{}]}}
  - {post: $validating, body: $config, set: {webhooks: [$hook, $hook]}}
  - {post: $validating, body: $config, set: {webhooks.0.name: A_.b.c}}
  - {post: $mutating, body: $config, set: {webhooks.0.name: a.b, webhooks.0.sideEffects: Some, webhooks.0.failurePolicy: "", webhooks.0.matchPolicy: Near, webhooks.0.timeoutSeconds: 31, webhooks.0.reinvocationPolicy: Always, webhooks.0.objectSelector: {matchLabels: {a: "b c"}}}}
  - {post: $mutating, body: $config, set: {webhooks.0.timeoutSeconds: 0, webhooks.0.admissionReviewVersions: [v2, v2, "1"]}}

- name: rules are validated
  steps:
  - {post: $validating, body: $config, set: {webhooks.0.rules: [{}, {operations: ["*", GET], apiGroups: ["*", a], apiVersions: ["*", ""], resources: [""], scope: All}]}}
  - {post: $validating, body: $config, set: {webhooks.0.rules: [$rule], webhooks.0.rules.0.resources: ["a/*", a/b, "*/c", d/c, "*/*"]}}
  - {post: $validating, body: $config, set: {webhooks.0.rules: [$rule], webhooks.0.rules.0.resources: ["*", a]}}
  - {post: "$validating?dryRun=All", body: $config, set: {webhooks.0.rules: [$rule], webhooks.0.rules.0.resources: [a, "*", a/b]}, pick: [reason]}

- name: the way to a webhook is validated
  steps:
  - {post: $validating, body: $config, set: {webhooks.0.clientConfig.url: "https://a.example.com"}}
  - {post: $validating, body: $config, set: {webhooks.0.clientConfig: {url: "http://u:p@a.example.com/x?q=1#f"}}}
  - {post: $validating, body: $config, set: {webhooks.0.clientConfig: {url: ""}}}
  - {post: $validating, body: $config, set: {webhooks.0.clientConfig: {url: "https://a b/"}}}
  - {post: $validating, body: $config, set: {webhooks.0.clientConfig.service: {name: a, port: 0, path: "x//A_"}}}
  - {post: $validating, body: $config, set: {webhooks.0.clientConfig.service: {namespace: a, port: 70000}}}

- name: match conditions are compiled
  steps:
  - {post: $mutating, body: $config, set: {webhooks.0.matchConditions: [{name: a, expression: "params == null"}, {name: a, expression: object.x}, {name: "", expression: " "}, {name: b, expression: " 1 + "}]}}

- name: a webhook behind a missing Service fails closed or open
  steps:
  - {post: $mutating, body: $config, set: {webhooks.0.rules: [$rule], webhooks.0.namespaceSelector: $here, webhooks.0.clientConfig.service.path: /m}, pick: []}
  - {post: $try, body: {metadata: {name: a}}, until: 500}
  - {strategic: $mutating/$ns, body: {webhooks: [{name: a.example.com, failurePolicy: Ignore}]}, pick: []}
  - {post: $try, body: {metadata: {name: a}}, until: 201, pick: []}

- name: a bundle that holds no certificate fails the call
  steps:
  - {post: $validating, body: $config, set: {webhooks.0.rules: [$rule], webhooks.0.namespaceSelector: $here, webhooks.0.clientConfig.caBundle: Cg==}, pick: []}
  - {post: $try, body: {metadata: {name: a}}, until: 500}
