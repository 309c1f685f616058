"""Stories that our controllers and the real ones must play out alike.

Each `yield` is a point at which the namespaces are compared. It may name the seconds that have to pass first.
"""

from e2e.controllers.stories import (
    daemons,
    deployments,
    garbage,
    job_pods,
    jobs,
    nodes,
    policy,
    services,
    stateful,
    volumes,
    workloads,
)

STORIES = {
    name: story
    for module in (workloads, deployments, stateful, daemons, jobs, job_pods, garbage, policy, services, volumes, nodes)
    for name, story in vars(module).items()
    if getattr(story, "__module__", "") == module.__name__ and not name.startswith("_")
}
NEED_METRICS = {policy.autoscaler_scales_by_usage.__name__, policy.autoscaler_brings_its_target_within_bounds.__name__}
"""The real control plane has no metrics API."""
