import pytest

from e2e.why.serving import serving


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page") / "kubeconfig") as running:
        yield running
