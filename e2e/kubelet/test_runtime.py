"""What the kubelet would hand its runtime on Linux and on Windows."""

import subprocess
import sys

import pytest

from e2e.kubelet.stage import GI, MI, STATIC, container, guaranteed, sidecar
from e2e.users import refused

SMALL = container(cpu="250m", memory="64Mi", limits={"cpu": "500m", "memory": "128Mi"})
OF_SMALL = (256, 50000, 100000, 128 * MI)
WINDOWS = {"kubernetes.io/os": "windows"}


def values(level):
    return tuple(level[name] for name in ("cpu_shares", "cpu_quota", "cpu_period", "memory_limit_in_bytes"))


def by_container(stage, field, name="web"):
    return {each: level[field] for each, level in stage.runtime(name)["containers"].items()}


@pytest.mark.parametrize(
    ("containers", "spec", "of_pod", "of_app"),
    [
        ([SMALL], {}, OF_SMALL, OF_SMALL),
        ([SMALL, container("b", cpu="100m")], {}, (358, None, None, None), OF_SMALL),
        ([guaranteed("1500m")], {}, (1536, 150000, 100000, GI), (1536, 150000, 100000, GI)),
        ([container()], {}, (2, None, None, None), (2, None, 100000, None)),
        ([guaranteed("1m"), guaranteed("2m", "b")], {}, (3, 1000, 100000, 2 * GI), (2, 1000, 100000, GI)),
        ([guaranteed("300")], {}, (262144, 30000000, 100000, GI), (262144, 30000000, 100000, GI)),
        ([SMALL], {"initContainers": [container("init")]}, (256, None, None, None), OF_SMALL),
        (
            [SMALL],
            {"initContainers": [SMALL | {"name": "side", "restartPolicy": "Always"}, container("init")]},
            (512, 100000, 100000, 256 * MI),
            OF_SMALL,
        ),
        (
            [container()],
            {"resources": {"requests": {"cpu": "1"}, "limits": {"cpu": "2", "memory": "1Gi"}}},
            (1024, 200000, 100000, GI),
            (2048, 200000, 100000, GI),
        ),
    ],
)
def test_cgroup_values_of_pod_and_container(stage, containers, spec, of_pod, of_app):
    stage.add_node(cpu="400")
    stage.run("web", *containers, **spec)
    view = stage.runtime("web")
    assert (values(view["pod"]), values(view["containers"]["app"])) == (of_pod, of_app)


def test_overhead_widens_the_pods_cgroup_only(node):
    node.run("web", SMALL, **node.overhead(cpu="250m", memory="128Mi"))
    view = node.runtime("web")
    assert (values(view["pod"]), values(view["containers"]["app"])) == ((512, 75000, 100000, 256 * MI), OF_SMALL)


def test_without_cfs_quota_the_pod_is_unlimited_and_its_containers_are_unset(stage):
    stage.add_node({"cpuCFSQuota": False})
    stage.run("web", SMALL)
    view = stage.runtime("web")
    assert (view["pod"]["cpu_quota"], values(view["containers"]["app"])) == (-1, (256, None, None, 128 * MI))


def test_the_files_of_both_cgroup_versions(node):
    node.run("web", SMALL, container("free", cpu="1"))
    assert by_container(node, "cgroup") == {
        "app": {"cpu.weight": "10", "cpu.max": "50000 100000", "memory.max": "134217728"},
        "free": {"cpu.weight": "39", "cpu.max": "max 100000", "memory.max": "max"},
    }
    node.steer_node({"kubelet-config": {"cgroupVersion": 1}})
    names = ("cpu.shares", "cpu.cfs_quota_us", "cpu.cfs_period_us", "memory.limit_in_bytes")
    assert {name: tuple(files[each] for each in names) for name, files in by_container(node, "cgroup").items()} == {
        "app": ("256", "50000", "100000", "134217728"),
        "free": ("1024", "-1", "100000", "-1"),
    }


@pytest.mark.parametrize(
    ("containers", "spec", "scores"),
    [
        ([guaranteed("1")], {}, {"app": -997}),
        ([container()], {"priorityClassName": "system-node-critical"}, {"app": -997}),
        ([container()], {"priorityClassName": "system-cluster-critical"}, {"app": 1000}),
        ([container(memory="1Gi"), container("b", cpu="1")], {}, {"app": 938, "b": 999}),
        ([container(memory="16Gi")], {}, {"app": 3}),
        (
            [container(memory="1Gi"), container("b")],
            {"resources": {"requests": {"memory": "3Gi"}}},
            {"app": 875, "b": 938},
        ),
        (
            [container(memory="1Gi"), container("b", memory="2Gi")],
            {"initContainers": [sidecar(memory="1Mi")]},
            {"side": 938, "app": 938, "b": 875},
        ),
    ],
)
def test_oom_score_adj(stage, containers, spec, scores):
    stage.add_node({"evictionHard": {}}, memory="16Gi")
    stage.run("web", *containers, **spec)
    assert by_container(stage, "oom_score_adj") == scores


