vars:
  svcs: /api/v1/namespaces/$ns/services
  dry: /api/v1/namespaces/$ns/services?dryRun=All
  eps: /api/v1/namespaces/$ns/endpoints
  slices: /apis/discovery.k8s.io/v1/namespaces/$ns/endpointslices
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  svc: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {selector: {app: a}, ports: [{port: 80}]}}
  lb: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  ep: {apiVersion: v1, kind: Endpoints, metadata: {name: a}, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
  slice: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}], ports: [{port: 80}]}

scenarios:
- name: a Service's name is a DNS-1035 label
  steps:
  - {post: $svcs, body: $svc, name: 1a}
  - {post: $svcs, body: $svc, name: a.b}
  - {post: $svcs, body: $svc, name: $repeat(a*64)}
  - {post: $svcs, body: $svc, set: {metadata: {generateName: 1-}}, pick: [reason, details.causes.*.field]}
  - {post: $svcs, body: $svc, set: {spec: null}}

- name: ports need names, numbers and protocols
  steps:
  - {post: $svcs, body: $svc, set: {spec.ports: [{port: 80}, {port: 81}]}}
  - {post: $svcs, body: $svc, set: {spec.ports: [{name: a, port: 80}, {name: a, port: 80}]}}
  - {post: $svcs, body: $svc, set: {spec.ports: [{name: A_, port: 0, protocol: tcp, appProtocol: "a b"}]}}
  - {post: $svcs, body: $svc, set: {spec.ports: [{port: 70000, targetPort: "80"}]}}
  - {post: $svcs, body: $svc, set: {spec.ports: [{port: 80, targetPort: a--very-long-port-name-}]}}
  - {post: $svcs, body: $svc, set: {spec.ports: [{port: 80, targetPort: -1, nodePort: 30001, appProtocol: ""}]}}
  - {post: $svcs, body: $svc, set: {spec.ports: [{name: a, port: 53, targetPort: ""}, {name: b, port: 53, protocol: UDP, targetPort: dns}]}}

- name: unknown enumerations of a Service
  steps:
  - {post: $svcs, body: $svc, set: {spec.type: Nope}}
  - {post: $svcs, body: $svc, set: {spec.sessionAffinity: Nope, spec.internalTrafficPolicy: Nope, spec.trafficDistribution: Nope}}
  - {post: $svcs, body: $lb, set: {spec.externalTrafficPolicy: Nope}}
  - {post: $svcs, body: $svc, set: {spec.ipFamilyPolicy: Nope, spec.ipFamilies: [IPv5]}}
  - {post: $svcs, body: $svc, set: {spec.internalTrafficPolicy: "", spec.trafficDistribution: ""}}
  - {post: $svcs, body: $svc, set: {spec.selector: {"a b": "c d"}}}

- name: session affinity
  steps:
  - {post: $svcs, body: $svc, set: {spec.sessionAffinity: ClientIP, spec.sessionAffinityConfig: {clientIP: {timeoutSeconds: 0}}}}
  - {post: $svcs, body: $svc, set: {spec.sessionAffinity: ClientIP, spec.sessionAffinityConfig: {clientIP: {timeoutSeconds: 86401}}}}
  - {post: $svcs, body: $svc, set: {spec.sessionAffinity: ClientIP, spec.sessionAffinityConfig: {}}}
  - {merge: $svcs/a, body: {spec: {sessionAffinity: None}}}

- name: the cluster IP is kept and cannot change
  steps:
  - {post: $svcs, body: $svc}
  - {put: $svcs/a, body: $svc}
  - {merge: $svcs/a, body: {spec: {clusterIP: 10.96.0.77}}}
  - {merge: $svcs/a, body: {spec: {clusterIP: None}}}
  - {merge: $svcs/a, body: {spec: {clusterIP: null}}}
  - {merge: $svcs/a, body: {spec: {clusterIPs: null, ipFamilies: null, ipFamilyPolicy: null}}}
  - {merge: $svcs/a, body: {spec: {clusterIPs: [10.96.0.78]}}}
  - {merge: $svcs/a, body: {spec: {ipFamilies: [IPv6]}}}

