import pytest

from e2e.controllers.objects import Namespace


@pytest.fixture
def default(fake_cluster):
    """The default namespace of a cluster whose clock stands at a whole second. Every write settles."""
    fake_cluster.clock.freeze()
    fake_cluster.clock.advance(seconds=1.001 - fake_cluster.clock.now().microsecond / 1e6)
    yield Namespace(fake_cluster, settle=fake_cluster.settle)
    refusals = [failure["message"] for failure in fake_cluster.request("GET", "/fakecp/v1/failures")]
    assert [each for each in refusals if "is forbidden: User" in each] == [], "a controller went beyond its role"
