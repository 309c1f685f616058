"""The kubelet's prober and grace period, with a real process behind them."""

import pytest

from e2e import manifests
from e2e.programs.scripts import PROGRAMS, SERVE, events, free_port, says, start, status

pytestmark = pytest.mark.fake_cluster(nodes=1, programs=PROGRAMS)


def start_probed(cluster, kind):
    """The probe fails while the ConfigMap `broken` has the key `health`."""
    port = free_port()
    probe = {"httpGet": {"port": port, "path": "/health"}, "periodSeconds": 60, "failureThreshold": 2}
    probes = {"readinessProbe": {"tcpSocket": {"port": port}}, kind: probe}
    volumes = [{"name": "b", "configMap": {"name": "broken", "optional": True}}]
    start(cluster, f"{SERVE} {port}", volumes, volumeMounts=[{"name": "b", "mountPath": "/broken"}], **probes)
    cluster.wait_for("pod/op", "Ready")


def advance_until(cluster, holds):
    cluster.wait_for("pod/op", lambda _: (cluster.clock.advance(seconds=60), holds())[1])


def test_readiness_follows_the_programs_answers(fake_cluster):
    start_probed(fake_cluster, "readinessProbe")
    fake_cluster.apply(manifests.config_map("broken", health=""))
    advance_until(fake_cluster, lambda: not status(fake_cluster)["ready"])
    assert events(fake_cluster, "Unhealthy") == ["Readiness probe failed: HTTP probe failed with statuscode: 500"]
    fake_cluster.delete("configmap/broken")
    advance_until(fake_cluster, lambda: status(fake_cluster)["ready"])
    assert status(fake_cluster)["restartCount"] == 0


def test_a_failing_liveness_probe_restarts_the_program(fake_cluster):
    start_probed(fake_cluster, "livenessProbe")
    fake_cluster.wait_for("pod/op", lambda _: "/health" in says(fake_cluster, ""))
    fake_cluster.apply(manifests.config_map("broken", health=""))
    advance_until(fake_cluster, lambda: status(fake_cluster)["restartCount"])
    assert "Container op failed liveness probe, will be restarted" in events(fake_cluster, "Killing")


def test_moving_the_clock_does_not_kill_a_program_that_is_starting(fake_cluster):
    start(fake_cluster, "echo up", livenessProbe={"tcpSocket": {"port": free_port()}, "periodSeconds": 600})
    says(fake_cluster, "up")
    fake_cluster.clock.advance(seconds=3600)
    assert (status(fake_cluster)["restartCount"], events(fake_cluster, "Unhealthy")) == (0, [])


@pytest.mark.needs("etcd")
def test_a_grpc_probe_asks_for_the_health_of_its_service(fake_cluster, tmp_path):
    port, peers = free_port(), f"http://127.0.0.1:{free_port()}"
    clients = f"http://127.0.0.1:{port}"
    script = f"exec etcd --data-dir={tmp_path}/data --listen-client-urls={clients} --advertise-client-urls={clients}"
    script += f" --listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"
    unknown = {"grpc": {"port": port, "service": "other"}, "periodSeconds": 1}
    start(fake_cluster, script, startupProbe={"grpc": {"port": port}, "periodSeconds": 60}, readinessProbe=unknown)
    expected = 'Readiness probe failed: error: health rpc probe failed: no status for the service "other"'
    fake_cluster.wait_for("pod/op", lambda _: expected in events(fake_cluster, "Unhealthy"))
    assert (status(fake_cluster)["started"], status(fake_cluster)["ready"]) == (True, False)


def start_trapping(cluster, on_signal):
    cluster.clock.freeze()
    script = f"trap '{on_signal}' TERM; echo up; while :; do sleep 0.05; done"
    start(cluster, script, pod={"terminationGracePeriodSeconds": 100})
    cluster.patch("pod/op", {"metadata": {"finalizers": ["example.com/keep"]}})
    says(cluster, "up")
    cluster.delete("pod/op")


def test_a_deleted_pod_stays_until_its_program_has_cleaned_up(fake_cluster, tmp_path):
    start_trapping(fake_cluster, f"echo told; until test -e {tmp_path}/go; do sleep 0.05; done; exit 7")
    says(fake_cluster, "told")
    assert "running" in status(fake_cluster)["state"]
    (tmp_path / "go").touch()
    fake_cluster.wait_for("pod/op", lambda pod: pod["status"]["phase"] == "Failed")
    assert status(fake_cluster)["state"]["terminated"]["exitCode"] == 7


def test_one_that_ignores_the_signal_is_killed_when_its_grace_period_is_over(fake_cluster):
    start_trapping(fake_cluster, "echo told")
    says(fake_cluster, "told")
    fake_cluster.clock.advance(seconds=98)
    assert "running" in status(fake_cluster)["state"]
    fake_cluster.clock.advance(seconds=2)
    assert status(fake_cluster)["state"]["terminated"]["exitCode"] == 137
