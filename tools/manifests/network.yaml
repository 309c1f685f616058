apiVersion: v1
kind: Service
metadata: {name: balanced}
spec:
  type: LoadBalancer
  selector: {app: a}
  ports: [{name: a, port: 80, targetPort: http, appProtocol: http}, {name: b, port: 53, protocol: UDP}]
  externalTrafficPolicy: Local
  externalIPs: [192.0.2.1]
  loadBalancerSourceRanges: [192.0.2.0/24]
  loadBalancerClass: example.com/lb
  sessionAffinity: ClientIP
status:
  loadBalancer: {ingress: [{ip: 192.0.2.2, ports: [{port: 80, protocol: TCP}]}, {hostname: lb.example.com}]}
---
apiVersion: v1
kind: Service
metadata: {name: internal}
spec: {selector: {app: a}, ports: [{port: 80}], ipFamilies: [IPv4]}
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None}
---
apiVersion: v1
kind: Service
metadata: {name: external}
spec: {type: ExternalName, externalName: db.example.com, ports: [{port: 80}]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: a}
subsets:
- addresses: [{ip: 192.0.2.1, hostname: a, nodeName: a, targetRef: {kind: Pod, name: a}}]
  notReadyAddresses: [{ip: "2001:db8::1"}]
  ports: [{name: a, port: 80}, {name: b, port: 53, protocol: UDP}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: a}
addressType: IPv4
endpoints:
- {addresses: [192.0.2.1], hostname: a, nodeName: a, zone: a, hints: {forZones: [{name: a}], forNodes: [{name: a}]}}
ports: [{name: a, port: 80}, {name: b, port: 53, protocol: UDP}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: a}
spec:
  ingressClassName: a
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: a}}
  tls: [{hosts: [a.example.com], secretName: a}]
  rules:
  - host: "*.example.com"
    http: {paths: [{path: /a, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}
status: {loadBalancer: {ingress: [{ip: 192.0.2.2}, {hostname: lb.example.com}]}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: $ns}
spec: {controller: example.com/ingress, parameters: {apiGroup: example.com, kind: A, name: a, scope: Namespace, namespace: a}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a}
spec:
  podSelector: {matchLabels: {app: a}}
  ingress:
  - from: [{podSelector: {}, namespaceSelector: {matchExpressions: [{key: a, operator: In, values: [a]}]}}]
    ports: [{port: 80, endPort: 90}, {port: http}]
  egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/28]}}]}]
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: $ns}
spec: {cidrs: [192.0.2.0/24, "2001:db8::/112"]}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 192.0.2.1}
spec: {parentRef: {group: example.com, resource: gateways, namespace: a, name: a}}
