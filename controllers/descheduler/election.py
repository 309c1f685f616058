"""Hold a Lease, so that only one of several replicas evicts."""

from dataclasses import dataclass

from fakecp.api.errors import NotFound
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import LEASES
from fakecp.gocompat import times
from fakecp.sdk.protocols import Client


@dataclass(frozen=True)
class Election:
    client: Client
    key: ObjectKey
    identity: str
    lease_seconds: float

    async def hold(self, now: float) -> bool:
        """Take or renew the Lease, unless another holds it. Raises StatusError, also on losing a race."""
        stamp = times.micro_timestamp(now)
        renewal = {"holderIdentity": self.identity, "leaseDurationSeconds": int(self.lease_seconds), "renewTime": stamp}
        try:
            lease = await self.client.get(LEASES, self.key)
        except NotFound:
            await self.client.create(LEASES, {"metadata": self.key._asdict(), "spec": renewal | {"acquireTime": stamp}})
            return True
        spec = lease.get("spec") or {}
        if spec.get("holderIdentity") != self.identity:
            renewed = times.parse_timestamp(spec["renewTime"]) if spec.get("renewTime") else 0
            if spec.get("holderIdentity") and now < renewed + spec.get("leaseDurationSeconds", 0):
                return False
            renewal |= {"acquireTime": stamp, "leaseTransitions": spec.get("leaseTransitions", 0) + 1}
        await self.client.update(LEASES, lease | {"spec": spec | renewal})
        return True
