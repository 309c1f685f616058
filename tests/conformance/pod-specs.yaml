vars:
  pods: /api/v1/namespaces/$ns/pods
  try: /api/v1/namespaces/$ns/pods?dryRun=All
  c: {name: c, image: "app:1"}
  pod: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [$c]}}
  sel: {matchLabels: {app: a}}
  claim: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}

scenarios:
- name: the pull policy follows the tag
  steps:
  - {post: $try, body: $pod, pick: [spec.containers.*.imagePullPolicy], set: {spec.containers: [
      {name: a, image: app}, {name: b, image: "app:latest"}, {name: c, image: "localhost:5000/app"}, {name: d, image: App},
      {name: e, image: "app@sha256:$repeat(a*64)"}, {name: f, image: "app:latest@sha256:$repeat(a*64)"}, {name: g, image: "app:latest@sha256:a"},
      {name: h, image: $repeat(a*64)}, {name: i, image: $repeat(z*247)}, {name: j, image: $repeat(z*248)}, {name: k, image: a/$repeat(z*253)},
      {name: l, image: a/$repeat(z*254)}, {name: m, image: a.b/$repeat(z*255)}, {name: "n", image: a.b/$repeat(z*256)}, {name: o, image: Host/app}, {name: p, image: "app:"}]}}

- name: containers need names and images
  steps:
  - {post: $try, body: $pod, set: {spec.containers: []}}
  - {post: $try, body: $pod, set: {spec: null}}
  - {post: $try, body: $pod, set: {spec.containers: [{}, {}], spec.initContainers: [{}, {}]}}
  - {post: $try, body: $pod, set: {spec.containers: [$c, $c, {name: A_b, image: " x "}], spec.initContainers: [$c]}}

- name: a name that is no DNS label gets a warning
  steps:
  - {post: $try, body: $pod, name: a.b, pick: []}
  - {post: $try, body: $pod, name: $repeat(a*64), pick: []}
  - {post: $try, body: $pod, name: $repeat(a*254)}

- name: a finalizer needs a domain
  steps:
  - {post: $try, body: $pod, set: {metadata.finalizers: [example.com/a, orphan, mine, "a b"]}}
  - {post: $pods, body: $pod, pick: []}
  - {merge: $pods/a, body: {metadata: {finalizers: [mine]}}}
  - {merge: $pods/a/status, body: {metadata: {finalizers: [mine]}}}

- name: only a sidecar keeps its restart policy
  steps:
  - {post: $try, body: $pod, set: {spec.containers.0.restartPolicy: Always, spec.initContainers: [{name: i, image: i, restartPolicy: Never}, {name: s, image: s, restartPolicy: Always}]}, pick: [spec.containers, spec.initContainers]}

- name: only a sidecar among init containers has probes
  steps:
  - {post: $try, body: $pod, set: {spec.initContainers: [{name: i, image: i, readinessProbe: {exec: {command: [a]}}, lifecycle: {preStop: {sleep: {seconds: 1}}}}]}}
  - {post: $try, body: $pod, set: {spec.initContainers: [{name: i, image: i, restartPolicy: Always, readinessProbe: {grpc: {port: 1}}}]}, pick: [spec.initContainers]}

- name: fields behind closed feature gates are dropped
  steps:
  - {post: $try, body: $pod, pick: [spec], set: {spec.hostnameOverride: h, spec.volumes: [{name: i, image: {reference: r}}, {name: e}], spec.containers.0.volumeMounts: [{name: i, mountPath: /i}, {name: e, mountPath: /e}], spec.containers.0.lifecycle: {stopSignal: SIGINT}}}
  - {post: $try, body: $pod, set: {spec.containers.0.env: [{name: A, valueFrom: {fileKeyRef: {volumeName: a, path: a, key: a}}}]}}

- name: probes get their defaults
  steps:
  - {post: $try, body: $pod, pick: [spec.containers], set: {spec.containers.0.livenessProbe: {httpGet: {port: web}}, spec.containers.0.startupProbe: {grpc: {port: 80}, periodSeconds: 0}, spec.containers.0.lifecycle: {postStart: {httpGet: {port: 80}}}}}

