"""Requests as somebody other than the admin, and the refusals that they meet."""

import contextlib
import json

import pytest

import fakecp


def kubeconfig_with(cluster, folder, token):
    content = json.loads(cluster.kubeconfig.read_text())
    content["users"][0]["user"] = {"token": token}
    path = folder / "kubeconfig"
    path.write_text(json.dumps(content))
    return path


@contextlib.contextmanager
def refused(code, *texts):
    """The block must end in a refusal with this code, whose message holds each text."""
    with pytest.raises(fakecp.ClusterError) as raised:
        yield
    assert raised.value.status["code"] == code, raised.value
    for text in texts:
        assert text in str(raised.value)