def test_the_static_policy_hands_out_whole_cores_first_and_takes_them_back(stage):
    stage.add_node({"cpuManagerPolicy": "static", "kubeReserved": {"cpu": "500m"}}, cpu="8")
    stage.run("shared", container(cpu="1"))
    for name, cpus in (("a", "2"), ("b", "1"), ("c", "3")):
        stage.run(name, guaranteed(cpus))
    assert [by_container(stage, "cpuset_cpus", name)["app"] for name in stage.names()] == ["1,5", "4", "2-3,6", "0,7"]
    stage.cluster.delete("pod/a")
    assert by_container(stage, "cpuset_cpus", "shared") == {"app": "0-1,5,7"}


def test_a_whole_socket_goes_before_cores(stage):
    stage.add_node(STATIC | {"sockets": 2}, cpu="8")
    stage.run("web", guaranteed("5"))
    assert by_container(stage, "cpuset_cpus") == {"app": "2-4,6-7"}


def test_cpus_of_an_init_container_are_reused_and_those_of_a_sidecar_are_not(stage):
    stage.add_node(STATIC, cpu="8")
    first = [guaranteed("2", "side") | {"restartPolicy": "Always"}, guaranteed("2", "init")]
    stage.run("web", guaranteed("2"), guaranteed("500m", "part"), initContainers=first)
    assert by_container(stage, "cpuset_cpus") == {"side": "1,5", "init": "2,6", "app": "2,6", "part": "0,3-4,7"}
    assert by_container(stage, "cpu_quota") == {"side": -1, "init": -1, "app": -1, "part": 50000}


def test_there_is_no_cpuset_without_the_static_policy(node):
    node.run("web", guaranteed("2"))
    assert by_container(node, "cpuset_cpus") == {"app": None}


@pytest.mark.parametrize(
    ("config", "app", "stock", "variant"),
    [
        ({}, guaranteed("1500m"), (150000, 150000), (-1, 150000)),
        (STATIC, guaranteed("1500m"), (150000, 150000), (-1, -1)),
        (STATIC, guaranteed("3"), (-1, -1), (-1, -1)),
        (STATIC | {"cpuCFSQuota": False}, guaranteed("1500m"), (-1, None), (-1, -1)),
        (STATIC, SMALL, (50000, 50000), (50000, 50000)),
    ],
)
def test_the_starlingx_variant_lifts_the_quota_of_guaranteed_pods(stage, config, app, stock, variant):
    stage.add_node(config)
    stage.run("web", app)
    before = stage.runtime("web")
    stage.steer_node({"kubelet-config": config | {"disableCFSQuotaForGuaranteed": True}})
    after = stage.runtime("web")
    quotas = [(view["pod"]["cpu_quota"], view["containers"]["app"]["cpu_quota"]) for view in (before, after)]
    assert quotas == [stock, variant]
    assert after["pod"]["cpu_period"] == after["containers"]["app"]["cpu_period"] == 100000


@pytest.mark.parametrize(
    ("isolation", "app", "proposal", "in_effect", "current"),
    [
        ("process", guaranteed("500m"), (5000, 1, 1250), ["cpu_count"], (0, 0, 1250)),
        ("hyperv", guaranteed("2"), (4995, 3, 6666), ["cpu_count", "cpu_shares", "cpu_maximum"], (0, 0, 5000)),
        ("hyperv", container(cpu="100m"), (249, 0, 0), ["cpu_shares"], (0, 0, 0)),
        ("process", container(), (0, 0, 0), [], (0, 0, 0)),
        ("process", container(cpu="1", limits={"cpu": "9"}), (10000, 10, 10000), ["cpu_count"], (0, 0, 10000)),
    ],
)
def test_windows_resources_in_both_mappings(stage, isolation, app, proposal, in_effect, current):
    def controls():
        found = stage.runtime("web")["containers"]["app"]
        assert found["memory_limit_in_bytes"] == (GI if "memory" in app["resources"]["limits"] else 0)
        return (found["cpu_shares"], found["cpu_count"], found["cpu_maximum"]), found["in_effect"]

    node = stage.add_node({"windowsIsolation": isolation, "windowsResourceMapping": "proposal"}, WINDOWS)
    assert node["status"]["nodeInfo"]["operatingSystem"] == "windows"
    stage.run("web", app, os={"name": "windows"})
    assert (controls(), stage.runtime("web")["pod"]) == ((proposal, in_effect), {})
    stage.steer_node({"kubelet-config": {"windowsIsolation": isolation}})
    assert controls() == (current, ["cpu_maximum"] if any(current) else [])


def test_inspect_prints_a_column_for_the_pod_and_each_container(node):
    node.run("web", SMALL, container("free", cpu="100m"))
    command = [sys.executable, "-m", "fakecp", "inspect", "pod", "web", f"--kubeconfig={node.cluster.kubeconfig}"]
    title, *rows = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert title == "web: Burstable on node (linux)"
    assert [row.split() for row in rows[:3]] == [
        ["(pod)", "app", "free"],
        ["cpu_shares", "358", "256", "102"],
        ["cpu_quota", "unset", "50000", "unset"],
    ]


def test_a_pod_that_no_kubelet_took_has_no_runtime_view(node):
    node.run("unbound", container(cpu="99"), nodeName="")
    node.run("rejected", container(cpu="99"))
    for name, code, text in (("unbound", 400, "host"), ("rejected", 400, "not admitted"), ("absent", 404, "not found")):
        with refused(code, text):
            node.runtime(name)
