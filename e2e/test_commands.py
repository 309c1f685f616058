import json
import select
import signal
import stat
import subprocess
import sys

import pytest

from e2e import manifests

FAKECP = [sys.executable, "-m", "fakecp"]


def fakecp(*arguments):
    return subprocess.run([*FAKECP, *arguments], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_up_writes_a_private_kubeconfig_and_exits_cleanly(tmp_path, stop):
    kubeconfig = tmp_path / "config"
    with subprocess.Popen([*FAKECP, "up", f"--kubeconfig={kubeconfig}"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert select.select([server.stdout], [], [], 120)[0]
            assert server.stdout.readline() == f"export KUBECONFIG={kubeconfig}\n"
            assert stat.S_IMODE(kubeconfig.stat().st_mode) == 0o600
        finally:
            server.send_signal(stop)
    assert server.returncode == 0


@pytest.mark.needs("kubectl")
def test_run_gives_the_command_a_cluster_and_returns_its_status(tmp_path):
    (tmp_path / "config.yaml").write_text("nodes: 1\nnodePools: [{name: big, capacity: {cpu: 64}}]\n")
    script = f"kubectl --cache-dir={tmp_path} get nodes -o name; exit 7"
    done = fakecp("run", f"--config={tmp_path / 'config.yaml'}", "--", "sh", "-c", script)
    assert (done.returncode, done.stdout) == (7, "node/big-0\nnode/worker-0\n")


def test_demo_tells_the_three_stories():
    told = fakecp("demo").stdout
    assert '{"cpushares":409}' in told
    assert "Failed/Evicted: The node was low on resource: memory." in told
    assert "later it runs 3 on worker-1, 3 on worker-2." in told


def test_a_big_node_pool_and_a_big_dump_show_progress(tmp_path):
    dump = {"apiVersion": "v1", "kind": "List", "items": [manifests.config_map(f"map-{n}") for n in range(500)]}
    (tmp_path / "dump.json").write_text(json.dumps(dump))
    told = fakecp("run", "--nodes=500", "--controllers=none", f"--load={tmp_path / 'dump.json'}", "--", "true").stderr
    assert {"fakecp: creating nodes: 400 of 500", "fakecp: loading objects: 100 of 500"} <= set(told.splitlines())
