"""After a reset, nothing tells what came before it."""

import contextlib
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kubernetes.client import ApiException, CoreV1Api

import fakecp
from e2e import manifests
from e2e.controllers.objects import WIDGET_DEFINITION

SERVICE = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}}
SERVICE["spec"] = {"type": "NodePort", "selector": {"app": "web"}, "ports": [{"port": 80}]}
QUOTA = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": {"pods": "1"}}}
CRASHING = manifests.pod("crashing", {"fakecp.test/run-for": "1s", "fakecp.test/exit-code": "1"})

DOINGS = {
    "deploy": lambda c: c.apply([manifests.deployment("web", 3), SERVICE]),
    "undeploy": lambda c: c.delete("deployment/web"),
    "crash": lambda c: c.apply(CRASHING),
    "hog": lambda c: c.apply(manifests.pod("hog", {"fakecp.test/memory-usage": "16Gi"})),
    "define": lambda c: c.apply(WIDGET_DEFINITION),
    "quota": lambda c: c.apply(QUOTA),
    "namespace": lambda c: c.apply(manifests.namespace("shop")),
    "deschedule": lambda c: c.apply(manifests.kube_descheduler(profiles=["AffinityAndTaints"])),
    "add a node": lambda c: c.add_node("extra"),
    "remove a node": lambda c: c.delete("node/worker-1"),
    "silence": lambda c: c.silence_node("worker-0"),
    "seconds": lambda c: c.clock.advance(seconds=20),
    "hours": lambda c: c.clock.advance(hours=2),
    "freeze": lambda c: c.clock.freeze(),
    "fault": lambda c: c.faults.add(verb="list", status=500),
    "compact": lambda c: c.faults.compact(),
    "be denied": lambda c: CoreV1Api(c.client_as(service_account="default/default")).list_node(),
    "save": lambda c: c.snapshots.save("a"),
    "restore": lambda c: c.snapshots.restore("a"),
}
# Times follow the real clock. Versions go on, so that watches stay right, and no UID is given out twice.
VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\dT[\d:.]+Z|resourceVersion: .*|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\.[0-9a-f]{16}\b"
)


def impression(cluster):
    """What a test sees at first, and what it gets for doing what most tests do."""
    seen = {
        "hours ahead": round((cluster.clock.now().timestamp() - time.time()) / 3600, 2) + 0,
        "frozen": cluster.request("GET", "/fakecp/v1/clock")["frozen"],
        "requests": cluster.requests.list(),
        "accounts": cluster.request("GET", "/fakecp/v1/rbac"),
        "faults": cluster.faults.list(),
        "groups": cluster.request("GET", "/apis"),
        "objects": VOLATILE.sub("", cluster.export()),
    }
    cluster.clock.freeze()
    # One by one: a request that arrives while the controllers work takes its turn by real time.
    for obj in (manifests.namespace("shop"), manifests.deployment("web", 3), SERVICE, CRASHING):
        cluster.apply(obj)
    cluster.clock.advance(seconds=30)
    return seen | {
        "first fault": cluster.faults.add(verb="get", status=500).id,
        "pods": [(p["metadata"]["name"], p["spec"]["nodeName"], p["status"]["podIP"]) for p in cluster.list("pods")],
        "service": cluster.get("service/web")["spec"],
        "ranges": cluster.get("namespace/shop")["metadata"]["annotations"],
        "events": sorted((e["involvedObject"]["name"], e["reason"], e.get("count", 1)) for e in cluster.list("events")),
        "story": len(cluster.why("pod/crashing")["text"].splitlines()),
    }


@pytest.fixture(scope="module")
def used():
    with fakecp.Cluster(seed=1) as cluster:
        new = impression(cluster)
        cluster.reset()
        yield cluster, new


@settings(max_examples=25)
@given(st.lists(st.sampled_from(list(DOINGS)), min_size=3, max_size=10))
def test_any_doings_and_a_reset_leave_a_new_cluster(used, doings):
    cluster, new = used
    cluster.reset()
    for name in doings:
        with contextlib.suppress(fakecp.ClusterError, ApiException):
            DOINGS[name](cluster)
    cluster.reset()
    assert impression(cluster) == new
