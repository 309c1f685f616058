"""The plugins of Kubernetes that OpenShift changes."""

import contextlib

from fakecp.admission.kubernetes import node_restriction, service_account
from fakecp.admission.kubernetes.pod_security import plugin as pod_security
from fakecp.admission.kubernetes.pod_security.policy import Standard
from fakecp.admission.kubernetes.pod_security.subject import Violation
from fakecp.admission.openshift.scc.plugin import SecurityContextConstraint
from fakecp.api import meta, users
from fakecp.api.errors import Forbidden
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES, PODS
from fakecp.openshift import enforces_pod_security
from fakecp.sdk.admission import AdmissionRequest, Operation

SERVICE_CA = {"name": "openshift-service-ca.crt", "items": [{"key": "service-ca.crt", "path": "service-ca.crt"}]}
HARMLESS_IN_USER_NAMESPACE = ("runAsNonRoot != true", "runAsUser=0", "procMount")
ROLES = ("control-plane", "master", "worker", "arbiter", "etcd")


class ServiceAccount(service_account.ServiceAccount):
    token_sources = [*service_account.ServiceAccount.token_sources, {"configMap": SERVICE_CA}]


class NodeRestriction(node_restriction.NodeRestriction):
    labels_at_registration = frozenset(f"node-role.kubernetes.io/{role}" for role in ROLES)


class PodSecurity(pod_security.PodSecurity):
    """It warns at `restricted` unless a namespace says otherwise, and judges a template with its SCC's defaults."""

    def default_levels(self) -> dict[str, str]:
        enforce = "restricted" if enforces_pod_security(self.context.client) else "privileged"
        return {"enforce": enforce, "audit": "restricted", "warn": "restricted"}

    def violations(self, standard: Standard, pod: Object) -> list[Violation]:
        excused = HARMLESS_IN_USER_NAMESPACE if pod["spec"].get("hostUsers") is False else ()
        return [violation for violation in standard.violations(pod) if violation[0] not in excused]

    def expected_pod(self, request: AdmissionRequest, template: Object) -> Object:
        """As it would be if its own account made it, even in a namespace that is exempt from SCCs."""
        account = template["spec"].get("serviceAccountName") or "default"
        spec = {"securityContext": {}} | template["spec"] | {"serviceAccountName": account}
        pod = {"metadata": template.get("metadata", {}), "spec": spec}
        user = users.service_account(request.namespace, account)
        creation = AdmissionRequest(Operation.CREATE, PODS, "", request.namespace, request.name, user, pod, {})
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        if namespace and meta.dig(spec, "os", "name") != "windows":
            with contextlib.suppress(Forbidden):
                SecurityContextConstraint(self.context).constrain(creation, namespace)
        return template | {"spec": creation.object["spec"]}
