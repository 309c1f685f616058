import pytest

from fakecp.domain import placement, pods

ALL = {"cpu": "1", "memory": "1Gi"}


def asking(cpu, **more):
    return {"name": "c", "resources": {"requests": {"cpu": cpu}}} | more


def pod(*containers, **spec):
    return {"metadata": {}, "spec": {"containers": list(containers)} | spec, "status": {}}


SIDECAR = asking("2", restartPolicy="Always")


@pytest.mark.parametrize(
    ("spec", "millicores"),
    [
        ({}, 2000),
        ({"initContainers": [asking("3"), asking("1")]}, 3000),
        ({"initContainers": [SIDECAR, asking("3")]}, 5000),
        ({"initContainers": [asking("3"), SIDECAR]}, 4000),
        ({"overhead": {"cpu": "100m"}}, 2100),
        ({"resources": {"requests": {"cpu": "7"}}}, 7000),
    ],
)
def test_a_pod_asks_for_the_most_that_it_needs_at_once(spec, millicores):
    assert pods.effective(pod(asking("1"), asking("1"), **spec))["cpu"] == millicores


@pytest.mark.parametrize(
    ("resources", "qos"),
    [
        ({}, "BestEffort"),
        ({"requests": {"cpu": "0", "ephemeral-storage": "1Gi"}}, "BestEffort"),
        ({"requests": ALL}, "Burstable"),
        ({"requests": {"cpu": "1"}, "limits": {"cpu": "1"}}, "Burstable"),
        ({"requests": ALL, "limits": ALL | {"cpu": "1000m"}}, "Guaranteed"),
    ],
)
def test_the_qos_class(resources, qos):
    assert pods.qos_class(pod({"name": "c", "resources": resources})) == qos


@pytest.mark.parametrize(
    ("toleration", "matches"),
    [
        ({"operator": "Exists"}, True),
        ({"key": "gpu", "value": "a"}, True),
        ({"key": "gpu"}, False),
        ({"key": "gpu", "operator": "Exists", "effect": "NoExecute"}, False),
        ({"key": "other", "operator": "Exists"}, False),
    ],
)
def test_which_tolerations_match_a_taint(toleration, matches):
    assert placement.toleration_matches(toleration, {"key": "gpu", "value": "a", "effect": "NoSchedule"}) is matches
