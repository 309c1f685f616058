{{- $host := printf "greeter.%s.svc" .Release.Namespace }}
{{- $certificate := genSelfSignedCert $host nil (list $host) 365 }}
apiVersion: v1
kind: Secret
metadata: {name: greeter}
type: kubernetes.io/tls
data:
  tls.crt: {{ b64enc $certificate.Cert }}
  tls.key: {{ b64enc $certificate.Key }}
---
apiVersion: v1
kind: Service
metadata: {name: greeter}
spec:
  selector: {app: greeter}
  ports: [{port: 443, targetPort: webhook}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: greeter}
webhooks:
  - name: polite.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [greetings], operations: [CREATE, UPDATE]}]
    clientConfig:
      caBundle: {{ b64enc $certificate.Cert }}
      service: {namespace: {{ .Release.Namespace }}, name: greeter, path: /polite}
