"""The objects of KubeVirt's soft tainter. Its pod runs, and says that it taints nothing."""

from collections.abc import Iterator
from typing import Any

from fakecp.api import users
from fakecp.api.resources import DEPLOYMENTS, PROMETHEUS_RULES, Resource
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler_operator import NAMESPACE, SOFT_TAINT_PREFIX, SOFT_TAINTER_COMMAND, objects, rbac
from fakecp.controllers.descheduler_operator.applying import Wanted
from fakecp.controllers.descheduler_operator.rbac import SOFT_TAINTER
from fakecp.controllers.descheduler_operator.recording_rules import CPU_PRESSURE, WORKERS
from fakecp.sdk.controller import Context, Controller
from fakecp.sdk.process import Process

UNSUPPORTED = "the soft tainter is not implemented, so no soft taints are set or removed"
DEPLOYMENT = Wanted(DEPLOYMENTS, "softtainter")
POLICIES, POLICY_BINDINGS = (
    Resource("admissionregistration.k8s.io", "v1", plural, kind, namespaced=False)
    for plural, kind in (
        ("validatingadmissionpolicies", "ValidatingAdmissionPolicy"),
        ("validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding"),
    )
)


def supporting() -> Iterator[Wanted]:
    rules = [
        rbac.rule("events.k8s.io", "events", rbac.EVERYTHING),
        rbac.rule("", "nodes", f"{rbac.READ} patch update"),
        rbac.rule("operator.openshift.io", "kubedeschedulers", rbac.READ),
    ]
    yield from objects.identity(SOFT_TAINTER, rules, "create get patch update delete", f"{SOFT_TAINTER}-monitoring")
    yield Wanted(POLICIES, f"{SOFT_TAINTER}-vap", {"spec": _only_soft_taints()})
    binding = {"policyName": f"{SOFT_TAINTER}-vap", "validationActions": ["Deny"]}
    yield Wanted(POLICY_BINDINGS, f"{SOFT_TAINTER}-vap-binding", {"spec": binding})
    alert = {
        "alert": "DeschedulerPSIDisabled",
        "expr": f"count({WORKERS} unless on(instance) {CPU_PRESSURE}) > 0",
        "labels": {"severity": "critical"},
        "annotations": {"summary": "The descheduler reads pressure metrics, and some workers report none."},
    }
    groups = [{"name": "recordingRules.alerts", "rules": [alert]}]
    yield Wanted(PROMETHEUS_RULES, "descheduler-psi-alert", {"spec": {"groups": groups}}, optional=True)


def deployment(image: str, annotations: dict[str, str]) -> Wanted:
    container = {"name": "openshift-softtainer", "image": image, "command": [SOFT_TAINTER_COMMAND]}
    return objects.deployment(DEPLOYMENT.name, SOFT_TAINTER, container | {"args": [objects.POLICY_FLAG]}, annotations)


def _only_soft_taints() -> dict[str, Any]:
    """Its role allows any change of a node; this policy narrows that."""
    hard = f"!t.key.startsWith('{SOFT_TAINT_PREFIX}') || t.effect != 'PreferNoSchedule'"
    kept = [
        f"(has(NODE.spec.taints) ? NODE.spec.taints.filter(t, {hard}) : [])",
        "NODE.spec.?unschedulable",
        *(f"NODE.metadata.?{name}" for name in ("labels", "annotations", "finalizers", "ownerReferences")),
    ]
    user = users.service_account(NAMESPACE, SOFT_TAINTER).name
    rule = {"apiGroups": [""], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["nodes"]}
    return {
        "matchConstraints": {"resourceRules": [rule]},
        "matchConditions": [{"name": SOFT_TAINTER, "expression": f"request.userInfo.username == '{user}'"}],
        "validations": [
            {
                "expression": f"{part.replace('NODE', 'object')} == {part.replace('NODE', 'oldObject')}",
                "message": "the soft tainter may change only its own PreferNoSchedule taints",
                "reason": "Forbidden",
            }
            for part in kept
        ],
    }


def in_pod(context: Context, process: Process) -> Controller[Any]:
    Log(process.log, context.environment.clock).error(UNSUPPORTED, "This program cannot run in fakecp")
    return Controller(context)
