vars:
  self: /api/v1/namespaces/$ns
  accounts: $self/serviceaccounts
  secrets: $self/secrets
  pods: $self/pods
  try: $pods?dryRun=All
  rbac: /apis/rbac.authorization.k8s.io/v1
  account: {metadata: {name: s}}
  c: {name: c, image: i}
  pod: {metadata: {name: a}, spec: {serviceAccountName: s, schedulerName: none, containers: [$c]}}
  mirror: {metadata: {name: a, annotations: {kubernetes.io/config.mirror: x}}, spec: {nodeName: $ns-n, containers: [$c]}}
  path: /var/run/secrets/kubernetes.io/serviceaccount
  secret: {metadata: {name: t, annotations: {kubernetes.io/service-account.name: s}}, type: kubernetes.io/service-account-token}

scenarios:
- name: a pod gets the default account and its token
  steps:
  - {post: $try, body: $pod, set: {spec.serviceAccountName: null, spec.initContainers: [{name: i, image: i}]}, until: 201, pick: [spec.serviceAccount, spec.serviceAccountName, spec.volumes.*.projected, spec.containers.*.volumeMounts.*.mountPath, spec.initContainers.*.volumeMounts.*.readOnly]}
  - {post: $try, body: $pod}
  - {post: $try, body: $pod, set: {spec.serviceAccountName: null, spec.serviceAccount: old}}
  - {post: $try, body: $pod, set: {spec.serviceAccountName: Not_valid}}

- name: the pod decides on its token before the account
  steps:
  - {post: $accounts, body: $account, set: {automountServiceAccountToken: false}, pick: []}
  - {post: $try, body: $pod, until: 201, pick: [spec.volumes, spec.containers]}
  - {post: $try, body: $pod, set: {spec.automountServiceAccountToken: true}, pick: [spec.volumes.*.projected.defaultMode]}
  - {post: $try, body: $pod, set: {spec.serviceAccountName: default, spec.automountServiceAccountToken: false}, until: 201, pick: [spec.volumes]}

- name: a token's volume and mount are not doubled
  steps:
  - {post: $accounts, body: $account, pick: []}
  - {post: $try, body: $pod, set: {spec.volumes: [{name: kube-api-access-mine}]}, until: 201, pick: [spec.volumes, spec.containers]}
  - {post: $try, body: $pod, set: {spec.volumes: [{name: v}], spec.containers.0.volumeMounts: [{name: v, mountPath: $path}]}, pick: [spec.volumes, spec.containers]}

- name: a pod without pull secrets gets those of its account
  steps:
  - {post: $accounts, body: $account, set: {imagePullSecrets: [{name: a}, {name: b}]}, pick: []}
  - {post: $try, body: $pod, until: 201, pick: [spec.imagePullSecrets]}
  - {post: $try, body: $pod, set: {spec.imagePullSecrets: [{name: c}]}, pick: [spec.imagePullSecrets]}

- name: an account can limit its pods' secrets
  steps:
  - {post: $accounts, body: $account, set: {metadata.annotations: {kubernetes.io/enforce-mountable-secrets: "true"}, secrets: [{name: a}], imagePullSecrets: [{name: p}]}, pick: []}
  - {post: $pods, body: $pod, set: {spec.volumes: [{name: v, secret: {secretName: a}}]}, until: 201, pick: []}
  - {post: $try, body: $pod, set: {spec.volumes: [{name: v, secret: {secretName: b}}]}}
  - {post: $try, body: $pod, set: {spec.containers.0.env: [{name: E, valueFrom: {secretKeyRef: {name: b, key: k}}}]}}
  - {post: $try, body: $pod, set: {spec.initContainers: [{name: i, image: i, envFrom: [{secretRef: {name: b}}]}]}}
  - {post: $try, body: $pod, set: {spec.imagePullSecrets: [{name: p}, {name: q}]}}
  - {strategic: $pods/a/ephemeralcontainers, body: {spec: {ephemeralContainers: [{name: e, image: i, envFrom: [{secretRef: {name: b}}]}]}}}

- name: a mirror pod has no account and no secrets
  steps:
  - {post: $try, body: $mirror, pick: [spec.serviceAccountName, spec.volumes]}
  - {post: $try, body: $mirror, set: {spec.serviceAccountName: default}}
  - {post: $try, body: $mirror, set: {spec.volumes: [{name: v, projected: {sources: [{secret: {name: a}}]}}]}}
  - {post: $try, body: $mirror, set: {spec.imagePullSecrets: [{name: a}]}}
  - {post: $try, body: $mirror, set: {spec.volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}]}}

- name: a pod outlives its account
  steps:
  - {post: $accounts, body: $account, pick: []}
  - {post: $pods, body: $pod, until: 201, pick: []}
  - {delete: $accounts/s, pick: []}
  - {post: $try, body: $pod, name: b, until: 403}
  - {merge: $pods/a, body: {metadata: {labels: {a: b}}}, pick: []}

- name: a secret is filled with a token, and goes with its account
  steps:
  - {post: $accounts, body: $account, pick: [metadata.uid]}
  - {post: $secrets, body: $secret, pick: []}
  - {get: $secrets/t, until: ca.crt, pick: [metadata.annotations, metadata.ownerReferences, type]}
  - {get: $accounts/s, pick: [secrets]}
  - {delete: $accounts/s, pick: []}
  - {get: $secrets/t, until: 404}

- name: a secret for a missing account is deleted
  steps:
  - {post: $secrets, body: $secret, pick: []}
  - {get: $secrets/t, until: 404}

- name: the roles of people are aggregated
  steps:
  - {post: $rbac/namespaces/$ns/rolebindings, body: {metadata: {name: b}, roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: User, name: $ns-u}]}, pick: []}
  - {get: $pods, as: $ns-u, until: 200}
  - {get: $rbac/namespaces/$ns/roles, as: $ns-u}
  - {get: $self/resourcequotas, as: $ns-u}
  - {post: $self/resourcequotas, body: $account, as: $ns-u}
  - {post: $rbac/clusterroles, body: {metadata: {name: $ns-a, labels: {to: $ns}}, rules: [{apiGroups: [a], resources: [a], verbs: [get]}]}, pick: []}
  - {post: $rbac/clusterroles, body: {metadata: {name: $ns-all}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: $ns}}]}, rules: [{apiGroups: [own], resources: [a], verbs: [get]}]}, pick: []}
  - {get: $rbac/clusterroles/$ns-all, until: '"apiGroups": ["a"]', pick: [rules]}
  - {delete: $rbac/clusterroles/$ns-a, pick: []}
  - {get: $rbac/clusterroles/$ns-all, until: '"rules": null', pick: [rules]}