- name: a headless Service stays headless
  steps:
  - {post: $svcs, body: $svc, set: {spec.clusterIP: None}}
  - {put: $svcs/a, body: $svc}
  - {merge: $svcs/a, body: {spec: {clusterIP: 10.96.0.79}}}
  - {merge: $svcs/a, body: {spec: {type: NodePort}}}
  - {merge: $svcs/a, body: {spec: {selector: null}}}
  - {merge: $svcs/a, body: {spec: {ipFamilyPolicy: RequireDualStack}}}
  - {merge: $svcs/a, body: {spec: {ipFamilyPolicy: SingleStack}}}
  - {merge: $svcs/a, body: {spec: {ipFamilies: [IPv6]}}}
  - {post: $svcs, body: $lb, name: b, set: {spec.clusterIP: None}}

- name: a requested cluster IP must be valid and free
  steps:
  - {post: $svcs, body: $svc, save: a, pick: [spec]}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: $a.spec.clusterIP}}
  - {post: $dry, body: $svc, name: b, set: {spec.clusterIP: $a.spec.clusterIP}}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: 192.0.2.1}}
  - {post: $dry, body: $svc, name: b, set: {spec.clusterIP: 192.0.2.1}}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: nope}}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: 10.96.0.0}}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: 10.96.255.255}}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIPs: [10.96.0.9]}}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: 10.96.0.8, spec.clusterIPs: [10.96.0.9]}}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: None, spec.clusterIPs: [None, 10.96.0.9, 10.96.0.8]}}
  - {delete: $svcs/a}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: $a.spec.clusterIP}}

- name: the cluster has one IP family
  steps:
  - {post: $svcs, body: $svc, set: {spec.ipFamilies: [IPv6]}}
  - {post: $svcs, body: $svc, set: {spec.ipFamilies: [IPv4, IPv6]}}
  - {post: $svcs, body: $svc, set: {spec.ipFamilies: [IPv4, IPv4]}}
  - {post: $svcs, body: $svc, set: {spec.ipFamilies: [IPv4, IPv6], spec.ipFamilyPolicy: PreferDualStack}}
  - {post: $svcs, body: $svc, set: {spec.ipFamilyPolicy: RequireDualStack}}
  - {post: $svcs, body: $svc, set: {spec.clusterIP: "2001:db8::1"}}
  - {post: $svcs, body: $svc, set: {spec.ipFamilyPolicy: PreferDualStack}}
  - {merge: $svcs/a, body: {spec: {ipFamilyPolicy: RequireDualStack}}}
  - {merge: $svcs/a, body: {spec: {ipFamilyPolicy: SingleStack}}}
  - {post: $svcs, body: $svc, name: b, set: {spec: {clusterIP: None, ipFamilies: [IPv6], ipFamilyPolicy: SingleStack}}}
  - {post: $svcs, body: $svc, name: c, set: {spec.clusterIP: None, spec.ipFamilyPolicy: RequireDualStack}}

- name: node ports are allocated, kept and refused
  steps:
  - {post: $svcs, body: $svc, set: {spec.type: NodePort}, save: a}
  - {put: $svcs/a, body: $svc, set: {spec.type: NodePort}}
  - {post: $svcs, body: $svc, name: b, set: {spec.type: NodePort, spec.ports.0.nodePort: $a.spec.ports.0.nodePort}}
  - {post: $svcs, body: $svc, name: b, set: {spec.type: NodePort, spec.ports.0.nodePort: 80}}
  - {post: $svcs, body: $svc, name: b, set: {spec.type: NodePort, spec.ports.0.nodePort: -1}}
  - {merge: $svcs/a, body: {spec: {ports: [{port: 80, nodePort: 40000}]}}}
  - {merge: $svcs/a, body: {spec: {ports: [{name: x, port: 80}, {name: z, port: 81}]}}}
  - {post: $svcs, body: $svc, name: b, set: {spec.type: NodePort, spec.ports.0.nodePort: $a.spec.ports.0.nodePort}}

- name: ports of one number share a node port
  steps:
  - {post: $svcs, body: $svc, set: {spec.type: NodePort, spec.ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}]}, save: a}
  - {merge: $svcs/a, body: {spec: {ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}, {name: c, port: 54}]}}}
  - {merge: $svcs/a, body: {spec: {ports: [{name: a, port: 53, nodePort: $a.spec.ports.0.nodePort}, {name: b, port: 54, nodePort: $a.spec.ports.0.nodePort}]}}}
  - {post: $svcs, body: $svc, name: b, set: {spec.type: NodePort, spec.ports: [{name: a, port: 1, nodePort: 30071}, {name: b, port: 2, nodePort: 30071}]}}
  - {post: $svcs, body: $svc, name: b, set: {spec.type: NodePort, spec.ports: [{name: a, port: 1, nodePort: 30072}, {name: b, port: 1, nodePort: 30072}]}}

