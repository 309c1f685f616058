"""Partitioning, eviction and descheduling, each told once with kubectl and once with the official client."""

import json
import re
import subprocess

import pytest
from kubernetes import watch
from kubernetes.client import ApiException, AppsV1Api, CoreV1Api, CustomObjectsApi

import fakecp
from e2e import manifests

with_kubectl = pytest.mark.needs("kubectl")
on_sno = pytest.mark.fake_cluster(preset="sno")

CORES = "management.workload.openshift.io/cores"
PLATFORM = manifests.namespace("platform", {"workload.openshift.io/allowed": "management"})
MANAGEMENT_POD = manifests.pod(
    "agent",
    {"target.workload.openshift.io/management": '{"effect": "PreferredDuringScheduling"}'},
    containers=[manifests.container(cpu="400m", memory="64Mi")],
)
ELSEWHERE = manifests.namespace("elsewhere", {"workload.openshift.io/allowed": "other"})
NOT_ALLOWED = 'the pod namespace "elsewhere" does not allow the workload type management'
HOG = manifests.pod("hog", {"fakecp.test/memory-usage": "16Gi"}, nodeName="worker-0")
MANY_INIT_CONTAINERS = manifests.pod(
    "starter",
    nodeName="worker-0",
    initContainers=[manifests.container(f"init-{n}", memory=f"{n}00Mi") for n in (3, 5, 2)],
)
EVICTION_MESSAGE = (
    "The node was low on resource: memory. Threshold quantity: 100Mi, available: 0. "
    "Container app was using 16Gi, request is 0, has larger consumption of memory. "
)


def apply_with_kubectl(cluster, manifest, *arguments):
    return cluster.kubectl("apply", "-f", "-", *arguments, stdin=json.dumps(manifest))


@with_kubectl
def test_kubectl_runs_a_deployment_from_creation_to_deletion(fake_cluster):
    kubectl = fake_cluster.kubectl
    assert kubectl("create", "namespace", "shop") == "namespace/shop created\n"
    created = kubectl("-n", "shop", "create", "deployment", "web", "--image=app:1", "--replicas=6")
    assert created == "deployment.apps/web created\n"
    waited = kubectl("-n", "shop", "wait", "--for=condition=Available", "deployment/web")
    assert waited == "deployment.apps/web condition met\n"

    header, *rows = kubectl("-n", "shop", "get", "pods", "-o", "wide").splitlines()
    assert re.split(" {2,}", header)[:7] == ["NAME", "READY", "STATUS", "RESTARTS", "AGE", "IP", "NODE"]
    assert [row.split()[1:4] for row in rows] == [["1/1", "Running", "0"]] * 6
    assert sorted(row.split()[6] for row in rows) == [f"worker-{n}" for n in (0, 0, 1, 1, 2, 2)]

    described = kubectl("-n", "shop", "describe", "deployment", "web")
    assert "6 desired | 6 updated | 6 total | 6 available | 0 unavailable" in described
    assert re.search(r"ScalingReplicaSet .* Scaled up replica set web-\w+ from 0 to 6", described)
    assert kubectl("-n", "shop", "annotate", "deployment", "web", "team=a") == "deployment.apps/web annotated\n"
    assert kubectl("-n", "shop", "delete", "deployment", "web") == 'deployment.apps "web" deleted from shop namespace\n'
    fake_cluster.settle()
    assert kubectl("-n", "shop", "get", "pods,replicasets", "-o", "name") == ""
    assert kubectl("delete", "namespace", "shop") == 'namespace "shop" deleted\n'


@with_kubectl
def test_kubectl_apply_creates_then_leaves_alone_then_configures(fake_cluster):
    web = manifests.deployment("web", containers=[manifests.container(cpu="100m")])
    assert apply_with_kubectl(fake_cluster, web) == "deployment.apps/web created\n"
    assert apply_with_kubectl(fake_cluster, web) == "deployment.apps/web unchanged\n"
    web["spec"]["template"]["spec"]["containers"][0]["image"] = "app:2"
    assert apply_with_kubectl(fake_cluster, web) == "deployment.apps/web configured\n"
    fake_cluster.settle()
    assert fake_cluster.kubectl("get", "pods", "-o", "jsonpath={.items[*].spec.containers[0].image}") == "app:2"


@with_kubectl
def test_kubectl_watch_prints_a_row_for_each_change(fake_cluster):
    fake_cluster.apply(manifests.pod("first"))
    command = ["kubectl", f"--kubeconfig={fake_cluster.kubeconfig}", "get", "pods", "-o", "wide", "-w"]
    with subprocess.Popen([*command, "--request-timeout=60s"], stdout=subprocess.PIPE, text=True) as watching:
        assert next(watching.stdout).startswith("NAME")
        assert next(watching.stdout).startswith("first")
        fake_cluster.apply(manifests.pod("second"))
        assert next(watching.stdout).split()[:3] == ["second", "0/1", "Pending"]
        assert any(line.split()[:3] == ["second", "1/1", "Running"] for line in watching.stdout)
        watching.terminate()


