"""An informer and server-side apply, in examples/go-operator/clientgo."""

import pytest

from e2e.envtest import go


@pytest.mark.needs("go")
@pytest.mark.parametrize("server", ["fake_cluster", "reference_server"])
def test_client_go(request, server):
    kubeconfig = request.getfixturevalue(server).kubeconfig
    assert len(go.passed("-tags=kubeconfig", "./clientgo", KUBECONFIG=str(kubeconfig))) == 2
