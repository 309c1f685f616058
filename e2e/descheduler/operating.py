"""Drive the operator of a running cluster, and look at what it has made."""

from collections import Counter
from pathlib import Path

import pytest
import yaml

from e2e import manifests
from e2e.descheduler import staging

NAMESPACE = manifests.DESCHEDULER_NAMESPACE
INTERVAL = 3600
UPSTREAM = Path(__file__).parents[3] / "shared/data/descheduler"
"""Upstream's goldens, examples and manifests, where a copy of them lies next to the checkout."""
CONFIG = "kubedescheduler/cluster"
PROMETHEUS_HOST = "prometheus-k8s-openshift-monitoring.apps.example.com"
PROTECTED = ["kube-system", "hypershift", "openshift", "openshift-config", NAMESPACE, "openshift-service-ca"]
PROTECTED += ["kube-node-lease", "kube-public"]


def each_upstream(name, pattern):
    found = sorted(UPSTREAM.glob(pattern))
    return pytest.mark.parametrize(name, found, ids=[path.stem for path in found])


class Operator:
    def __init__(self, cluster):
        self.cluster = cluster

    def configure(self, version="v1", **spec):
        config = manifests.kube_descheduler(**spec) | {"apiVersion": f"operator.openshift.io/{version}"}
        config["spec"] = {name: value for name, value in config["spec"].items() if value is not None}
        self.cluster.apply(config)

    def change(self, **spec):
        self.patch(CONFIG, {"spec": spec})

    def store_policy(self, policy, key="policy.cfg", namespace="openshift-config"):
        text = policy if isinstance(policy, str) else yaml.safe_dump(policy)
        self.cluster.apply(manifests.config_map("mine", **{key: text}), namespace=namespace)

    def configure_policy(self, policy, **spec):
        self.store_policy(policy)
        self.configure(policy={"name": "mine"}, **spec)

    def get(self, reference):
        return self.cluster.get(reference, namespace=NAMESPACE)

    def patch(self, reference, patch):
        self.cluster.patch(reference, patch, namespace=NAMESPACE)

    def names(self, kind):
        return [each["metadata"]["name"] for each in self.cluster.list(kind, namespace=NAMESPACE)]

    def condition(self, name):
        return next((each for each in self.get(CONFIG)["status"]["conditions"] if each["type"] == name), None)

    @property
    def problem(self):
        degraded = self.condition("TargetConfigControllerDegraded")
        assert (degraded["status"] == "True") == ("reason" in degraded)
        assert degraded.get("message") == degraded.get("reason")
        return degraded.get("reason")

    @property
    def policy(self):
        assert self.problem is None
        return yaml.safe_load(self.get("configmap/cluster")["data"]["policy.yaml"])

    @property
    def arguments(self):
        """Of the plugins in the first profile."""
        return {each["name"]: each["args"] for each in self.policy["profiles"][0]["pluginConfig"]}

    @property
    def container(self):
        return self.get("deployment/descheduler")["spec"]["template"]["spec"]["containers"][0]

    @property
    def events(self):
        return [(each["reason"], each["message"]) for each in self.cluster.list("events", namespace=NAMESPACE)]

    def pods(self, selector="app=descheduler"):
        listed = self.cluster.list("pods", namespace=NAMESPACE, selector=selector)
        return [pod for pod in listed if "deletionTimestamp" not in pod["metadata"]]

    def log(self, selector="app=descheduler"):
        (pod,) = self.pods(selector)
        return self.cluster.request("GET", f"/api/v1/namespaces/{NAMESPACE}/pods/{pod['metadata']['name']}/log") or ""

    @property
    def evicted(self):
        return staging.evicted_in(self.log())

    def next_cycle(self):
        self.cluster.clock.advance(INTERVAL)

    def placement(self, namespace="default"):
        """How many pods run on each node."""
        listed = self.cluster.list("pods", namespace=namespace)
        running = (pod for pod in listed if pod["status"]["phase"] == "Running")
        return Counter(pod["spec"]["nodeName"] for pod in running if "deletionTimestamp" not in pod["metadata"])

    def crowd(self, node, *workloads, namespace="default"):
        """Start workloads while the other workers are cordoned."""
        others = [each["metadata"]["name"] for each in self.cluster.list("nodes") if each["metadata"]["name"] != node]
        for other in others:
            self.cluster.patch(f"node/{other}", {"spec": {"unschedulable": True}})
        self.cluster.apply(list(workloads), namespace=namespace)
        for other in others:
            self.cluster.patch(f"node/{other}", {"spec": {"unschedulable": None}})

    def taint(self, node):
        self.cluster.patch(f"node/{node}", {"spec": {"taints": [staging.taint("maintenance")]}})

    def add_prometheus(self):
        route = {"apiVersion": "route.openshift.io/v1", "kind": "Route", "metadata": {"name": "prometheus-k8s"}}
        route["spec"] = {"host": PROMETHEUS_HOST, "to": {"kind": "Service", "name": "prometheus-k8s"}}
        self.cluster.apply([manifests.namespace("openshift-monitoring"), route], namespace="openshift-monitoring")

    def add_kubevirt(self):
        for node in ("worker-0", "worker-1"):
            self.cluster.patch(f"node/{node}", {"metadata": {"labels": {"kubevirt.io/schedulable": "true"}}})
