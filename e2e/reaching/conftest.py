import pytest

from e2e import manifests
from e2e.reaching.backends import Backend


@pytest.fixture
def backend():
    with Backend() as server:
        yield server


@pytest.fixture
def web(fake_cluster):
    """With the pod and the Service `web`. The Service's port 80, `http`, leads to the pod's 8080."""
    container = {"name": "app", "image": "nginx:1.29", "ports": [{"name": "web", "containerPort": 8080}]}
    pod = manifests.pod("web", containers=[container | {"stdin": True}])
    pod["metadata"]["labels"] = {"app": "web"}
    spec = {"selector": {"app": "web"}, "ports": [{"name": "http", "port": 80, "targetPort": "web"}]}
    fake_cluster.apply([pod, {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec}])
    return fake_cluster


@pytest.fixture(params=["WebSocket", "SPDY"])
def either_protocol(request, monkeypatch):
    for name in ("KUBECTL_REMOTE_COMMAND_WEBSOCKETS", "KUBECTL_PORT_FORWARD_WEBSOCKETS"):
        monkeypatch.setenv(name, str(request.param == "WebSocket").lower())
