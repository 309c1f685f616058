apiVersion: apps/v1
kind: Deployment
metadata: {name: greeter}
spec:
  selector: {matchLabels: {app: greeter}}
  template:
    metadata: {labels: {app: greeter}}
    spec:
      serviceAccountName: greeter
      volumes: [{name: tls, secret: {secretName: greeter}}]
      containers:
        - name: operator
          image: {{ .Values.image | quote }}
          args: [--all-namespaces, --standalone]
          env:
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: WEBHOOK_ADDRESS, value: {{ .Values.address | quote }} }
            - {name: WEBHOOK_PORT, value: {{ .Values.port | quote }} }
          ports: [{name: webhook, containerPort: {{ .Values.port }} }]
          readinessProbe: {tcpSocket: {port: webhook}}
          volumeMounts: [{name: tls, mountPath: /tls}]
