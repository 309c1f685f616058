"""The kubelet in a process of its own, against the real kube-apiserver."""

import subprocess
import sys

import pytest

import fakecp
from e2e import manifests
from e2e.kubelet.stage import condition, container, container_status, state, steering

SERVED, UNSERVED = "kubelet-served", "kubelet-unserved"
NAMESPACE = {"namespace": "kube-public"}


@pytest.fixture
def real(reference_server):
    options = [f"--kubeconfig={reference_server.kubeconfig}", "--controllers=kubelet"]
    with (
        fakecp.Cluster.connect(reference_server.kubeconfig) as cluster,
        subprocess.Popen([sys.executable, "-m", "fakecp", "controllers", *options]) as kubelet,
    ):
        for name, settings in ((UNSERVED, {}), (SERVED, {"kubelet": "on"})):
            metadata = {"name": name, "annotations": steering(settings)}
            cluster.apply({"apiVersion": "v1", "kind": "Node", "metadata": metadata})
        yield cluster
        kubelet.terminate()
        for name in (UNSERVED, SERVED):
            cluster.delete(f"node/{name}")
    assert kubelet.returncode == 0


def test_the_real_server_accepts_what_the_kubelet_reports(real):
    def run(name, steer, *containers, node=SERVED, **spec):
        pod = manifests.pod(name, steering(steer), nodeName=node, containers=[*containers] or [container()], **spec)
        real.apply(pod, **NAMESPACE)

    def wait(name, holds):
        return real.wait_for(f"pod/{name}", holds, timeout=120, **NAMESPACE)

    run("elsewhere", {}, node=UNSERVED)
    run("web", {}, container(cpu="100m"), initContainers=[container("init")])
    run("job", {"run-for": "0s"}, restartPolicy="Never")
    run("oom", {"memory-usage": "2Gi"}, container(limits={"memory": "1Gi"}))
    run("large", {}, container(cpu="99"))

    assert wait("web", "Ready")["status"]["podIP"]
    assert state(wait("job", "Succeeded")) == (0, "Completed")
    assert container_status(wait("oom", "Running"))["lastState"]["terminated"]["reason"] == "OOMKilled"
    assert wait("large", "Failed")["status"]["reason"] == "OutOfcpu"
    assert real.wait_for(f"lease/{SERVED}", namespace="kube-node-lease")["spec"]["holderIdentity"] == SERVED

    real.patch("pod/web", {"metadata": {"annotations": steering({"exit-now": "1"})}}, **NAMESPACE)
    assert "annotations" not in wait("web", lambda pod: container_status(pod)["restartCount"] == 1)["metadata"]
    real.delete("pod/web", **NAMESPACE)
    real.wait_until_gone("pod/web", **NAMESPACE)
    assert "Started" in {event["reason"] for event in real.list("events", **NAMESPACE)}

    real.patch(f"node/{SERVED}", {"metadata": {"annotations": steering({"memory-usage": "16Gi"})}})
    assert condition(real.wait_for(f"node/{SERVED}", "MemoryPressure"), "Ready")[0] == "True"
    assert "containerStatuses" not in real.get("pod/elsewhere", **NAMESPACE)["status"]
    assert condition(real.get(f"node/{UNSERVED}"), "Ready") == ()
