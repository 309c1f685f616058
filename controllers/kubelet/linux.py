"""The cgroup values that a Linux kubelet hands its runtime. None is unset, which is not the same as -1."""

import contextlib

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import cpus
from fakecp.controllers.kubelet.containers import Container, Role
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.domain import pods

MIN_SHARES, MAX_SHARES = 2, 262_144
PERIOD, MIN_QUOTA, UNLIMITED = 100_000, 1000, -1
GUARANTEED_OOM_SCORE, BEST_EFFORT_OOM_SCORE = -997, 1000
WORKLOAD_RESOURCES = "resources.workload.openshift.io/"
WORKLOAD_CORES = ".workload.openshift.io/cores"


def shares(millicores: int) -> int:
    return min(max(millicores * 1024 // 1000, MIN_SHARES), MAX_SHARES)


def quota(millicores: int) -> int:
    return max(millicores * PERIOD // 1000, MIN_QUOTA)


def of_pod(state: PodState, node: NodeState) -> Object:
    qos, limits = pods.qos_class(state.allocated), pod_limits(state)
    limit = quota(limits["cpu"]) if limits.get("cpu") else None
    if limit and (not node.config.cpu_cfs_quota or state.exclusive_cpus):
        limit = UNLIMITED
    if node.config.disable_cfs_quota_for_guaranteed and qos == "Guaranteed":
        limit = UNLIMITED
    values = {
        "cpu_shares": MIN_SHARES if qos == "BestEffort" else shares(state.requests.get("cpu", 0)),
        "cpu_quota": limit,
        "cpu_period": limit and PERIOD,
        "memory_limit_in_bytes": limits.get("memory") or None,
    }
    return values | {"cgroup": _files(values, node)}


def pod_limits(state: PodState) -> dict[str, int]:
    limits = pods.effective(state.allocated, "limits")
    return {name: amount for name, amount in limits.items() if _is_declared(state, name)}


def of_container(container: Container, state: PodState, node: NodeState) -> Object:
    config, static = node.config, node.config.cpu_manager_policy == "static"
    own_limits = {name: amount for name, amount in pods.declared(container.spec, "limits").items() if amount}
    limits = pods.declared(state.pod["spec"], "limits") | own_limits
    limit, period = quota(limits["cpu"]) if limits.get("cpu") else None, PERIOD if config.cpu_cfs_quota else None
    if not config.cpu_cfs_quota:
        limit = None
    elif container.name in state.exclusive_cpus:
        limit = UNLIMITED
    if static and config.disable_cfs_quota_for_guaranteed and pods.qos_class(state.allocated) == "Guaranteed":
        limit, period = UNLIMITED, PERIOD
    values = {
        "cpu_shares": shares(pods.declared(container.spec, "requests").get("cpu", limits.get("cpu", 0))),
        "cpu_quota": limit,
        "cpu_period": period,
        "memory_limit_in_bytes": limits.get("memory") or None,
        "cpuset_cpus": cpus.as_text(state.exclusive_cpus.get(container.name) or node.shared_cpus) if static else None,
        "oom_score_adj": oom_score_adj(container, state, node.capacity_amounts["memory"]),
    } | _partitioned(container, state, node)
    return values | {"cgroup": _files(values, node)}


def oom_score_adj(container: Container, state: PodState, node_memory: int) -> int:
    pod, qos = state.allocated, pods.qos_class(state.allocated)
    if qos == "Guaranteed" or (
        pods.is_critical(pod) and pod["spec"].get("priorityClassName") == "system-node-critical"
    ):
        return GUARANTEED_OOM_SCORE
    if qos == "BestEffort":
        return BEST_EFFORT_OOM_SCORE
    request = _memory_request(container)
    if container.role is Role.SIDECAR:
        request = max(request, min(map(_memory_request, state.having(Role.REGULAR))))
    if pod_request := pods.declared(pod["spec"], "requests").get("memory"):
        unclaimed = pod_request - pods.container_total(pod, "requests").get("memory", 0)
        request += unclaimed // len(list(pods.containers(pod)))
    return min(max(1000 - 1000 * request // max(node_memory, 1), 1000 + GUARANTEED_OOM_SCORE), 999)


def _memory_request(container: Container) -> int:
    return pods.declared(container.spec, "requests").get("memory", 0)


def _is_declared(state: PodState, resource: str) -> bool:
    """Whether the pod as a whole is limited. An earlier sidecar's limit covers a later init container."""
    if pods.declared(state.pod["spec"], "limits").get(resource):
        return True
    covered = False
    for container in state.having(Role.INIT, Role.SIDECAR, Role.REGULAR):
        limited = bool(pods.declared(container.spec, "limits").get(resource))
        if not limited and not (covered and container.role is Role.INIT):
            return False
        covered |= container.role is Role.SIDECAR
    return True


def _partitioned(container: Container, state: PodState, node: NodeState) -> Object:
    """What CRI-O makes of a management container's annotation, on a node with workload partitioning."""
    text = meta.annotations(state.pod).get(WORKLOAD_RESOURCES + container.name)
    marked = any(
        key.startswith(("target.workload.openshift.io/", "workload.openshift.io/management"))
        for key in meta.annotations(state.pod)
    )
    if not marked or not any(name.endswith(WORKLOAD_CORES) for name in node.capacity):
        return {}
    values: Object = {"cpuset_cpus": cpus.as_text(node.reserved_cpus or node.topology.all & {0, 1})}
    # Nothing checks the annotation once the pod exists.
    with contextlib.suppress(ValueError, TypeError, KeyError):
        stated = orjson.loads(text or "{}")
        values["cpu_shares"] = int(stated["cpushares"])
        values["cpu_quota"] = quota(int(stated["cpulimit"]))
    return values


def _files(values: Object, node: NodeState) -> dict[str, str]:
    limit, period = values["cpu_quota"] or UNLIMITED, values["cpu_period"] or PERIOD
    files = {"cpuset.cpus": values["cpuset_cpus"]} if values.get("cpuset_cpus") else {}
    if node.config.cgroup_version == 1:
        return files | {
            "cpu.shares": str(values["cpu_shares"]),
            "cpu.cfs_quota_us": str(limit),
            "cpu.cfs_period_us": str(period),
            "memory.limit_in_bytes": str(values["memory_limit_in_bytes"] or UNLIMITED),
        }
    return files | {
        "cpu.weight": str(1 + (values["cpu_shares"] - MIN_SHARES) * 9999 // (MAX_SHARES - MIN_SHARES)),
        "cpu.max": f"{'max' if limit == UNLIMITED else limit} {period}",
        "memory.max": str(values["memory_limit_in_bytes"] or "max"),
    }
