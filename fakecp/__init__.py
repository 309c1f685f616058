"""A Kubernetes and OpenShift control plane in one Python process, for tests.

The public Python surface is what `__all__` lists, `fakecp.sdk` and the pytest fixture `fake_cluster`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fakecp.testing.cluster import Cluster, ClusterError

__all__ = ["Cluster", "ClusterError"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Imported on first use: the server and the pytest plugin both load this module, and neither should pay for it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fakecp.testing import cluster

    return getattr(cluster, name)
