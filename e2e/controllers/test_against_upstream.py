"""The same stories on three clusters: ours, the real control plane, and the real controllers on our API server.

Ours plays first. The others play all stories at once, each in its own namespace, and at every step wait until they
show what ours did.
"""

import contextlib
import difflib
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import fakecp
from e2e import manifests
from e2e.controllers import picture
from e2e.controllers.objects import Namespace
from e2e.controllers.scenarios import SCENARIOS
from fakecp.testing.connection import Connection
from tools import reference

pytestmark = pytest.mark.needs("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd")

PATIENCE_SECONDS = 40
NODE_NAMES = ("a", "b")
PROVOKED = "no PriorityClass with name missing"


def add_nodes(api):
    for name in NODE_NAMES:
        metadata = {"name": name, "labels": {"kubernetes.io/hostname": name}}
        metadata["annotations"] = {"fakecp.test/kubelet": "on"}
        capacity = {"cpu": "4", "memory": "16Gi", "pods": "110"}
        api.request("POST", "/api/v1/nodes", {"metadata": metadata, "status": {"capacity": capacity}})


def play(api, name):
    """Yields the namespace at each step, with the seconds that must pass."""
    namespace = Namespace(api, name.replace("_", "-"))
    namespace.create(manifests.namespace(namespace.name))
    yield namespace, 0
    for seconds in SCENARIOS[name](namespace):
        yield namespace, seconds or 0


def follow(kubeconfig, name, expected):
    """The pictures, up to the first that does not come to match."""
    seen = []
    with contextlib.closing(Connection.own(kubeconfig)) as api:
        for (namespace, _), wanted in zip(play(api, name), expected, strict=True):
            deadline = time.monotonic() + PATIENCE_SECONDS
            while (shown := picture.of(namespace)) != wanted and time.monotonic() < deadline:
                time.sleep(1)
            seen.append(shown)
            if shown != wanted:
                break
    return seen


def follow_all(kubeconfig, ours):
    with ThreadPoolExecutor(len(ours)) as pool:
        return {name: pool.submit(follow, kubeconfig, name, expected) for name, expected in ours.items()}


def wait_for_nodes(api):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while any(node["spec"].get("taints") for node in api.request("GET", "/api/v1/nodes")["items"]):
        assert time.monotonic() < deadline, "the nodes stay tainted"
        time.sleep(0.2)


@contextlib.contextmanager
def process(log, *command):
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as running:
        try:
            yield
        finally:
            running.kill()


@pytest.fixture(scope="module")
def ours():
    pictures = {name: [] for name in SCENARIOS}
    with fakecp.Cluster(preset="kubernetes", nodes=0) as cluster:
        cluster.clock.freeze()
        add_nodes(cluster)
        for name, steps in pictures.items():
            for namespace, seconds in play(cluster, name):
                cluster.clock.advance(seconds)
                steps.append(picture.of(namespace))
    return pictures


@pytest.fixture(scope="module")
def on_the_real_control_plane(ours, tmp_path_factory):
    with reference.running(tmp_path_factory.mktemp("reference"), controllers=True) as real:
        kubelet = [sys.executable, "-m", "fakecp", "controllers", f"--kubeconfig={real.kubeconfig}"]
        with process(real.home / "kubelet.log", *kubelet, "--controllers=kubelet"):
            add_nodes(api := Connection.own(real.kubeconfig))
            wait_for_nodes(api)
            return follow_all(real.kubeconfig, ours)


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    return tmp_path_factory.mktemp("logs")


@pytest.fixture(scope="module")
def on_our_api_server(ours, logs):
    with (
        fakecp.Cluster(preset="kubernetes", nodes=0, controllers="kubelet") as cluster,
        contextlib.ExitStack() as stack,
    ):
        flags = [f"--kubeconfig={cluster.kubeconfig}", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500"]
        for program in ("kube-controller-manager", "kube-scheduler"):
            stack.enter_context(process(logs / program, program, *flags))
        add_nodes(cluster)
        wait_for_nodes(cluster)
        return follow_all(cluster.kubeconfig, ours)


def assert_same(theirs, ours):
    """As text, so that a failure shows the lines that differ."""
    for step, (their_picture, our_picture) in enumerate(zip(theirs, ours, strict=False)):
        lines = [json.dumps(each, indent=1, sort_keys=True).splitlines() for each in (their_picture, our_picture)]
        if difference := "\n".join(difflib.unified_diff(*lines, "theirs", "ours", lineterm="")):
            pytest.fail(f"step {step} differs:\n{difference}", pytrace=False)
    assert len(theirs) == len(ours)


@pytest.mark.parametrize("name", SCENARIOS)
def test_our_controllers_do_as_the_real_control_plane(ours, on_the_real_control_plane, name):
    assert_same(on_the_real_control_plane[name].result(), ours[name])


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_real_controllers_do_the_same_on_our_api_server(ours, on_our_api_server, name):
    assert_same(on_our_api_server[name].result(), ours[name])


@pytest.mark.usefixtures("on_our_api_server")
@pytest.mark.parametrize("program", ["kube-controller-manager", "kube-scheduler"])
def test_the_real_controllers_lead_and_log_no_error_that_our_api_caused(logs, program):
    lines = (logs / program).read_text().splitlines()
    assert any(f"acquired lease kube-system/{program}" in line for line in lines)
    errors = [line for line in lines if re.match(r"[EF]\d{4} ", line) and PROVOKED not in line]
    assert [line for line in errors if not picture.STALE_CACHE.search(line)] == []
