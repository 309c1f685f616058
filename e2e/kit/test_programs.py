"""`--program` and `--as-service-account`, with a script in the place of an operator."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import fakecp
from e2e import manifests

SCRIPT = Path(__file__).with_name("reporting_program.py")
pytestmark = pytest.mark.fake_cluster(
    nodes=1, programs={"example.com:5000/op": shlex.join([sys.executable, str(SCRIPT)])}
)


def start(cluster, image="example.com:5000/op:1", restart="Always", volumes=(), **container):
    each = {"name": "op", "image": image, "command": ["/manager"]} | container
    cluster.apply(manifests.pod("op", containers=[each], restartPolicy=restart, volumes=list(volumes)))


def log(cluster, query=""):
    return cluster.request("GET", f"/api/v1/namespaces/default/pods/op/log{query}")


def report(cluster):
    cluster.wait_for("pod/op", lambda _: log(cluster))
    return json.loads(log(cluster))


def test_the_command_gets_the_pods_arguments_environment_files_and_account(fake_cluster):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"key": "hush"}}
    fake_cluster.apply([secret, manifests.config_map("c", level="debug")])
    start(
        fake_cluster,
        args=["--level=$(LEVEL)", "; echo stays text"],
        env=[{"name": "LEVEL", "valueFrom": {"configMapKeyRef": {"name": "c", "key": "level"}}}],
        volumes=[{"name": "s", "secret": {"secretName": "s"}}, {"name": "c", "configMap": {"name": "c"}}],
        volumeMounts=[{"name": "s", "mountPath": "/etc/s"}, {"name": "c", "mountPath": "/../../c"}],
    )
    seen = report(fake_cluster)
    assert (seen["arguments"], seen["level"]) == (["--level=debug", "; echo stays text"], "debug")
    assert seen["environment"]["FAKECP_COMMAND"] == "/manager"
    assert (seen["files"]["etc/s/key"], seen["files"]["c/level"]) == ("hush", "debug")
    with fakecp.Cluster.connect(seen["kubeconfig"]) as as_the_pod, pytest.raises(fakecp.ClusterError) as refusal:
        as_the_pod.list("secrets")
    assert 'User "system:serviceaccount:default:default" cannot list' in str(refusal.value)


@pytest.mark.parametrize("end", [lambda cluster: cluster.delete("pod/op"), fakecp.Cluster.reset])
def test_the_process_and_its_files_go_with_the_pod(fake_cluster, end):
    start(fake_cluster)
    seen = report(fake_cluster)
    end(fake_cluster)
    fake_cluster.wait_for("namespace/default", lambda _: not Path(seen["kubeconfig"]).exists())
    with pytest.raises(ProcessLookupError):
        os.kill(seen["pid"], 0)


def test_a_process_that_exits_is_restarted_and_backs_off(fake_cluster):
    start(fake_cluster, args=["--exit"])
    status = fake_cluster.wait_for(
        "pod/op", lambda pod: pod["status"]["containerStatuses"][0]["state"]["waiting"]["reason"] == "CrashLoopBackOff"
    )["status"]["containerStatuses"][0]
    assert (status["restartCount"], status["lastState"]["terminated"]["exitCode"]) == (1, 3)
    assert json.loads(log(fake_cluster, "?previous=true"))["arguments"] == ["--exit"]


def test_a_pod_is_not_ready_before_its_probe_passes(fake_cluster):
    start(fake_cluster, readinessProbe={"tcpSocket": {"port": "unknown"}})
    report(fake_cluster)
    assert fake_cluster.get("pod/op")["status"]["containerStatuses"][0]["ready"] is False


@pytest.mark.parametrize("image", ["example.com:5000/operator:1", "example.com:5000/op/other", "op"])
def test_no_other_image_starts_a_process(fake_cluster, image):
    start(fake_cluster, image, readinessProbe={"tcpSocket": {"port": 1}})
    assert fake_cluster.get("pod/op")["status"]["containerStatuses"][0]["ready"] is True


def test_run_as_a_service_account_has_its_rights_only(tmp_path):
    (tmp_path / "account.yaml").write_text("{apiVersion: v1, kind: ServiceAccount, metadata: {name: op}}")
    script = f"""
        {sys.executable} -c 'import kubernetes as k; k.config.load_kube_config(); k.client.CoreV1Api().list_node()' ||
        {sys.executable} -m fakecp rbac
    """
    options = ["--nodes=0", "-f", tmp_path / "account.yaml", "--as-service-account=default/op"]
    command = [sys.executable, "-m", "fakecp", "run", *options, "--", "sh", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "# Denied: list nodes in the cluster" in done.stdout


def test_the_command_gets_only_those_of_the_servers_variables_that_are_named(monkeypatch):
    monkeypatch.setenv("CLOUD_KEY", "hush")
    monkeypatch.setenv("WANTED", "yes")
    with fakecp.Cluster(nodes=1, programs={"op": f"{sys.executable} {SCRIPT}"}, program_env=["WANTED"]) as cluster:
        start(cluster, "op")
        given = report(cluster)["environment"]
    assert (given.get("CLOUD_KEY"), given["WANTED"], given["PATH"]) == (None, "yes", os.environ["PATH"])
    assert given["HOME"] != os.environ["HOME"]