- name: a change of type drops and allocates
  steps:
  - {post: $svcs, body: $svc, pick: []}
  - {merge: $svcs/a, body: {spec: {type: NodePort}}}
  - {merge: $svcs/a, body: {spec: {type: LoadBalancer, externalTrafficPolicy: Local, loadBalancerClass: example.com/lb}}}
  - {merge: $svcs/a/status, body: {status: {loadBalancer: {ingress: [{hostname: lb.example.com}]}}}, pick: [status]}
  - {merge: $svcs/a, body: {spec: {type: ClusterIP}}}
  - {merge: $svcs/a, body: {spec: {type: ExternalName, externalName: db.example.com}}}
  - {merge: $svcs/a, body: {spec: {type: NodePort}}}
  - {merge: $svcs/a, body: {spec: {type: ExternalName}}}
  - {merge: $svcs/a, body: {spec: {type: ClusterIP, clusterIP: None, externalName: null}}}

- name: a load balancer's own fields
  steps:
  - {post: $svcs, body: $svc, set: {spec.loadBalancerClass: a, spec.allocateLoadBalancerNodePorts: true, spec.loadBalancerSourceRanges: [192.0.2.0/24], spec.healthCheckNodePort: 30073, spec.externalTrafficPolicy: Local}}
  - {post: $svcs, body: $lb, set: {spec.loadBalancerClass: "a b", spec.loadBalancerSourceRanges: [nope, " 192.0.2.0/24 "]}}
  - {post: $svcs, body: $lb, set: {metadata.annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "nope, 192.0.2.0/24"}}}
  - {post: $svcs, body: $lb, set: {spec.externalTrafficPolicy: Local, spec.healthCheckNodePort: 80}}
  - {post: $svcs, body: $lb, set: {spec.externalTrafficPolicy: Local, spec.loadBalancerClass: a}}
  - {merge: $svcs/a, body: {spec: {loadBalancerClass: b, healthCheckNodePort: 30074}}}
  - {merge: $svcs/a, body: {spec: {healthCheckNodePort: null}}}
  - {merge: $svcs/a, body: {spec: {externalTrafficPolicy: Cluster}}}
  - {merge: $svcs/a, body: {spec: {allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}}}
  - {merge: $svcs/a, body: {spec: {allocateLoadBalancerNodePorts: true}}}

- name: ExternalName Services
  steps:
  - {post: $svcs, body: $svc, set: {spec: {type: ExternalName, externalName: A_b}}}
  - {post: $svcs, body: $svc, set: {spec: {type: ExternalName, externalName: a, clusterIP: 10.96.0.9, ipFamilies: [IPv4], ipFamilyPolicy: SingleStack}}}
  - {post: $svcs, body: $svc, set: {spec: {type: ExternalName, externalName: a., internalTrafficPolicy: Local, externalIPs: [192.0.2.1], ports: [{port: 1, nodePort: 30075}]}}}
  - {get: $svcs/a}
  - {delete: $svcs/a}

- name: external IPs
  steps:
  - {post: $svcs, body: $svc, set: {spec.externalIPs: [nope, 0.0.0.0, 127.0.0.1, 169.254.0.1, 224.0.0.1, ""]}}
  - {post: $svcs, body: $svc, set: {spec.externalIPs: [192.0.2.1, 192.000.002.002, "2001:DB8::1", "::ffff:192.0.2.3"]}}
  - {merge: $svcs/a, body: {spec: {externalIPs: null}}}

