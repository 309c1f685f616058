apiVersion: v1
kind: Pod
metadata: {name: containers, labels: {app: a}}
spec:
  restartPolicy: OnFailure
  activeDeadlineSeconds: 100
  nodeName: n1
  volumes: [{name: a}, {name: b, persistentVolumeClaim: {claimName: b}}]
  resourceClaims: [{name: a, resourceClaimName: a}]
  initContainers:
  - {name: setup, image: "setup:1", resources: {limits: {cpu: 1}}}
  - {name: side, image: side, restartPolicy: Always, startupProbe: {grpc: {port: 80}}, resources: {limits: {cpu: 1}}}
  containers:
  - name: a
    image: example.com:5000/a/b:latest
    ports: [{name: http, containerPort: 80, hostPort: 80}, {containerPort: 53, protocol: UDP}]
    env:
    - {name: A, value: a}
    - {name: B, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a']"}}}
    - {name: C, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
    - {name: D, valueFrom: {secretKeyRef: {name: a, key: a}}}
    envFrom: [{prefix: A_, configMapRef: {name: a}}]
    volumeMounts: [{name: a, mountPath: /a, subPath: a, readOnly: true, recursiveReadOnly: Enabled}]
    volumeDevices: [{name: b, devicePath: /dev/b}]
    resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {cpu: 1, hugepages-2Mi: 2Mi, example.com/a: 1}, claims: [{name: a}]}
    resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
    livenessProbe: {httpGet: {port: http, httpHeaders: [{name: A, value: a}]}}
    readinessProbe: {exec: {command: [a]}}
    lifecycle: {preStop: {sleep: {seconds: 3}}, postStart: {httpGet: {port: 80}}}
status:
  phase: Running
  podIPs: [{ip: 192.0.2.1}, {ip: "2001:db8::1"}]
  hostIP: 192.0.2.2
  hostIPs: [{ip: 192.0.2.2}]
  conditions: [{type: Ready, status: "True", observedGeneration: 1}]
  resourceClaimStatuses: [{name: a, resourceClaimName: a}]
  initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 0}}}, {name: side, state: {terminated: {exitCode: 0}}}]
  containerStatuses: [{name: a, ready: true, state: {running: {}}, resources: {}, user: {linux: {uid: 1, gid: 1}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: placement, labels: {app: a, b: b}}
spec:
  containers: [{name: a, image: a}]
  schedulingGates: [{name: example.com/a}]
  readinessGates: [{conditionType: example.com/a}]
  nodeSelector: {beta.kubernetes.io/os: linux}
  tolerations: [{key: a, operator: Equal, value: a, effect: NoExecute, tolerationSeconds: 1}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: node-role.kubernetes.io/master, operator: In, values: [a]}]
          matchFields: [{key: metadata.name, operator: In, values: [a]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: a, operator: Gt, values: ["1"]}]}}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        podAffinityTerm: {topologyKey: a, namespaces: [a], labelSelector: {matchLabels: {a: a}}, matchLabelKeys: [b], mismatchLabelKeys: [app]}
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {matchLabels: {a: a}}, matchLabelKeys: [b]}
  dnsConfig: {nameservers: [192.0.2.1], searches: [a.b], options: [{name: a}]}
  hostAliases: [{ip: 192.0.2.1, hostnames: [a]}]
  imagePullSecrets: [{name: a}]
---
apiVersion: v1
kind: Pod
metadata:
  name: security
  annotations:
    container.apparmor.security.beta.kubernetes.io/a: localhost/a
    container.apparmor.security.beta.kubernetes.io/b: runtime/default
    seccomp.security.alpha.kubernetes.io/pod: runtime/default
    container.seccomp.security.alpha.kubernetes.io/b: localhost/a
    controller.kubernetes.io/pod-deletion-cost: "1"
