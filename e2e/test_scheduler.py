"""Each case runs against our scheduler and against the real one, and must end with the same placements and messages."""

import time
from collections import Counter

import pytest
from kubernetes.client import CoreV1Api

import fakecp
from e2e import manifests
from fakecp.testing.connection import Connection
from tools import reference

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
REQUIRED, PREFERRED = (f"{how}DuringSchedulingIgnoredDuringExecution" for how in ("required", "preferred"))
NODES = {
    "a1": ({ZONE: "a", "disk": "ssd"}, {}),
    "b1": ({ZONE: "b"}, {}),
    "b2": ({ZONE: "b"}, {"taints": [{"key": "spot", "effect": "PreferNoSchedule"}]}),
    "gpu": ({}, {"taints": [{"key": "gpu", "value": "yes", "effect": "NoSchedule"}]}),
    "cordoned": ({}, {"unschedulable": True}),
}


def pod(name, cpu="100m", app=None, **spec):
    made = manifests.pod(
        name, **{"containers": [manifests.container(cpu=cpu)], "terminationGracePeriodSeconds": 0} | spec
    )
    made["metadata"]["labels"] = {"app": app or name}
    return made


def term(app, key):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def spread(app, key, when="DoNotSchedule", **more):
    return [term(app, key) | {"maxSkew": 1, "whenUnsatisfiable": when} | more]


def on(node):
    return {"nodeSelector": {HOST: node}}


def with_port(**port):
    return [manifests.container() | {"ports": [{"containerPort": 80, "hostPort": 80} | port]}]


def node_affinity(**rule):
    return {"nodeAffinity": rule}


GPU = [manifests.container() | {"resources": {"limits": {"example.com/gpu": "1"}}}]
ON_SSD = {"weight": 100, "preference": {"matchExpressions": [{"key": "disk", "operator": "Exists"}]}}
BY_NAME = {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["gpu"]}]}]}
CASES = {
    "too big for any node": [pod("p", cpu="5")],
    "too big for what is left": [pod("first", cpu="3", **on("a1")), pod("p", cpu="2", **on("a1"))],
    "extended resources": [pod("p", containers=GPU), pod("q", containers=GPU, tolerations=[{"operator": "Exists"}])],
    "least allocated": [pod("first", cpu="2", nodeName="a1"), pod("p")],
    "preferred node affinity": [
        pod("first", cpu="2", nodeName="a1"),
        pod("p", affinity=node_affinity(**{PREFERRED: [ON_SSD]})),
    ],
    "named node": [pod("p", affinity=node_affinity(**{REQUIRED: BY_NAME}))],
    "host ports": [
        pod("first", containers=with_port(), **on("a1")),
        pod("udp", containers=with_port(protocol="UDP"), **on("a1")),
        pod("p", containers=with_port(hostIP="127.0.0.1"), **on("a1")),
    ],
    "pod affinity": [
        pod("db", cpu="2", nodeName="b2"),
        pod("p", affinity={"podAffinity": {REQUIRED: [term("db", HOST)]}}),
        pod("lonely", affinity={"podAffinity": {REQUIRED: [term("absent", HOST)]}}),
        pod("self", affinity={"podAffinity": {REQUIRED: [term("self", ZONE)]}}, **on("a1")),
    ],
    "anti-affinity both ways": [
        pod("db", nodeName="b2", affinity={"podAntiAffinity": {REQUIRED: [term("web", ZONE)]}}),
        pod("web", **on("b1")),
        pod("p", affinity={"podAntiAffinity": {REQUIRED: [term("db", ZONE)]}}, **on("b1")),
    ],
    "preferred anti-affinity": [
        pod("load", cpu="2", nodeName="b1"),
        pod("db", nodeName="a1"),
        pod("p", affinity={"podAntiAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term("db", HOST)}]}}),
    ],
    "hard spread": [
        pod("load", cpu="3", nodeName="a1"),
        pod("one", app="w", nodeName="b2"),
        pod("two", app="w", topologySpreadConstraints=spread("w", ZONE)),
        pod("three", app="w", topologySpreadConstraints=spread("w", ZONE, minDomains=3)),
        pod("rack", topologySpreadConstraints=spread("rack", "rack")),
    ],
    "soft spread": [
        pod("load", cpu="3", nodeName="a1"),
        pod("one", app="w", nodeName="b2"),
        pod("two", app="w", topologySpreadConstraints=spread("w", ZONE, "ScheduleAnyway")),
    ],
    "missing claim": [pod("p", volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "absent"}}])],
    "gated": [pod("p", schedulingGates=[{"name": "example.com/wait"}])],
    "preemption takes the fewest and lowest": [
        pod("kept", cpu="2", nodeName="a1", priorityClassName="medium"),
        pod("victim", cpu="2", nodeName="a1"),
        pod("b1", cpu="4", nodeName="b1", priorityClassName="medium"),
        pod("b2", cpu="4", nodeName="b2", priorityClassName="medium"),
        pod("p", cpu="2", priorityClassName="high"),
    ],
    "no preemption on request": [pod("low", cpu="4", nodeName="a1"), pod("p", priorityClassName="polite", **on("a1"))],
}
CLASSES = {"medium": {"value": 5}, "high": {"value": 9}, "polite": {"value": 9, "preemptionPolicy": "Never"}}
PODS = "/api/v1/namespaces/default/pods"


