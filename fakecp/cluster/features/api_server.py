from fakecp.cluster import bootstrap
from fakecp.cluster.feature import Feature


class ApiServer(Feature):
    """What kube-apiserver does by itself, without any controller."""

    async def populate(self) -> None:
        bootstrap.plant(self.plane, bootstrap.upstream_objects())