- name: a probe has one handler and sane numbers
  steps:
  - {post: $try, body: $pod, set: {spec.containers.0.livenessProbe: {exec: {}, httpGet: {port: 80}, timeoutSeconds: -1, terminationGracePeriodSeconds: 0}}}
  - {post: $try, body: $pod, set: {spec.containers.0.readinessProbe: {httpGet: {port: "", scheme: FTP, httpHeaders: [{name: "a b", value: c}]}, terminationGracePeriodSeconds: 5}}}
  - {post: $try, body: $pod, set: {spec.containers.0.lifecycle: {preStop: {sleep: {seconds: 31}}, postStart: {tcpSocket: {port: 0}}}}}

- name: environment variables have one source
  steps:
  - {post: $try, body: $pod, set: {spec.containers.0.env: [{name: "a=b"}, {}, {name: "1 ok", value: v, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: B, valueFrom: {}}, {name: C, valueFrom: {configMapKeyRef: {key: "a/b"}}}]}}
  - {post: $try, body: $pod, set: {spec.containers.0.envFrom: [{}, {prefix: "=", configMapRef: {}, secretRef: {name: A}}]}}

- name: the downward API knows few fields
  steps:
  - {post: $try, body: $pod, set: {spec.containers.0.env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}, {name: B, valueFrom: {fieldRef: {fieldPath: "spec.nodeName['a']"}}}, {name: C, valueFrom: {fieldRef: {fieldPath: status.x}}}, {name: D, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['a b']"}}}, {name: E, valueFrom: {fieldRef: {fieldPath: spec.host}}}]}}
  - {post: $try, body: $pod, set: {spec.containers.0.env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1Ki}}}, {name: B, valueFrom: {resourceFieldRef: {resource: requests.hugepages-2Mi, divisor: 3}}}, {name: C, valueFrom: {resourceFieldRef: {resource: limits.ephemeral-storage, divisor: 1m}}}, {name: D, valueFrom: {resourceFieldRef: {resource: cpu}}}]}}

- name: repeats get warnings
  steps:
  - {post: $try, body: $pod, pick: [], set: {spec.containers.0.env: [{name: A}, {name: A, value: x}, {name: A, value: "$(A):x"}, {name: A, value: $(A)}, {name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], spec.imagePullSecrets: [{name: s}, {name: s}, {}], spec.hostAliases: [{ip: 192.0.2.1}, {ip: 192.0.2.1}, {ip: 192.0.02.1}]}}

- name: clashing ports get warnings
  steps:
  - {post: $try, body: $pod, pick: [], set: {spec.containers.0.ports: [{containerPort: 80}, {containerPort: 80}, {containerPort: 80, hostPort: 80}, {containerPort: 80, hostPort: 80, hostIP: 192.0.2.1}, {containerPort: 81, hostIP: 192.0.2.1}]}}
  - {post: $try, body: $pod, pick: [], set: {spec.containers: [{name: a, image: a, ports: [{name: web, containerPort: 80}]}, {name: b, image: a, ports: [{name: web, containerPort: 81}]}]}}

- name: deprecated labels and annotations get warnings
  steps:
  - {post: $try, body: $pod, pick: [], set: {spec.nodeSelector: {beta.kubernetes.io/arch: a}, metadata.annotations: {scheduler.alpha.kubernetes.io/critical-pod: "", seccomp.security.alpha.kubernetes.io/pod: unconfined}, spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}]}}
  - {post: $try, body: $pod, pick: [], set: {spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}], spec.containers.0.resources.limits: {memory: 100m}}}

- name: the host's network fixes host ports
  steps:
  - {post: $try, body: $pod, set: {spec.hostNetwork: true, spec.containers.0.ports: [{containerPort: 80}]}, pick: [spec.containers.*.ports, spec.dnsPolicy]}
  - {post: $try, body: $pod, set: {spec.hostNetwork: true, spec.containers.0.ports: [{containerPort: 80, hostPort: 81}]}}
  - {post: $try, body: $pod, set: {spec.hostNetwork: true, spec.hostIPC: true, spec.securityContext.sysctls: [{name: net/core/somaxconn, value: "1"}, {name: kernel.sem, value: "1"}, {name: kernel.shm_next_id, value: "1"}, {name: kernel.msg_next_id, value: "1"}, {name: fs.mqueue.msg_max, value: "1"}]}}

- name: a volume has one source and a mount has a volume
  steps:
  - {post: $try, body: $pod, set: {spec.volumes: [{name: a, emptyDir: {}, configMap: {name: a}}, {name: b}, {name: b}, {name: C, hostPath: {path: /a/../b, type: Pipe}}], spec.containers.0.volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /a}, {name: x}]}}

