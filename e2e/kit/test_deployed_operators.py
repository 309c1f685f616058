"""Operators that their own manifests deploy, and that run as programs: steering, exploring and checking them."""

import functools
import json
import shlex
import subprocess
import sys

import pytest

import fakecp
from e2e import manifests
from e2e.zoo import keeper

KILL = "kill:create:secrets:1"
PROGRAMS = {
    "widgets": shlex.join(keeper.command("plain")[:-1]),
    "frail": shlex.join(keeper.plain_after("import builtins, os; builtins.print = lambda _: os._exit(1)")),
    "talking": shlex.join(keeper.plain_after("print('up')")),
    "shell": "sh -c",
}
pytestmark = pytest.mark.fake_cluster(**keeper.CLUSTER | {"nodes": 1}, programs=PROGRAMS)


def deploy(cluster, bug=keeper.TWIN, image="widgets", **options):
    cluster.apply(keeper.deployment(f"{image}:1", bug))
    return cluster.program(**options)


def container(cluster):
    (pod,) = cluster.list("pods")
    return pod["status"]["containerStatuses"][0]


def text(cluster):
    return cluster.get("configmap/a")["data"]["text"]


def test_it_stays_down_until_it_is_started_and_its_restarts_have_no_back_off(fake_cluster):
    fake_cluster.clock.freeze()
    operator = deploy(fake_cluster, image="talking")
    fake_cluster.apply(keeper.widget())
    operator.stop()
    fake_cluster.apply(keeper.widget(text="bye"))
    assert (operator.running, text(fake_cluster)) == (False, "hello")
    assert container(fake_cluster)["lastState"]["terminated"]["exitCode"] == 143
    operator.start()
    assert (operator.running, text(fake_cluster), operator.output) == (True, "bye", "up\nup\n")

    operator.restart()
    operator.restart()
    status = container(fake_cluster)
    assert (status["restartCount"], status["lastState"]["terminated"]["exitCode"], status["ready"]) == (3, 137, True)
    assert fake_cluster.operators.crashes() == []
    with pytest.raises(fakecp.ClusterError, match="is running already"):
        operator.start()

    with operator.hold("widgets"):
        fake_cluster.apply(keeper.widget(text="late"))
        assert text(fake_cluster) == "bye"
    fake_cluster.settle()
    assert text(fake_cluster) == "late"

    operator.kill()
    fake_cluster.delete("deployment/widgets")
    with pytest.raises(fakecp.ClusterError, match="has no pod that runs it"):
        operator.start()


def test_a_reset_ends_a_stop_and_frees_the_account(fake_cluster):
    deploy(fake_cluster).kill()
    fake_cluster.reset()
    assert deploy(fake_cluster).running
    fake_cluster.reset()
    assert keeper.start(fake_cluster, "plain").running


def test_a_program_that_cannot_be_had_says_why(fake_cluster):
    with pytest.raises(fakecp.ClusterError, match="no program of the image widgets is running"):
        fake_cluster.program("widgets")
    fake_cluster.apply(keeper.deployment("shell", "echo bad flag; exit 2"))
    with pytest.raises(fakecp.ClusterError, match=r"(?s)no program is running.* exited with 2.*\n  bad flag"):
        fake_cluster.program()
    with pytest.raises(fakecp.ClusterError, match=r"(?s)nothing to explore.* exited with 2.*\n  bad flag"):
        fake_cluster.explore(lambda: fake_cluster.apply(keeper.widget()))
    fake_cluster.apply(manifests.pod("idle", containers=[{"name": "c", "image": "shell", "args": ["sleep 60"]}]))
    with pytest.raises(fakecp.ClusterError, match="has not begun to watch"):
        fake_cluster.program(timeout=0.05)
    with pytest.raises(fakecp.ClusterError, match="name the image or the service account"):
        deploy(fake_cluster)
    assert fake_cluster.program("widgets").user == fake_cluster.program(service_account="default/widgets").user


def test_a_check_fails_for_a_bug(fake_cluster):
    operator = deploy(fake_cluster, "wipes-foreign-fields")
    fake_cluster.apply(keeper.widget())
    with pytest.raises(AssertionError, match="overwrote the fields of other managers"):
        operator.check.keeps_others_fields()


