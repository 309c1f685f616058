"""Exploring from pytest and from the command line. The bugs that it finds are in e2e/zoo."""

import json
import shlex
import subprocess
import sys

import pytest

import fakecp
from e2e import manifests
from e2e.zoo import keeper

FAULTY = keeper.command("plain", "first-child-means-done")
KILL = "kill:create:secrets:1"


def explore(folder, operator, script, *options):
    (folder / "a.yaml").write_text(str(keeper.widget()))
    cluster = ["--preset=kubernetes", "--nodes=0", "-f", keeper.HERE / "widgets.yaml"]
    command = [
        "explore",
        *cluster,
        "--operator",
        shlex.join(operator),
        "--patience=0.3",
        *options,
        "--",
        "sh",
        "-ec",
        script,
    ]
    done = subprocess.run([sys.executable, "-m", "fakecp", *command], cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.needs("kubectl")
def test_the_command_reports_a_finding_and_ends_a_scenario_that_would_wait_for_ever(tmp_path):
    script = "kubectl create -f a.yaml; until kubectl get configmap/a; do kubectl label widget/a b=c; done"
    done = explore(tmp_path, FAULTY, script, "--only=kill", "--budget=1", "--json")
    result = json.loads(done.stdout)
    (finding,) = result["findings"]
    assert (done.returncode, finding["replay"], result["runs"]) == (1, f"--replay {KILL}", 1)
    assert {"object": "ConfigMap default/a", "change": "missing", "fields": []} in finding["differences"]
    assert "kill:create:configmaps:1" in result["leftOut"]
    assert "Secret default/a: data.password" in result["varying"]


@pytest.mark.parametrize(
    ("operator", "script", "options", "status", "told"),
    [
        (["sh", "-c", "echo usage; exit 3"], "true", [], 2, "exited with 3. Its last lines:\n  usage"),
        (FAULTY, "true", [], 2, "there is nothing to explore"),
        (FAULTY, "true", ["--only=flood"], 2, "no perturbation is called 'flood'"),
        (FAULTY, "echo wrong; exit 4", [], 1, "exited with 4\n    wrong"),
    ],
)
def test_a_mistake_and_a_failing_scenario_have_their_statuses(tmp_path, operator, script, options, status, told):
    done = explore(tmp_path, operator, script, *options)
    assert (done.returncode, told in done.stdout + done.stderr) == (status, True), done


def test_the_marker_fails_a_test_that_passes_undisturbed(tmp_path):
    (tmp_path / "test_mine.py").write_text(f"""
import pytest

@pytest.mark.explore(only=["error", "kill"])
def test_widget(fake_cluster):
    fake_cluster.apply({str(keeper.HERE / "widgets.yaml")!r})
    fake_cluster.operator({FAULTY!r}, patience=0.3)
    fake_cluster.apply({keeper.widget()!r})
    assert fake_cluster.list("configmaps", selector="widget"), "no child"
""")

    def run(*options):
        command = [sys.executable, "-m", "pytest", "-p", "fakecp", "--disable-plugin-autoload", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert "1 passed" in run("--fakecp-no-explore")
    output = run("--fakecp-replay", KILL, "--fakecp-report=pages")
    for told in (
        "killed after its 1st create of secrets",
        "AssertionError: no child",
        "ConfigMap default/a is missing",
    ):
        assert told in output
    assert f"Replay it with pytest test_mine.py::test_widget --fakecp-replay {KILL}" in output
    (page,) = (tmp_path / "pages").iterdir()
    assert KILL in page.read_text()


@pytest.mark.fake_cluster(**keeper.CLUSTER)
def test_an_operator_that_exits_at_an_error_is_started_again_and_raises_no_alarm(fake_cluster):
    fake_cluster.operator(
        keeper.plain_after("import builtins, os; builtins.print = lambda _: os._exit(1)"), patience=0.3
    )
    found = fake_cluster.explore(lambda: fake_cluster.apply(keeper.widget()), only=["error:create:secrets:1"])
    assert (found.findings, found.crashed_in) == ([], ["error:create:secrets:1"])
    with pytest.raises(fakecp.ClusterError, match="unexpected keyword argument 'budgets'"):
        fake_cluster.explore(print, budgets=1)


@pytest.mark.fake_cluster(**keeper.CLUSTER)
def test_an_error_hits_the_write_that_counts_and_not_an_idle_one_before_it(fake_cluster):
    fake_cluster.apply(manifests.config_map("idle", a="1"))
    idle_write = (
        "import http.client as c; send = c.HTTPConnection.request; "
        "c.HTTPConnection.request = lambda self, verb, path, body, headers: ("
        "verb == 'PUT' and (send(self, verb, path[:-1] + 'idle', IDLE, headers), self.getresponse().read()),"
        "send(self, verb, path, body, headers)); "
        f"IDLE = {json.dumps(fake_cluster.get('configmap/idle'))!r}"
    )
    fake_cluster.operator(keeper.plain_after(idle_write), patience=0.3)

    def scenario():
        fake_cluster.apply([keeper.widget(), keeper.widget(text="bye")])

    assert fake_cluster.explore(scenario, replay="error:update:configmaps:1").findings == []
    updates = [(each.name, each.code) for each in fake_cluster.requests.list(verb="update")]
    assert updates == [("idle", 200), ("a", 500), ("idle", 200), ("a", 200)]
