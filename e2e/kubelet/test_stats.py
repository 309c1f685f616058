"""/stats/summary and the metrics API."""

import pytest

from e2e.kubelet.stage import GI, MI, NODE, container
from e2e.users import refused

METRICS = "/apis/metrics.k8s.io/v1beta1"


def pick(stats, *names):
    return tuple(stats.get(name) for name in names)


def test_the_summary_shows_the_numbers_that_eviction_acts_on(stage):
    stage.add_node({"kubeReserved": {"memory": "1Gi"}, "inodes": 1000, "maxPids": 500})
    stage.steer_node({"memory-usage": "1Gi", "cpu-usage": "1", "ephemeral-storage-usage": "10Gi", "pid-usage": "40"})
    usage = {"cpu-usage": "250m", "memory-usage": "64Mi", "ephemeral-storage-usage": "1Gi", "log-usage": "2Gi"}
    usage |= {"volume-usage.v": "3Gi", "inode-usage": "7", "pid-usage": "2"}
    pod = stage.run("web", container(limits={"memory": "100Mi"}), volumes=[{"name": "v", "emptyDir": {}}], steer=usage)
    stage.wait(4)

    summary = stage.summary()
    node, (web,) = summary["node"], summary["pods"]
    (all_pods,), (app,) = node["systemContainers"], web["containers"]
    memory = ("workingSetBytes", "availableBytes")
    assert pick(node["memory"], *memory) == (GI + 64 * MI, 7 * GI - 64 * MI)
    assert pick(all_pods["memory"], *memory) == (64 * MI, 7 * GI - 64 * MI)
    assert pick(app["memory"], *memory) == pick(web["memory"], *memory) == (64 * MI, 36 * MI)
    assert pick(node["cpu"], "usageNanoCores", "usageCoreNanoSeconds") == (1_250_000_000, 5 * 10**9)
    assert pick(app["cpu"], "usageNanoCores", "usageCoreNanoSeconds") == (250_000_000, 10**9)
    assert pick(node["fs"], "usedBytes", "availableBytes", "inodesFree", "inodes") == (16 * GI, 84 * GI, 993, 1000)
    assert node["runtime"]["imageFs"] == node["fs"]
    assert (pick(node["rlimit"], "maxpid", "curproc"), web["process_stats"]) == ((500, 42), {"process_count": 2})
    disks = (app["rootfs"], app["logs"], web["volume"][0], web["ephemeral-storage"])
    assert [each["usedBytes"] for each in disks] == [GI, 2 * GI, 3 * GI, 6 * GI]
    assert web["podRef"] == {name: pod["metadata"][name] for name in ("name", "namespace", "uid")}


def test_available_memory_is_omitted_unless_the_whole_pod_has_a_limit(node):
    node.run("web", container(limits={"memory": "1Gi"}), container("free"))
    (web,) = node.summary()["pods"]
    assert ["availableBytes" in each["memory"] for each in (web, *web["containers"])] == [False, True, False]


@pytest.mark.parametrize(
    ("requests", "steer", "expected"),
    [
        (("100Mi", "300Mi"), {}, ["50Mi", "150Mi"]),
        (("100Mi", "300Mi"), {"memory-usage": "800Mi"}, ["200Mi", "600Mi"]),
        (("0", "0"), {"memory-usage": "800Mi"}, ["400Mi", "400Mi"]),
        (("100Mi", "300Mi"), {"memory-usage": "800Mi", "memory-usage.b": "100Mi"}, ["700Mi", "100Mi"]),
    ],
)
def test_a_pods_usage_is_split_over_its_containers(node, requests, steer, expected):
    node.run("web", container("a", memory=requests[0]), container("b", memory=requests[1]), steer=steer)
    metrics = node.cluster.request("GET", f"{METRICS}/namespaces/default/pods/web")
    assert pick(metrics, "kind", "window") == ("PodMetrics", "10s")
    assert [each["usage"]["memory"] for each in metrics["containers"]] == expected


@pytest.mark.needs("kubectl")
def test_kubectl_top_shows_nodes_and_running_pods(stage):
    def top(*arguments):
        return [line.split() for line in stage.cluster.kubectl("top", *arguments, "--no-headers").splitlines()]

    stage.add_node({"evictionHard": {}}, {"pool": "own"})
    stage.run("web", labels={"app": "web"}, steer={"cpu-usage": "1", "memory-usage": "2Gi"})
    stage.run("idle")
    stage.run("pending", steer={"image-pull-error": "not found"})
    assert top("node", "-l", "pool=own") == [[NODE, "1000m", "25%", "2048Mi", "25%"]]
    assert top("pod") == [["idle", "0m", "0Mi"], ["web", "1000m", "2048Mi"]]
    assert top("pod", "-l", "app=web", "--containers") == [["web", "app", "1000m", "2048Mi"]]


def test_the_kubelet_refuses_other_pages_by_name(node):
    with refused(404, "does not implement /metrics/cadvisor"):
        node.cluster.request("GET", f"/api/v1/nodes/{NODE}/proxy/metrics/cadvisor")
