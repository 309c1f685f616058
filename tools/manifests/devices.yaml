apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: $ns}
spec:
  selectors: [{cel: {expression: "true"}}]
  config: [{opaque: {driver: a.example.com, parameters: {a: 1}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: a}
spec:
  devices:
    requests:
    - {name: a, exactly: {deviceClassName: a}}
    - {name: b, firstAvailable: [{name: c, deviceClassName: a, allocationMode: All}]}
    constraints: [{requests: [a, b/c], matchAttribute: example.com/numa}]
    config: [{requests: [a], opaque: {driver: a.example.com, parameters: {a: 1}}}]
status:
  allocation:
    devices:
      results: [{request: a, driver: a, pool: a, device: a}]
  reservedFor: [{resource: pods, name: a, uid: a}]
  devices: [{driver: a, pool: a, device: a, networkData: {interfaceName: a, ips: [192.0.2.1/24]}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: a}
spec: {metadata: {labels: {a: a}}, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: $ns}
spec:
  driver: a.example.com
  pool: {name: a/b, generation: 1, resourceSliceCount: 1}
  nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}
  devices:
  - name: a
    attributes: {model: {string: a}, example.com/driver: {version: 1.2.3}}
    capacity: {memory: {value: 1Gi}}
