"""Whatever a user does, in whatever order and however fast, the cluster comes to rest in a sound state."""

import random
from collections import Counter

import pytest

from e2e import manifests
from e2e.controllers import picture
from e2e.controllers.objects import Namespace, cron_job, job, of_kind, steering, template, workload
from fakecp.api import meta, quantity
from fakecp.domain import pods
from fakecp.testing.connection import ClusterError

SCALABLE = ("Deployment", "ReplicaSet", "StatefulSet")
ROLLING = ("Deployment", "StatefulSet", "DaemonSet")
OPERATIONS_PER_RUN = 60


class User:
    def __init__(self, cluster, seed):
        self.cluster, self.random, self.ns = cluster, random.Random(seed), Namespace(cluster)

    def act(self):
        operations = [self.create] * 4 + [self.delete] * 2 + [self.scale, self.roll, self.relabel, self.wait]
        operations += [self.cluster.settle, self.replace_node, self.taint]
        try:
            self.random.choice(operations)()
        except ClusterError as error:
            # The controllers may have been quicker.
            if error.status["reason"] not in ("NotFound", "AlreadyExists"):
                raise

    def some(self, *kinds):
        present = [(kind, name) for kind in kinds for name in self.ns.names(kind)]
        return self.random.choice(present or [(kinds[0], "absent")])

    def create(self):
        pick = self.random.choice
        kind = pick([*SCALABLE, *ROLLING, "Job", "CronJob", "Pod"])
        name = f"{kind.lower()}-{pick('ab')}"
        spec = {
            "containers": [manifests.container(cpu=pick(["100m", "1", "3"]))],
            "priorityClassName": pick(["", "", "system-cluster-critical"]),
        }
        pod = template(name, steering(ready_after=pick(["0s", "20s"])), **spec)
        ending = steering(exit_code=pick([0, 1]), run_for=pick(["1s", "40s"]))
        special = {
            "Job": job(name, ending, completions=3, parallelism=2, completionMode=pick(["Indexed", "NonIndexed"])),
            "CronJob": cron_job(name, "@every 4m", ending),
            "Pod": manifests.pod(name, **spec),
            "DaemonSet": workload("DaemonSet", name, pod),
        }
        self.ns.create(special.get(kind) or workload(kind, name, pod, replicas=pick([1, 2, 4])))

    def delete(self):
        kind, name = self.some(*SCALABLE, "DaemonSet", "ControllerRevision", "Job", "CronJob", "Pod")
        self.ns.delete(kind, name, self.random.choice(["Background", "Foreground", "Orphan"]))

    def scale(self):
        self.ns.patch(*self.some(*SCALABLE), {"spec": {"replicas": self.random.randrange(6)}})

    def roll(self):
        change = {"metadata": {"annotations": {"version": self.random.choice("123")}}}
        self.ns.patch(*self.some(*ROLLING), {"spec": {"template": change}})

    def relabel(self):
        self.ns.patch(*self.some("Pod"), {"metadata": {"labels": {"app": "stray"}}})

    def wait(self):
        self.cluster.clock.advance(self.random.choice([1, 15, 90]))

    def replace_node(self):
        self.ns.delete(*self.some("Node"))
        capacity = {"cpu": self.random.choice("248"), "memory": "16Gi", "pods": "12"}
        self.ns.create(of_kind("Node", f"node-{self.random.randrange(10**6)}", status={"capacity": capacity}))

    def taint(self):
        taints = self.random.choice([[], [], [{"key": "repair", "effect": "NoExecute"}]])
        self.ns.patch(*self.some("Node"), {"spec": {"taints": taints}})


def assert_nothing_is_orphaned_or_stuck(ns):
    objects = [obj for kind in picture.KINDS if kind != "Widget" for obj in ns.list(kind)]
    uids = set(map(meta.uid, objects))
    assert [meta.name(obj) for obj in objects if any(owner["uid"] not in uids for owner in meta.owners(obj))] == []
    assert [meta.name(obj) for obj in objects if meta.is_deleting(obj)] == []


def assert_every_pod_is_on_a_node_with_room_for_it(ns):
    room = {meta.name(node): Counter(quantity.amounts(node["status"]["allocatable"])) for node in ns.list("Node")}
    for pod in filter(pods.node_name, ns.list("Pod")):
        assert pods.node_name(pod) in room
        if not pods.is_finished(pod):
            room[pods.node_name(pod)].subtract(pods.effective(pod) | {"pods": 1})
    assert {name: left for name, left in room.items() if min(left.values()) < 0} == {}


def assert_every_replica_set_has_its_pods(ns):
    active = Counter(meta.dig(meta.controller_of(pod), "uid") for pod in filter(pods.is_active, ns.list("Pod")))
    for each in ns.list("ReplicaSet"):
        assert each["spec"]["replicas"] == each["status"]["replicas"] == active[meta.uid(each)]


@pytest.mark.parametrize("seed", range(8))
def test_random_operations_settle_in_a_sound_state(fake_cluster, default, seed):
    user = User(fake_cluster, seed)
    for _ in range(OPERATIONS_PER_RUN):
        user.act()
    fake_cluster.clock.advance(minutes=10)
    assert_nothing_is_orphaned_or_stuck(default)
    assert_every_pod_is_on_a_node_with_room_for_it(default)
    assert_every_replica_set_has_its_pods(default)
