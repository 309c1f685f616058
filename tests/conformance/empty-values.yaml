vars:
  pods: /api/v1/namespaces/$ns/pods
  deps: /apis/apps/v1/namespaces/$ns/deployments
  roles: /apis/rbac.authorization.k8s.io/v1/namespaces/$ns/roles
  policies: /apis/networking.k8s.io/v1/namespaces/$ns/networkpolicies
  slices: /apis/discovery.k8s.io/v1/namespaces/$ns/endpointslices
  hpas: /apis/autoscaling/v2/namespaces/$ns/horizontalpodautoscalers
  hooks: /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations
  c: {name: c, image: "app:1", env: [], resources: {limits: {}}}
  template: {metadata: {labels: {app: a}, annotations: {}}, spec: {containers: [$c], tolerations: [], nodeSelector: {}}}
  dep: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {}}, spec: {selector: {matchLabels: {app: a}}, template: $template}}
  policy: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {podSelector: {}}}
  hook: {name: a.example.com, clientConfig: {service: {namespace: $ns, name: absent}}, sideEffects: None, admissionReviewVersions: [v1]}

scenarios:
- name: empty values of a workload change nothing when they come again
  managedFields: true
  steps:
  - {apply: "$deps/a?fieldManager=one", body: $dep}
  - {apply: "$deps/a?fieldManager=one", body: $dep, pick: [metadata]}
  - {put: $deps/a, body: $dep, pick: [metadata]}

- name: an empty list in the place of a null has an owner
  managedFields: true
  steps:
  - {post: $roles, body: {rules: []}, name: a}
  - {post: $roles, body: {rules: null}, name: b}
  - {merge: "$roles/b?fieldManager=editor", body: {rules: []}}
  - {merge: "$roles/b?fieldManager=labeller", body: {metadata: {labels: {a: b}}}}
  - {post: $slices, body: {addressType: IPv4, endpoints: [], ports: []}, name: a}

- name: an empty list raises the generation of a NetworkPolicy at each write
  steps:
  - {apply: "$policies/a?fieldManager=one", body: $policy, set: {spec.ingress: []}}
  - {apply: "$policies/a?fieldManager=one", body: $policy, set: {spec.ingress: []}}
  - {put: $policies/a, body: $policy, set: {spec.podSelector: {matchLabels: {}}}}
  - {put: $policies/a, body: $policy}

- name: and that of a webhook configuration
  steps:
  - {post: $hooks, body: {webhooks: [$hook]}, name: $ns, pick: [metadata]}
  - {merge: $hooks/$ns, body: {webhooks: [$hook]}, pick: [metadata]}
  - {merge: $hooks/$ns, body: {webhooks: [$hook]}, set: {webhooks.0.rules: []}, pick: [metadata]}
  - {merge: $hooks/$ns, body: {webhooks: [$hook]}, set: {webhooks.0.clientConfig.caBundle: ""}, pick: [metadata]}

- name: an empty list of scaling policies gets no default
  steps:
  - {post: $hpas, body: {spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, behavior: {scaleUp: {policies: []}}}}, name: a}

- name: a refusal quotes an empty value as it was sent
  steps:
  - {post: $deps, body: $dep, set: {spec.template.metadata.labels: {}}}
  - {post: $deps, body: $dep, set: {spec.template.metadata.labels: null}}
  - {post: $pods, body: {spec: {containers: [{name: c, image: "app:1", args: [a]}]}}, name: a, pick: []}
  - {strategic: $pods/a, body: {spec: {containers: [{name: c, args: []}]}}}
