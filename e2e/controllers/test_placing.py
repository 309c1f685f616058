"""Placements that depend on volumes, images, budgets and nominations. The real scheduler must agree on each."""

import re
import time

import pytest

import fakecp
from e2e import manifests
from e2e.controllers.objects import KINDS, Namespace, claim_spec, of_kind, with_metadata
from fakecp.testing.connection import Connection
from tools import reference

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
CLAIM, VOLUME = "PersistentVolumeClaim", "PersistentVolume"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
CLASSES = {"low": 1, "medium": 5, "high": 9}
PATIENCE_SECONDS = 30
UNHELPFUL = (
    "no new claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not helpful for scheduling."
)
ELSEWHERE = "1 node(s) didn't match Pod's node affinity/selector"
NO_VICTIMS = (
    "no new claims to deallocate, preemption: 0/2 nodes are available: "
    "1 No preemption victims found for incoming pod, 1 Preemption is not helpful for scheduling."
)


def furnish(api):
    for name, value in CLASSES.items():
        api.request("POST", "/apis/scheduling.k8s.io/v1/priorityclasses", {"metadata": {"name": name}, "value": value})
    for name in "ab":
        node = {"metadata": {"name": name, "labels": {HOST: name, ZONE: name}}}
        images = [{"names": ["large:latest"], "sizeBytes": 2**31}] if name == "b" else []
        status = {"capacity": {"cpu": "4", "memory": "16Gi", "pods": "110"}, "images": images}
        api.request("POST", "/api/v1/nodes", node | {"status": status})
        api.request("PUT", f"/api/v1/nodes/{name}", node)
        limited = {"name": "limited.example.com", "nodeID": name, "allocatable": {"count": 1}}
        api.request("POST", KINDS["CSINode"].path(), of_kind("CSINode", name, spec={"drivers": [limited]}))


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


