"""A user's suite, run by a pytest of its own."""

import os
import signal
import socket
import subprocess
import sys
import textwrap
import urllib.parse

import pytest
import yaml

import fakecp
from e2e import manifests


@pytest.fixture
def run_suite(tmp_path):
    def run(source, *arguments, ini=""):
        (tmp_path / "test_mine.py").write_text(textwrap.dedent(source))
        (tmp_path / "pytest.ini").write_text(f"[pytest]\n{ini}")
        (tmp_path / "base.yaml").write_text(yaml.dump(manifests.config_map("base", v="1")))
        command = [sys.executable, "-m", "pytest", "-q", "-rs", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout

    return run


def test_ini_options_shape_one_server_that_is_reset_between_tests(run_suite):
    suite = """
        import pytest

        seen = set()

        @pytest.mark.parametrize("turn", range(3))
        def test_starts_from_the_baseline(fake_cluster, turn):
            base = fake_cluster.get("configmap/base")
            seen.add(base["metadata"]["uid"])
            assert (base["data"], len(seen), len(fake_cluster.list("nodes"))) == ({"v": "1"}, 1, 0)
            assert fake_cluster.faults.list() == []
            fake_cluster.patch("configmap/base", {"data": {"v": "2"}})
            fake_cluster.faults.add(status=500)

        @pytest.mark.fake_cluster(nodes=2)
        def test_the_marker_goes_before_the_ini_file(fake_cluster):
            assert len(fake_cluster.list("nodes")) == 2
            assert fake_cluster.get("configmap/base")
    """
    assert "4 passed" in run_suite(suite, ini="fakecp_preset=kubernetes\nfakecp_nodes=0\nfakecp_manifests=base.yaml")


def test_a_failure_shows_what_went_wrong_in_the_cluster_and_saves_a_page(run_suite, tmp_path):
    suite = f"""
        import contextlib
        from kubernetes import client

        def test_fails(fake_cluster):
            fake_cluster.apply({manifests.pod("big", containers=[manifests.container(cpu="64")])})
            fake_cluster.apply({manifests.deployment("web", serviceAccountName="missing")})
            with contextlib.suppress(client.ApiException):
                client.CoreV1Api(fake_cluster.client_as("ada")).list_node()
            assert False
    """
    printed = run_suite(suite, "--fakecp-report=pages")
    for text in (
        "Warning events:",
        "Pod default/big: FailedScheduling",
        "Pending pods:\n  default/big: Unschedulable: 0/3 nodes are available",
        "Refused requests:\n  403 list nodes by ada",
        "Controller errors:\n  replicaset-controller on default/web-",
    ):
        assert text in printed
    assert '"name":"big"' in (tmp_path / "pages/test_mine.py-test_fails.html").read_text()


def test_a_controllers_crash_fails_a_test_that_asserts_nothing_about_it(run_suite, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "from fakecp.controllers.workloads.deployment import DeploymentController as Broken\n"
        "async def crash(self, key): raise RuntimeError('a bug of ours')\n"
        "Broken.reconcile = crash\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    printed = run_suite(f"def test_it(fake_cluster): fake_cluster.apply({manifests.deployment('web')})")
    assert "deployment-controller crashed on default/web" in printed
    assert "1 failed" in printed


@pytest.mark.needs("kube-apiserver", "etcd")
def test_on_a_real_cluster_controls_skip_and_nothing_is_reset(run_suite, reference_server):
    suite = """
        import pytest

        def test_writes(fake_cluster):
            fake_cluster.patch("configmap/base", {"data": {"v": "2"}})

        def test_finds_what_the_last_one_left(fake_cluster):
            fake_cluster.wait_for("configmap/base", lambda found: found["data"]["v"] == "2", timeout=0)

        def test_needs_the_clock(fake_cluster):
            fake_cluster.clock.advance(60)

        def test_needs_a_reset(fake_cluster):
            fake_cluster.reset()

        @pytest.mark.fake_cluster(preset="sno")
        def test_needs_a_preset(fake_cluster):
            raise AssertionError
    """
    printed = run_suite(suite, f"--fakecp-kubeconfig={reference_server.kubeconfig}", ini="fakecp_manifests=base.yaml")
    assert "2 passed, 3 skipped" in printed
    assert "control `clock/advance`" in printed


def test_a_suite_that_does_not_use_the_fixture_imports_next_to_nothing(run_suite):
    suite = """
        import sys

        def test_modules():
            ours = {name for name in sys.modules if name.startswith("fakecp")}
            assert ours == {"fakecp", "fakecp.testing", "fakecp.testing.pytest_plugin"}
    """
    assert "1 passed" in run_suite(suite)


def test_the_server_goes_when_its_parent_is_killed():
    source = "import fakecp; cluster = fakecp.Cluster(nodes=0); print(cluster.kubeconfig, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", source], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        with open(parent.stdout.readline().strip()) as kubeconfig:
            url = urllib.parse.urlsplit(yaml.safe_load(kubeconfig)["clusters"][0]["cluster"]["server"])
        with socket.create_connection((url.hostname, url.port), timeout=30) as link:
            parent.send_signal(signal.SIGKILL)
            assert link.recv(1) == b""


def test_a_cluster_that_cannot_start_says_why():
    with pytest.raises(fakecp.ClusterError, match=r"did not start: fakecp: missing\.yaml: No such file"):
        fakecp.Cluster(manifests=["missing.yaml"])
