"""Each test that takes `api` runs against fakecp and against the real server, so what it expects is upstream's."""

import pytest

import fakecp
from e2e.webhooks.hook_server import HookServer
from e2e.webhooks.stage import Stage


@pytest.fixture(scope="package")
def hook_server(tmp_path_factory):
    with HookServer(tmp_path_factory.mktemp("hooks")) as server:
        yield server
        server.shutdown()


@pytest.fixture
def hooks(hook_server):
    hook_server.calls.clear()
    return hook_server


@pytest.fixture(scope="package")
def bare_cluster(hook_server):
    arguments = [
        "--disable-admission-plugins=ServiceAccount",
        f"--webhook-service=default/hooks={hook_server.server_port}",
    ]
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none", arguments=arguments) as cluster:
        yield cluster


@pytest.fixture
def ours(bare_cluster, hooks):
    with Stage(bare_cluster.kubeconfig, hooks) as stage:
        yield stage


@pytest.fixture
def real(reference_server, hooks):
    with Stage(reference_server.kubeconfig, hooks) as stage:
        yield stage


@pytest.fixture(params=["ours", "real"])
def api(request):
    return request.getfixturevalue(request.param)