def test_client_runs_a_deployment_from_creation_to_deletion(fake_cluster):
    core, apps = CoreV1Api(fake_cluster.api_client), AppsV1Api(fake_cluster.api_client)
    core.create_namespace(manifests.namespace("shop"))
    apps.create_namespaced_deployment("shop", manifests.deployment("web", replicas=6))
    events = watch.Watch().stream(apps.list_namespaced_deployment, "shop", timeout_seconds=30)
    assert any(event["object"].status.available_replicas == 6 for event in events)
    patched = apps.patch_namespaced_deployment("web", "shop", {"metadata": {"annotations": {"team": "a"}}})
    assert patched.metadata.annotations["team"] == "a"
    assert [pod.status.phase for pod in core.list_namespaced_pod("shop").items] == ["Running"] * 6

    apps.delete_namespaced_deployment("web", "shop")
    fake_cluster.settle()
    assert core.list_namespaced_pod("shop").items == []


@with_kubectl
@on_sno
def test_kubectl_sees_a_management_pod_partitioned_or_refused(fake_cluster):
    fake_cluster.apply([PLATFORM, ELSEWHERE])
    apply_with_kubectl(fake_cluster, MANAGEMENT_POD, "-n", "platform")
    fake_cluster.kubectl("-n", "platform", "wait", "--for=condition=Ready", "pod/agent")
    pod = json.loads(fake_cluster.kubectl("-n", "platform", "get", "pod", "agent", "-o", "json"))
    assert pod["spec"]["containers"][0]["resources"]["requests"] == {CORES: "400", "memory": "64Mi"}
    assert pod["metadata"]["annotations"]["resources.workload.openshift.io/app"] == '{"cpushares":409}'
    with pytest.raises(fakecp.ClusterError, match=f"Forbidden.*{NOT_ALLOWED}"):
        apply_with_kubectl(fake_cluster, MANAGEMENT_POD, "-n", "elsewhere")


@on_sno
def test_client_sees_a_management_pod_partitioned_or_refused(fake_cluster):
    core = CoreV1Api(fake_cluster.api_client)
    fake_cluster.apply([PLATFORM, ELSEWHERE])
    pod = core.create_namespaced_pod("platform", MANAGEMENT_POD)
    assert pod.spec.containers[0].resources.requests == {CORES: "400", "memory": "64Mi"}
    assert pod.spec.containers[0].resources.limits == {CORES: "400"}
    assert pod.metadata.annotations["resources.workload.openshift.io/app"] == '{"cpushares":409}'
    fake_cluster.settle()
    assert core.read_namespaced_pod("agent", "platform").status.phase == "Running"
    with pytest.raises(ApiException) as refusal:
        core.create_namespaced_pod("elsewhere", MANAGEMENT_POD)
    assert refusal.value.status == 403
    assert json.loads(refusal.value.body)["message"].endswith(NOT_ALLOWED)


@with_kubectl
def test_kubectl_sees_pods_leave_a_tainted_node(fake_cluster):
    kubectl = fake_cluster.kubectl
    fake_cluster.apply(manifests.deployment("web", replicas=6))
    apply_with_kubectl(fake_cluster, manifests.kube_descheduler(profiles=["AffinityAndTaints"]))
    fake_cluster.settle()
    assert kubectl("taint", "node", "worker-0", "maintenance=true:NoSchedule") == "node/worker-0 tainted\n"
    fake_cluster.clock.advance(seconds=3600)

    assert kubectl("-n", manifests.DESCHEDULER_NAMESPACE, "get", "pods", "--no-headers").split()[1:3] == [
        "1/1",
        "Running",
    ]
    rows = kubectl("get", "pods", "--no-headers", "-o", "custom-columns=:.spec.nodeName,:.status.phase").splitlines()
    assert [row.split()[1] for row in rows] == ["Running"] * 6
    assert {row.split()[0] for row in rows} == {"worker-1", "worker-2"}
    log = kubectl("-n", manifests.DESCHEDULER_NAMESPACE, "logs", "deployment/descheduler")
    assert len(re.findall('"Evicted pod" .* strategy="RemovePodsViolatingNodeTaints" node="worker-0"', log)) == 2


