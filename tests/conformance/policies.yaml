vars:
  self: /api/v1/namespaces/$ns
  cms: /api/v1/namespaces/$ns/configmaps
  try: /api/v1/namespaces/$ns/configmaps?dryRun=All
  deps: /apis/apps/v1/namespaces/$ns/deployments
  policies: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
  policybindings: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  cm: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: v}}
  sel: {matchLabels: {app: a}}
  dep: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: $sel, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: "app:1"}]}}}}
  policy: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $ns-p}, spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]}}}
  policybinding: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $ns-b}, spec: {policyName: $ns-p, validationActions: [Deny], matchResources: {namespaceSelector: $here}}}
  here: {matchLabels: {kubernetes.io/metadata.name: $ns}}
  rule: spec.matchConstraints.resourceRules.0
  never: [{expression: "false"}]
  secret: {apiVersion: v1, kind: Secret}
  secrets: /api/v1/namespaces/$ns/secrets

scenarios:
- name: a policy denies with its message and reason
  steps:
  - {post: $policies, body: $policy, set: {spec.validations: [{expression: "object.data.k != 'a'"}, {expression: "object.data.k != 'b'", message: no b, reason: Forbidden}]}}
  - {post: $policybindings, body: $policybinding}
  - {post: "$cms?dryRun=All", body: $cm, set: {data.k: a}, until: 422}
  - {post: $cms, body: $cm, set: {data.k: b}}
  - {post: $cms, body: $cm, set: {data: {j: x}}}
  - {post: $cms, body: $cm}

- name: a policy sees the namespace and selects objects
  steps:
  - {post: $policies, body: $policy, set: {spec.matchConstraints.resourceRules.0.apiGroups: [apps], spec.matchConstraints.resourceRules.0.resources: [deployments], spec.validations: [{expression: "object.spec.template.spec.containers.all(c, c.image.startsWith(namespaceObject.metadata.name + '/'))", message: foreign image}]}, pick: []}
  - {post: $policybindings, body: $policybinding, set: {spec.matchResources.objectSelector: $sel}, pick: []}
  - {post: "$deps?dryRun=All", body: $dep, set: {metadata.labels: {app: a}}, until: 422}
  - {post: $deps, body: $dep, set: {metadata.labels: {app: a}, spec.template.spec.containers.0.image: $ns/app}, pick: []}
  - {post: $deps, body: $dep, name: unselected, pick: []}

- name: policies and bindings are validated
  steps:
  - {post: $policies, body: $policy}
  - {post: $policies, body: $policy, set: {spec.validations: [{expression: "object.data ==="}]}, pick: [reason, details.causes.*.field, details.causes.*.reason]}
  - {post: $policybindings, body: $policybinding, set: {spec.validationActions: [Deny, Warn]}}
  - {post: $policybindings, body: $policybinding, set: {spec: {}}}

- name: Warn gives one warning for each failure, and Audit none
  steps:
  - {post: $policies, body: $policy, set: {spec.validations: [{expression: " false "}, {expression: "true"}, {expression: "object.x == 1"}, {expression: "1 > 2", message: " padded "}]}, pick: []}
  - {post: $policybindings, body: $policybinding, name: $ns-audit, set: {spec.validationActions: [Audit]}, pick: []}
  - {post: $policybindings, body: $policybinding, set: {spec.validationActions: [Warn, Audit]}, pick: []}
  - {post: $try, body: $cm, until: padded, pick: []}

- name: a message expression falls back to the message
  steps:
  - post: $policies
    body: $policy
    pick: []
    set:
      spec.validations:
      - {expression: "false", messageExpression: "'name ' + object.metadata.name + ' '"}
      - {expression: "false", messageExpression: "string(object.x)", message: after an error}
      - {expression: "false", messageExpression: "'a\\nb'", message: after a line break}
      - {expression: "1 > 2", messageExpression: "' '"}
      - {expression: "false", messageExpression: "'$repeat(a*5121)'", message: after a long one}
  - {post: $policybindings, body: $policybinding, set: {spec.validationActions: [Warn]}, pick: []}
  - {post: $try, body: $cm, until: long one, pick: []}

