from fakecp.api import meta
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

POLICIES = (
    (
        "storage.openshift.io/fsgroup-change-policy",
        "fsGroupChangePolicy",
        "fsGroupPolicy",
        ("OnRootMismatch", "Always"),
    ),
    (
        "storage.openshift.io/selinux-change-policy",
        "seLinuxChangePolicy",
        "selinuxChangePolicy",
        ("MountOption", "Recursive"),
    ),
)
"""The namespace's label, the pod's field, its name in the warning, and its values."""


class PerformantSecurityPolicy(Plugin):
    """Let a namespace's labels say how the volumes of its pods are relabelled and handed to their group."""

    rule = Rule({"pods"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        labels, context = meta.labels(namespace) if namespace else {}, request.object["spec"]["securityContext"]
        for label, name, spoken, known in POLICIES:
            if name in context or label not in labels:
                continue
            if labels[label] in known:
                context[name] = labels[label]
            else:
                invalid = f"invalid {spoken}: {labels[label]}"
                request.warnings.append(f"found {label} label with {invalid} on {request.namespace} namespace")