def test_client_sees_pods_leave_a_tainted_node_at_the_next_cycle(fake_cluster):
    def placements():
        return [(pod.spec.node_name, pod.status.phase) for pod in core.list_namespaced_pod("default").items]

    core = CoreV1Api(fake_cluster.api_client)
    fake_cluster.clock.freeze()
    fake_cluster.apply(manifests.deployment("web", replicas=6))
    where = ("operator.openshift.io", "v1", manifests.DESCHEDULER_NAMESPACE, "kubedeschedulers")
    config = manifests.kube_descheduler(profiles=["AffinityAndTaints"])
    CustomObjectsApi(fake_cluster.api_client).create_namespaced_custom_object(*where, config)
    fake_cluster.settle()
    core.patch_node("worker-0", {"spec": {"taints": [{"key": "maintenance", "effect": "NoSchedule"}]}})

    fake_cluster.clock.advance(seconds=3599)
    assert placements().count(("worker-0", "Running")) == 2
    fake_cluster.clock.advance(seconds=2)
    assert len(placements()) == 6
    assert set(placements()) == {("worker-1", "Running"), ("worker-2", "Running")}


@with_kubectl
def test_kubectl_sees_memory_pressure_evict_the_hog(fake_cluster):
    apply_with_kubectl(fake_cluster, {"apiVersion": "v1", "kind": "List", "items": [MANY_INIT_CONTAINERS, HOG]})
    fake_cluster.clock.advance(seconds=10)
    fake_cluster.kubectl("wait", "--for=condition=MemoryPressure", "node/worker-0")
    rows = fake_cluster.kubectl("get", "pods", "--no-headers").splitlines()
    assert [row.split()[0] for row in rows if "Running" in row] == ["starter"]
    outcome = fake_cluster.kubectl("get", "pod", "hog", "-o", "jsonpath={.status['phase','reason','message']}")
    assert outcome == f"Failed Evicted {EVICTION_MESSAGE}"


def test_client_sees_memory_pressure_evict_the_hog(fake_cluster):
    core = CoreV1Api(fake_cluster.api_client)
    core.create_namespaced_pod("default", MANY_INIT_CONTAINERS)
    core.create_namespaced_pod("default", HOG)
    fake_cluster.clock.advance(seconds=10)

    node, status = core.read_node("worker-0"), core.read_namespaced_pod("hog", "default").status
    assert {condition.type for condition in node.status.conditions if condition.status == "True"} == {
        "MemoryPressure",
        "Ready",
    }
    assert [taint.key for taint in node.spec.taints] == ["node.kubernetes.io/memory-pressure"]
    assert (status.phase, status.reason, status.message) == ("Failed", "Evicted", EVICTION_MESSAGE)
    assert core.read_namespaced_pod("starter", "default").status.phase == "Running"


@with_kubectl
def test_kubectl_is_told_why_an_object_is_refused(fake_cluster):
    with pytest.raises(
        fakecp.ClusterError, match=r"spec\.replicas: Invalid value: -1: must be greater than or equal to 0"
    ):
        apply_with_kubectl(fake_cluster, manifests.deployment("web", replicas=-1))
    with pytest.raises(fakecp.ClusterError, match=r'BadRequest.*strict decoding error: unknown field "spec\.bogus"'):
        apply_with_kubectl(fake_cluster, manifests.pod("web", bogus=1))
    assert fake_cluster.kubectl("get", "deployments,pods", "-o", "name") == ""


def test_client_is_told_why_an_object_is_refused(fake_cluster):
    core = CoreV1Api(fake_cluster.api_client)
    refusals = {
        400: manifests.pod("a", containers=[manifests.container(memory="1GB")]),
        422: manifests.pod("a", restartPolicy="Sometimes"),
    }
    for code, pod in refusals.items():
        with pytest.raises(ApiException) as refusal:
            core.create_namespaced_pod("default", pod)
        assert refusal.value.status == code
    assert json.loads(refusal.value.body)["message"] == (
        'Pod "a" is invalid: spec.restartPolicy: Unsupported value: "Sometimes": '
        'supported values: "Always", "OnFailure", "Never"'
    )
    assert core.list_namespaced_pod("default").items == []


@with_kubectl
def test_a_restart_keeps_everything_and_the_old_kubeconfig_works(tmp_path):
    with fakecp.Cluster(data=tmp_path / "cluster.db") as first:
        first.apply(manifests.deployment("web", replicas=2))
        before = first.kubectl("get", "deployments,pods", "-o", "json")
        (tmp_path / "old").write_bytes(first.kubeconfig.read_bytes())
        old_client = first.api_client
    with fakecp.Cluster(data=tmp_path / "cluster.db") as second:
        assert second.kubectl(f"--kubeconfig={tmp_path / 'old'}", "get", "deployments,pods", "-o", "json") == before
        assert len(CoreV1Api(old_client).list_namespaced_pod("default").items) == 2