def test_the_twin_raises_no_alarm_under_one_perturbation_of_each_kind_and_a_check(fake_cluster):
    deploy(fake_cluster, patience=0.5)
    found = fake_cluster.explore(functools.partial(keeper.scenario, fake_cluster), budget=7, checks=["nothing-denied"])
    assert (found.findings, found.runs, found.not_reached, found.checks) == ([], 7, [], ["nothing-denied"]), str(found)


@pytest.mark.parametrize(("bug", "findings"), [("first-child-means-done", [KILL]), (keeper.TWIN, [])])
def test_the_scenario_may_deploy_it_and_its_own_pod_is_no_difference(fake_cluster, bug, findings):
    def scenario():
        containers = [{"name": "op", "image": "widgets", "args": [bug]}]
        fake_cluster.apply([keeper.widget(), manifests.pod("op", containers=containers, serviceAccountName="widgets")])
        fake_cluster.program(patience=0.3)

    found = fake_cluster.explore(scenario, replay=KILL)
    assert ([each.perturbation for each in found.findings], found.not_reached) == (findings, []), str(found)
    assert container(fake_cluster)["restartCount"] == 1
    assert not [each for finding in found.findings for each in finding.differences if "Pod" in each["object"]]


def test_one_that_exits_at_an_error_is_started_again_and_raises_no_alarm(fake_cluster):
    deploy(fake_cluster, image="frail", patience=0.3)
    found = fake_cluster.explore(lambda: fake_cluster.apply(keeper.widget()), only=["error:create:secrets:1"])
    assert (found.findings, found.crashed_in) == ([], ["error:create:secrets:1"])
    assert (text(fake_cluster), fake_cluster.operators.crashes()) == ("hello", [])


def test_a_crash_that_nothing_has_provoked_is_a_finding(fake_cluster):
    operator = deploy(fake_cluster, image="frail", patience=0.3)
    fake_cluster.faults.add(user=operator.user, verb="create", status=500, times=1)
    (finding,) = fake_cluster.explore(lambda: fake_cluster.apply(keeper.widget())).findings
    assert (finding.kind, "/manager exited with 1" in finding.message) == ("crash", True), finding
    fake_cluster.operators.forget_crashes()


@pytest.mark.needs("kubectl")
def test_the_command_explores_a_program_and_passes_over_one_that_never_watches(tmp_path):
    idle = manifests.pod("idle", containers=[{"name": "c", "image": "shell", "args": ["sleep 600"]}])
    (tmp_path / "deploy.yaml").write_text(f"{keeper.deployment('widgets', 'first-child-means-done')}\n---\n{idle}")
    (tmp_path / "a.yaml").write_text(str(keeper.widget()))
    options = ["--preset=kubernetes", "--nodes=1", "-f", keeper.HERE / "widgets.yaml", "-f", "deploy.yaml"]
    options += [f"--program={image}={PROGRAMS[image]}" for image in ("widgets", "shell")]
    options += ["--patience=0.3", "--only=kill", "--budget=1", "--json"]
    command = [sys.executable, "-m", "fakecp", "explore", *options, "--", "kubectl", "create", "-f", "a.yaml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    assert [each["perturbation"] for each in json.loads(done.stdout)["findings"]] == [KILL]


@pytest.mark.needs("go", "bwrap")
def test_a_leader_does_not_wait_for_its_own_old_lease():
    programs = {"widgets": shlex.join(keeper.command("go"))}
    with fakecp.Cluster(**keeper.CLUSTER | {"nodes": 1}, programs=programs) as cluster:
        cluster.apply(keeper.deployment("widgets", "--leader-elect"))
        operator = cluster.program()
        # It would otherwise never lead again, however long the test took.
        operator.kill()
        before = cluster.patch("lease/widgets", {"spec": {"leaseDurationSeconds": 3600}})["spec"]["holderIdentity"]
        operator.start()
        assert cluster.get("lease/widgets")["spec"]["holderIdentity"] not in ("", before)