- name: volumes get their defaults
  steps:
  - {post: $try, body: $pod, pick: [spec.volumes], set: {spec.serviceAccountName: s, spec.volumes: [{name: a}, {name: b, secret: {secretName: s}}, {name: c, hostPath: {path: /a}}, {name: d, projected: {sources: [{serviceAccountToken: {path: t}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}]}}, {name: e, ephemeral: {volumeClaimTemplate: {spec: $claim}}}, {name: f, rbd: {monitors: [m], image: i}}]}}

- name: files stay inside their volume
  steps:
  - {post: $try, body: $pod, set: {spec.volumes: [{name: a, configMap: {name: a, defaultMode: 512, items: [{key: k, path: /abs}, {key: k, path: ../up}, {key: k, path: ..data}, {}]}}]}}
  - {post: $try, body: $pod, set: {spec.volumes: [{name: a}], spec.containers.0.volumeMounts: [{name: a, mountPath: /a, subPath: ../x, subPathExpr: /y, mountPropagation: Bidirectional, recursiveReadOnly: Enabled}]}}

- name: a projected token needs an account and ten minutes
  steps:
  - {post: $try, body: $pod, set: {spec.volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: t, expirationSeconds: 599}}]}}]}}
  - {post: $try, body: $pod, pick: [], set: {spec.volumes: [{name: a, projected: {sources: [{secret: {name: s, items: [{key: k, path: a}]}}, {configMap: {name: m}}, {}, {configMap: {name: m, items: [{key: k, path: a/b}]}}]}}]}}

- name: an ephemeral volume's claim is the pod's own
  steps:
  - {post: $try, body: $pod, set: {spec.volumes: [{name: e, ephemeral: {volumeClaimTemplate: {spec: $claim}}}, {name: p, persistentVolumeClaim: {claimName: a-e}}]}}
  - {post: $try, body: $pod, set: {spec.volumes: [{name: e, ephemeral: {volumeClaimTemplate: {metadata: {name: x}, spec: {}}}}, {name: f, ephemeral: {}}]}}

- name: a device needs a claim
  steps:
  - {post: $try, body: $pod, set: {spec.volumes: [{name: a}, {name: b, persistentVolumeClaim: {claimName: b}}], spec.containers.0.volumeDevices: [{name: a, devicePath: /d}, {name: b, devicePath: /d}, {name: x, devicePath: /../d}], spec.containers.0.volumeMounts: [{name: b, mountPath: /b}]}}

- name: huge pages are whole and not overcommitted
  steps:
  - {post: $try, body: $pod, set: {spec.containers.0.resources: {limits: {hugepages-2Mi: 3Mi}}}}
  - {post: $try, body: $pod, set: {spec.containers.0.resources: {limits: {cpu: 1, hugepages-2Mi: 4Mi}, requests: {hugepages-2Mi: 2Mi}}}}

- name: resources of the pod as a whole
  steps:
  - {post: $try, body: $pod, set: {spec.resources: {limits: {cpu: 1, memory: 1Gi}}}, pick: [spec.resources, status.qosClass]}
  - {post: $try, body: $pod, set: {spec.resources: {limits: {cpu: 2}}, spec.containers.0.resources: {requests: {cpu: 1, memory: 1Mi}}}, pick: [spec.resources, status.qosClass]}
  - {post: $try, body: $pod, set: {spec.resources: {requests: {cpu: 1}, limits: {cpu: 1}}, spec.containers.0.resources: {limits: {cpu: 2}}}}
  - {post: $try, body: $pod, set: {spec.resources: {requests: {ephemeral-storage: 1}}}}

- name: a container uses the pod's resource claims
  steps:
  - {post: $try, body: $pod, set: {spec.containers.0.resources.claims: [{name: x}]}}
  - {post: $try, body: $pod, set: {spec.resourceClaims: [{name: x}, {name: x, resourceClaimName: a, resourceClaimTemplateName: b}], spec.containers.0.resources.claims: [{name: x, request: r}, {name: x}, {name: z}]}}

