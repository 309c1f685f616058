"""In-place resize: put a running pod's new resources in force, or say why not."""

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import admission, lifecycle
from fakecp.controllers.kubelet.containers import Container
from fakecp.controllers.kubelet.look import Look
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.domain import pods


def attempt(look: Look, node: NodeState) -> None:
    state = look.state
    changed = {
        container: spec.get("resources", {})
        for _, spec in pods.containers(state.pod)
        if (container := state.containers[spec["name"]]).spec.get("resources", {}) != spec.get("resources", {})
    }
    before, state.resize_condition = state.resize_condition, None
    if not changed:
        return
    if obstacle := _infeasible(state, node) or _deferred(state, node) or _below_usage(state, changed):
        reason, message = obstacle
        kind = "PodResizeInProgress" if reason == "Error" else "PodResizePending"
        state.resize_condition = {"type": kind, "status": "True", "reason": reason, "message": message}
        if state.resize_condition != before:
            outcome = "error" if reason == "Error" else reason
            state.note(f"Resize{reason}", f"Pod resize {outcome}: {_summary(state.pod, error=message)}", warning=True)
        return
    for container, resources in changed.items():
        if container.is_running and _needs_restart(container, resources):
            lifecycle.restart(look, container, "resize requires restart")
        container.spec = container.spec | {"resources": resources}
    state.allocate()
    state.note("ResizeCompleted", f"Pod resize completed: {_summary(state.pod)}")


def _summary(pod: Object, **more: str) -> str:
    groups = {
        group: [{"name": each["name"], "resources": each.get("resources", {})} for each in members]
        for group in ("initContainers", "containers")
        if (members := pod["spec"].get(group))
    }
    return orjson.dumps(groups | {"generation": pod["metadata"].get("generation", 0)} | more).decode()


def _infeasible(state: PodState, node: NodeState) -> tuple[str, str] | None:
    if node.is_windows:
        return "Infeasible", "In-place pod resize is not supported on Windows"
    wanted = pods.effective(state.pod)
    static = node.config.cpu_manager_policy == "static" and pods.qos_class(state.pod) == "Guaranteed"
    if static and wanted.get("cpu") != state.requests.get("cpu"):
        return "Infeasible", 'Resize is infeasible for Guaranteed Pods alongside CPU Manager policy "static"'
    for name in ("memory", "cpu"):
        if wanted.get(name, 0) > (capacity := node.allocatable_amounts[name]):
            return (
                "Infeasible",
                f"Node didn't have enough capacity: {name}, requested: {wanted[name]}, capacity: {capacity}",
            )
    return None


def _deferred(state: PodState, node: NodeState) -> tuple[str, str] | None:
    lacking = admission.shortages(pods.effective(state.pod), node, state)
    return ("Deferred", str(lacking[0])) if lacking else None


def _below_usage(state: PodState, changed: dict[Container, Object]) -> tuple[str, str] | None:
    for container, resources in changed.items():
        limit, used = pods.declared({"resources": resources}, "limits").get("memory"), state.use_of(container).memory
        stated = state.script.inherited("memory-usage", container.name) is not None
        if stated and limit and limit < used and not _needs_restart(container, resources):
            attempted = f'attempting to set container "{container.name}" memory limit ({limit})'
            return "Error", f"cannot decrease memory limits: {attempted} below current usage ({used})"
    return None


def _needs_restart(container: Container, resources: Object) -> bool:
    return any(
        meta.dig(container.spec, "resources", side, policy["resourceName"])
        != meta.dig(resources, side, policy["resourceName"])
        for policy in container.spec.get("resizePolicy", ())
        if policy["restartPolicy"] == "RestartContainer"
        for side in ("requests", "limits")
    )
