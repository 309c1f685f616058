apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: widgets.v1.0.0, namespace: placeholder}
spec:
  displayName: Widgets
  version: 1.0.0
  replaces: widgets.v0.9.0
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: false}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned: [{name: widgets.example.com, version: v1, kind: Widget}]
  webhookdefinitions:
    - type: ValidatingAdmissionWebhook
      generateName: vwidget.example.com
      deploymentName: widget-operator
      targetPort: 19443
      webhookPath: /validate
      admissionReviewVersions: [v1]
      sideEffects: None
      rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE]}]
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: widget-operator
          rules: [{apiGroups: [example.com], resources: [widgets], verbs: [list]}]
      clusterPermissions:
        - serviceAccountName: widget-operator
          rules: [{apiGroups: [""], resources: [nodes], verbs: [list]}]
      deployments:
        - name: widget-operator
          spec:
            selector: {matchLabels: {app: widget-operator}}
            template:
              metadata: {labels: {app: widget-operator}}
              spec:
                serviceAccountName: widget-operator
                containers:
                  - name: manager
                    image: example.com/widget-operator:1.0.0
                    readinessProbe: {tcpSocket: {port: 19443}, periodSeconds: 1}
                    env:
                      - name: WATCH_NAMESPACE
                        valueFrom: {fieldRef: {fieldPath: "metadata.annotations['olm.targetNamespaces']"}}
