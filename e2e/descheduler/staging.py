"""Nodes and pods with their statuses, to load into a cluster in which nothing else moves, and policies to try there."""

import re
from datetime import datetime, timedelta, timezone

import pytest

from fakecp.domain.placement import REQUIRED

still_cluster = pytest.mark.fake_cluster(preset="kubernetes", nodes=0, controllers="none")

BALANCING = (
    "RemoveDuplicates",
    "RemovePodsViolatingTopologySpreadConstraint",
    "LowNodeUtilization",
    "HighNodeUtilization",
)
EVICT = {"descheduler.alpha.kubernetes.io/evict": ""}
PREFER_NO_EVICTION = {"descheduler.alpha.kubernetes.io/prefer-no-eviction": ""}


def ago(seconds):
    return (datetime.now(timezone.utc) - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def node(name, labels=None, ready="True", capacity=None, **spec):
    room = {"cpu": "10", "memory": "10Gi", "pods": "100"} | (capacity or {})
    status = {"allocatable": room, "capacity": room, "conditions": [{"type": "Ready", "status": ready}]}
    metadata = {"name": name, "labels": {"kubernetes.io/hostname": name} | (labels or {})}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}


def nodes(names="ab"):
    return [node(name) for name in names]


def taint(key, effect="NoSchedule", **value):
    return {"key": key, "effect": effect} | value


def pod(name, on="a", *, owner="ReplicaSet/web", age=7200, requests=None, image="app:1", status=None, **members):
    """The name may be NAMESPACE/NAME. Of the members, `labels`, `annotations` and `metadata` are not the spec's."""
    namespace, _, name = name.rpartition("/")
    metadata = {"name": name, "namespace": namespace or "default", "creationTimestamp": ago(age)}
    metadata |= {key: members.pop(key, {}) for key in ("labels", "annotations")} | members.pop("metadata", {})
    if owner:
        kind, _, owner_name = owner.partition("/")
        metadata["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": kind, "name": owner_name, "uid": owner}]
    container = {"name": "app", "image": image, "resources": {"requests": requests or {}}}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata,
        "spec": {"nodeName": on, "containers": [container]} | members,
        "status": {"phase": "Running", "startTime": ago(age)} | (status or {}),
    }


def replicas(on, count, **members):
    """Named after their node: a0, a1..."""
    return [pod(f"{on}{index}", on, **members) for index in range(count)]


def budget(name, labels, allowed):
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"selector": {"matchLabels": labels}, "minAvailable": 1},
        "status": {
            "observedGeneration": 1,
            "disruptionsAllowed": allowed,
            "currentHealthy": 1 + allowed,
            "desiredHealthy": 1,
        },
    }


def node_term(key, value):
    return {"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}


def requiring(key, value):
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [node_term(key, value)]}}}


def repelling(labels, key="kubernetes.io/hostname", **term):
    return {"podAntiAffinity": {REQUIRED: [{"topologyKey": key, "labelSelector": {"matchLabels": labels}} | term]}}


def spreading(key="zone", skew=1, when="DoNotSchedule", **more):
    selector = {"matchLabels": {"app": "web"}}
    return [{"maxSkew": skew, "topologyKey": key, "whenUnsatisfiable": when, "labelSelector": selector} | more]


def profile(plugin, arguments=None, evictor=None, name="p"):
    configs = [{"name": plugin, "args": arguments}, *([{"name": "DefaultEvictor", "args": evictor}] if evictor else [])]
    point = "balance" if plugin in BALANCING else "deschedule"
    return {"name": name, "pluginConfig": configs, "plugins": {point: {"enabled": [plugin]}}}


def policy_of(*profiles, **settings):
    return {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": list(profiles)} | settings


def policy(plugin, arguments=None, evictor=None, **settings):
    return policy_of(profile(plugin, arguments, evictor), **settings)


def evict_all(evictor=None, **settings):
    """Chooses every pod, so that only the evictor's filters and the limits decide."""
    return policy("PodLifeTime", {"maxPodLifeTimeSeconds": 0}, evictor, **settings)


def evicted_in(log):
    """In the order of eviction, without the namespace if it is `default`."""
    return re.findall(r'"Evicted pod(?: in dry run mode)?" pod="(?:default/)?(.+?)"', log)
