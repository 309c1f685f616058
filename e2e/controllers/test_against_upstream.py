"""The same stories on three clusters: ours, the real control plane, and the real controllers on our API server.

Ours plays first. The others play several stories at once, each in its own namespace, and at every step wait until they
show what ours did. Each story is played once.
"""

import contextlib
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import fakecp
from e2e import manifests
from e2e.controllers import picture
from e2e.controllers.objects import HERD_DEFINITION, KINDS, WIDGET_DEFINITION, Namespace, node, of_kind
from e2e.controllers.stories import NEED_METRICS, STORIES
from fakecp.controllers.volumes import PROVISIONER_NAME
from fakecp.testing.connection import Connection
from tools import reference

pytestmark = [
    pytest.mark.long,
    pytest.mark.needs("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"),
]

PATIENCE_SECONDS = 40
STORIES_AT_ONCE = 10
OUTSIDE_THE_CONTROL_PLANE = "kubelet,volume-provisioner,volume-attacher"
PROVOKED = re.compile(
    r'no PriorityClass with name missing|exceeded quota|"(absent|gold)\\" not found|implement the scale'
    r"|pvc data-db-0 is being deleted|owner-that-cannot-be-looked-up|delete-volumes-that-nothing-can-delete"
    r"|missing request for memory"
    # Upstream's pod collector looks up the node of a pod that has none.
    r'|"Failed to get node".* node=""'
)
ERROR_LINE = re.compile(r"[EF]\d{4} \S+ +\d+ (?P<place>\S+)\]")
PROGRAMS = {
    "kube-controller-manager": ["--use-service-account-credentials", "--horizontal-pod-autoscaler-sync-period=1s"],
    "kube-scheduler": [],
}
ON_THE_REAL_ONE = [name for name in STORIES if name not in NEED_METRICS]


def furnish(api):
    for definition in (WIDGET_DEFINITION, HERD_DEFINITION):
        api.request("POST", KINDS["CustomResourceDefinition"].path(), definition)
    local = of_kind("StorageClass", "local", provisioner=PROVISIONER_NAME, volumeBindingMode="WaitForFirstConsumer")
    for obj in (node("a"), node("b"), local):
        Namespace(api).create(obj)


def play(api, name):
    """Yields the namespace at each step, with the seconds that must pass."""
    namespace = Namespace(api, name.replace("_", "-"))
    namespace.create(manifests.namespace(namespace.name))
    yield namespace, 0
    for seconds in STORIES[name](namespace):
        yield namespace, seconds or 0


def follow(kubeconfig, name, expected):
    """The pictures, up to the first that does not come to match."""
    seen = []
    with contextlib.closing(Connection.own(kubeconfig)) as api:
        for (namespace, seconds), wanted in zip(play(api, name), expected, strict=True):
            deadline = time.monotonic() + seconds + PATIENCE_SECONDS
            while not picture.matches(namespace, wanted):
                if time.monotonic() > deadline:
                    return [*seen, picture.of(namespace)]
                time.sleep(0.3)
            seen.append(wanted)
    return seen


def follow_all(new_cluster, ours):
    with new_cluster as kubeconfig, ThreadPoolExecutor(STORIES_AT_ONCE) as pool:
        return {name: pool.submit(follow, kubeconfig, name, pictures) for name, pictures in ours.items()}


def wait_for_nodes(api):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while any(each["spec"].get("taints") for each in api.request("GET", "/api/v1/nodes")["items"]):
        assert time.monotonic() < deadline, "the nodes stay tainted"
        time.sleep(0.2)


@contextlib.contextmanager
def process(log, *command):
    with log.open("ab") as output, subprocess.Popen(command, stdout=output, stderr=output) as running:
        try:
            yield
        finally:
            running.kill()


@pytest.fixture(scope="module")
def ours():
    pictures = {name: [] for name in STORIES}
    with fakecp.Cluster(preset="kubernetes", nodes=0) as cluster:
        cluster.clock.freeze()
        furnish(cluster)
        for name, steps in pictures.items():
            for namespace, seconds in play(cluster, name):
                cluster.clock.advance(seconds)
                steps.append(picture.of(namespace))
    return pictures


@contextlib.contextmanager
def real_control_plane(home):
    with reference.running(home, controllers=True) as real:
        kubelet = [sys.executable, "-m", "fakecp", "controllers", f"--kubeconfig={real.kubeconfig}"]
        with process(real.home / "kubelet.log", *kubelet, f"--controllers={OUTSIDE_THE_CONTROL_PLANE}"):
            furnish(api := Connection.own(real.kubeconfig))
            wait_for_nodes(api)
            yield real.kubeconfig


@contextlib.contextmanager
def real_controllers_on_our_api_server(logs):
    with (
        fakecp.Cluster(preset="kubernetes", nodes=0, controllers=OUTSIDE_THE_CONTROL_PLANE) as cluster,
        contextlib.ExitStack() as stack,
    ):
        flags = [f"--kubeconfig={cluster.kubeconfig}", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500"]
        furnish(cluster)
        for program, more in PROGRAMS.items():
            stack.enter_context(process(logs / program, program, *flags, *more))
        wait_for_nodes(cluster)
        yield cluster.kubeconfig


@pytest.fixture(scope="module")
def on_the_real_control_plane(ours, tmp_path_factory):
    stories = {name: ours[name] for name in ON_THE_REAL_ONE}
    return follow_all(real_control_plane(tmp_path_factory.mktemp("reference")), stories)


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    return tmp_path_factory.mktemp("logs")


@pytest.fixture(scope="module")
def on_our_api_server(ours, logs):
    return follow_all(real_controllers_on_our_api_server(logs), ours)


def assert_same(theirs, ours):
    for step, (their_picture, our_picture) in enumerate(zip(theirs, ours, strict=True)):
        if their_picture != our_picture:
            pytest.fail(f"step {step} differs:\n{picture.difference(their_picture, our_picture)}", pytrace=False)


@pytest.mark.parametrize("name", ON_THE_REAL_ONE)
def test_our_controllers_do_as_the_real_control_plane(ours, on_the_real_control_plane, name):
    assert_same(on_the_real_control_plane[name].result(), ours[name])


@pytest.mark.parametrize("name", STORIES)
def test_the_real_controllers_do_the_same_on_our_api_server(ours, on_our_api_server, name):
    assert_same(on_our_api_server[name].result(), ours[name])


def unexplained_errors(log):
    """One line for each place in upstream's source that logged some."""
    lines = log.read_text().splitlines()
    errors = [line for line in lines if not PROVOKED.search(line) and not picture.STALE_CACHE.search(line)]
    return {logged["place"]: line for line in errors if (logged := ERROR_LINE.match(line))}


@pytest.mark.usefixtures("on_our_api_server")
@pytest.mark.parametrize("program", PROGRAMS)
def test_the_real_controllers_lead_and_log_no_error_that_our_api_caused(logs, program):
    assert f"acquired lease kube-system/{program}" in (logs / program).read_text()
    assert list(unexplained_errors(logs / program).values()) == []
