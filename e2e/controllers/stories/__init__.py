"""Stories that our controllers and the real ones must play out alike.

Each `yield` is a point at which the namespaces are compared. It may name the seconds that have to pass first.
"""

from e2e.controllers.stories import garbage, jobs, nodes, policy, services, volumes, workloads

STORIES = {
    name: story
    for module in (workloads, jobs, garbage, policy, services, volumes, nodes)
    for name, story in vars(module).items()
    if getattr(story, "__module__", "") == module.__name__ and not name.startswith("_")
}
NEED_METRICS = {policy.autoscaler_scales_by_usage.__name__}
"""The real control plane has no metrics API."""
