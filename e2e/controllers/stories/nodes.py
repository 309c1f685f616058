"""Each story has a node of its own, whose taint keeps the other stories' pods away."""

from e2e import manifests
from e2e.controllers.objects import node, of_kind, steering, template, workload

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


def eviction_is_called_off_with_the_taint(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    tolerations = [{"key": "repair", "operator": "Exists", "tolerationSeconds": 3600, "effect": "NoExecute"}]
    ns.create(manifests.pod("patient", nodeName=ns.name, tolerations=tolerations))
    ns.create(manifests.pod("witness", nodeName=ns.name))
    yield
    ns.patch("Node", ns.name, {"spec": {"taints": [RESERVED, {"key": "repair", "effect": "NoExecute"}]}})
    yield
    ns.patch("Node", ns.name, {"spec": {"taints": [RESERVED]}})
    yield


def _on_own_node(ns):
    return {"nodeSelector": {"made-for": ns.name}, "tolerations": [RESERVED]}


def daemon_set_follows_a_nodes_label(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    placement = _on_own_node(ns) | {"nodeSelector": {"colour": ns.name}}
    ns.create(workload("DaemonSet", "agent", template("agent", **placement)))
    yield
    for colour in (ns.name, None):
        ns.patch("Node", ns.name, {"metadata": {"labels": {"colour": colour}}})
        yield


def preempted_pod_is_marked_and_its_successor_waits_for_room(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    large = {"containers": [manifests.container(cpu="3")], **_on_own_node(ns)}
    victim = manifests.pod("victim", steering(stop_after="24h"), terminationGracePeriodSeconds=3600, **large)
    ns.create(victim)
    yield
    ns.create(manifests.pod("urgent", priorityClassName="system-cluster-critical", **large))
    yield
    ns.delete("Pod", "victim", gracePeriodSeconds=0)
    yield


def runtime_class_places_a_pod_and_its_overhead_takes_room(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    heavy = {"handler": "runc", "overhead": {"podFixed": {"cpu": "3"}}, "scheduling": _on_own_node(ns)}
    ns.create(of_kind("RuntimeClass", ns.name, **heavy))
    yield
    for name in ("first", "second"):
        ns.create(manifests.pod(name, runtimeClassName=ns.name))
        yield
