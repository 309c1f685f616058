"""The whole story, told with the official client."""

import argparse
from collections import Counter
from typing import Any

from kubernetes.client import CoreV1Api

from fakecp.api.meta import Object
from fakecp.testing.cluster import Cluster

CORES = "management.workload.openshift.io/cores"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(arguments: argparse.Namespace) -> int:
    with Cluster(preset="sno") as cluster:
        _partitioning(cluster, CoreV1Api(cluster.api_client))
    with Cluster() as cluster:
        _pressure(cluster, CoreV1Api(cluster.api_client))
        cluster.reset()
        _descheduling(cluster, CoreV1Api(cluster.api_client))
    return 0


def _pod(name: str, annotations: dict[str, str], **requests: str) -> Object:
    container = {"name": "app", "image": "app:1", "resources": {"requests": requests}}
    return {"metadata": {"name": name, "annotations": annotations}, "spec": {"containers": [container]}}


def _partitioning(cluster: Cluster, core: Any) -> None:
    print("1. Workload partitioning on a single-node OpenShift cluster")
    core.create_namespace(
        {"metadata": {"name": "platform", "annotations": {"workload.openshift.io/allowed": "management"}}}
    )
    cluster.settle()
    target = {"target.workload.openshift.io/management": '{"effect": "PreferredDuringScheduling"}'}
    manifest = _pod("agent", target, cpu="400m", memory="64Mi")
    core.create_namespaced_pod("platform", manifest)
    cluster.settle()
    pod = core.read_namespaced_pod("agent", "platform")
    print(f"   A management pod asked for 400m CPU. It is {pod.status.phase} with")
    print(f"     {CORES}: {pod.spec.containers[0].resources.requests[CORES]}")
    print(f"     {pod.metadata.annotations['resources.workload.openshift.io/app']}")
    elsewhere = core.create_namespaced_pod("default", manifest)
    print(f"   In a namespace that does not allow it, the same pod keeps its CPU request of {_cpu(elsewhere)}:")
    print(f"     {elsewhere.metadata.annotations['workload.openshift.io/warning']}")


def _cpu(pod: Any) -> str:
    return str(pod.spec.containers[0].resources.requests["cpu"])


def _pressure(cluster: Cluster, core: Any) -> None:
    print("2. Node-pressure eviction")
    core.create_namespaced_pod("default", _pod("hog", {"fakecp.test/memory-usage": "16Gi"}, memory="1Gi"))
    cluster.clock.advance(seconds=15)
    pod = core.read_namespaced_pod("hog", "default")
    conditions = [c.type for c in core.read_node(pod.spec.node_name).status.conditions if c.status == "True"]
    print(f"   A pod used all the memory of {pod.spec.node_name}, which now reports {' and '.join(conditions)}.")
    print(f"   The pod is {pod.status.phase}/{pod.status.reason}: {pod.status.message}")


def _descheduling(cluster: Cluster, core: Any) -> None:
    def placement() -> str:
        running = core.list_namespaced_pod("default", field_selector="status.phase=Running").items
        return ", ".join(f"{n} on {node}" for node, n in sorted(Counter(p.spec.node_name for p in running).items()))

    print("3. Descheduling")
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": _pod("web", {})["spec"]}
    spec = {"replicas": 6, "selector": {"matchLabels": labels}, "template": template}
    cluster.apply({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
    cluster.apply(
        {
            "apiVersion": "operator.openshift.io/v1",
            "kind": "KubeDescheduler",
            "metadata": {"name": "cluster", "namespace": "openshift-kube-descheduler-operator"},
            "spec": {"mode": "Automatic", "profiles": ["AffinityAndTaints"], "deschedulingIntervalSeconds": 3600},
        }
    )
    cluster.settle()
    print(f"   A Deployment runs {placement()}.")
    core.patch_node("worker-0", {"spec": {"taints": [{"key": "maintenance", "effect": "NoSchedule"}]}})
    cluster.clock.advance(seconds=3600)
    print(f"   worker-0 was tainted. One simulated hour later it runs {placement()}.")
