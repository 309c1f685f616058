"""Operators that the kit runs, and how `settle` waits for them."""

import asyncio
import shlex
import subprocess
import sys
import time

import psutil
import pytest

import fakecp
from e2e import manifests
from e2e.zoo import keeper

pytestmark = pytest.mark.fake_cluster(**keeper.CLUSTER)
PLAIN = keeper.command("plain")


def text(cluster, name="a"):
    return cluster.get(f"configmap/{name}")["data"]["text"]


ON_DISPATCH = "import queue; get = queue.Queue.get; queue.Queue.get = lambda self: (get(self), {})[0]"
"""Code for `plain_after`, with a place for what is done whenever the operator takes up a Widget."""


def test_a_write_returns_when_the_operator_has_done_its_work_under_its_own_name(fake_cluster):
    operator = fake_cluster.operator(PLAIN)
    fake_cluster.apply(keeper.widget())
    assert text(fake_cluster) == "hello"
    assert {each.user for each in fake_cluster.requests.list()} == {operator.user} == {"operator:plain"}

    operator.stop()
    fake_cluster.apply(keeper.widget(text="bye"))
    assert (operator.running, text(fake_cluster)) == (False, "hello")
    operator.start()
    assert text(fake_cluster) == "bye"

    fake_cluster.reset()
    assert (operator.running, list(fake_cluster.operators)) == (False, [])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a process is at work")
def test_settle_waits_for_an_operator_that_computes_without_a_request(fake_cluster):
    once = "import functools; compute = functools.cache(lambda: sum(range(30_000_000))); "
    fake_cluster.operator(keeper.plain_after(once + ON_DISPATCH.format("compute()")))
    fake_cluster.apply(keeper.widget())
    assert text(fake_cluster) == "hello"


def test_a_crash_is_raised_with_its_code_and_last_lines_until_it_is_forgotten(fake_cluster):
    fake_cluster.operator(keeper.plain_after(ON_DISPATCH.format("print('no more'), sys.exit(7)")), name="frail")
    with pytest.raises(fakecp.ClusterError, match=r"the operator frail exited with 7\. Its last lines:\n  no more"):
        fake_cluster.apply(keeper.widget())
    assert len(fake_cluster.operators.crashes()) == 1
    fake_cluster.operators.forget_crashes()
    fake_cluster.settle()


def test_a_hot_loop_is_told_with_its_object_and_field(fake_cluster):
    keeper.start(fake_cluster, "plain", "stamps-each-pass")
    with pytest.raises(
        fakecp.ClusterError, match=r"hot loop: .* Widget default/a \d+ times; .* status.pass went \d+ ->"
    ):
        fake_cluster.apply(keeper.widget())


@pytest.mark.parametrize(
    ("command", "options", "complaint"),
    [
        ("no-such-command --flag", {}, "'no-such-command' was not found"),
        ("sh -c 'open", {}, "cannot be read"),
        ("sh -c 'echo bad flag; exit 2'", {}, "exited with 2. Its last lines:\n  bad flag"),
        ("sleep 60", {"timeout": 0.05}, "the operator sleep has not begun to watch"),
        ("sleep 60", {"service_account": "default/nobody"}, '"nobody" not found'),
        ("sleep 60", {"quiet": 0}, "must lie above 0"),
        ("sleep 60", {"name": "../reset"}, "an operator's name has letters"),
    ],
)
def test_an_operator_that_cannot_start_says_why(fake_cluster, command, options, complaint):
    with pytest.raises(fakecp.ClusterError, match=complaint):
        fake_cluster.operator(command, **options)
    assert list(fake_cluster.operators) == []
    fake_cluster.settle()


def test_held_events_come_afterwards_and_lagging_ones_are_waited_for(fake_cluster):
    operator = keeper.start(fake_cluster, "plain")
    with operator.hold("widgets") as held:
        fake_cluster.apply(keeper.widget())
        assert (fake_cluster.list("secrets"), held.hits) == ([], 1)
    fake_cluster.settle()
    assert text(fake_cluster) == "hello"

    with operator.lag(0.3, "widgets"):
        began = time.monotonic()
        fake_cluster.apply(keeper.widget(text="bye"))
        assert (text(fake_cluster), time.monotonic() - began >= 0.3) == ("bye", True)


def test_an_operator_that_was_offline_catches_up(fake_cluster):
    operator = keeper.start(fake_cluster, "plain", patience=60)
    with operator.offline() as offline:
        fake_cluster.apply(keeper.widget())
        assert fake_cluster.list("secrets") == []
        fake_cluster.wait_for("widget/a", lambda _: offline.hits)
    fake_cluster.settle()
    assert text(fake_cluster) == "hello"


def test_only_a_list_that_allows_it_is_stale(fake_cluster, core):
    def names(**options):
        return [each.metadata.name for each in core.list_namespaced_secret("default", **options).items]

    secret = {"apiVersion": "v1", "kind": "Secret"}
    (old,) = fake_cluster.apply(secret | {"metadata": {"name": "old"}})
    with fake_cluster.faults.add(resource="secrets", stale=True):
        (new,) = fake_cluster.apply(secret | {"metadata": {"name": "new"}})
        versions = [each["metadata"]["resourceVersion"] for each in (old, new)]
        assert names(resource_version="0") == names(resource_version="0", limit=5) == ["old"]
        assert names(resource_version=versions[0], resource_version_match="NotOlderThan") == ["old"]
        assert names() == names(resource_version=versions[1]) == ["new", "old"]
    assert names(resource_version="0") == ["new", "old"]
    with pytest.raises(fakecp.ClusterError, match="hold, lag and stale take no"):
        fake_cluster.faults.add(hold=True, status=500)