- name: warnings on a Service
  steps:
  - {post: $svcs, body: $svc, set: {metadata.annotations: {service.kubernetes.io/topology-aware-hints: auto}, spec.externalName: a}, pick: []}
  - {merge: $svcs/a, body: {metadata: {annotations: {service.kubernetes.io/topology-mode: other}}}}
  - {post: $svcs, body: $svc, name: b, set: {spec.clusterIP: None, spec.externalIPs: [192.0.2.1], spec.loadBalancerIP: 192.0.2.2, spec.sessionAffinity: ClientIP}, pick: []}
  - {post: $svcs, body: $lb, name: c, set: {spec.loadBalancerIP: 192.0.02.2, spec.loadBalancerSourceRanges: [192.0.2.1/24, 192.0.02.0/24, "2001:DB8::/64", " 192.0.2.0/24"]}, pick: []}
  - {post: $svcs, body: $svc, name: d, set: {spec.trafficDistribution: PreferClose}, pick: [spec]}

- name: a Service's status
  steps:
  - {post: $svcs, body: $lb, set: {status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}, pick: [status]}
  - {merge: $svcs/a/status, body: {status: {loadBalancer: {ingress: [{ip: nope}, {hostname: 192.0.2.1}, {hostname: A_, ipMode: VIP}, {ip: 192.0.2.1, ipMode: Nope}]}}}}
  - {merge: $svcs/a/status, body: {spec: {sessionAffinity: ClientIP}, metadata: {labels: {a: b}}, status: {loadBalancer: {ingress: [{ip: 192.0.02.1, ports: [{port: 1}]}]}, conditions: [{type: "a b"}]}}}
  - {merge: $svcs/a, body: {status: null}, pick: [status]}
  - {post: $svcs, body: $svc, name: b, pick: []}
  - {merge: $svcs/b/status, body: {status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}}

- name: a dry run allocates nothing
  steps:
  - {post: $dry, body: $lb, set: {spec.externalTrafficPolicy: Local}}
  - {post: $dry, body: $lb, set: {spec.ports: [{name: a, port: 1}, {name: b, port: 2}]}}
  - {post: $dry, body: $lb, set: {spec.ports.0.nodePort: 80}}
  - {post: $svcs, body: $svc, pick: []}
  - {merge: "$svcs/a?dryRun=All", body: {spec: {type: NodePort}}}
  - {get: $svcs/a}

- name: a Service's IPAddress and Endpoints go with it
  steps:
  - {put: $svcs/a, body: $svc, save: a}
  - {post: $eps, body: $ep, pick: []}
  - {get: /apis/networking.k8s.io/v1/ipaddresses/$a.spec.clusterIP}
  - {get: /apis/networking.k8s.io/v1/ipaddresses/$a.spec.clusterIP, accept: $table, pick: [rows.*.cells]}
  - {delete: $svcs/a, pick: [kind]}
  - {get: $eps/a}
  - {get: /apis/networking.k8s.io/v1/ipaddresses/$a.spec.clusterIP}