- name: label keys are merged into selectors
  steps:
  - {post: $try, body: $pod, pick: [spec.affinity, spec.topologySpreadConstraints], set: {metadata.labels: {hash: h, tenant: t}, spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: ScheduleAnyway, labelSelector: $sel, matchLabelKeys: [hash, absent]}], spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: $sel, matchLabelKeys: [hash], mismatchLabelKeys: [tenant]}]}}
  - {post: $try, body: $pod, set: {metadata.labels: {app: a}, spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: ScheduleAnyway, labelSelector: $sel, matchLabelKeys: [app], minDomains: 2}]}}

- name: node affinity is validated
  steps:
  - {post: $try, body: $pod, set: {spec.affinity.nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}}
  - {post: $try, body: $pod, set: {spec.affinity.nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: Gt, values: [a, b]}, {key: k, operator: Exists, values: ["a b"]}], matchFields: [{key: spec.x, operator: Exists}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0, preference: {}}]}}}

- name: tolerations are validated
  steps:
  - {post: $try, body: $pod, set: {spec.tolerations: [{operator: Equal}, {key: k, operator: Exists, value: v}, {key: k, effect: NoSchedule, tolerationSeconds: 1}, {key: "a b", operator: Lt, effect: Never}, {key: k, value: "a b"}]}}

- name: DNS settings are validated
  steps:
  - {post: $try, body: $pod, set: {spec.dnsPolicy: None, spec.dnsConfig: {}}}
  - {post: $try, body: $pod, set: {spec.dnsConfig: {nameservers: [a, 192.0.2.1, 192.0.2.2, 192.0.2.3], searches: [., _a.b., A], options: [{value: v}]}, spec.hostname: a.b, spec.subdomain: A, spec.hostAliases: [{hostnames: [A]}]}}

- name: security contexts contradict themselves
  steps:
  - {post: $try, body: $pod, set: {spec.containers.0.securityContext: {privileged: true, allowPrivilegeEscalation: false, capabilities: {add: [CAP_SYS_ADMIN]}, procMount: Unmasked}}}
  - {post: $try, body: $pod, set: {spec.hostPID: true, spec.shareProcessNamespace: true, spec.hostUsers: false, spec.securityContext: {fsGroup: -1, fsGroupChangePolicy: Never, seLinuxChangePolicy: MountOption, seccompProfile: {type: RuntimeDefault, localhostProfile: a}}}}

- name: an AppArmor annotation becomes a field
  steps:
  - {post: $try, body: $pod, set: {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/c: localhost/p}}, pick: [spec.containers.*.securityContext]}
  - {post: $try, body: $pod, set: {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/c: odd}}}
  - {post: $try, body: $pod, set: {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}, spec.containers.0.securityContext.appArmorProfile.type: RuntimeDefault}}

- name: the operating system rules fields out
  steps:
  - {post: $try, body: $pod, set: {spec.os.name: plan9}}
  - {post: $try, body: $pod, set: {spec.os: {}}}
  - {post: $try, body: $pod, set: {spec.os.name: windows, spec.hostPID: true, spec.securityContext.runAsUser: 1, spec.containers.0.securityContext.privileged: false}}
  - {post: $try, body: $pod, set: {spec.os.name: linux, spec.securityContext.windowsOptions: {hostProcess: true, runAsUserName: 'a\b\c'}}}

- name: annotations that the server reads
  steps:
  - {post: $try, body: $pod, set: {metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: "+1", kubernetes.io/config.mirror: x}}}
  - {post: $try, body: $pod, set: {metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: "-5"}}, pick: [metadata.annotations]}

- name: a mirror pod refers to nothing in the API
  steps:
  - {post: $try, body: $pod, set: {metadata.annotations: {kubernetes.io/config.mirror: x}, spec.nodeName: n1, spec.resourceClaims: [{name: x, resourceClaimName: x}]}}
  - {post: $try, body: $pod, set: {metadata.annotations: {kubernetes.io/config.mirror: x}, spec.nodeName: n1, spec.serviceAccountName: s, spec.volumes: [{name: a, secret: {secretName: s}}]}, pick: [message]}

- name: a negative grace period becomes one second
  steps:
  - {post: $try, body: $pod, set: {spec.terminationGracePeriodSeconds: -5}, pick: [spec.terminationGracePeriodSeconds]}

- name: empty lists and maps are dropped
  steps:
  - {post: $try, body: $pod, set: {metadata.labels: {}, spec.nodeSelector: {}, spec.volumes: [], spec.affinity: {}, spec.containers.0.env: [], spec.containers.0.resources: {limits: {}}, spec.containers.0.securityContext: {capabilities: {drop: []}}}}
