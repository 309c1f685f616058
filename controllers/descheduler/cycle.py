"""One pass over the cluster: every profile's deschedule plugins, then every profile's balance plugins."""

import contextlib
import time

from fakecp.api import labels
from fakecp.api.errors import StatusError
from fakecp.controllers.descheduler.evictor import Evictor
from fakecp.controllers.descheduler.handle import Handle, TotalLimitReached
from fakecp.controllers.descheduler.plugins.plugin import Plugin, PluginError
from fakecp.controllers.descheduler.policy import Policy
from fakecp.controllers.descheduler.snapshot import Snapshot


async def run(policy: Policy, evictor: Evictor, *, protect_system_namespaces: bool) -> None:
    """Raises StatusError if nodes or pods cannot be read."""
    context, log, began = evictor.context, evictor.log, time.perf_counter()
    selector = labels.parse(policy.settings.node_selector)
    cluster = Snapshot(context.client, selector, context.environment.clock.now(), log)
    evictor.begin_cycle(cluster)
    if len(cluster.nodes) < 2:
        log.info(0, "Skipping descheduling cycle: requires >=2 nodes", found=len(cluster.nodes))
        return
    for point in ("deschedule", "balance"):
        for profile in policy.profiles:
            for plugin in (each for each in profile.plugins if each.point == point):
                names = profile.name, type(plugin).__name__
                await _run(plugin, Handle(cluster, log, evictor, profile.filters, *names, protect_system_namespaces))
    log.info(1, "Number of evictions/requests", totalEvicted=evictor.evicted, evictionRequests=len(evictor.requests))
    evictor.metrics.time_loop(time.perf_counter() - began)


async def _run(plugin: Plugin, handle: Handle) -> None:
    evictor, began, point = handle.evictor, time.perf_counter(), plugin.point.title()
    evicted, requested = evictor.evicted, len(evictor.requests)
    try:
        with contextlib.suppress(TotalLimitReached):
            await plugin.run(handle)
    except (PluginError, StatusError) as error:
        failure = f'plugin "{handle.strategy}" finished with error: {error}'
        handle.log.error(failure, f"running {plugin.point} extension point failed with error", profile=handle.profile)
    await evictor.send_events()
    evictor.metrics.time_strategy(handle.strategy, handle.profile, time.perf_counter() - began)
    counts = {"evictedPods": evictor.evicted - evicted, "evictionRequests": len(evictor.requests) - requested}
    handle.log.info(1, "Total number of evictions/requests", **{"extension point": point}, **counts)
