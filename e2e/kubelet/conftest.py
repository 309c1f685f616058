import pytest

from e2e.kubelet.stage import Stage


@pytest.fixture
def stage(fake_cluster):
    """Without its node, for tests that shape one."""
    return Stage(fake_cluster)


@pytest.fixture
def node(stage):
    """With a node of 4 CPUs, 8Gi of memory and 100Gi of disk."""
    stage.add_node()
    return stage