- name: variables are lazy and build on each other
  steps:
  - post: $policies
    body: $policy
    pick: []
    set:
      spec.variables: [{name: k, expression: object.data.k}, {name: twice, expression: variables.k + variables.k}, {name: broken, expression: object.x}, {name: sizes, expression: "[1, 2]"}]
      spec.validations:
      - {expression: "variables.twice != 'vv'", messageExpression: "'is ' + variables.twice"}
      - {expression: "variables.k != 'b' || variables.broken == 1"}
      - {expression: "variables.sizes.sum() == 3"}
  - {post: $policybindings, body: $policybinding, pick: []}
  - {post: $try, body: $cm, until: 422}
  - {post: $try, body: $cm, set: {data.k: b}}
  - {post: $try, body: $cm, set: {data.k: c}, pick: []}
  - {post: $try, body: $cm, set: {data: null}}

- name: match conditions skip a policy or fail it
  steps:
  - {post: $policies, body: $policy, set: {spec.validations: $never, spec.matchConditions: [{name: a, expression: "object.data.k == 'v'"}, {name: b, expression: "object.metadata.name != 'skip'"}, {name: c, expression: "object.data.size() > 0"}]}, pick: []}
  - {post: $policybindings, body: $policybinding, pick: []}
  - {post: $try, body: $cm, until: 422}
  - {post: $try, body: $cm, set: {data.k: w}, pick: []}
  - {post: $try, body: $cm, set: {data: null}}
  - {post: $try, body: $cm, name: skip, set: {data: null}, pick: []}

- name: failurePolicy Ignore forgives errors only
  steps:
  - {post: $policies, body: $policy, set: {spec.failurePolicy: Ignore, spec.validations: [{expression: "object.data.k != 'v'", reason: RequestEntityTooLarge}]}, pick: []}
  - {post: $policybindings, body: $policybinding, pick: []}
  - {post: $try, body: $cm, until: 413}
  - {post: $try, body: $cm, set: {data: null}, pick: []}

- name: a policy sees the old object, the operation and the options
  steps:
  - {post: $cms, body: $cm, pick: []}
  - post: $policies
    body: $policy
    pick: []
    set:
      $rule.operations: ["*"]
      spec.validations:
      - {expression: "false", messageExpression: "'%s %s %s %s %s'.format([request.operation, object == null, oldObject == null, request.dryRun, request.options.kind])"}
      - {expression: "false", messageExpression: "'%s/%s %s %s'.format([request.namespace, request.?name.orValue('-'), request.kind.kind, request.resource.resource])"}
  - {post: $policybindings, body: $policybinding, set: {spec.validationActions: [Warn]}, pick: []}
  - {post: $try, body: $cm, name: b, until: CREATE, pick: []}
  - {post: $cms, body: $cm, set: {metadata: {generateName: g-}}, pick: [metadata]}
  - {merge: $cms/a, body: {data: {k: w}}, pick: []}
  - {delete: $cms/a, pick: []}
  - {delete: $cms, pick: []}

- name: a policy asks the authorizer
  steps:
  - {post: /apis/rbac.authorization.k8s.io/v1/namespaces/$ns/roles, body: {metadata: {name: r}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [create]}]}, pick: []}
  - {post: /apis/rbac.authorization.k8s.io/v1/namespaces/$ns/rolebindings, body: {metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: ann}, {kind: ServiceAccount, name: bot}]}, pick: []}
  - post: $policies
    body: $policy
    pick: []
    set:
      spec.validations:
      - {expression: "authorizer.requestResource.check('delete').allowed()", messageExpression: "request.userInfo.username + ' in ' + request.userInfo.groups.join()"}
      - {expression: "authorizer.serviceAccount(request.namespace, 'bot').group('').resource('configmaps').namespace(request.namespace).check('create').allowed()"}
      - {expression: "authorizer.path('/metrics').check('get').allowed()"}
      - {expression: "['a', 'b', 'c'].all(v, !authorizer.requestResource.check(v).errored())"}
  - {post: $policybindings, body: $policybinding, set: {spec.validationActions: [Warn]}, pick: []}
  - {post: $try, body: $cm, as: ann, until: "ann in", pick: []}
  - {post: $try, body: $cm, pick: []}

- name: parameters are found by name
  steps:
  - {post: $secrets, body: $secret, name: limits, set: {metadata.labels: {most: v}}, pick: []}
  - {post: $policies, body: $policy, set: {spec.paramKind: $secret, spec.validations: [{expression: "object.data.k != params.metadata.labels.most", messageExpression: "params.kind + ' ' + params.metadata.name"}]}, pick: []}
  - {post: $policybindings, body: $policybinding, set: {spec.paramRef: {name: limits, parameterNotFoundAction: Deny}}}
  - {post: $try, body: $cm, until: Secret limits}
  - {post: $try, body: $cm, set: {data.k: w}, pick: []}
  - {delete: $secrets/limits, pick: []}
  - {post: $try, body: $cm, until: no params}
  - {merge: $policybindings/$ns-b, body: {spec: {paramRef: {parameterNotFoundAction: Allow}}}, pick: [metadata.generation]}
  - {post: $try, body: $cm, until: 201, pick: []}

