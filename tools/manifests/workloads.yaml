apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  selector: {matchLabels: {app: a}, matchExpressions: [{key: app, operator: Exists}]}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}}
status: {replicas: 2, readyReplicas: 1, collisionCount: 2}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: a}
spec:
  selector: {matchLabels: {app: a}, matchExpressions: [{key: app, operator: Exists}]}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
status: {replicas: 2, readyReplicas: 1}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: a}
spec:
  selector: {app: a}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
status: {replicas: 2, readyReplicas: 1}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: a}
template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: a}
spec:
  serviceName: a
  selector: {matchLabels: {app: a}, matchExpressions: [{key: app, operator: Exists}]}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
status: {replicas: 2, readyReplicas: 1, collisionCount: 2}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: a, annotations: {deprecated.daemonset.template.generation: "3"}}
spec:
  selector: {matchLabels: {app: a}, matchExpressions: [{key: app, operator: Exists}]}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
status: {numberReady: 1, collisionCount: 2}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: a}
revision: 1
data: {a: a}
---
apiVersion: batch/v1
kind: Job
metadata: {name: plain}
spec:
  suspend: true
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
status: {active: 1, failed: 1, ready: 1, uncountedTerminatedPods: {failed: [a]}, conditions: [{type: Suspended, status: "True"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed}
spec:
  completionMode: Indexed
  completions: 90
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  managedBy: example.com/a
  successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 2}]}
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [1, 2]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
status:
  startTime: "2001-02-01T00:00:00Z"
  completionTime: "2001-03-01T00:00:00Z"
  succeeded: 2
  completedIndexes: "0-1"
  failedIndexes: "80"
  conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}, {type: Failed, status: "False"}, {type: FailureTarget, status: "False"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: a}
spec:
  schedule: "*/5 * * * *"
  timeZone: Etc/UTC
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
status: {active: [{name: a}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: a}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  maxReplicas: 3
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
  - {type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}
  - {type: ContainerResource, containerResource: {name: memory, container: a, target: {type: AverageValue, averageValue: 1Gi}}}
  - {type: Pods, pods: {metric: {name: a, selector: {matchLabels: {a: a}}}, target: {type: AverageValue, averageValue: 1}}}
  - {type: Object, object: {describedObject: {kind: A, name: a}, metric: {name: a}, target: {type: Value, value: 1}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 1, policies: [{type: Pods, value: 1, periodSeconds: 1}]}}
status: {desiredReplicas: 1, currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 1}}}], conditions: [{type: A, status: "True"}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata:
  name: a
  annotations:
    autoscaling.alpha.kubernetes.io/metrics: '[{"type":"Pods","pods":{"metricName":"a","targetAverageValue":"1"}}]'
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 3, targetCPUUtilizationPercentage: 50}
status: {desiredReplicas: 1, currentCPUUtilizationPercentage: 1}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: a}
spec: {minAvailable: 1, selector: {matchLabels: {app: a}, matchExpressions: [{key: app, operator: Exists}]}}
status: {currentHealthy: 1, conditions: [{type: A, status: "True", reason: A, message: a, lastTransitionTime: "2001-01-01T00:00:00Z"}]}
