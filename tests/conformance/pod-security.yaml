vars:
  self: /api/v1/namespaces/$ns
  pods: $self/pods
  try: $pods?dryRun=All
  label: pod-security.kubernetes.io
  baseline: {metadata: {labels: {$label/enforce: baseline}}}
  restricted: {metadata: {labels: {$label/enforce: restricted}}}
  c: {name: c, image: i}
  pod: {metadata: {name: a}, spec: {containers: [$c]}}
  two: {metadata: {name: a}, spec: {containers: [$c], initContainers: [{name: i, image: i}]}}
  shared: {metadata: {name: a}, spec: {hostPID: true, containers: [$c]}}
  tight: {metadata: {name: a}, spec: {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, containers: [{name: c, image: i, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}
  template: {spec: {hostIPC: true, restartPolicy: Never, containers: [$c]}}

scenarios:
- name: host access
  steps:
  - {merge: $self, body: $baseline, pick: []}
  - {post: $try, body: $shared, until: 403}
  - {post: $try, body: $two, set: {spec.hostNetwork: true, spec.hostIPC: true, spec.volumes: [{name: w, hostPath: {path: /a}}, {name: v, hostPath: {path: /b}}], spec.containers.0.ports: [{containerPort: 9}, {containerPort: 10}], spec.initContainers.0.ports: [{containerPort: 9}]}}
  - {post: $try, body: $pod, set: {spec.containers.0.livenessProbe: {httpGet: {host: b.example, port: 1}}, spec.containers.0.lifecycle: {preStop: {tcpSocket: {host: a.example, port: 1}}}}, pick: [message]}

- name: privileges and capabilities
  steps:
  - {merge: $self, body: $baseline, pick: []}
  - {post: $try, body: $shared, until: 403, pick: []}
  - {post: $try, body: $two, set: {spec.containers.0.securityContext: {privileged: true, capabilities: {add: [SYS_TIME, CHOWN, NET_RAW]}}, spec.initContainers.0.securityContext: {privileged: true, capabilities: {add: [NET_RAW]}}}}
  - {post: $try, body: $pod, set: {spec.hostUsers: false, spec.containers.0.securityContext: {procMount: Unmasked}}}
  - {post: $try, body: $pod, set: {spec.hostNetwork: true, spec.securityContext.windowsOptions.hostProcess: true, spec.containers.0.securityContext.windowsOptions.hostProcess: true}}
  - {post: $try, body: $pod, set: {spec.containers.0.securityContext: {privileged: false, procMount: Default, capabilities: {add: [CHOWN]}}}, pick: []}

- name: security profiles
  steps:
  - {merge: $self, body: $baseline, pick: []}
  - {post: $try, body: $shared, until: 403, pick: []}
  - {post: $try, body: $pod, set: {spec.securityContext: {appArmorProfile: {type: Unconfined}, seccompProfile: {type: Unconfined}, seLinuxOptions: {type: spc_t, role: r}}, spec.containers.0.securityContext: {seccompProfile: {type: Unconfined}, seLinuxOptions: {type: a_t, user: u}}}}
  - {post: $try, body: $pod, set: {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}}}
  - {post: $try, body: $pod, set: {spec.securityContext: {seLinuxOptions: {type: container_engine_t, level: s0}, sysctls: [{name: net.ipv4.tcp_rmem, value: "1"}, {name: kernel.msgmax, value: "1"}, {name: kernel.a, value: "1"}]}}}

- name: a pinned version has the checks of its day
  steps:
  - {merge: $self, body: {metadata: {labels: {$label/enforce: baseline, $label/enforce-version: v1.18}}}, pick: []}
  - {post: $try, body: $shared, until: 403}
  - {post: $try, body: $pod, set: {spec.securityContext: {seccompProfile: {type: Unconfined}, seLinuxOptions: {type: container_engine_t}, sysctls: [{name: net.ipv4.tcp_rmem, value: "1"}]}, spec.containers.0.livenessProbe: {httpGet: {host: a.example, port: 1}}}}
  - {post: $try, body: $pod, set: {metadata.annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}, pick: [message]}
  - {merge: $self, body: $restricted, pick: []}
  - {post: $try, body: $shared, set: {spec.securityContext.runAsUser: 0, spec.containers.0.securityContext.capabilities.add: [NET_RAW]}, until: restricted}
  - {merge: $self, body: {metadata: {labels: {$label/enforce-version: v1.99}}}, pick: []}
  - {post: $try, body: $pod, until: v1.99}

- name: what the restricted level adds
  steps:
  - {merge: $self, body: $restricted, pick: []}
  - {post: $try, body: $two, until: 403}
  - {post: $try, body: $tight, set: {spec.securityContext.runAsUser: 0, spec.containers.0.securityContext.runAsNonRoot: false, spec.containers.0.securityContext.capabilities: {add: [CHOWN, NET_BIND_SERVICE]}, spec.containers.0.securityContext.seccompProfile: {type: Unconfined}}}
  - {post: $try, body: $tight, set: {spec.volumes: [{name: a, nfs: {server: s, path: /a}}, {name: b, hostPath: {path: /a}}, {name: c, emptyDir: {}}, {name: d}]}}
  - {post: $try, body: $tight, set: {spec.containers.0.securityContext.capabilities.add: [NET_BIND_SERVICE]}, pick: []}

- name: Windows pods are spared the checks for Linux
  steps:
  - {merge: $self, body: $restricted, pick: []}
  - {post: $try, body: $pod, set: {spec.os.name: windows}, until: 403}

- name: templates are warned of
  steps:
  - {merge: $self, body: $baseline, pick: []}
  - {post: $try, body: $shared, until: 403, pick: []}
  - {post: /apis/batch/v1/namespaces/$ns/jobs, body: {metadata: {name: a}, spec: {template: $template}}, pick: []}
  - {merge: /apis/batch/v1/namespaces/$ns/jobs/a, body: {metadata: {labels: {a: b}}}, pick: []}
  - {merge: /apis/batch/v1/namespaces/$ns/jobs/a/status, body: {}, pick: []}
  - {post: /apis/batch/v1/namespaces/$ns/cronjobs, body: {metadata: {name: a}, spec: {schedule: "@daily", jobTemplate: {spec: {template: $template}}}}, pick: []}
  - {post: $self/podtemplates, body: {metadata: {name: a}, template: $template}, pick: []}

- name: a milder warning level than the enforced one says nothing
  steps:
  - {merge: $self, body: {metadata: {labels: {$label/enforce: baseline, $label/warn: privileged, $label/audit: restricted}}}, pick: []}
  - {post: $try, body: $shared, until: 403, pick: []}
  - {post: $self/podtemplates, body: {metadata: {name: a}, template: $template}, pick: []}

- name: a running pod is judged again only for a new image
  steps:
  - {post: $pods, body: $shared, pick: []}
  - {merge: $self, body: $baseline, until: existing pods, pick: []}
  - {post: $try, body: $shared, name: b, until: 403, pick: []}
  - {merge: $pods/a, body: {metadata: {labels: {a: b}}}, pick: []}
  - {strategic: $pods/a, body: {spec: {containers: [{name: c, image: j}]}}}
  - {strategic: $pods/a/ephemeralcontainers, body: {spec: {ephemeralContainers: [{name: e, image: i, securityContext: {privileged: true}}]}}}

- name: a stricter level lists the pods that break it
  steps:
  - {post: $pods, body: $pod, name: z, pick: []}
  - {post: $pods, body: $pod, name: w, pick: []}
  - {post: $pods, body: $shared, name: c, pick: []}
  - {post: $pods, body: $shared, name: b, pick: []}
  - {post: $pods, body: $shared, name: d, pick: []}
  - {post: $pods, body: $tight, pick: []}
  - {merge: "$self?dryRun=All", body: $restricted, until: 2 other pods, pick: []}
  - {merge: $self, body: $restricted, pick: []}
  - {merge: $self, body: $baseline, pick: []}
  - {merge: $self, body: {metadata: {labels: {$label/enforce-version: v1.25}}}, pick: []}

- name: the labels are validated
  steps:
  - {post: /api/v1/namespaces, body: {metadata: {name: $ns-x, labels: {$label/warn: loud, $label/audit-version: "1.30", $label/enforce-version: v1.01}}}}
  - {merge: $self, body: {metadata: {labels: {$label/enforce: ""}}}}
  - {merge: $self, body: {metadata: {labels: {$label/unknown: x}}}, pick: []}
