vars:
  jobs: /apis/batch/v1/namespaces/$ns/jobs
  crons: /apis/batch/v1/namespaces/$ns/cronjobs
  try: $crons?dryRun=All
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  once: {spec: {restartPolicy: Never, containers: [{name: c, image: "app:1"}]}}
  job: {metadata: {name: a}, spec: {template: $once}}
  indexed: {metadata: {name: a}, spec: {completionMode: Indexed, completions: 5, template: $once}}
  cron: {metadata: {name: a}, spec: {schedule: "0 * * * *", jobTemplate: {spec: {template: $once}}}}
  start: "2001-01-01T00:00:00Z"
  end: "2001-01-01T00:02:05Z"
  met: {type: SuccessCriteriaMet, status: "True"}
  complete: {type: Complete, status: "True"}

scenarios:
- name: a selector of one's own must be declared
  steps:
  - {post: $jobs, body: $job, set: {spec.selector.matchLabels: {app: a}, spec.template.metadata.labels: {app: a}}}
  - {post: $jobs, body: $job, set: {spec.manualSelector: true}}
  - {post: $jobs, body: $job, set: {spec.manualSelector: true, spec.selector.matchLabels: {app: a}, spec.template.metadata.labels: {app: a}}}

- name: the generated labels cannot be forged
  steps:
  - {post: $jobs, body: $job, set: {spec.template.metadata.labels: {job-name: other}}}
  - {post: $jobs, body: $job, set: {spec.template.metadata.labels: {mine: x}}, pick: [metadata.labels, spec.template.metadata]}

- name: a Job with a generated name
  steps:
  - {post: $jobs, body: $job, set: {metadata: {generateName: a-}}, pick: [metadata.name, spec.selector]}

- name: most of a Job is immutable
  steps:
  - {post: $jobs, body: $job, pick: []}
  - {strategic: $jobs/a, body: {spec: {template: {spec: {containers: [{name: c, image: "app:2"}]}}}}}
  - {merge: $jobs/a, body: {spec: {completions: 2, managedBy: example.com/a}}}
  - {merge: $jobs/a, body: {spec: {completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: A}]}]}}}}
  - {merge: $jobs/a, body: {spec: {parallelism: 4, backoffLimit: 1, activeDeadlineSeconds: 5, ttlSecondsAfterFinished: 0, suspend: true}}, pick: [metadata.generation]}

- name: a Job that never started can be placed elsewhere
  steps:
  - {post: $jobs, body: $job, set: {spec.suspend: true}, pick: []}
  - {merge: $jobs/a, body: {spec: {template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {a: b}, tolerations: [{operator: Exists}]}}}}, pick: [spec.template]}
  - {merge: $jobs/a/status, body: {status: {startTime: $start}}, pick: []}
  - {merge: $jobs/a, body: {spec: {template: {spec: {nodeSelector: {a: c}}}}}, pick: [details.causes.*.field]}

- name: an indexed Job
  steps:
  - {post: $jobs, body: $indexed, set: {spec.completions: null, spec.parallelism: 100001}}
  - {post: $jobs, body: $indexed, name: $repeat(a*62)}
  - {post: $jobs, body: $indexed, name: a.b}
  - {post: $jobs, body: $indexed, pick: [spec.parallelism]}
  - {merge: $jobs/a, body: {spec: {completions: 3}}}
  - {merge: $jobs/a, body: {spec: {completions: 3, parallelism: 3}}, pick: [spec.completions]}

- name: limits for each index
  steps:
  - {post: $jobs, body: $job, set: {spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 1}}
  - {post: $jobs, body: $indexed, set: {spec.maxFailedIndexes: 6}}
  - {post: $jobs, body: $indexed, set: {spec.backoffLimitPerIndex: 1, spec.completions: 100001, spec.parallelism: 10001}}
  - {post: $jobs, body: $indexed, set: {spec.backoffLimitPerIndex: 1, spec.template.spec.restartPolicy: OnFailure}, pick: [message, spec.backoffLimit]}

- name: a pod failure policy
  steps:
  - {post: $jobs, body: $job, set: {spec.podReplacementPolicy: TerminatingOrFailed, spec.template.spec.restartPolicy: OnFailure, spec.podFailurePolicy.rules: [{}, {action: FailIndex, onExitCodes: {containerName: x, operator: In, values: [2, 0, 2]}}, {action: Skip, onExitCodes: {operator: Is}, onPodConditions: [{type: "", status: Maybe}]}]}}
  - {post: $jobs, body: $job, set: {spec.podFailurePolicy.rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}, pick: [spec.podFailurePolicy, spec.podReplacementPolicy]}

