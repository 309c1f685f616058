from pathlib import Path

import orjson

from fakecp.api.meta import ObjectKey
from fakecp.api.resources import INFRASTRUCTURES
from fakecp.cluster import bootstrap
from fakecp.cluster.feature import Feature

CRDS = Path(bootstrap.__file__).with_name("crds")


class OpenShift(Feature):
    """The OpenShift kinds and the singletons that operators read."""

    async def populate(self) -> None:
        plane = self.plane
        if not plane.preset.openshift:
            return
        await bootstrap.apply(plane, (orjson.loads(file.read_bytes()) for file in sorted(CRDS.glob("*.json"))))
        topology = "SingleReplica" if plane.preset.single_node else "HighlyAvailable"
        status = {
            "infrastructureName": "fakecp",
            "controlPlaneTopology": topology,
            "infrastructureTopology": topology,
            "cpuPartitioning": "AllNodes" if plane.preset.single_node else "None",
        }
        await plane.client.create(INFRASTRUCTURES, {"metadata": {"name": "cluster"}, "spec": {}})
        await plane.client.patch(INFRASTRUCTURES, ObjectKey("", "cluster"), {"status": status}, subresource="status")