def furnish(api):
    for name, settings in CLASSES.items():
        api.request("POST", "/apis/scheduling.k8s.io/v1/priorityclasses", {"metadata": {"name": name}} | settings)
    for name, (labels, spec) in NODES.items():
        capacity = {"cpu": "4", "memory": "16Gi", "pods": "110", "example.com/gpu": "1" if name == "gpu" else "0"}
        node = {"metadata": {"name": name, "labels": labels | {HOST: name}}, "spec": spec}
        api.request("POST", "/api/v1/nodes", node | {"status": {"capacity": capacity}})
        api.request("PUT", f"/api/v1/nodes/{name}", node)


def outcome(api):
    """For each pod its node, or why it has none. None while the scheduler is not done with it."""
    found = {}
    for item in api.request("GET", PODS)["items"]:
        message = next((c.get("message") for c in item["status"].get("conditions", ())), None)
        undecided = "nominatedNodeName" in item["status"]
        found[item["metadata"]["name"]] = item["spec"].get("nodeName") or (None if undecided else message)
    return found


def play(api, pods):
    # Waiting pods go first, or the real scheduler may try one on the freed room and blame its namesake of this case.
    for which in ("spec.nodeName=", "spec.nodeName!="):
        api.request("DELETE", f"{PODS}?gracePeriodSeconds=0&fieldSelector={which}")
    for each in pods:
        api.request("POST", PODS, each)
        deadline = time.monotonic() + 60
        while None in outcome(api).values():
            assert time.monotonic() < deadline, outcome(api)
            time.sleep(0.02)
    return outcome(api)


@pytest.fixture(scope="module")
def ours():
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="scheduler,serviceaccount") as cluster:
        furnish(cluster)
        yield cluster


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    with reference.running(tmp_path_factory.mktemp("reference")) as server:
        api = Connection.own(server.kubeconfig)
        furnish(api)
        server.start_scheduler()
        yield api


@pytest.mark.needs("kube-apiserver", "kube-scheduler", "etcd")
@pytest.mark.parametrize("case", CASES)
def test_places_and_refuses_as_the_real_scheduler(ours, real, case):
    assert play(ours, CASES[case]) == play(real, CASES[case])


def placements(cluster):
    return {
        pod.metadata.name: pod.spec.node_name
        for pod in CoreV1Api(cluster.api_client).list_namespaced_pod("default").items
    }


def test_replicas_spread_over_the_nodes(fake_cluster):
    fake_cluster.apply(manifests.deployment("web", replicas=30))
    assert set(Counter(placements(fake_cluster).values()).values()) == {10}


def test_freed_room_goes_to_the_waiting_pod_of_highest_priority(fake_cluster):
    polite = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "polite"}}
    fake_cluster.apply([polite | CLASSES["polite"], pod("first", cpu="4", **on("worker-0"))])
    fake_cluster.apply(
        [pod("low", cpu="4", **on("worker-0")), pod("high", "4", priorityClassName="polite", **on("worker-0"))]
    )
    CoreV1Api(fake_cluster.api_client).delete_namespaced_pod("first", "default")
    fake_cluster.settle()
    assert placements(fake_cluster) == {"high": "worker-0", "low": None}


def test_a_pod_is_placed_once_its_gate_is_gone_and_a_node_fits(fake_cluster):
    core = CoreV1Api(fake_cluster.api_client)
    fake_cluster.apply(pod("p", nodeSelector={"disk": "ssd"}, schedulingGates=[{"name": "example.com/wait"}]))
    core.patch_namespaced_pod("p", "default", [{"op": "remove", "path": "/spec/schedulingGates"}])
    fake_cluster.settle()
    assert placements(fake_cluster) == {"p": None}
    core.patch_node("worker-2", {"metadata": {"labels": {"disk": "ssd"}}})
    fake_cluster.settle()
    assert placements(fake_cluster) == {"p": "worker-2"}