spec:
  os: {name: linux}
  hostUsers: false
  securityContext: {runAsUser: 1, supplementalGroups: [1], seccompProfile: {type: RuntimeDefault}, sysctls: [{name: net.a, value: a}, {name: kernel.shmmax, value: a}]}
  containers:
  - name: a
    image: a
    securityContext:
      allowPrivilegeEscalation: false
      capabilities: {add: [NET_ADMIN], drop: [CAP_SYS_ADMIN]}
      procMount: Unmasked
      appArmorProfile: {type: Localhost, localhostProfile: a}
      seccompProfile: {type: Localhost, localhostProfile: a}
  - {name: b, image: b, securityContext: {privileged: true}}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext: {windowsOptions: {hostProcess: true, runAsUserName: 'a\b'}}
  containers: [{name: a, image: a, ports: [{containerPort: 80}], securityContext: {windowsOptions: {gmsaCredentialSpecName: a}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: pod-level}
spec:
  resources: {limits: {cpu: 2, memory: 1Gi}}
  initContainers: [{name: b, image: a, resources: {requests: {cpu: 1}}}]
  containers: [{name: a, image: a, resources: {requests: {cpu: 100m}, limits: {memory: 3Mi, hugepages-2Mi: 2Mi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: files}
spec:
  serviceAccountName: a
  containers: [{name: a, image: a, volumeMounts: [{name: a, mountPath: /a}, {name: d, mountPath: /d}]}]
  volumes:
  - {name: a, secret: {secretName: a, items: [{key: a, path: a}]}}
  - {name: b, configMap: {name: a, items: [{key: a, path: a}, {key: a, path: a/b}]}}
  - {name: c, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.labels}}, {path: b, resourceFieldRef: {containerName: a, resource: limits.cpu}}]}}
  - name: d
    projected:
      sources:
      - secret: {name: a, items: [{key: a, path: a}]}
      - configMap: {name: a, items: [{key: a, path: b}]}
      - downwardAPI: {items: [{path: c, fieldRef: {fieldPath: metadata.name}}]}
      - serviceAccountToken: {path: d}
  - {name: e, hostPath: {path: /a}}
  - {name: f, emptyDir: {sizeLimit: 1Gi}}
  - {name: g, ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: a}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
  - {name: h, csi: {driver: a, nodePublishSecretRef: {name: a}}}
---
apiVersion: v1
kind: Pod
metadata: {name: vendors}
spec:
  containers: [{name: a, image: a}]
  volumes:
  - {name: a, nfs: {server: a, path: /a}}
  - {name: b, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 1, initiatorName: eui.0123456789abcdef}}
  - {name: c, gitRepo: {repository: a, directory: a}}
  - {name: d, gcePersistentDisk: {pdName: a, partition: 1}}
  - {name: e, flocker: {datasetName: a}}
  - {name: f, rbd: {monitors: [a], image: a}}
  - {name: g, quobyte: {registry: "a:1", volume: a}}
  - {name: h, fc: {targetWWNs: [a], lun: 1}}
  - {name: i, flexVolume: {driver: a, options: {a: a}}}
  - {name: j, azureDisk: {diskName: a, diskURI: /subscriptions/a, kind: Managed}}
  - {name: k, storageos: {volumeName: a, secretRef: {name: a}}}
  - {name: l, scaleIO: {gateway: a, system: a, volumeName: a}}
  - {name: m, cinder: {volumeID: a}}
---
apiVersion: v1
kind: Node
metadata: {name: $ns, labels: {node-role.kubernetes.io/a: ""}}
spec: {podCIDRs: [192.0.2.0/24], providerID: a, taints: [{key: a, value: a, effect: NoSchedule}]}
status:
  capacity: {cpu: 1, pods: 1, hugepages-2Mi: 2Mi}
  addresses: [{type: InternalIP, address: 192.0.2.1}]
  conditions: [{type: Ready, status: "True"}]
  nodeInfo: {swap: {capacity: 1}}
---
apiVersion: v1
kind: Namespace
metadata: {name: $ns-a, labels: {a: a}}
spec: {finalizers: [example.com/a]}
status: {phase: Active, conditions: [{type: A, status: "True"}]}