- name: a success policy
  steps:
  - {post: $jobs, body: $job, set: {spec.successPolicy.rules: [{succeededCount: 1}]}}
  - {post: $jobs, body: $indexed, set: {spec.successPolicy.rules: [{}, {succeededIndexes: "0,5"}, {succeededIndexes: "2-1"}, {succeededIndexes: "1-2-3"}, {succeededIndexes: "0-1", succeededCount: 3}, {succeededIndexes: x}, {succeededIndexes: ""}]}}

- name: a Job ends by way of its interim condition
  steps:
  - {post: $jobs, body: $job, pick: []}
  - {merge: $jobs/a/status, body: {status: {active: 1, conditions: [$complete]}}}
  - {merge: $jobs/a/status, body: {status: {completionTime: $start, startTime: $end, conditions: [{type: Failed, status: "True"}]}}}
  - {merge: $jobs/a/status, body: {status: {succeeded: 1, startTime: $start, completionTime: $end, conditions: [$met, $complete]}}, pick: [status]}
  - {get: $jobs, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {merge: $jobs/a/status, body: {status: {succeeded: 0, conditions: null}}}

- name: a Job's counters and indexes
  steps:
  - {post: $jobs, body: $indexed, set: {spec.backoffLimitPerIndex: 1}, pick: []}
  - {merge: $jobs/a/status, body: {status: {ready: 1, completedIndexes: "0-2", failedIndexes: "2", uncountedTerminatedPods: {succeeded: [a], failed: [a, ""]}}}}
  - {merge: $jobs/a/status, body: {status: {completedIndexes: "3,1"}}}
  - {merge: $jobs/a/status, body: {status: {failed: 2, startTime: $start}}, pick: [status]}
  - {merge: $jobs/a/status, body: {status: {failed: 1, startTime: null}}}

- name: Jobs are selected by their successes
  steps:
  - {post: $jobs, body: $job, set: {spec.parallelism: 3}, pick: []}
  - {post: $jobs, body: $job, name: b, pick: []}
  - {merge: $jobs/a/status, body: {status: {succeeded: 2, conditions: [{type: Suspended, status: "True"}]}}, pick: []}
  - {get: "$jobs?fieldSelector=status.successful=2", accept: $table, pick: [rows.*.cells]}
  - {get: "$jobs?fieldSelector=status.failed=2"}

- name: deleting a Job orphans its pods, with a warning
  steps:
  - {post: $jobs, body: $job, pick: []}
  - {delete: $jobs/a, pick: [kind, metadata.finalizers]}
  - {post: $jobs, body: $job, name: b, pick: []}
  - {delete: "$jobs/b?propagationPolicy=Background"}
  - {post: $jobs, body: $job, name: c, pick: []}
  - {delete: $jobs, pick: [kind]}

- name: schedules that cannot be read
  steps:
  - {post: $try, body: $cron, set: {spec.schedule: ""}}
  - {post: $try, body: $cron, set: {spec.schedule: "* * * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "60 * * * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "* * 0 * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "* * * * 7"}}
  - {post: $try, body: $cron, set: {spec.schedule: "*/0 * * * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "5-1 * * * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "1-2-3 * * * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "1/2/3 * * * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "* * L * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "-1 * * * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "@reboot"}}
  - {post: $try, body: $cron, set: {spec.schedule: "@every day"}}

- name: a time zone has its own field
  steps:
  - {post: $try, body: $cron, set: {spec.schedule: "TZ=UTC 0 * * * *"}}
  - {post: $try, body: $cron, set: {spec.schedule: "CRON_TZ=UTC 0 * * * *", spec.timeZone: UTC}}
  - {post: $try, body: $cron, set: {spec.timeZone: Mars/Olympus}}
  - {post: $try, body: $cron, set: {spec.timeZone: Local}}
  - {post: $try, body: $cron, set: {spec.timeZone: ""}}
  - {post: $try, body: $cron, set: {spec.timeZone: ../UTC}}
  - {post: $try, body: $cron, set: {spec.timeZone: Europe/Berlin, spec.schedule: "@midnight"}, pick: [spec.timeZone]}

- name: a CronJob's other rules
  steps:
  - {post: $try, body: $cron, name: $repeat(a*53)}
  - {post: $try, body: $cron, name: a.b, pick: []}
  - {post: $try, body: $cron, set: {spec.concurrencyPolicy: Queue, spec.startingDeadlineSeconds: -1, spec.failedJobsHistoryLimit: -1, spec.jobTemplate.spec.selector: {}, spec.jobTemplate.spec.manualSelector: true}}
  - {post: $try, body: $cron, set: {spec: null}}

- name: a CronJob's template and status change freely
  steps:
  - {post: $crons, body: $cron, pick: []}
  - {merge: $crons/a, body: {spec: {suspend: true, timeZone: UTC, jobTemplate: {spec: {completions: 2}}}}, pick: [metadata.generation, spec]}
  - {merge: $crons/a/status, body: {status: {active: [{name: j}], lastScheduleTime: $start}}, pick: [status]}
  - {get: $crons, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {delete: $crons/a}
