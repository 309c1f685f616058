"""The handler of a kind that is a question: it is created, answered in its status, and never stored."""

from fakecp.api.meta import Object
from fakecp.registry import bodies, options
from fakecp.registry.handler import Handler
from fakecp.registry.managed import ownership
from fakecp.registry.managed.ownership import Ownership
from fakecp.registry.request import Reply, Request, Single
from fakecp.schema import builtin, decode
from fakecp.sdk.admission import Operation

_SYSTEM_FIELDS = ("uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink")


class Reviewing(Handler):
    def check(self, request: Request, review: Object) -> None:
        """Refuse a question that cannot be answered. Runs between the two phases of admission."""

    def answer(self, request: Request, review: Object) -> Object:
        """The fields of the review that the answer replaces."""
        raise NotImplementedError

    def decode(self, request: Request) -> Object:
        return bodies.resource_body(request)

    def owners(self, request: Request) -> Ownership:
        return ownership.of(request.served, "")

    async def create(self, request: Request) -> Reply:
        options.check_write(request)
        review = self.decode(request)
        for name in () if request.subresource else _SYSTEM_FIELDS:
            review["metadata"].pop(name, None)
        now = self.backend.clock.timestamp()
        self.owners(request).record_update(None, review, options.manager(request), now, request.stated)
        admission = request.for_admission(Operation.CREATE, review, {})
        await self.backend.admission.mutate(admission)
        self.check(request, admission.object)
        await self.backend.admission.validate(admission)
        answered = admission.object | self.answer(request, admission.object)
        blank = decode.empty(builtin.struct(f"{builtin.META}.ObjectMeta"))
        return Single(answered | {"metadata": blank | answered["metadata"]}, 201)
