vars:
  cms: /api/v1/namespaces/$ns/configmaps
  pods: /api/v1/namespaces/$ns/pods
  deps: /apis/apps/v1/namespaces/$ns/deployments
  roles: /apis/rbac.authorization.k8s.io/v1/namespaces/$ns/roles
  rbs: /apis/rbac.authorization.k8s.io/v1/namespaces/$ns/rolebindings
  croles: /apis/rbac.authorization.k8s.io/v1/clusterroles
  crbs: /apis/rbac.authorization.k8s.io/v1/clusterrolebindings
  authz: /apis/authorization.k8s.io/v1
  sars: $authz/subjectaccessreviews
  local: $authz/namespaces/$ns/localsubjectaccessreviews
  rbac: rbac.authorization.k8s.io
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  read: {apiGroups: [""], resources: [configmaps], verbs: [get, list]}
  write: {apiGroups: [$rbac], resources: ["*"], verbs: [create, update, patch]}
  role: {metadata: {name: r}, rules: [$read]}
  rb: {metadata: {name: b}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: $ns-u}]}
  crb: {metadata: {name: $ns-b}, roleRef: {kind: ClusterRole, name: $ns-r}, subjects: [{kind: User, name: $ns-u}]}
  sar: {spec: {user: $ns-u, resourceAttributes: {namespace: $ns, verb: get, resource: configmaps}}}

scenarios:
- name: rules are validated
  steps:
  - {post: $roles, body: $role, set: {rules: [{}, {verbs: [get], nonResourceURLs: [/x], resourceNames: [a]}, {verbs: [get], apiGroups: [""]}]}}
  - {post: $croles, body: $role, name: $ns-r, set: {rules: [{verbs: [], nonResourceURLs: [/x], apiGroups: [""]}]}}
  - {post: $roles, body: $role, name: a%b}
  - {post: $roles, body: $role, name: "Any: name", set: {rules: null}}
  - {post: $roles, body: $role, set: {rules: []}}
  - {merge: $roles/r, body: {rules: [{}], metadata: {labels: {"a b": c}}}}

- name: aggregation rules are validated
  steps:
  - {post: $croles, body: $role, name: $ns-r, set: {aggregationRule: {}}}
  - {post: $croles, body: $role, name: $ns-r, set: {aggregationRule.clusterRoleSelectors: [{matchExpressions: [{key: a, operator: In}]}, {matchLabels: {"a b": c}}, {matchExpressions: [{key: a, operator: Near}]}]}}
  - {post: $croles, body: $role, name: $ns-r, set: {aggregationRule.clusterRoleSelectors: [{matchLabels: {a: $ns}}], rules: null}}

- name: bindings are defaulted and validated
  steps:
  - {post: $rbs, body: $rb, set: {subjects: [{kind: User, name: u}, {kind: Group, name: g}, {kind: ServiceAccount, name: s}]}}
  - {post: $rbs, body: {metadata: {name: c}}}
  - {post: $rbs, body: $rb, name: c, set: {roleRef: {apiGroup: x, kind: Thing, name: a/b}, subjects: [{}, {kind: User, apiGroup: x}, {kind: ServiceAccount, name: A, apiGroup: $rbac}, {kind: Group, name: g, apiGroup: x}]}}
  - {post: $crbs, body: $rb, name: $ns-b, set: {subjects: [{kind: ServiceAccount, name: s}]}}
  - {post: $crbs, body: $crb, set: {subjects: null}}
  - {merge: $crbs/$ns-b, body: {roleRef: {name: other}}}

- name: roles and bindings are made by an update and deleted
  steps:
  - {put: $roles/r, body: $role}
  - {put: $rbs/b, body: $rb}
  - {put: $rbs/b, body: $rb, set: {subjects.0.name: v}}
  - {delete: $rbs/b}
  - {delete: $roles/r}

