"""A node's Lease, which shows that its kubelet is alive."""

import contextlib

from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import LEASES
from fakecp.gocompat import times
from fakecp.sdk.protocols import Client

NAMESPACE = "kube-node-lease"
DURATION_SECONDS, RENEW_SECONDS = 40, 10


async def renew(client: Client, node: Object, now: float) -> None:
    key, owners = ObjectKey(NAMESPACE, meta.name(node)), [meta.owner_reference(node, controller=False)]
    lease: Object = {"metadata": key._asdict()}
    with contextlib.suppress(NotFound):
        lease = await client.get(LEASES, key)
    renewed = meta.dig(lease, "spec", "renewTime")
    if renewed and meta.owners(lease) == owners and now - times.parse_timestamp(renewed) < RENEW_SECONDS / 2:
        return
    spec = {"holderIdentity": key.name, "leaseDurationSeconds": DURATION_SECONDS}
    lease = meta.with_metadata(lease, ownerReferences=owners) | {
        "spec": spec | {"renewTime": times.micro_timestamp(now)}
    }
    await (client.update if meta.uid(lease) else client.create)(LEASES, lease)
