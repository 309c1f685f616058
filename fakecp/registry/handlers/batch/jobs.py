"""Deleting a Job orphans its pods unless the client says otherwise, which is worth a warning."""

from fakecp.registry.options import DeleteOptions
from fakecp.registry.request import Request, Single
from fakecp.registry.stored import Stored

ORPHANS = (
    "child pods are preserved by default when jobs are deleted; set propagationPolicy=Background to remove them "
    "or set propagationPolicy=Orphan to suppress this warning"
)


class Jobs(Stored):
    async def remove(self, request: Request, how: DeleteOptions) -> Single:
        if how.propagation is None:
            request.warnings.append(ORPHANS)
        return await super().remove(request, how)


HANDLER = Jobs