- name: Services as a table, by field and deleted together
  steps:
  - {post: $svcs, body: $svc, set: {spec.externalIPs: [192.0.2.1, 192.0.2.2], spec.selector: {b: c, a: d}}, pick: [spec]}
  - {post: $svcs, body: $lb, name: b, pick: [spec]}
  - {post: $svcs, body: $lb, name: c, set: {spec.externalIPs: [192.0.2.9]}, pick: [spec]}
  - {merge: $svcs/c/status, body: {status: {loadBalancer: {ingress: [{hostname: lb.example.com}, {ip: 192.0.2.3}]}}}, pick: []}
  - {post: $svcs, body: $svc, name: d, set: {spec: {type: ExternalName, externalName: db}}, pick: []}
  - {post: $svcs, body: $svc, name: e, set: {spec: {clusterIP: None}}, pick: []}
  - {get: $svcs, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {get: "$svcs?fieldSelector=spec.type=LoadBalancer", pick: [items.*.metadata.name]}
  - {get: "$svcs?fieldSelector=spec.clusterIP=None", pick: [items.*.metadata.name]}
  - {get: "$svcs?fieldSelector=spec.externalName=db"}
  - {delete: $svcs, pick: [kind, items.*.metadata.name]}

- name: a Service applied on the server
  managedFields: true
  steps:
  - {apply: "$svcs/a?fieldManager=one", body: $svc, set: {spec.type: NodePort}}
  - {apply: "$svcs/a?fieldManager=one", body: $svc, set: {spec.type: NodePort}}
  - {apply: "$svcs/a?fieldManager=one", body: $svc}
  - {strategic: $svcs/a, body: {spec: {ports: [{port: 80, name: a}, {port: 81, name: b}]}}}

- name: Endpoints are checked
  steps:
  - {post: $eps, body: $ep, set: {subsets: [{}, {ports: [{port: 0, protocol: x}, {name: A, port: 1, appProtocol: "a b"}], addresses: [{ip: 192.0.2.1}]}]}}
  - {post: $eps, body: $ep, set: {subsets.0.addresses: [{ip: nope}, {ip: ""}, {ip: 127.0.0.1, hostname: A, nodeName: B}], subsets.0.notReadyAddresses: [{ip: 0.0.0.0}, {ip: "fe80::1"}]}}
  - {post: $eps, body: $ep, set: {subsets.0.addresses: [{ip: 192.0.02.1}, {ip: "2001:DB8::1"}]}}
  - {merge: $eps/a, body: {subsets: [{addresses: [{ip: 192.0.2.1, nodeName: ""}]}]}}
  - {put: $eps/b, body: $ep, name: b, set: {subsets: null}}

- name: Endpoints keep their order and show as a table
  steps:
  - {post: $eps, body: $ep, set: {subsets: [{addresses: [{ip: 192.0.2.9}, {ip: 192.0.2.1}, {ip: 192.0.2.1}], ports: [{name: b, port: 2}, {name: a, port: 1}]}, {addresses: [{ip: 192.0.2.1}], ports: [{name: a, port: 1}]}]}}
  - {post: $eps, body: $ep, name: b, set: {subsets: [{addresses: [{ip: "2001:db8::1"}], ports: [{port: 1}]}, {addresses: [{ip: 192.0.2.1}]}]}, pick: []}
  - {post: $eps, body: $ep, name: c, set: {subsets: [{notReadyAddresses: [{ip: 192.0.2.1}]}]}, pick: []}
  - {post: $eps, body: $ep, name: d, set: {subsets: null}, pick: []}
  - {get: $eps, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {delete: $eps/a}

- name: an EndpointSlice's addresses follow its type
  steps:
  - {post: $slices, body: $slice, set: {addressType: null}}
  - {post: $slices, body: $slice, set: {addressType: IP}}
  - {post: $slices, body: $slice, set: {endpoints.0.addresses: [nope, 127.0.0.1, 0.0.0.0]}}
  - {post: $slices, body: $slice, set: {addressType: IPv6, endpoints.0.addresses: [192.0.2.1, "2001:DB8::1", "::ffff:192.0.2.1", "::1"]}}
  - {post: $slices, body: $slice, set: {addressType: FQDN, endpoints.0.addresses: [a, A.b, ""]}}
  - {post: $slices, body: $slice, set: {addressType: FQDN, endpoints.0.addresses: [a.b.]}}
  - {post: $slices, body: $slice, name: b, set: {endpoints.0.addresses: [192.0.02.1]}}

- name: an EndpointSlice's ports, hints and topology
  steps:
  - {post: $slices, body: $slice, set: {ports: [{port: 0}, {protocol: x}, {name: A, appProtocol: "a b"}]}}
  - {post: $slices, body: $slice, set: {endpoints.0.hostname: A, endpoints.0.nodeName: B, endpoints.0.hints: {forZones: [{name: "a b"}, {name: a}, {name: a}], forNodes: [{name: A}]}}}
  - {post: $slices, body: $slice, set: {endpoints.0.deprecatedTopology: {kubernetes.io/hostname: node, topology.kubernetes.io/zone: z, a: b}, ports: [{port: 70000}]}}
  - {merge: $slices/a, body: {endpoints: [{addresses: [192.0.2.2], zone: z, conditions: {ready: false}}]}}
  - {merge: $slices/a, body: {metadata: {annotations: {a: b}}}, pick: [metadata]}
  - {merge: $slices/a, body: {metadata: {finalizers: [nope]}}, pick: [metadata, message]}

- name: EndpointSlices as a table
  steps:
  - {post: $slices, body: $slice, set: {ports: [{name: a}, {}, {name: c, port: 3}, {name: d, port: 4}], endpoints: [{addresses: [192.0.2.1, 192.0.2.2]}, {addresses: [192.0.2.3, 192.0.2.4]}]}, pick: []}
  - {post: $slices, body: $slice, name: b, set: {ports: [], endpoints: []}}
  - {get: $slices/b}
  - {get: $slices, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
