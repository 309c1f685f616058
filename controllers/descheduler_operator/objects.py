"""The objects that make up a running operand."""

from collections.abc import Iterator

from fakecp.api import resources
from fakecp.api.meta import Object
from fakecp.api.resources import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES
from fakecp.controllers.descheduler_operator import NAMESPACE, PROMETHEUS_ROUTE, rbac, recording_rules
from fakecp.controllers.descheduler_operator.applying import Wanted
from fakecp.controllers.descheduler_operator.rbac import OPERAND

POLICY_FLAG = "--policy-config-file=/policy-dir/policy.yaml"
CERTIFICATE_SECRET = "kube-descheduler-serving-cert"
METRICS_PORT = 10258
LABELS = {"app": "descheduler"}
DEFAULT_RESOURCES = {"requests": {"cpu": "100m", "memory": "500Mi"}}
DEPLOYMENT = Wanted(resources.DEPLOYMENTS, "descheduler")


def identity(account: str, cluster_rules: list[Object], lease_verbs: str, monitoring_binding: str) -> Iterator[Wanted]:
    yield Wanted(resources.SERVICE_ACCOUNTS, account)
    yield Wanted(CLUSTER_ROLES, account, {"rules": cluster_rules})
    yield Wanted(CLUSTER_ROLE_BINDINGS, account, rbac.grant(CLUSTER_ROLES, account, account))
    yield Wanted(ROLES, account, {"rules": [rbac.rule("coordination.k8s.io", "leases", lease_verbs)]})
    yield Wanted(ROLE_BINDINGS, account, rbac.grant(ROLES, account, account))
    view = rbac.grant(CLUSTER_ROLES, rbac.MONITORING_VIEW, account)
    yield Wanted(CLUSTER_ROLE_BINDINGS, monitoring_binding, view, optional=True)


def supporting(policy: str = "", *, reads_metrics: bool = False) -> Iterator[Wanted]:
    """All but the Deployment, in the order in which they are applied."""
    yield Wanted(resources.CONFIG_MAPS, "cluster", {"data": {"policy.yaml": policy}})
    port = {"name": "https", "protocol": "TCP", "port": METRICS_PORT, "targetPort": METRICS_PORT}
    metadata = {
        "labels": LABELS,
        "annotations": {"service.beta.openshift.io/serving-cert-secret-name": CERTIFICATE_SECRET},
    }
    spec = {"type": "ClusterIP", "selector": LABELS, "ports": [port]}
    yield Wanted(resources.SERVICES, "metrics", {"metadata": metadata, "spec": spec})
    rules = [*rbac.OPERAND_RULES, *([rbac.METRICS_RULE] if reads_metrics else [])]
    yield from identity(OPERAND, rules, "create get patch delete", "cluster-monitoring-view-cr")
    namespace, scraper = PROMETHEUS_ROUTE
    yield Wanted(ROLES, scraper, {"rules": [rbac.rule("", "services endpoints pods", "get list watch")]})
    yield Wanted(ROLE_BINDINGS, scraper, rbac.grant(ROLES, scraper, scraper, namespace))
    group = {"name": "recordingRules.rules", "interval": "30s", "rules": recording_rules.rules()}
    yield Wanted(resources.PROMETHEUS_RULES, "descheduler-rules", {"spec": {"groups": [group]}}, optional=True)
    yield Wanted(resources.SERVICE_MONITORS, "kube-descheduler", {"spec": _monitor()}, optional=True)


def _monitor() -> Object:
    endpoint = {
        "port": "https",
        "scheme": "https",
        "path": "/metrics",
        "interval": "30s",
        "bearerTokenFile": "/var/run/secrets/kubernetes.io/serviceaccount/token",
        "tlsConfig": {
            "caFile": "/etc/prometheus/configmaps/serving-certs-ca-bundle/service-ca.crt",
            "serverName": f"metrics.{NAMESPACE}.svc",
        },
        "metricRelabelings": [
            {"action": "replace", "sourceLabels": ["exported_namespace"], "targetLabel": "pod_namespace"}
        ],
    }
    return {
        "endpoints": [endpoint],
        "namespaceSelector": {"matchNames": [NAMESPACE]},
        "selector": {"matchLabels": LABELS},
    }


def deployment(name: str, account: str, container: Object, annotations: dict[str, str]) -> Wanted:
    """A program reads its policy once. The annotations name what it depends on, so that a change rolls its pod."""
    labels = {"app": name}
    common = {
        "resources": DEFAULT_RESOURCES,
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [
            {"name": "policy-volume", "mountPath": "/policy-dir"},
            {"name": "certs-dir", "mountPath": "/certs-dir"},
        ],
    }
    pod = {
        "serviceAccountName": account,
        "priorityClassName": "system-cluster-critical",
        "restartPolicy": "Always",
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [common | container],
        "volumes": [
            {"name": "policy-volume", "configMap": {"name": "cluster"}},
            # The pod waits until the service CA has made this for the Service `metrics`.
            {"name": "certs-dir", "secret": {"secretName": CERTIFICATE_SECRET}},
        ],
    }
    fixed = {"kubectl.kubernetes.io/default-container": container["name"], "openshift.io/required-scc": "restricted-v2"}
    template = {"metadata": {"labels": labels, "annotations": fixed | annotations}, "spec": pod}
    spec = {"replicas": 1, "selector": {"matchLabels": labels}, "template": template}
    return Wanted(resources.DEPLOYMENTS, name, {"metadata": {"labels": labels}, "spec": spec})
