"""The strategies. Each class is a plugin's arguments, their validation and its logic, under upstream's name."""

from fakecp.controllers.descheduler.plugins import affinity, duplicates, lifecycle, topology_spread, utilization
from fakecp.controllers.descheduler.plugins.plugin import Plugin

PLUGINS: dict[str, type[Plugin]] = {
    plugin.__name__: plugin
    for plugin in (
        lifecycle.PodLifeTime,
        lifecycle.RemoveFailedPods,
        lifecycle.RemovePodsHavingTooManyRestarts,
        affinity.RemovePodsViolatingNodeTaints,
        affinity.RemovePodsViolatingNodeAffinity,
        affinity.RemovePodsViolatingInterPodAntiAffinity,
        duplicates.RemoveDuplicates,
        topology_spread.RemovePodsViolatingTopologySpreadConstraint,
        utilization.LowNodeUtilization,
        utilization.HighNodeUtilization,
    )
}
