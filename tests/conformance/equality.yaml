vars:
  deployments: /apis/apps/v1/namespaces/$ns/deployments
  jobs: /apis/batch/v1/namespaces/$ns/jobs
  template:
    metadata: {labels: {app: a, limits: "1000"}}
    spec: {containers: [{name: c, image: app, resources: {limits: {memory: "1000"}}}]}
  label: {spec: {template: {metadata: {labels: {limits: 1k}}}}}
  amount: {spec: {template: {spec: {containers: [{name: c, resources: {limits: {memory: 1e3}}}]}}}}

scenarios:
- name: a label is text and a quantity is a number
  steps:
  - post: $deployments
    body: {metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}, template: $template}}
  - {strategic: $deployments/a, body: $amount}
  - {strategic: $deployments/a, body: $label}

- name: a Job's template cannot change by a label that looks like a quantity
  steps:
  - post: $jobs
    body: {metadata: {name: a}, spec: {template: $template}}
    set: {spec.template.spec.restartPolicy: Never}
    pick: []
  - {strategic: $jobs/a, body: $label, pick: [reason, details.causes.*.field]}
