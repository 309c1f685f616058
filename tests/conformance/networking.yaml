vars:
  ings: /apis/networking.k8s.io/v1/namespaces/$ns/ingresses
  classes: /apis/networking.k8s.io/v1/ingressclasses
  policies: /apis/networking.k8s.io/v1/namespaces/$ns/networkpolicies
  cidrs: /apis/networking.k8s.io/v1/servicecidrs
  ips: /apis/networking.k8s.io/v1/ipaddresses?dryRun=All
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  backend: {service: {name: s, port: {number: 80}}}
  ing: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, spec: {rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: $backend}]}}]}}
  class: {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: $ns}, spec: {controller: example.com/ingress}}
  policy: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {podSelector: {matchLabels: {app: a}}}}
  cidr: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: $ns}, spec: {cidrs: ["2001:db8:1::/112"]}}
  ip: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 192.0.2.1}, spec: {parentRef: {resource: services, name: a}}}

scenarios:
- name: an Ingress needs a rule or a default backend
  steps:
  - {post: $ings, body: $ing, set: {spec: {}}}
  - {post: $ings, body: $ing, set: {spec: {ingressClassName: A, tls: [{hosts: [a]}]}}}
  - {post: $ings, body: $ing, set: {spec.rules: [{http: {}}, {}]}}
  - {post: $ings, body: $ing, set: {spec: {defaultBackend: $backend}}}
  - {merge: $ings/a, body: {spec: {defaultBackend: null}}}

- name: the hosts of an Ingress
  steps:
  - {post: $ings, body: $ing, set: {spec.rules: [{host: 192.0.2.1}, {host: "a:80"}, {host: "*"}, {host: "a.*.b"}, {host: "*.A"}]}}
  - {post: $ings, body: $ing, set: {spec.tls: [{hosts: ["", "*", A], secretName: A_}]}}
  - {post: $ings, body: $ing, set: {spec.rules.0.host: "*.example.com", spec.rules.0.http.paths.0.path: nope}}
  - {post: $ings, body: $ing, set: {spec.rules.0.host: "*.example.com", spec.tls: [{}]}}

- name: the paths of an Ingress
  steps:
  - {post: $ings, body: $ing, set: {spec.rules.0.http.paths: [{backend: {}}, {pathType: Nope, backend: $backend}, {pathType: Exact, backend: $backend}]}}
  - {post: $ings, body: $ing, set: {spec.rules.0.http.paths.0.path: "a//b/./c/../%2f%2F/.."}}
  - {post: $ings, body: $ing, set: {spec.rules.0.http.paths.0: {path: a, pathType: ImplementationSpecific, backend: $backend}}}
  - {post: $ings, body: $ing, set: {spec.rules.0.http.paths.0: {pathType: ImplementationSpecific, backend: $backend}}}

- name: the backends of an Ingress
  steps:
  - {post: $ings, body: $ing, set: {spec.defaultBackend: {}}}
  - {post: $ings, body: $ing, set: {spec.defaultBackend: {service: {}}}}
  - {post: $ings, body: $ing, set: {spec.defaultBackend: {service: {name: 1a, port: {name: a, number: 1}}}}}
  - {post: $ings, body: $ing, set: {spec.defaultBackend: {service: {name: a, port: {name: A_}}}}}
  - {post: $ings, body: $ing, set: {spec.defaultBackend: {service: {name: a, port: {number: 70000}}}}}
  - {post: $ings, body: $ing, set: {spec.defaultBackend: {service: {name: a}, resource: {kind: A, name: a}}}}
  - {post: $ings, body: $ing, set: {spec.defaultBackend: {resource: {apiGroup: A_, name: a/b}}}}
  - {post: $ings, body: $ing, set: {spec.defaultBackend: {resource: {kind: Bucket, name: a}}}}

- name: the class of an Ingress
  steps:
  - {post: $ings, body: $ing, set: {metadata.annotations: {kubernetes.io/ingress.class: a}, spec.ingressClassName: b}}
  - {post: $ings, body: $ing, set: {spec.ingressClassName: ""}}
  - {post: $ings, body: $ing, set: {metadata.annotations: {kubernetes.io/ingress.class: a}, spec.ingressClassName: a}}
  - {merge: $ings/a, body: {spec: {ingressClassName: b}}}
  - {merge: $ings/a, body: {spec: {ingressClassName: null}}, pick: [metadata]}

- name: Ingresses as a table, and their status
  steps:
  - {post: $ings, body: $ing, set: {spec.rules: [{host: a}, {}, {host: b}, {host: c}, {host: d}], spec.tls: [{}], spec.ingressClassName: x}, pick: []}
  - {post: $ings, body: $ing, name: b, set: {spec.rules: [{}]}, pick: []}
  - {merge: $ings/a/status, body: {status: {loadBalancer: {ingress: [{ip: nope}, {hostname: 192.0.2.1}, {hostname: A}]}}}}
  - {merge: $ings/a/status, body: {spec: {tls: null}, status: {loadBalancer: {ingress: [{hostname: lb.example.com}, {ip: 192.0.02.1, ports: [{port: 1}]}]}}}}
  - {get: $ings, accept: $table, pick: [rows.*.cells]}
  - {delete: $ings/a}

