vars:
  self: /api/v1/namespaces/$ns
  cms: $self/configmaps
  pods: $self/pods
  accounts: $self/serviceaccounts
  deps: /apis/apps/v1/namespaces/$ns/deployments
  rbac: rbac.authorization.k8s.io
  roles: /apis/$rbac/v1/namespaces/$ns/roles
  rbs: /apis/$rbac/v1/namespaces/$ns/rolebindings
  croles: /apis/$rbac/v1/clusterroles
  crbs: /apis/$rbac/v1/clusterrolebindings
  authz: /apis/authorization.k8s.io/v1
  authn: /apis/authentication.k8s.io/v1
  read: {apiGroups: [""], resources: [configmaps], verbs: [get, list]}
  write: {apiGroups: [$rbac], resources: ["*"], verbs: [create, update, patch]}
  role: {metadata: {name: r}, rules: [$read]}
  rb: {metadata: {name: b}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: $ns-u}]}
  crb: {metadata: {name: $ns-b}, roleRef: {kind: ClusterRole, name: $ns-r}, subjects: [{kind: User, name: $ns-u}]}
  sar: {spec: {user: $ns-u, resourceAttributes: {namespace: $ns, verb: get, resource: configmaps}}}
  cm: {metadata: {name: a}}
  pod: {metadata: {name: a}, spec: {containers: [{name: c, image: i}]}}

scenarios:
- name: each method has its verb
  steps:
  - {delete: $cms, as: $ns-u}
  - {delete: "$cms?fieldSelector=metadata.name=a", as: $ns-u}
  - {watch: $cms, as: $ns-u}
  - {watch: $cms/a, as: $ns-u}
  - {get: "$cms?watch=0", as: $ns-u}
  - {get: "$cms?watch=nonsense&limit=x", as: $ns-u}
  - {get: /api/v1/watch/namespaces/$ns/configmaps/a, as: $ns-u}
  - {get: /api/v1/watch/configmaps, as: $ns-u}
  - {put: $cms, body: $cm, as: $ns-u}
  - {merge: $cms, body: $cm, as: $ns-u}
  - {post: $cms/a, body: $cm, as: $ns-u}

- name: a field selector names an object only when it is exact
  steps:
  - {get: "$cms?fieldSelector=metadata.name=a", as: $ns-u}
  - {get: "$cms?fieldSelector=metadata.name==a,metadata.namespace=b", as: $ns-u}
  - {get: "$cms?fieldSelector=metadata.name!=a", as: $ns-u}
  - {get: "$cms?fieldSelector=metadata.name=a/b", as: $ns-u}
  - {get: "$cms?fieldSelector=metadata.name=..", as: $ns-u}
  - {get: "$cms?fieldSelector=metadata.name", as: $ns-u}
  - {get: "$cms?fieldSelector=metadata.name=a&labelSelector=a in", as: $ns-u}
  - {get: "$cms?fieldSelector=metadata.name=a&limit=x", as: $ns-u}
  - {get: "/api/v1/configmaps?fieldSelector=metadata.namespace=$ns", as: $ns-u}

- name: a stranger is refused before the body is read
  steps:
  - {post: $cms, raw: "{", as: $ns-u}
  - {post: $cms, raw: x, type: text/plain, as: $ns-u}
  - {get: $cms, accept: text/html, as: $ns-u, pick: []}
  - {post: $self-absent/configmaps, body: $cm, as: $ns-u}
  - {get: /api/v1/namespaces/$ns/nodes/a, as: $ns-u}
  - {get: /api/v1/configmaps/a, as: $ns-u}
  - {get: /apis/apps/v9/deployments, as: $ns-u}
  - {get: /api/v2/pods, as: $ns-u}

- name: connecting subresources are authorized by their method
  steps:
  - {get: $pods/a/log, as: $ns-u}
  - {get: $pods/a/exec, as: $ns-u}
  - {post: $pods/a/exec, as: $ns-u}
  - {post: $pods/a/portforward, as: $ns-u}
  - {get: $pods/a/proxy/x/y, as: $ns-u}
  - {get: /api/v1/nodes/a/proxy/stats/summary, as: $ns-u}
  - {post: $pods/a/eviction, body: $cm, as: $ns-u}
  - {post: $accounts/a/token, body: {}, as: $ns-u}
  - {put: $self/finalize, body: {}, as: $ns-u}
  - {get: $self/status, as: $ns-u}

