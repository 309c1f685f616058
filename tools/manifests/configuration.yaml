apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data: {a: a}
binaryData: {b: AAE=}
---
apiVersion: v1
kind: Secret
metadata: {name: a}
type: kubernetes.io/dockerconfigjson
data: {a: AAE=}
stringData: {.dockerconfigjson: "{}"}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: a}
secrets: [{name: a}]
imagePullSecrets: [{name: a}]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: a}
spec: {holderIdentity: a, leaseDurationSeconds: 15, renewTime: "2001-02-03T04:05:06.000007Z"}
---
apiVersion: v1
kind: Event
metadata: {name: a}
involvedObject: {kind: Pod, name: a, namespace: $ns}
source: {component: kubelet}
reason: Pulled
type: Normal
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: a}
eventTime: "2001-02-03T04:05:06.000007Z"
regarding: {kind: Pod, name: a, namespace: $ns}
series: {count: 2, lastObservedTime: "2001-02-03T04:05:07.000000Z"}
action: Sync
reason: Synced
type: Normal
reportingController: example.com/a
reportingInstance: a
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: a}
spec:
  hard: {pods: 1, requests.cpu: 1, limits.cpu: 2}
  scopes: [Terminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [a]}]}
status: {hard: {pods: 1}, used: {pods: 0}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: a}
spec:
  limits:
  - {type: Container, min: {cpu: 100m}, max: {cpu: 2}, default: {cpu: 1}, maxLimitRequestRatio: {cpu: 2}}
  - {type: Pod, max: {memory: 1Gi}}
  - {type: PersistentVolumeClaim, min: {storage: 1Gi}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: $ns}
handler: a
overhead: {podFixed: {cpu: 100m}}
scheduling: {nodeSelector: {a: a}, tolerations: [{key: a, operator: Exists, effect: NoExecute}]}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: $ns}
value: 100
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: $ns}
spec:
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTE1EOENBUUF3RERFS01BZ0dBMVVFQXd3QllUQXFNQVVHQXl0bGNBTWhBRjJiY0Q2aGlwZnhhVGRMUWdSLwovUTlBQ3BCQjRoRUZtbGkvaDJhckEyQjJvQUF3QlFZREsyVndBMEVBWXFHckN4aFJFQ2pIbVErUHBBQTJ5T3BKCnFLa0dWZlU5Q0l0aTZ5c3UxVnlBNGRYV09Yc0FsYzNEVTBwQVVqeDQ2V2RlbllRbndrVkczWXBNUDBMVENRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
  signerName: example.com/a
  usages: [client auth]
  expirationSeconds: 3600
status: {conditions: [{type: Checked, status: "True"}]}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: $ns}
spec:
  priorityLevelConfiguration: {name: a}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: User, user: {name: a}}, {kind: ServiceAccount, serviceAccount: {namespace: a, name: a}}]
    resourceRules: [{verbs: [get], apiGroups: [""], resources: [pods], namespaces: [a]}]
    nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/a/*]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: $ns}
spec: {type: Limited, limited: {lendablePercent: 10, limitResponse: {type: Queue, queuing: {queues: 16}}}}