- name: an IngressClass names its controller for good
  steps:
  - {post: $classes, body: $class, set: {spec: {}}}
  - {post: $classes, body: $class, set: {spec.controller: nginx}}
  - {post: $classes, body: $class, set: {spec.controller: "A_/a b"}}
  - {post: $classes, body: $class, set: {spec.controller: a/$repeat(a*250)}}
  - {post: $classes, body: $class}
  - {merge: $classes/$ns, body: {spec: {controller: example.com/other}}}
  - {get: $classes/$ns, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: the parameters of an IngressClass
  steps:
  - {post: $classes, body: $class, set: {spec.parameters: {}}}
  - {post: $classes, body: $class, set: {spec.parameters: {kind: A, name: a, scope: Nope}}}
  - {post: $classes, body: $class, set: {spec.parameters: {kind: A, name: a, scope: Namespace}}}
  - {post: $classes, body: $class, set: {spec.parameters: {kind: A, name: a, scope: Namespace, namespace: A}}}
  - {post: $classes, body: $class, set: {spec.parameters: {kind: A, name: a, namespace: a}}}
  - {post: $classes, body: $class, set: {spec.parameters: {apiGroup: example.com, kind: A, name: a}}}
  - {get: $classes/$ns, accept: $table, pick: [rows.*.cells]}
  - {merge: $classes/$ns, body: {spec: {parameters: null}}}

- name: the ports of a NetworkPolicy
  steps:
  - {post: $policies, body: $policy, set: {spec.ingress: [{ports: [{protocol: x}, {port: 0}, {port: A_}, {endPort: 1}, {port: a, endPort: 2}, {port: 5, endPort: 4}, {port: 5, endPort: 70000}]}]}}
  - {post: $policies, body: $policy, set: {spec.ingress: [{ports: [{}, {port: http}, {port: 1, endPort: 1, protocol: SCTP}]}, {}]}}

- name: the peers of a NetworkPolicy
  steps:
  - {post: $policies, body: $policy, set: {spec.egress: [{to: [{ipBlock: {}}, {ipBlock: {cidr: nope}}, {ipBlock: {cidr: 192.0.2.0/24}, podSelector: {}}]}]}}
  - {post: $policies, body: $policy, set: {spec.egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/24, "2001:db8::/64", nope, 198.51.100.0/25]}}]}]}}
  - {post: $policies, body: $policy, set: {spec.egress: [{to: [{namespaceSelector: {matchLabels: {a: "b c"}}, podSelector: {matchExpressions: [{key: a, operator: In}]}}]}]}}
  - {post: $policies, body: $policy, set: {spec.egress: [{to: [{ipBlock: {cidr: 192.0.2.1/24, except: [192.0.02.0/25]}}, {podSelector: {}, namespaceSelector: {}}]}]}}

- name: the types of a NetworkPolicy
  steps:
  - {post: $policies, body: $policy, set: {spec.policyTypes: [Nope]}}
  - {post: $policies, body: $policy, set: {spec.policyTypes: [Ingress, Egress, Ingress]}}
  - {post: $policies, body: $policy, set: {spec.egress: []}}
  - {merge: $policies/a, body: {spec: {egress: [{}]}}}
  - {post: $policies, body: $policy, name: b, set: {spec: null}}
  - {post: $policies, body: $policy, name: c, set: {spec.podSelector.matchExpressions: [{key: b, operator: NotIn, values: [z, x]}, {key: c, operator: DoesNotExist}]}, pick: []}
  - {get: $policies, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: a ServiceCIDR is canonical and nearly immutable
  steps:
  - {post: $cidrs, body: $cidr, set: {spec: {}}}
  - {post: $cidrs, body: $cidr, set: {spec.cidrs: [192.0.2.1/24, "2001:DB8::/64"]}}
  - {post: $cidrs, body: $cidr, set: {spec.cidrs: [192.0.2.0/24, 198.51.100.0/24]}}
  - {post: $cidrs, body: $cidr, set: {spec.cidrs: [nope, 192.0.02.0/24]}}
  - {post: $cidrs, body: $cidr, set: {spec.cidrs: [a, b, c]}}
  - {post: $cidrs, body: $cidr}
  - {merge: $cidrs/$ns, body: {spec: {cidrs: ["2001:db8:2::/112"]}}}
  - {merge: $cidrs/$ns, body: {spec: {cidrs: ["2001:db8:1::/112", nope]}}}
  - {merge: "$cidrs/$ns?dryRun=All", body: {spec: {cidrs: ["2001:db8:1::/112", 192.0.2.0/24]}}}
  - {get: $cidrs/$ns, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: an IPAddress is named by its address
  steps:
  - {post: $ips, body: $ip}
  - {post: $ips, body: $ip, name: nope}
  - {post: $ips, body: $ip, name: "2001:db8:0::1"}
  - {post: $ips, body: $ip, set: {spec: {}}}
  - {post: $ips, body: $ip, set: {spec.parentRef: {group: A_, namespace: a/b}}}