def test_a_check_with_nothing_to_check_does_not_pass(fake_cluster):
    check = fake_cluster.operator(PLAIN).check
    for each in (check.restart_writes_nothing, check.repairs_children, check.deletion_leaves_nothing):
        with pytest.raises(fakecp.ClusterError, match="give it some work first"):
            each()
    with pytest.raises(fakecp.ClusterError, match="give it its service account"):
        check.nothing_denied()


def test_a_restart_that_writes_fails_its_check(fake_cluster):
    operator = keeper.start(fake_cluster, "plain", "password-in-memory")
    fake_cluster.apply(keeper.widget())
    with pytest.raises(AssertionError, match=r"it changed Secret default/a: data\.password"):
        operator.check.restart_writes_nothing()


def test_the_operator_ends_with_a_test_process_that_is_killed(fake_cluster):
    script = f"""
import fakecp, pathlib
cluster = fakecp.Cluster.beside(pathlib.Path({str(fake_cluster.kubeconfig)!r}))
cluster.operator({PLAIN!r}, name="orphan")
print(flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        (operator,) = psutil.Process(owner.pid).children()
        owner.kill()

    def has_ended(_):
        try:
            return operator.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    fake_cluster.wait_for("namespace/default", has_ended)
    fake_cluster.settle()
    fake_cluster.request("DELETE", "/fakecp/v1/operators/orphan/record")


@pytest.mark.needs("kubectl")
def test_run_starts_an_operator_that_settle_waits_for(tmp_path):
    (tmp_path / "a.yaml").write_text(str(keeper.widget()))
    fakecp_command = shlex.join([sys.executable, "-m", "fakecp"])
    script = f"kubectl create -f a.yaml && {fakecp_command} settle && kubectl get configmap/a -o name"
    options = ["--preset=kubernetes", "--nodes=0", "-f", keeper.HERE / "widgets.yaml", "--operator", shlex.join(PLAIN)]
    command = [sys.executable, "-m", "fakecp", "run", *options, "--", "env", "KUBECACHEDIR=cache", "sh", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, ["configmap/a"]), done.stderr


@pytest.mark.fake_cluster(
    **keeper.CLUSTER | {"nodes": 1},
    programs={
        "widgets": shlex.join(PLAIN),
        "frail": shlex.join(keeper.plain_after(ON_DISPATCH.format("print('no more'), sys.exit(7)"))),
    },
)
class TestPrograms:
    def deploy(self, cluster, image):
        container = {"name": "op", "image": image}
        cluster.apply(manifests.pod("op", containers=[container], serviceAccountName="widgets"))
        cluster.wait_for("pod/op", lambda _: cluster.requests.list(verb="watch", resource="widgets"))

    def test_one_that_watches_is_waited_for(self, fake_cluster):
        self.deploy(fake_cluster, "widgets")
        fake_cluster.apply(keeper.widget())
        assert text(fake_cluster) == "hello"
        fake_cluster.delete("pod/op")
        fake_cluster.wait_until_gone("pod/op")
        assert fake_cluster.operators.crashes() == []

    def test_its_crash_is_told(self, fake_cluster):
        self.deploy(fake_cluster, "frail")
        fake_cluster.apply(keeper.widget())
        fake_cluster.wait_for("pod/op", lambda _: fake_cluster.operators.crashes())
        told = "exited with 7. Its last lines:\n  no more"
        assert fake_cluster.operators.crashes()[0] == f"the program of default/op/op {told}"
        assert f"The container op of default/op {told}" in fake_cluster.diagnose()
        fake_cluster.operators.forget_crashes()


@pytest.mark.parametrize("where", ["condition", "status"])
def test_wait_for_passes_over_a_condition_of_an_older_generation(fake_cluster, where):
    def report(generation):
        observed = {"observedGeneration": generation}
        ready = {"type": "Ready", "status": "True"} | (observed if where == "condition" else {})
        status = {"conditions": [ready]} | (observed if where == "status" else {})
        fake_cluster.patch("widget/a", {"status": status}, subresource="status")

    fake_cluster.apply([keeper.widget(), keeper.widget(text="bye")])
    report(1)
    with pytest.raises(fakecp.ClusterError, match="It is at generation 2"):
        fake_cluster.wait_for("widget/a", "Ready", timeout=0)
    report(2)
    fake_cluster.wait_for("widget/a", "Ready", timeout=0)


def test_the_async_cluster_lets_the_loop_go_on(async_fake_cluster):
    async def main(cluster):
        waiting = asyncio.create_task(cluster.wait_for("configmap/a"))
        operator = await cluster.operator(PLAIN)
        async with await operator.hold():
            await cluster.apply(keeper.widget())
            assert not waiting.done()
        await cluster.clock.advance(1)
        return await waiting

    assert asyncio.run(main(async_fake_cluster))["data"]["text"] == "hello"


@pytest.mark.fake_cluster(preset="kind", nodes=1)
def test_the_preset_kind_has_running_system_pods(fake_cluster):
    pods = fake_cluster.list("pods", namespace="kube-system")
    labels = sorted(pod["metadata"]["labels"].get("component") or pod["metadata"]["labels"]["k8s-app"] for pod in pods)
    control_plane = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"]
    assert labels == sorted([*control_plane, *2 * ["kindnet", "kube-dns", "kube-proxy"]])
    assert {pod["status"]["phase"] for pod in pods} == {"Running"}
    assert fake_cluster.get("node/master-0")["spec"]["taints"][0]["key"] == "node-role.kubernetes.io/control-plane"
