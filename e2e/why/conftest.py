import pytest

from e2e.why.serving import serving


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page") / "kubeconfig", "--event-ttl=0") as running:
        yield running


@pytest.fixture
def cluster(served):
    served.cluster.reset()
    return served.cluster
