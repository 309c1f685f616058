vars:
  accounts: /api/v1/namespaces/$ns/serviceaccounts
  pods: /api/v1/namespaces/$ns/pods
  secrets: /api/v1/namespaces/$ns/secrets
  cms: /api/v1/namespaces/$ns/configmaps
  nodes: /api/v1/nodes
  croles: /apis/rbac.authorization.k8s.io/v1/clusterroles
  crbs: /apis/rbac.authorization.k8s.io/v1/clusterrolebindings
  whoami: /apis/authentication.k8s.io/v1/selfsubjectreviews
  reviews: /apis/authentication.k8s.io/v1/tokenreviews
  account: {apiVersion: v1, kind: ServiceAccount, metadata: {name: s}}
  pod: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {serviceAccountName: s, containers: [{name: c, image: i}]}}
  request: {apiVersion: authentication.k8s.io/v1, kind: TokenRequest, spec: {}}
  review: {apiVersion: authentication.k8s.io/v1, kind: TokenReview, spec: {token: $t.status.token}}
  me: {apiVersion: authentication.k8s.io/v1, kind: SelfSubjectReview}
  role: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $ns-r}}
  binding: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $ns-b}, roleRef: {kind: ClusterRole, name: $ns-r}, subjects: [{kind: ServiceAccount, namespace: $ns, name: s}]}
  bearer: Bearer $t.status.token

scenarios:
- name: a token request is defaulted
  steps:
  - {post: $accounts, body: $account}
  - {post: $accounts/s/token, body: $request, pick: [kind, apiVersion, metadata, spec, status.expirationTimestamp]}
  - {post: $accounts/s/token, body: $request, set: {metadata.labels: {a: b}, spec: {audiences: [a, b], expirationSeconds: 600}}, pick: [metadata, spec]}
  - {post: "$accounts/s/token?dryRun=All", body: {}, pick: [metadata, spec]}

- name: a token request records its manager
  managedFields: true
  steps:
  - {post: $accounts, body: $account, pick: []}
  - {post: $accounts/s/token, body: $request, pick: [metadata]}
  - {post: $reviews, body: $review, set: {spec.token: x}}

- name: a token request is checked
  steps:
  - {post: $accounts/s/token, body: $request}
  - {post: $accounts, body: $account, pick: []}
  - {post: $accounts/s/token, body: $request, set: {spec.expirationSeconds: 599}}
  - {post: $accounts/s/token, body: $request, set: {spec.expirationSeconds: 0}}
  - {post: $accounts/s/token, body: $request, set: {spec.expirationSeconds: 4294967297}}
  - {post: $accounts/s/token, body: $request, name: other}
  - {post: $accounts/s/token, body: $request, set: {metadata.namespace: other}}
  - {get: $accounts/s/token}

- name: a token is bound only to what exists
  steps:
  - {post: $accounts, body: $account, pick: []}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {apiVersion: v1, kind: Pod, name: p}}}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {kind: Secret, name: p}}}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {apiVersion: v1, kind: Node, name: $ns-n}}}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {apiVersion: apps/v1, kind: Deployment, name: p}}}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {}}}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {kind: Pod}}}
  - {post: $pods, body: $pod, pick: []}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {apiVersion: v1, kind: Pod, name: p, uid: u}}}
  - {post: $pods, body: $pod, name: q, set: {spec.serviceAccountName: other}, pick: []}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {apiVersion: v1, kind: Pod, name: q}}}

- name: a token stands for its account
  steps:
  - {post: $accounts, body: $account}
  - {post: $accounts/s/token, body: $request, save: t, pick: []}
  - {post: $whoami, body: $me, headers: {Authorization: $bearer}}
  - {get: $cms, headers: {Authorization: $bearer}}
  - {post: $reviews, body: $review, pick: [metadata, status]}

- name: a token is good for its audiences only
  steps:
  - {post: $accounts, body: $account, pick: []}
  - {post: $accounts/s/token, body: $request, set: {spec.audiences: [a, b]}, save: t, pick: []}
  - {get: $cms, headers: {Authorization: $bearer}}
  - {post: $reviews, body: $review, pick: [status]}
  - {post: $reviews, body: $review, set: {spec.audiences: [c, b, a]}, pick: [status.authenticated, status.audiences]}
  - {post: $reviews, body: $review, set: {spec.audiences: [c]}, pick: [status]}

- name: a token names its pod and node
  steps:
  - {post: $accounts, body: $account, pick: [metadata.uid]}
  - {post: $nodes, body: {metadata: {name: $ns-n}}, pick: [metadata.uid]}
  - {post: $pods, body: $pod, set: {spec.nodeName: $ns-n}, pick: [metadata.uid]}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {apiVersion: v1, kind: Pod, name: p}}, save: t, pick: [spec]}
  - {post: $reviews, body: $review, pick: [status]}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {apiVersion: v1, kind: Node, name: $ns-n}}, save: t, pick: [spec]}
  - {post: $reviews, body: $review, pick: [status]}

