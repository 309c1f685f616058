"""A short, seeded run of tools/mutations.py against the real kube-apiserver."""

import contextlib

import pytest

import fakecp
from tools import mutations

MANIFESTS = {mutations.title(manifest): manifest for manifest in mutations.manifests()}


@contextlib.contextmanager
def bare_server(disabled_plugins):
    arguments = [f"--disable-admission-plugins={disabled_plugins}"]
    with (
        fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none", arguments=arguments) as cluster,
        contextlib.closing(mutations.Connected(cluster.kubeconfig)) as server,
    ):
        yield server


@pytest.fixture(scope="module")
def fake():
    with bare_server("ServiceAccount") as server:
        yield server


@pytest.fixture
def real(reference_server):
    with contextlib.closing(mutations.Connected(reference_server.kubeconfig)) as server:
        yield server


@pytest.mark.parametrize("title", MANIFESTS)
def test_mutations_get_the_answers_of_the_real_server(real, fake, title):
    listed_in_the_docs = (mutations.PANIC, mutations.EMPTY, mutations.ORDER)
    differences = mutations.Campaign(MANIFESTS[title], real, fake, seed=0).run(16)
    assert [each for each in differences if each.cause not in listed_in_the_docs] == []


def test_a_server_that_leaves_out_a_plugin_is_found_out(real):
    with bare_server("ServiceAccount,DefaultTolerationSeconds") as careless:
        differences = list(mutations.Campaign(MANIFESTS["v1/Pod/windows"], real, careless, seed=0).run(2))
    assert any("node.kubernetes.io/not-ready" in line for difference in differences for line in difference.lines)