class Case(Namespace):
    """No volume controller and no kubelet runs, so a case writes every status itself."""

    def pod(self, name, *claims, cpu="100m", app="web", **spec):
        volumes = [{"name": claim, "persistentVolumeClaim": {"claimName": claim}} for claim in claims]
        made = manifests.pod(name, **{"containers": [manifests.container(cpu=cpu)], "volumes": volumes} | spec)
        self.create(with_metadata(made, labels={"app": app}))

    def resident(self, node, name, *claims, **spec):
        """The scheduler places it, and so knows of it before the next pod comes."""
        self.pod(name, *claims, **spec, **on(node))
        self.expect(**{name: node})

    def storage_class(self, provisioner="kubernetes.io/no-provisioner", **more):
        late = {"volumeBindingMode": "WaitForFirstConsumer"}
        self.create(of_kind("StorageClass", self.name, provisioner=provisioner, **late | more))

    def volume(self, name, node=None, size="1Gi", labels=None, phase="Available", **spec):
        offer = {"capacity": {"storage": size}, "accessModes": ["ReadWriteOnce"], "storageClassName": self.name}
        offer["csi"] = {
            "driver": "limited.example.com" if name.startswith("disk") else "example.com",
            "volumeHandle": name,
        }
        if node:
            term = {"matchExpressions": [{"key": HOST, "operator": "In", "values": [node]}]}
            offer["nodeAffinity"] = {"required": {"nodeSelectorTerms": [term]}}
        self.create(with_metadata(of_kind(VOLUME, f"{self.name}-{name}", spec=offer | spec), labels=labels or {}))
        self.patch(VOLUME, f"{self.name}-{name}", {"status": {"phase": phase}}, "status")

    def claim(self, name, size="1Gi", **spec):
        self.create(
            of_kind(CLAIM, name, spec=claim_spec(self.name) | {"resources": {"requests": {"storage": size}}} | spec)
        )

    def bound_claim(self, name, phase="Bound", **spec):
        self.claim(name, volumeName=f"{self.name}-{name}", **spec)
        self.patch(CLAIM, name, {"metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}})
        self.patch(CLAIM, name, {"status": {"phase": phase}}, "status")

    def outcome(self):
        """A pod's node, nomination or refusal; a claim's selected node, or the volume that is reserved for it."""
        found = {}
        for pod in self.list("Pod"):
            conditions = {each["type"]: each for each in pod["status"].get("conditions", ())}
            refusal = conditions.get("PodScheduled", {}).get("message", "").removeprefix("0/2 nodes are available: ")
            nominated = pod["status"].get("nominatedNodeName")
            placed = "preempted" if "deletionTimestamp" in pod["metadata"] else pod["spec"].get("nodeName")
            found[pod["metadata"]["name"]] = placed or (nominated and f"nominated for {nominated}") or refusal
        for claim in self.list(CLAIM):
            found[claim["metadata"]["name"]] = claim["metadata"].get("annotations", {}).get(SELECTED_NODE)
        for volume in self.own(VOLUME):
            if "uid" in (claim := volume["spec"].get("claimRef", {})):
                found[claim["name"]] = volume["metadata"]["name"].removeprefix(f"{self.name}-")
        return found

    def expect(self, **wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (seen := {name: self.outcome().get(name) for name in wanted}) != wanted and time.monotonic() < deadline:
            time.sleep(0.05)
        assert seen == wanted


@pytest.fixture(
    params=[
        "ours",
        pytest.param("real", marks=[pytest.mark.long, pytest.mark.needs("kube-apiserver", "kube-scheduler", "etcd")]),
    ]
)
def case(request):
    api = request.getfixturevalue(request.param)
    name = re.sub("[^a-z]+", "-", request.node.originalname.removeprefix("test_"))[:45].strip("-")
    case = Case(api, name, getattr(api, "settle", lambda: None))
    case.create(manifests.namespace(name))
    yield case
    api.request("DELETE", f"{KINDS['Pod'].path(name)}?gracePeriodSeconds=0")


def on(node):
    return {"nodeSelector": {HOST: node}}


def beside(side, app, **term):
    return {side: {REQUIRED: [{"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": HOST} | term]}}


def test_claims_that_cannot_serve_are_named(case):
    case.storage_class()
    case.claim("classless", storageClassName="")
    case.claim("promised", volumeName="absent")
    case.bound_claim("lost", phase="Lost")
    case.bound_claim("dangling")
    case.claim("foreign-scratch")
    for claim in ("classless", "promised", "lost", "dangling"):
        case.pod(f"of{claim}", claim)
    scratch = [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec(case.name)}}}]
    case.pod("early", volumes=scratch)
    case.pod("foreign", volumes=scratch)
    stranger = f"{case.name}/foreign"
    case.expect(
        ofclassless="pod has unbound immediate PersistentVolumeClaims. not found",
        ofpromised="pod has unbound immediate PersistentVolumeClaims. not found",
        oflost=f'persistentvolumeclaim "lost" bound to non-existent persistentvolume "{case.name}-lost". not found',
        ofdangling=f'persistentvolume "{case.name}-dangling" not found. not found',
        early='waiting for ephemeral volume controller to create the persistentvolumeclaim "early-scratch". not found',
        foreign=f"PVC {stranger}-scratch was not created for pod {stranger} (pod is not owner). not found",
    )


def test_volumes_of_one_pod_come_from_one_node(case):
    case.storage_class()
    for name, node, size in (("lone", "a", "9Gi"), ("small", "b", "1Gi"), ("large", "b", "5Gi")):
        case.volume(name, node, size)
    case.volume("pending", "a", phase="Pending")
    case.claim("logs", "3Gi")
    case.claim("data")
    case.pod("user", "logs", "data")
    case.expect(logs="large", data="small")


def test_bound_and_waiting_claims_both_give_their_reason(case):
    case.storage_class()
    case.volume("data", "a", phase="Bound")
    case.bound_claim("data")
    case.claim("logs")
    case.pod("user", "data", "logs")
    unreachable = "1 node(s) didn't match PersistentVolume's node affinity"
    case.expect(user=f"{unreachable}, 2 node(s) didn't find available persistent volumes to bind. {UNHELPFUL}")