- name: a token dies with its account
  steps:
  - {post: $accounts, body: $account, pick: []}
  - {post: $accounts/s/token, body: $request, save: t, pick: []}
  - {delete: $accounts/s, pick: []}
  - {post: $reviews, body: $review, until: invalid bearer, pick: [status]}
  - {post: $accounts, body: $account, pick: []}
  - {post: $reviews, body: $review, until: does not match, pick: [status]}
  - {get: $cms, headers: {Authorization: $bearer}}

- name: a token dies with its pod or secret
  steps:
  - {post: $accounts, body: $account, pick: []}
  - {post: $pods, body: $pod, pick: []}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {kind: Pod, name: p}}, save: t, pick: []}
  - {delete: $pods/p, pick: []}
  - {post: $reviews, body: $review, until: invalid bearer, pick: [status]}
  - {post: $pods, body: $pod, pick: []}
  - {post: $reviews, body: $review, until: does not match, pick: [status]}
  - {post: $secrets, body: {metadata: {name: x}}, pick: []}
  - {post: $accounts/s/token, body: $request, set: {spec.boundObjectRef: {kind: Secret, name: x}}, save: t, pick: []}
  - {delete: $secrets/x, pick: []}
  - {post: $secrets, body: {metadata: {name: x}}, pick: []}
  - {post: $reviews, body: $review, until: does not match, pick: [status]}

- name: a review of nonsense
  steps:
  - {post: $reviews, body: $review, set: {spec.token: nonsense}}
  - {post: $reviews, body: $review, set: {spec: {token: a.b.c, audiences: [x]}, metadata: {name: n}, status: {authenticated: true}}}
  - {post: $reviews, body: $review, set: {spec: {}}}
  - {get: $reviews}
  - {get: $cms, headers: {Authorization: Bearer nonsense}}

- name: without a token one is anonymous
  steps:
  - {get: $cms, headers: {Authorization: Basic x}}
  - {get: /apis, headers: {Authorization: Basic x}}
  - {get: /livez, headers: {Authorization: Basic x}}
  - {post: $whoami, body: $me, headers: {Authorization: Bearer}}

- name: an impersonated user has the groups that were asked for
  steps:
  - {post: $whoami, body: $me, as: u}
  - {post: $whoami, body: $me, as: u, headers: {Impersonate-Group: g, Impersonate-Uid: "7", Impersonate-Extra-Example.com%2fKey: v}}
  - {post: $whoami, body: $me, as: "system:serviceaccount:$ns:s", headers: {Impersonate-Group: g}}
  - {post: $whoami, body: $me, as: "system:serviceaccount:Not:valid"}
  - {post: $whoami, body: $me, as: u, headers: {Impersonate-Group: "system:authenticated"}}
  - {post: $whoami, body: $me, as: u, headers: {Impersonate-Group: "system:unauthenticated"}}
  - {post: $whoami, body: $me, as: "system:anonymous"}
  - {get: $cms/absent, as: u, headers: {Impersonate-Group: "system:masters"}}

- name: impersonation needs a user
  steps:
  - {get: $cms, headers: {Impersonate-Group: g}}
  - {get: $cms, headers: {Impersonate-Uid: "7", Impersonate-Extra-Scopes: v}}

- name: each part of an identity takes its own permission
  steps:
  - {post: $accounts, body: $account, pick: []}
  - {post: $accounts/s/token, body: $request, save: t, pick: []}
  - {get: $cms, as: u, headers: {Authorization: $bearer}}
  - {get: $cms, as: "system:serviceaccount:$ns:other", headers: {Authorization: $bearer}}
  - {post: $croles, body: $role, set: {rules: [{apiGroups: [""], resources: [users], resourceNames: [u], verbs: [impersonate]}]}, pick: []}
  - {post: $crbs, body: $binding, pick: []}
  - {post: $whoami, body: $me, as: u, headers: {Authorization: $bearer}, until: 201}
  - {get: $cms, as: v, headers: {Authorization: $bearer}}
  - {get: $cms, as: u, headers: {Authorization: $bearer, Impersonate-Group: g}}
  - {get: $cms, as: u, headers: {Authorization: $bearer, Impersonate-Uid: "7"}}
  - {get: $cms, as: u, headers: {Authorization: $bearer, Impersonate-Extra-Scopes: v}}

- name: the issuer can be discovered
  steps:
  - {get: /.well-known/openid-configuration, pick: [issuer, response_types_supported, subject_types_supported, id_token_signing_alg_values_supported]}
  - {get: /openid/v1/jwks, as: u}

- name: a pod's own token outlives what it asks for, and says when to warn
  steps:
  - {post: /api/v1/namespaces/$ns/serviceaccounts, body: {}, name: a, pick: []}
  - {post: /api/v1/namespaces/$ns/pods, body: {spec: {serviceAccountName: a, containers: [{name: c, image: "app:1"}]}}, name: a, pick: []}
  - {post: /api/v1/namespaces/$ns/serviceaccounts/a/token, body: {spec: {expirationSeconds: 3607, boundObjectRef: {apiVersion: v1, kind: Pod, name: a}}}}