- name: what every user may read
  steps:
  - {get: /version, as: $ns-u, pick: []}
  - {get: /version/, as: $ns-u, pick: []}
  - {get: /api, as: $ns-u, pick: [kind]}
  - {get: /apis/apps/v1, as: $ns-u, pick: [kind]}
  - {get: /apis/absent.example.com, as: $ns-u, pick: []}
  - {get: /openapi/v3, as: $ns-u, pick: []}
  - {get: /readyz, as: $ns-u}
  - {get: /readyz/ping, as: $ns-u}
  - {get: /metrics, as: $ns-u}
  - {get: /metrics/, as: $ns-u}
  - {get: /, as: $ns-u}
  - {post: /version, body: {}, as: $ns-u}
  - {get: /version, as: "system:anonymous", pick: []}
  - {get: /api, as: "system:anonymous"}
  - {post: $authz/selfsubjectaccessreviews, body: $sar, set: {spec.user: null}, as: "system:anonymous"}

- name: a change of role or binding counts at once
  steps:
  - {post: $roles, body: $role, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {get: $cms, as: $ns-u, until: 200}
  - {merge: $roles/r, body: {rules: []}}
  - {get: $cms, as: $ns-u, until: 403}
  - {merge: $roles/r, body: {rules: [$read]}, pick: []}
  - {get: $cms, as: $ns-u, until: 200}
  - {merge: $rbs/b, body: {subjects: null}}
  - {get: $cms, as: $ns-u, until: 403}

- name: wildcards stand alone
  steps:
  - {post: $roles, body: $role, set: {rules: [{apiGroups: ["*"], resources: ["*/scale", "config*", "pods/*"], resourceNames: [a, "*"], verbs: ["*"]}, {apiGroups: [""], resources: [Secrets, secret], verbs: [GET, get]}]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {get: $deps/a/scale, as: $ns-u, until: 404}
  - {get: $deps/b/scale, as: $ns-u}
  - {get: $deps/a, as: $ns-u}
  - {get: $cms/a, as: $ns-u}
  - {get: $pods/a/status, as: $ns-u}
  - {get: $self/secrets/a, as: $ns-u}

- name: a write needs no right to read
  steps:
  - {post: $roles, body: $role, set: {rules.0.verbs: [create, patch, deletecollection]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {post: $cms, body: $cm, as: $ns-u, until: 201}
  - {merge: $cms/a, body: {data: {a: b}}, as: $ns-u}
  - {delete: $cms/a, as: $ns-u}
  - {delete: $cms, as: $ns-u, pick: [kind, items.*.metadata.name]}

- name: a role above one's rights takes the verb escalate
  steps:
  - {post: $roles, body: $role, set: {rules: [$write, {apiGroups: [$rbac], resources: [roles], resourceNames: [x], verbs: [escalate]}]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {post: $roles, body: {metadata: {name: empty}}, as: $ns-u, until: 201}
  - {post: $roles, body: $role, name: x, as: $ns-u}
  - {put: $roles/x, body: $role, name: x, as: $ns-u}
  - {put: $roles/y, body: $role, name: "y", as: $ns-u}
  - {apply: "$roles/y?fieldManager=m", body: $role, name: "y", set: {apiVersion: $rbac/v1, kind: Role}, as: $ns-u}
  - {post: $roles, body: $role, set: {metadata: {generateName: g-}}, as: $ns-u}
  - {post: "$roles?dryRun=All", body: $role, name: "a%b", as: $ns-u}
  - {merge: $roles/x, body: {metadata: {labels: {a: b}}}, as: $ns-u}

- name: a binding is checked again on every change
  steps:
  - {post: $roles, body: $role, set: {rules: [$write]}, pick: []}
  - {post: $roles, body: $role, name: high, pick: []}
  - {post: $rbs, body: $rb, name: high, set: {roleRef.name: high, subjects: []}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {merge: $rbs/b, body: {metadata: {labels: {a: b}}}, as: $ns-u, until: 200}
  - {merge: $rbs/high, body: {subjects: [{kind: User, name: $ns-u}]}, as: $ns-u}
  - {merge: $rbs/high, body: {roleRef: {name: r}}, as: $ns-u}
  - {merge: $rbs/b, body: {roleRef: {name: high}}, as: $ns-u}
  - {merge: $rbs/high, body: {}, as: $ns-u}
  - {merge: $rbs/b, body: {subjects: [{kind: Robot}], roleRef: {kind: ClusterRole}}}
  - {post: $rbs, body: $rb, set: {metadata: {generateName: g-}, roleRef.name: high}, as: $ns-u}
  - {post: $rbs, body: $rb, name: x, set: {roleRef.name: a/b}, as: $ns-u}

- name: cluster roles and bindings are validated on update
  steps:
  - {post: $croles, body: $role, name: $ns-r, pick: []}
  - {merge: $croles/$ns-r, body: {rules: [{verbs: [get]}], aggregationRule: {}}}
  - {post: $crbs, body: $crb, pick: []}
  - {merge: $crbs/$ns-b, body: {subjects: [{kind: ServiceAccount, name: s}], roleRef: {name: x}}}
  - {strategic: $crbs/$ns-b, body: {subjects: [{kind: Group, name: g}]}}
  - {delete: $crbs/$ns-b}

- name: a review of one's rules
  steps:
  - {post: $roles, body: $role, set: {rules: [$read, {apiGroups: [apps], resources: [deployments], resourceNames: [a], verbs: [get]}]}, pick: []}
  - {post: $rbs, body: $rb, pick: []}
  - {post: $rbs, body: $rb, name: c, set: {roleRef.name: absent}, pick: []}
  - {post: $authz/selfsubjectrulesreviews, body: {metadata: {name: x}, spec: {namespace: $ns}}, as: $ns-u, until: absent, pick: [metadata, spec, status.incomplete, status.evaluationError, status.resourceRules.2, status.resourceRules.3, status.resourceRules.4]}
  - {post: $authz/selfsubjectrulesreviews, body: {}, as: $ns-u}

- name: a review says which binding allows
  steps:
  - {post: $croles, body: $role, name: $ns-r, set: {rules: [$read, {nonResourceURLs: [/a/*], verbs: [get]}]}, pick: []}
  - {post: $rbs, body: $rb, set: {roleRef: {kind: ClusterRole, name: $ns-r}, subjects: [{kind: Group, name: $ns-g}, {kind: ServiceAccount, name: s}]}, pick: []}
  - {post: $authz/subjectaccessreviews, body: $sar, set: {spec.groups: [$ns-g]}, until: allowed by}
  - {post: $authz/subjectaccessreviews, body: $sar, set: {spec.user: "system:serviceaccount:$ns:s", spec.uid: "1", spec.extra: {a: [b]}}}
  - {post: $authz/subjectaccessreviews, body: $sar, set: {spec.groups: [$ns-g], spec.resourceAttributes.verb: "*"}}
  - {post: $authz/subjectaccessreviews, body: $sar, set: {spec.groups: [$ns-g], spec.resourceAttributes: {}}}
  - {post: $authz/subjectaccessreviews, body: {spec: {groups: [$ns-g], nonResourceAttributes: {path: /a/b, verb: get}}}}
  - {post: $authz/subjectaccessreviews, body: {spec: {user: $ns-u, nonResourceAttributes: {path: /version, verb: get}}, status: {allowed: true, denied: true}}}
  - {post: $authz/subjectaccessreviews, body: $sar, set: {spec.resourceAttributes.labelSelector.requirements: [{key: a, operator: Near}, {key: a, operator: Exists}], spec.resourceAttributes.fieldSelector.requirements: [{key: a, operator: In, values: [b, c]}, {key: a, operator: In, values: [b]}]}}

- name: a review has no metadata
  steps:
  - {post: $authz/subjectaccessreviews, body: $sar, name: a}
  - {post: $authz/subjectaccessreviews, body: $sar, set: {metadata.namespace: a}}
  - {post: $authz/namespaces/$ns/localsubjectaccessreviews, body: $sar, set: {metadata.labels: {a: b}}}
  - {post: $authz/namespaces/$ns-absent/localsubjectaccessreviews, body: $sar, set: {spec.resourceAttributes.namespace: $ns-absent}}
  - {post: $authn/tokenreviews, body: {metadata: {namespace: a}, spec: {token: x}}}
  - {post: $authn/selfsubjectreviews, body: {metadata: {name: a}}, as: $ns-u}
  - {post: "$authz/subjectaccessreviews?dryRun=All", body: $sar, set: {spec.bogus: 1}}
  - {get: $authz/subjectaccessreviews}
  - {delete: $authz/subjectaccessreviews/a}

- name: reviews record their manager
  managedFields: true
  steps:
  - {post: $authz/subjectaccessreviews, body: $sar}
  - {post: "$authz/namespaces/$ns/localsubjectaccessreviews?fieldManager=m", body: $sar}
  - {post: $authn/selfsubjectreviews, body: {}, as: $ns-u}
  - {post: $accounts, body: $cm, pick: []}
  - {post: $accounts/a/token, body: {spec: {audiences: [x]}}, pick: [metadata]}

- name: reviews of others take a right of their own
  steps:
  - {post: $authz/subjectaccessreviews, body: $sar, as: $ns-u}
  - {post: $authz/namespaces/$ns/localsubjectaccessreviews, body: $sar, as: $ns-u}
  - {post: $authn/tokenreviews, body: {spec: {token: x}}, as: $ns-u}
  - {post: $crbs, body: $crb, set: {roleRef.name: "system:auth-delegator"}, pick: []}
  - {post: $authz/subjectaccessreviews, body: $sar, as: $ns-u, until: 201}
  - {post: $authn/tokenreviews, body: {spec: {token: x}}, as: $ns-u}

- name: the roles of people are empty until they are aggregated
  steps:
  - {get: $croles/admin}
  - {get: $croles/view}
  - {get: "$croles/system:aggregate-to-edit"}
  - {get: "$crbs/system:basic-user"}
  - {get: /apis/$rbac/v1/namespaces/kube-system/roles/extension-apiserver-authentication-reader}
  - {post: $rbs, body: $rb, set: {roleRef: {kind: ClusterRole, name: "system:aggregate-to-view"}}, pick: []}
  - {get: $pods, as: $ns-u, until: 200}
  - {get: $self, as: $ns-u, pick: [kind]}
  - {get: $self/secrets, as: $ns-u}

- name: the components have their bootstrap rights
  steps:
  - {get: $pods, as: "system:kube-scheduler"}
  - {post: $pods, body: $pod, as: "system:kube-scheduler"}
  - {post: $pods, body: $pod, as: "system:serviceaccount:kube-system:replicaset-controller", pick: []}
  - {get: $self/secrets, as: "system:serviceaccount:kube-system:replicaset-controller"}
  - {get: $self/secrets, as: "system:kube-controller-manager"}
  - {get: /.well-known/openid-configuration, as: "system:serviceaccount:$ns:a", pick: [issuer]}

- name: a token request names its own account
  steps:
  - {post: $accounts/a/token, body: $cm, name: other}
  - {post: $accounts, body: $cm, pick: []}
  - {post: $accounts/a/token, body: $cm, set: {metadata.uid: other}}
  - {post: $accounts/a/token, body: {kind: ServiceAccount}, pick: [reason]}
  - {post: $accounts/a/token, body: {spec: {audiences: [], expirationSeconds: 4294967296}}, pick: [spec]}
  - {post: $accounts/a/token, body: {spec: {audiences: [a, a]}}, save: t, pick: [spec]}
  - {post: $authn/tokenreviews, body: {spec: {token: $t.status.token, audiences: [a, a]}}, pick: [status.audiences]}
  - {post: $accounts/a/token, body: {spec: {boundObjectRef: {apiVersion: v2, kind: Secret, name: a}}}}