def test_volume_that_is_reserved_by_name_decides_the_node(case):
    case.storage_class()
    case.volume("free", "a")
    case.volume("kept", "b", claimRef={"namespace": case.name, "name": "data"})
    case.claim("data")
    case.pod("user", "data", **on("a"))
    case.expect(user=f"1 node(s) didn't find available persistent volumes to bind, {ELSEWHERE}. {UNHELPFUL}")


def test_zone_label_of_a_volume_holds_its_pod(case):
    case.volume("data", labels={"failure-domain.beta.kubernetes.io/zone": "b__c"}, phase="Bound")
    case.bound_claim("data")
    case.pod("far", "data", **on("a"))
    case.pod("near", "data", **on("b"))
    case.expect(far=f"{ELSEWHERE}, 1 node(s) had no available volume zone. {UNHELPFUL}", near="b")


def test_node_takes_as_many_disks_as_its_driver_allows(case):
    for name in ("disk1", "disk2"):
        case.volume(name, phase="Bound")
        case.bound_claim(name)
    case.pod("first", "disk1", **on("a"))
    case.expect(first="a")
    case.pod("sharing", "disk1", **on("a"))
    case.pod("second", "disk2", **on("a"))
    case.expect(sharing="a", second=f"{ELSEWHERE}, 1 node(s) exceed max volume count. {NO_VICTIMS}")


def test_driver_that_reports_capacity_needs_room(case):
    driver = "counting.example.com"
    case.create(of_kind("CSIDriver", driver, spec={"storageCapacity": True}))
    case.storage_class(driver)
    case.claim("data", "2Gi")
    for node, room in (("a", {"capacity": "9Gi", "maximumVolumeSize": "1Gi"}), ("b", {"capacity": "1Gi"})):
        where = {"storageClassName": case.name, "nodeTopology": {"matchLabels": {HOST: node}}}
        case.create(of_kind("CSIStorageCapacity", node, **where, **room))
    case.pod("user", "data")
    case.expect(user=f"2 node(s) did not have enough free storage. {UNHELPFUL}")
    case.patch("CSIStorageCapacity", "b", {"capacity": "2Gi"})
    case.expect(data="b")