- name: parameters are found by selector, and are null without a reference
  steps:
  - {post: /api/v1/namespaces/$ns/serviceaccounts, body: {metadata: {name: one, labels: {app: a}}}, pick: []}
  - {post: /api/v1/namespaces/$ns/serviceaccounts, body: {metadata: {name: two, labels: {app: a}}}, pick: []}
  - {post: /api/v1/namespaces/$ns/serviceaccounts, body: {metadata: {name: three}}, pick: []}
  - {post: $policies, body: $policy, set: {spec.paramKind: {apiVersion: v1, kind: ServiceAccount}, spec.validations: [{expression: "false", messageExpression: "params == null ? 'nothing' : string(params.metadata.name)"}]}, pick: []}
  - {post: $policybindings, body: $policybinding, name: $ns-bare, set: {spec.validationActions: [Warn]}, pick: []}
  - {post: $try, body: $cm, until: nothing, pick: []}
  - {post: $policybindings, body: $policybinding, set: {spec.validationActions: [Warn], spec.paramRef: {selector: $sel, namespace: $ns, parameterNotFoundAction: Deny}}, pick: []}
  - {post: $try, body: $cm, until: ": two", unordered: true, pick: []}

- name: a parameter kind that is not served fails the policy
  steps:
  - {post: $policies, body: $policy, set: {spec.matchConstraints.namespaceSelector: $here, spec.paramKind: {apiVersion: $ns.example.com/v1, kind: Limit}, spec.validations: $never}, pick: []}
  - {post: $policybindings, body: $policybinding, set: {spec.validationActions: [Warn]}, pick: []}
  - {post: $try, body: $cm, until: 422}

- name: a cluster-scoped parameter has no namespace
  steps:
  - {post: $policies, body: $policy, set: {spec.paramKind: {apiVersion: v1, kind: Namespace}, spec.validations: $never}, pick: []}
  - {post: $policybindings, body: $policybinding, set: {spec.paramRef: {name: $ns, namespace: $ns, parameterNotFoundAction: Deny}}, pick: []}
  - {post: $try, body: $cm, until: must not be provided}

- name: names and exclusions narrow a policy
  steps:
  - {post: $policies, body: $policy, set: {spec.validations: $never, $rule.resourceNames: [a, b, c], spec.matchConstraints.excludeResourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"], resourceNames: [b]}]}, pick: []}
  - {post: $policybindings, body: $policybinding, set: {spec.matchResources.resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: ["*"], resourceNames: [a, b, d]}]}, pick: []}
  - {post: $try, body: $cm, until: 422, pick: []}
  - {post: $try, body: $cm, name: b, pick: []}
  - {post: $try, body: $cm, name: c, pick: []}
  - {post: $try, body: $cm, name: d, pick: []}

- name: a policy guards a subresource
  steps:
  - {post: $deps, body: $dep, pick: []}
  - {post: $policies, body: $policy, set: {$rule.apiGroups: [apps], $rule.resources: [deployments/scale], spec.validations: [{expression: "object.spec.replicas <= oldObject.spec.replicas + 1", messageExpression: "request.kind.group + ' ' + object.kind + ' ' + request.subResource"}]}, pick: []}
  - {post: $policybindings, body: $policybinding, pick: []}
  - {merge: "$deps/a/scale?dryRun=All", body: {spec: {replicas: 5}}, until: 422}
  - {merge: $deps/a/scale, body: {spec: {replicas: 2}}, pick: []}
  - {merge: $deps/a, body: {spec: {replicas: 9}}, pick: []}

- name: a policy guards its namespace
  steps:
  - {post: $policies, body: $policy, set: {$rule.resources: [namespaces], $rule.operations: [UPDATE], spec.validations: [{expression: "false", messageExpression: "request.namespace + ' ' + string(namespaceObject == null)"}]}, pick: []}
  - {post: $policybindings, body: $policybinding, pick: []}
  - {merge: "$self?dryRun=All", body: {metadata: {labels: {a: b}}}, until: 422}
  - {delete: $policybindings/$ns-b}
  - {merge: $self, body: {metadata: {labels: {a: b}}}, until: 200, pick: []}