- name: roles and bindings as tables
  steps:
  - {post: $roles, body: $role, pick: []}
  - {post: $rbs, body: $rb, set: {subjects: [{kind: User, name: u}, {kind: User, name: v}, {kind: Group, name: g}, {kind: ServiceAccount, name: s}, {kind: ServiceAccount, name: s, namespace: x}]}, pick: []}
  - {post: $crbs, body: $crb, pick: []}
  - {get: $roles, accept: $table, pick: [columnDefinitions.*.name, columnDefinitions.*.type, rows]}
  - {get: $rbs, accept: $table, pick: [columnDefinitions.*.name, columnDefinitions.*.priority, rows]}
  - {get: $crbs/$ns-b, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: resource names narrow a rule
  steps:
  - {post: $roles, body: $role, set: {rules.0.resourceNames: [a], rules.0.verbs: [get, list, create, deletecollection]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {get: $cms/a, as: $ns-u, until: 404}
  - {get: $cms/b, as: $ns-u}
  - {get: $cms, as: $ns-u}
  - {get: "$cms?fieldSelector=metadata.name=a", as: $ns-u}
  - {post: $cms, body: {metadata: {name: a}}, as: $ns-u}
  - {delete: $cms, as: $ns-u}

- name: subresources are granted apart
  steps:
  - {post: $roles, body: $role, set: {rules: [{apiGroups: ["*"], resources: ["*/scale", pods/status, "deployments/*"], verbs: ["*"]}]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {get: $pods/a/status, as: $ns-u, until: 404}
  - {get: $pods/a, as: $ns-u}
  - {get: $pods/a/log, as: $ns-u}
  - {get: $deps/a/scale, as: $ns-u}
  - {get: $deps/a/status, as: $ns-u}

- name: creating by apply or update takes the verb create
  steps:
  - {post: $roles, body: $role, set: {rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, patch, update]}]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {get: $cms/a, as: $ns-u, until: 404}
  - {apply: "$cms/a?fieldManager=m", body: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}, as: $ns-u}
  - {put: $roles/a, body: {metadata: {name: a}}, as: $ns-u}

- name: a namespace lies within itself
  steps:
  - {get: /api/v1/namespaces/$ns, as: $ns-u}
  - {post: $roles, body: $role, set: {rules.0.resources: [namespaces]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {get: /api/v1/namespaces/$ns, as: $ns-u, until: 200, pick: []}
  - {get: /api/v1/namespaces, as: $ns-u}

- name: groups and service accounts are subjects
  steps:
  - {post: $roles, body: $role, pick: []}
  - {post: $rbs, body: $rb, set: {subjects: [{kind: Group, name: $ns-g}, {kind: ServiceAccount, name: s}, {kind: Group, name: "system:serviceaccounts:$ns-x"}]}, pick: []}
  - {post: $sars, body: $sar, set: {spec.user: null, spec.groups: [$ns-g]}, until: allowed by}
  - {post: $sars, body: $sar, set: {spec.user: "system:serviceaccount:$ns:s"}}
  - {get: $cms, as: "system:serviceaccount:$ns-x:any"}
  - {get: $cms, as: "system:serviceaccount:other:s"}

- name: URLs are granted by cluster bindings
  steps:
  - {post: $croles, body: $role, name: $ns-r, set: {rules: [{nonResourceURLs: [/$ns/*, /exact], verbs: [get]}]}, pick: []}
  - {post: $crbs, body: $crb, pick: []}
  - {post: $sars, body: {spec: {user: $ns-u, nonResourceAttributes: {path: /$ns/a/b, verb: get}}}, until: allowed by}
  - {post: $sars, body: {spec: {user: $ns-u, nonResourceAttributes: {path: /exact/a, verb: get}}}}
  - {post: $sars, body: {spec: {user: $ns-u, nonResourceAttributes: {path: /exact, verb: post}}}}
  - {post: $sars, body: {spec: {user: $ns-u, nonResourceAttributes: {}}}}
  - {post: /apis, body: {}, as: $ns-u}
  - {get: /, as: $ns-u}

- name: a refusal escapes markup and knows no routes
  steps:
  - {get: $cms/a, as: "<a&b>"}
  - {get: /apis/nothing.example/v1/things/a, as: $ns-u}
  - {get: /api/v1/watch/namespaces/$ns/pods/a, as: $ns-u}

- name: several missing roles are all named
  steps:
  - {post: $rbs, body: $rb, pick: []}
  - {post: $crbs, body: $crb, pick: []}
  - {get: $cms, as: $ns-u, until: "[clusterrole"}
  - {get: /metrics, as: $ns-u}
  - {post: $authz/selfsubjectrulesreviews, body: {spec: {namespace: $ns}}, as: $ns-u, pick: [spec, metadata, status.evaluationError, status.incomplete]}

- name: an access review is validated
  steps:
  - {post: $sars, body: {}}
  - {post: $sars, body: $sar, set: {spec.nonResourceAttributes: {path: /x}}}
  - {post: $sars, body: $sar, name: named, pick: [reason, details.causes.*.field, details.causes.*.reason]}
  - {post: $authz/selfsubjectaccessreviews, body: {}}
  - {post: $authz/selfsubjectrulesreviews, body: {}}
  - {get: $sars}

- name: a local review stays in its namespace
  steps:
  - {post: $local, body: $sar}
  - {post: $local, body: $sar, set: {spec.resourceAttributes.namespace: other}}
  - {post: $local, body: {spec: {user: u, nonResourceAttributes: {path: /x, verb: get}}}}
  - {post: $local, body: $sar, set: {metadata.namespace: other}}
  - {post: $authz/namespaces/$ns-absent/localsubjectaccessreviews, body: $sar, set: {spec.resourceAttributes.namespace: $ns-absent}}

- name: selectors in an access review
  steps:
  - {post: $sars, body: $sar, set: {spec.resourceAttributes.labelSelector: {rawSelector: a=b}, spec.resourceAttributes.fieldSelector: {requirements: [{key: a, operator: In, values: [b]}]}}}
  - {post: $sars, body: $sar, set: {spec.resourceAttributes.labelSelector: {rawSelector: "a in"}, spec.resourceAttributes.fieldSelector: {rawSelector: a}}}
  - {post: $sars, body: $sar, set: {spec.resourceAttributes.labelSelector: {requirements: [{key: a, operator: Near}]}, spec.resourceAttributes.fieldSelector: {requirements: [{key: a, operator: Exists}]}}}
  - {post: $sars, body: $sar, set: {spec.resourceAttributes.labelSelector: {}, spec.resourceAttributes.fieldSelector: {rawSelector: a=b, requirements: [{operator: In}]}}}
  - {post: $sars, body: $sar, set: {spec.resourceAttributes.labelSelector: {requirements: [{key: "a b", operator: Exists, values: ["c d"]}]}}}

- name: masters may do anything
  steps:
  - {post: $sars, body: $sar, set: {spec.groups: ["system:masters"], status: {denied: true}}}
  - {post: $authz/selfsubjectaccessreviews, body: $sar, set: {spec.user: null}}
  - {post: $sars, body: $sar, as: $ns-u}

- name: the rights that are missing are listed
  steps:
  - {post: $roles, body: $role, set: {rules: [$read, $write, {apiGroups: [apps], resources: [deployments, "*/scale"], resourceNames: [a], verbs: ["*"]}]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {post: $roles, body: $role, name: held, set: {rules: [{apiGroups: [apps], resources: [deployments, replicasets/scale], resourceNames: [a], verbs: [get]}]}, as: $ns-u, until: 201}
  - {post: $roles, body: $role, name: x, set: {rules: [{apiGroups: [apps, ""], resources: [deployments], resourceNames: [a, b], verbs: [watch, get]}, {apiGroups: [apps], resources: [deployments], verbs: [get, get]}]}, as: $ns-u}
  - {post: $roles, body: $role, name: x, set: {rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}, {nonResourceURLs: [/a, /version], verbs: [get, put]}]}, as: $ns-u}
  - {merge: $roles/held, body: {rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]}, as: $ns-u}
  - {post: $rbs, body: $rb, name: broken, set: {roleRef.name: absent}, pick: []}
  - {post: $roles, body: $role, name: x, set: {rules.0.verbs: [delete]}, as: $ns-u, until: resolution errors}

- name: only garbage collection may touch a role above one's rights
  steps:
  - {post: $roles, body: $role, set: {rules: [$write]}, pick: []}
  - {post: $roles, body: $role, name: high, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {merge: $roles/high, body: {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: u}]}}, as: $ns-u, until: 200}
  - {merge: $roles/high, body: {metadata: {labels: {a: b}}}, as: $ns-u}

- name: a binding takes the role's rights or the verb bind
  steps:
  - {post: $roles, body: $role, set: {rules: [$write, {apiGroups: [$rbac], resources: [clusterroles], resourceNames: [cluster-admin], verbs: [bind]}]}, pick: []}
  - {post: $roles, body: $role, name: high, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {post: $rbs, body: $rb, name: same, as: $ns-u, until: 201}
  - {post: $rbs, body: $rb, name: x, set: {roleRef.name: high}, as: $ns-u}
  - {post: $rbs, body: $rb, name: x, set: {roleRef.name: absent}, as: $ns-u}
  - {post: $rbs, body: $rb, name: x, set: {roleRef: {kind: ClusterRole, name: $ns-absent}}, as: $ns-u}
  - {post: $rbs, body: $rb, name: x, set: {roleRef.kind: Thing}, as: $ns-u}
  - {post: $rbs, body: $rb, name: x, set: {roleRef.name: ""}, as: $ns-u}
  - {post: $rbs, body: $rb, name: x, set: {roleRef: {kind: ClusterRole, name: cluster-admin}, subjects.0.name: v}, as: $ns-u}

- name: aggregation takes full authority
  steps:
  - {post: $croles, body: $role, name: $ns-r, set: {rules: [$write]}, pick: []}
  - {post: $crbs, body: $crb, pick: []}
  - {post: $croles, body: {metadata: {name: $ns-empty}}, as: $ns-u, until: 201}
  - {merge: $croles/$ns-empty, body: {aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: $ns}}]}}, as: $ns-u}
  - {post: $crbs, body: $crb, name: $ns-x, set: {roleRef.name: cluster-admin}, as: $ns-u}
  - {post: $crbs, body: $crb, name: $ns-x, set: {roleRef.name: $ns-absent}, as: $ns-u}
  - {post: $crbs, body: $crb, name: $ns-x, set: {roleRef.kind: Role}, as: $ns-u}
