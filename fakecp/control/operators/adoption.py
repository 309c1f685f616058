"""Find the program that a test means, and wait until it has become an operator."""

import asyncio
import time

from fakecp.api import users
from fakecp.api.errors import BadRequest, NotFound
from fakecp.control.operators import programs, rest
from fakecp.control.operators.record import Operator
from fakecp.control.operators.roster import Roster


async def find(roster: Roster, image: str, service_account: str, timeout_seconds: float) -> Operator:
    """An empty image or account stands for any."""
    namespace, _, account = service_account.partition("/")
    user = users.service_account(namespace, account).name if service_account else ""
    which = "".join([f" of the image {image}" * bool(image), f" under {service_account}" * bool(user)])
    deadline = time.monotonic() + timeout_seconds
    while True:
        await roster.plane.manager.settle(timeout_seconds)
        fitting = {programs.user_of(each) for each in roster.programs.lasting(user) if image in ("", each.image)}
        if len(fitting) > 1:
            names = ", ".join(sorted(fitting))
            raise BadRequest(f"programs{which} run as {names}: name the image or the service account of one")
        if not fitting:
            raise NotFound(f"no program{which} is running in a pod whose restartPolicy is Always")
        (found,) = fitting
        if (operator := roster.by_user.get(found)) and not operator.is_program:
            raise BadRequest(f"the operator {operator.name} acts as {found} already")
        if operator and (found in roster.programs.held or roster.programs.has_watched(found)):
            return operator
        if time.monotonic() > deadline:
            raise rest.NoRest(f"the program{which} has not begun to watch within {timeout_seconds:g}s")
        await asyncio.sleep(rest.POLL_SECONDS)
