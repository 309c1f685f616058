"""The controllers that `--controllers` chooses from, and the programs that pods can run."""

from collections.abc import Sequence

from fakecp.api.errors import UsageError
from fakecp.controllers import (
    autoscaling,
    batch,
    core,
    descheduler,
    descheduler_operator,
    kubelet,
    network,
    openshift,
    policy,
    scheduler,
    volumes,
    workloads,
)
from fakecp.controllers.runtime.controller import Registration

KUBERNETES = (
    *core.CONTROLLERS,
    *policy.CONTROLLERS,
    *workloads.CONTROLLERS,
    *batch.CONTROLLERS,
    *autoscaling.CONTROLLERS,
    *network.CONTROLLERS,
    *volumes.CONTROLLERS,
    *scheduler.CONTROLLERS,
    *kubelet.CONTROLLERS,
)
OPENSHIFT = (*openshift.CONTROLLERS, *descheduler_operator.CONTROLLERS)
PROGRAMS = (*descheduler.PROGRAMS, *descheduler_operator.PROGRAMS)


def choose(selection: Sequence[str], *, with_openshift: bool) -> list[Registration]:
    """As kube-controller-manager reads its flag: `*`, `name`, `-name`; and `none`."""
    everything = (*KUBERNETES, *OPENSHIFT)
    known = {name: each for each in everything for name in (each.name, *each.aliases)}
    for item in selection:
        if item not in ("*", "none") and item.removeprefix("-") not in known:
            names = ", ".join(each.name for each in everything)
            raise UsageError(f"controller {item.removeprefix('-')!r} is not implemented; these are: {names}")
    wanted = {known[item] for item in selection if item in known}
    if "*" in selection:
        wanted |= set(everything if with_openshift else KUBERNETES)
    wanted -= {known[item[1:]] for item in selection if item.startswith("-")}
    return [each for each in everything if each in wanted]