def test_class_allows_only_its_topologies(case):
    case.storage_class("example.com", allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": ["b"]}]}])
    case.claim("data")
    case.pod("user", "data")
    case.expect(data="b")
    case.patch(CLAIM, "data", {"metadata": {"annotations": {SELECTED_NODE: None}}})
    case.expect(data="b")


def test_pod_holds_its_place_while_its_volume_is_made(case):
    case.storage_class("example.com")
    case.resident("b", "load", cpu="3", app="load")
    for name, node in (("first", "a"), ("second", "b")):
        case.claim(name)
        case.pod(f"of-{name}", name, affinity=beside("podAntiAffinity", "web"))
        case.expect(**{name: node})


def test_claim_for_one_pod_is_won_by_priority(case):
    case.volume("data", phase="Bound", accessModes=["ReadWriteOncePod"])
    case.bound_claim("data", accessModes=["ReadWriteOncePod"])
    case.resident("b", "holder", "data")
    case.pod("urgent", "data", priorityClassName="high")
    case.expect(holder="preempted", urgent="nominated for b")


def test_inline_disk_has_one_writer_on_a_node(case):
    def disk(**more):
        return [
            {
                "name": "data",
                "iscsi": {"targetPortal": "192.0.2.1", "iqn": "iqn.2030-01.com.example:a", "lun": 0} | more,
            }
        ]

    case.resident("a", "holder", volumes=disk(readOnly=True))
    case.pod("reader", volumes=disk(readOnly=True), **on("a"))
    case.pod("writer", volumes=disk(), **on("a"))
    case.expect(reader="a", writer=f"{ELSEWHERE}, 1 node(s) had no available disk. {NO_VICTIMS}")


def test_node_that_has_a_large_image_is_preferred(case):
    case.resident("b", "load", cpu="1")
    case.pod("plain")
    case.expect(plain="a")
    case.pod("large", containers=[manifests.container(cpu="100m") | {"image": "large"}])
    case.expect(large="b")


def test_sidecars_count_in_the_score(case):
    sidecar = manifests.container("sidecar", cpu="2") | {"restartPolicy": "Always"}
    case.resident("a", "meshed", cpu="1", initContainers=[sidecar])
    case.resident("b", "plain", cpu="2")
    case.pod("new")
    case.expect(new="b")


def test_sidecars_without_requests_count_in_the_score(case):
    sidecars = [manifests.container(f"sidecar-{number}") | {"restartPolicy": "Always"} for number in range(8)]
    case.resident("a", "meshed", initContainers=sidecars)
    case.resident("b", "plain", cpu="400m")
    case.pod("new", containers=[manifests.container()])
    case.expect(new="b")


def test_affinity_looks_into_the_namespaces_that_it_selects(case):
    case.resident("b", "db", app="db")
    own = {"matchLabels": {"kubernetes.io/metadata.name": case.name}}
    case.pod("near", affinity=beside("podAffinity", "db", namespaceSelector=own))
    case.pod("lost", affinity=beside("podAffinity", "db", namespaceSelector={"matchLabels": {"team": "other"}}))
    case.pod("unlike", app="db", affinity=beside("podAntiAffinity", "db", mismatchLabelKeys=["app"]), **on("b"))
    case.expect(near="b", unlike="b", lost=f"2 node(s) didn't match pod affinity rules. {UNHELPFUL}")


def test_spread_counts_the_nodes_that_its_policy_names(case):
    def spread(**policy):
        rule = {"maxSkew": 1, "topologyKey": HOST, "whenUnsatisfiable": "DoNotSchedule"}
        return [rule | {"labelSelector": {"matchLabels": {"app": "web"}}} | policy]

    case.resident("a", "first")
    case.pod("strict", topologySpreadConstraints=spread(nodeAffinityPolicy="Ignore"), **on("a"))
    case.pod("lenient", topologySpreadConstraints=spread(), **on("a"))
    case.expect(
        lenient="a", strict=f"{ELSEWHERE}, 1 node(s) didn't match pod topology spread constraints. {NO_VICTIMS}"
    )


def test_budget_turns_preemption_to_a_pod_of_higher_priority(case):
    case.create(
        of_kind("PodDisruptionBudget", "db", spec={"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}})
    )
    case.resident("a", "guarded", cpu="4", app="db", priorityClassName="low")
    case.resident("b", "exposed", cpu="4", priorityClassName="medium")
    case.pod("urgent", priorityClassName="high")
    case.expect(guarded="a", exposed="preempted", urgent="nominated for b")


def test_nomination_ends_when_it_has_become_hopeless(case):
    case.resident("a", "victim", cpu="2")
    case.pod("urgent", cpu="4", priorityClassName="medium", **on("a"))
    case.expect(victim="preempted", urgent="nominated for a")
    case.pod("vital", cpu="1", priorityClassName="high", **on("a"))
    case.expect(vital="a", urgent="nominated for a")
    case.delete("Pod", "victim", gracePeriodSeconds=0)
    case.expect(urgent=f"1 Insufficient cpu, {ELSEWHERE}. {NO_VICTIMS}")


def test_nominee_keeps_its_room_but_attracts_nobody(case):
    case.resident("a", "victim", cpu="2")
    case.pod("urgent", cpu="3", app="db", priorityClassName="high", **on("a"))
    case.expect(urgent="nominated for a")
    case.pod("follower", cpu="0", affinity=beside("podAffinity", "db"))
    case.pod("rival", cpu="1", **on("a"))
    case.expect(
        follower=f"2 node(s) didn't match pod affinity rules. {UNHELPFUL}",
        rival=f"1 Insufficient cpu, {ELSEWHERE}. {NO_VICTIMS}",
    )
