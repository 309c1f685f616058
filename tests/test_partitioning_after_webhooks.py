"""The validating half of ManagementCPUsOverride, shown pods that only a mutating webhook could produce."""

import types

import pytest

from e2e import manifests
from fakecp.admission.openshift.management_cpus_override import ManagementCPUsOverride
from fakecp.api import resources, users
from fakecp.api.errors import Invalid
from fakecp.sdk.admission import AdmissionRequest, Operation

TARGET = {"target.workload.openshift.io/management": "{}"}
NOTE = "resources.workload.openshift.io/app"


def validate(rules, allowed, annotations):
    namespace = manifests.namespace("n", {"workload.openshift.io/allowed": allowed} if allowed else {})
    context = types.SimpleNamespace(openshift_rules=rules, client=types.SimpleNamespace(find=lambda *_: namespace))
    pod = manifests.pod("p", annotations)
    request = AdmissionRequest(Operation.CREATE, resources.PODS, "", "n", "p", users.ADMIN, pod, {})
    try:
        ManagementCPUsOverride(context).validate(request)
    except Invalid as error:
        return str(error)
    return "admitted"


@pytest.mark.parametrize(
    ("rules", "allowed", "annotations", "outcome"),
    [
        ("2021", "management", TARGET | {"target.workload.openshift.io/b": ""}, "more than one workload annotations"),
        (
            "2021",
            "management",
            TARGET | {NOTE: '{"cpushares": "2"}'},
            "cannot unmarshal string into Go value of type int",
        ),
        ("current", "management", TARGET | {NOTE: '{"cpuset": 1}'}, 'json: unknown field "cpuset"'),
        ("2021", "management", {NOTE: "{}"}, "without workload annotation can not have resource annotation"),
        ("2021", None, TARGET, 'can not have workload annotation, when the namespace "n" does not allow it'),
        ("current", "other", TARGET, 'the namespace "n" does not allow the workload type management'),
        ("current", None, TARGET | {NOTE: '{"cpushares": 2, "cpulimit": 1}'}, "admitted"),
        ("2021", "management", TARGET | {NOTE: '{"cpushares": 2, "cpulimit": 1}'}, "can not have more than one key"),
        ("2021", "management", TARGET | {NOTE: '{"cpuset": 1}'}, "should have only cpushares key"),
        ("2021", None, {NOTE: "{", "kubernetes.io/config.source": "file"}, "admitted"),
    ],
)
def test_what_a_webhook_leaves_behind_is_checked(rules, allowed, annotations, outcome):
    assert outcome in validate(rules, allowed, annotations)