- name: a policy sees an equivalent version unless it is exact
  steps:
  - {post: $policies, body: $policy, set: {$rule.apiGroups: [autoscaling], $rule.apiVersions: [v2], $rule.resources: [horizontalpodautoscalers], spec.validations: [{expression: "false", messageExpression: "'%s %s %s'.format([object.spec.metrics[0].resource.target.averageUtilization, request.kind.version, request.requestKind.version])"}]}, pick: []}
  - {post: $policybindings, body: $policybinding, pick: []}
  - {post: &hpas "/apis/autoscaling/v1/namespaces/$ns/horizontalpodautoscalers?dryRun=All", body: &hpa {metadata: {name: a}, spec: {maxReplicas: 2, targetCPUUtilizationPercentage: 40, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}, until: 422}
  - {merge: $policies/$ns-p, body: {spec: {matchConstraints: {matchPolicy: Exact}}}, pick: []}
  - {post: *hpas, body: *hpa, until: 201, pick: []}

- name: an audit annotation that fails denies the request
  steps:
  - {post: $policies, body: $policy, set: {spec.auditAnnotations: [{key: a, valueExpression: "string(object.data.x)"}, {key: b, valueExpression: "null"}]}, pick: []}
  - {post: $policybindings, body: $policybinding, set: {spec.validationActions: [Audit]}, pick: []}
  - {post: $try, body: $cm, until: 422}
  - {post: $try, body: $cm, set: {data.x: "1"}, pick: []}

- name: the expressions of a policy are type checked
  steps:
  - post: $policies
    body: $policy
    set:
      spec.validations:
      - {expression: object.spec.enabled}
      - {expression: "params.x == 1"}
      - {expression: "variables.x == 1"}
      - {expression: "request.nope == 1"}
      - {expression: "namespaceObject.metadata.labels == 1"}
      - {expression: "[duration('1s')]"}
      - {expression: "true", messageExpression: "1"}
      - {expression: "true", messageExpression: "string(authorizer.path('/').check('get').allowed())"}
      - {expression: " ", message: " ", messageExpression: " ", reason: Gone}
      - {expression: "true", message: "a\nb"}
      - {expression: "'a'.find('(') == ''"}
  - post: $policies
    body: $policy
    set:
      spec.variables: [{name: a, expression: variables.b}, {name: b, expression: "'x'"}, {name: a-b, expression: "1"}, {name: in, expression: " "}, {name: "", expression: "1"}]
      spec.matchConditions: [{name: m, expression: "variables.b == 'x'"}, {name: m, expression: "1"}, {name: "", expression: ""}, {name: "a b", expression: "true"}]
      spec.validations: [{expression: "variables.b == 1"}, {expression: "variables.c == 1"}]
  - {post: $policies, body: $policy, set: {spec.auditAnnotations: [{key: a, valueExpression: "1"}, {key: a, valueExpression: " "}, {key: "a b", valueExpression: "'$repeat(a*5120)'"}, {key: c, valueExpression: " true ? 'a' : null"}]}}

- name: a policy's constraints and parameter kind are validated
  steps:
  - {post: $policies, body: $policy, set: {spec: {failurePolicy: Maybe, paramKind: {}}}}
  - {post: $policies, body: $policy, set: {spec.validations: $never, spec.paramKind: {apiVersion: a/b/c, kind: a_b}, spec.matchConstraints: {matchPolicy: Near}}}
  - {post: $policies, body: $policy, set: {spec.validations: $never, spec.paramKind: {apiVersion: A_/1, kind: A}, $rule.resourceNames: [a, a, .., a/b], spec.matchConstraints.objectSelector: {matchLabels: {"a b": c}}, spec.matchConstraints.excludeResourceRules: [{}]}}
  - {post: $policies, body: $policy, set: {spec.validations: $never, spec.paramKind: {apiVersion: a/, kind: A}}}

- name: a binding's reference and actions are validated
  steps:
  - {post: $policybindings, body: $policybinding, set: {spec.paramRef: {}, spec.policyName: A_, spec.validationActions: [Deny, Deny, Log]}}
  - {post: $policybindings, body: $policybinding, set: {spec.paramRef: {name: a/b, selector: {matchLabels: {"a b": c}}, parameterNotFoundAction: Skip}}}
  - {post: $policybindings, body: $policybinding, set: {spec.matchResources: {matchPolicy: Near, resourceRules: [{}], namespaceSelector: {matchExpressions: [{key: a, operator: In}]}}}}

- name: a policy's status, generation and table
  steps:
  - {post: $policies, body: $policy, set: {spec.validations: $never, spec.paramKind: $secret, status: {observedGeneration: 3}}, save: p}
  - {put: $policies/$ns-p, body: $policy, set: {spec.validations: $never}}
  - {merge: $policies/$ns-p/status, body: {metadata: {labels: {a: b}}, spec: {failurePolicy: Ignore}, status: {observedGeneration: 1, typeChecking: {}}}}
  - {merge: $policies/$ns-p/status, body: {status: {typeChecking: {expressionWarnings: [{fieldRef: "", warning: ""}]}, conditions: [{type: A}]}}}
  - {merge: $policies/$ns-p, body: {spec: {failurePolicy: Ignore}}, pick: [metadata.generation, status]}
  - {get: $policies/$ns-p, accept: $table, pick: [rows.*.cells]}
  - {delete: $policies/$ns-p}

- name: the table of bindings
  steps:
  - {post: $policybindings, body: $policybinding, pick: []}
  - {get: $policybindings/$ns-b, accept: $table, pick: [rows.*.cells]}
  - {merge: $policybindings/$ns-b, body: {spec: {paramRef: {name: a, parameterNotFoundAction: Deny}}}, accept: $table, pick: [rows.*.cells]}
  - {merge: $policybindings/$ns-b, body: {spec: {paramRef: {namespace: b}}}, accept: $table, pick: [rows.*.cells]}
  - {merge: $policybindings/$ns-b, body: {spec: {paramRef: {name: null, selector: {matchLabels: {a: b}, matchExpressions: [{key: c, operator: In, values: [d, e]}]}}}}, accept: $table, pick: [rows.*.cells]}

- name: whoever writes a policy must be able to read its parameters
  steps:
  - {post: /apis/rbac.authorization.k8s.io/v1/clusterroles, body: {metadata: {name: $ns}, rules: [{apiGroups: [admissionregistration.k8s.io], resources: ["*"], verbs: ["*"]}, {apiGroups: [""], resources: [configmaps], verbs: [get]}]}, pick: []}
  - {post: /apis/rbac.authorization.k8s.io/v1/clusterrolebindings, body: {metadata: {name: $ns}, roleRef: {kind: ClusterRole, name: $ns}, subjects: [{kind: User, name: $ns}]}, pick: []}
  - {post: $policies, body: $policy, as: $ns, set: {spec.validations: $never, spec.paramKind: $secret}, until: 422}
  - {post: $policybindings, body: $policybinding, as: $ns, set: {spec.paramRef: {name: a, parameterNotFoundAction: Allow}}}
  - {post: $policies, body: $policy, as: $ns, set: {spec.validations: $never, spec.paramKind: {apiVersion: v1, kind: ConfigMap}}, pick: []}
  - {post: $policybindings, body: $policybinding, as: $ns, set: {spec.paramRef: {name: a, parameterNotFoundAction: Allow}}, pick: []}
  - {merge: $policies/$ns-p, body: {spec: {paramKind: $secret}}, pick: []}
  - {merge: $policies/$ns-p, as: $ns, body: {spec: {failurePolicy: Ignore}}, pick: []}
  - {merge: $policybindings/$ns-b, as: $ns, body: {spec: {paramRef: {name: b, namespace: c}}}}
  - {merge: $policies/$ns-p, as: $ns, body: {spec: {paramKind: {kind: Unheard}}}}

- name: a policy sees only what a Scale will store
  steps:
  - {post: /apis/apps/v1/namespaces/$ns/deployments, body: {spec: {selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: c, image: "app:1"}]}}}}, name: a, pick: []}
  - post: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
    name: $ns
    pick: []
    body:
      spec:
        matchConstraints:
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $ns}}
          resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale]}]
        validations:
        - expression: "false"
          messageExpression: "[has(object.metadata.labels), has(object.metadata.managedFields), has(oldObject.metadata.managedFields)].map(x, string(x)).join(' ')"
  - {post: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings, body: {spec: {policyName: $ns, validationActions: [Deny]}}, name: $ns, pick: []}
  - {merge: "/apis/apps/v1/namespaces/$ns/deployments/a/scale?dryRun=All", body: {metadata: {labels: {a: b}}, spec: {replicas: 2}}, until: 422}
