"""Each story has a node of its own, whose taint keeps the other stories' pods away."""

from e2e import manifests
from e2e.controllers.objects import node, steering

RESERVED = {"key": "reserved", "effect": "NoSchedule"}


def taint_evicts_those_that_do_not_tolerate_it(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    toleration = {"key": "repair", "operator": "Exists", "effect": "NoExecute"}
    for name, each in {"never": [], "briefly": [toleration | {"tolerationSeconds": 2}], "always": [toleration]}.items():
        ns.create(manifests.pod(name, nodeName=ns.name, tolerations=each))
    yield
    ns.patch("Node", ns.name, {"spec": {"taints": [RESERVED, {"key": "repair", "effect": "NoExecute"}]}})
    yield 2


def node_is_tainted_by_its_state(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    ns.patch(
        "Node", ns.name, {"metadata": {"annotations": steering(not_ready="down")}, "spec": {"unschedulable": True}}
    )
    yield 5
    ns.patch("Node", ns.name, {"metadata": {"annotations": {"fakecp.test/not-ready": None}}})
    yield
