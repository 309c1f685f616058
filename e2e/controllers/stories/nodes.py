"""Each story has a node of its own, whose taint keeps the other stories' pods away."""

from e2e import manifests
from e2e.controllers.objects import BY_HAND, HOLD, node, of_kind, steering, template, with_metadata, workload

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


def pods_that_no_kubelet_will_finish_are_failed(ns):
    ns.create(with_metadata(manifests.pod("unplaced", **BY_HAND), finalizers=HOLD))
    ns.delete("Pod", "unplaced")
    yield 20
    for name in ("stranded", "done"):
        ns.create(with_metadata(manifests.pod(name, nodeName=ns.name), finalizers=HOLD))
    ns.report("done", "Succeeded")
    yield 60


def terminating_pod_leaves_a_node_that_is_out_of_service(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    slow = {"nodeName": ns.name, "terminationGracePeriodSeconds": 3600, "tolerations": [{"operator": "Exists"}]}
    ns.create(with_metadata(manifests.pod("slow", steering(stop_after="24h"), **slow), finalizers=HOLD))
    yield
    ns.delete("Pod", "slow")
    taints = [RESERVED, {"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"}]
    ns.patch("Node", ns.name, {"metadata": {"annotations": steering(not_ready="down")}, "spec": {"taints": taints}})
    yield 20


def network_condition_taints_a_node(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    for status in ("True", "False"):
        current = [c for c in ns.get("Node", ns.name)["status"]["conditions"] if c["type"] != "NetworkUnavailable"]
        ns.patch(
            "Node",
            ns.name,
            {"status": {"conditions": [*current, {"type": "NetworkUnavailable", "status": status}]}},
            "status",
        )
        yield


def nomination_passes_to_a_pod_of_higher_priority(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield

    def pod(name, cpu, **spec):
        return manifests.pod(
            name, steering(stop_after="24h"), containers=[manifests.container(cpu=cpu)], **_on_own_node(ns), **spec
        )

    ns.create(pod("victim", "3", terminationGracePeriodSeconds=3600))
    yield
    ns.create(pod("urgent", "3", priorityClassName="system-cluster-critical"))
    yield
    ns.create(pod("vital", "3", priorityClassName="system-node-critical"))
    yield
    ns.delete("Pod", "victim", gracePeriodSeconds=0)
    yield


def pods_stay_ready_when_their_kubelet_says_that_it_is_not(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    ns.create(manifests.pod("web", nodeName=ns.name, tolerations=[{"operator": "Exists"}]))
    yield
    ns.patch("Node", ns.name, {"metadata": {"annotations": steering(not_ready="down")}})
    yield 15


def shortest_toleration_counts(ns):
    def tolerating(key, seconds):
        return {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds}

    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    tolerations = {
        "both": [tolerating("repair", 3600), tolerating("move", 2)],
        "twice": [tolerating("repair", 3600), tolerating("repair", 2), tolerating("move", None)],
        "negative": [tolerating("repair", -1), tolerating("move", None)],
    }
    for name, each in tolerations.items():
        ns.create(manifests.pod(name, nodeName=ns.name, tolerations=each))
    yield
    taints = [{"key": key, "effect": "NoExecute"} for key in ("repair", "move")]
    ns.patch("Node", ns.name, {"spec": {"taints": [RESERVED, *taints]}})
    yield 3
