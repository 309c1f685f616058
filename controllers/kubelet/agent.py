"""What a kubelet answers when it is asked: logs, commands, usage, and what it would hand its runtime."""

import dataclasses
from collections.abc import AsyncGenerator, Mapping, Sequence

from fakecp.api import meta, quantity
from fakecp.api.errors import BadRequest, InternalError, NotFound, ServiceUnavailable
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.api.resources import NODES
from fakecp.controllers.kubelet import commands, config, linux, sampling, stats, thresholds, windows
from fakecp.controllers.kubelet.containers import Container, Role
from fakecp.controllers.kubelet.fleet import Fleet
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.sources import Sources
from fakecp.domain import pods
from fakecp.sdk.clock import Clock
from fakecp.sdk.protocols import Client, CommandResult, LogOptions

PAGES = ("stats/summary", "configz", "pods", "healthz")


class Agent:
    def __init__(self, fleet: Fleet, client: Client, clock: Clock) -> None:
        self._fleet, self._client, self._clock = fleet, client, clock

    def logs(self, pod: Object, container: str, options: LogOptions) -> AsyncGenerator[bytes, None]:
        state, _ = self._locate(pod)
        own, where = state.containers[container], f"container {quote(container)} in pod {quote(meta.name(pod))}"
        # While a container waits to restart, its last run is both the current and the previous one.
        run = own.previous if options.previous and own.restart_at is None else own.run
        if run:
            return run.log.read(options)
        if options.previous:
            raise BadRequest(f"previous terminated {where} not found")
        raise BadRequest(f"{where} {_why_not_started(state, own)}")

    def require_running(self, pod: Object, container: str) -> None:
        state, _ = self._locate(pod)
        if container and not state.containers[container].is_running:
            raise InternalError.of(f"unable to upgrade connection: container not found ({quote(container)})")
        if state.finished or not state.admitted:
            raise InternalError.of("unable to upgrade connection: pod does not exist")

    def execute(self, pod: Object, container: str, command: Sequence[str]) -> CommandResult | None:
        script = self._locate(pod)[0].script
        return commands.scripted(script.get("exec", default={}) | script.get("exec", container, {}), command)

    def files(self, pod: Object, container: str) -> Mapping[str, bytes]:
        state, _ = self._locate(pod)
        return Sources(self._client, state, lenient=True).files(state.containers[container].spec)

    def page(self, node: Object, path: str) -> Object | str:
        state = self._node(meta.name(node))
        if path == "stats/summary":
            return stats.Summary(state, self._clock.now()).build()
        if path == "configz":
            in_force = dataclasses.replace(
                state.config, eviction_hard=state.config.hard_levels(windows=state.is_windows)
            )
            return {"kubeletconfig": {config.wire_name(k): v for k, v in vars(in_force).items() if v is not None}}
        if path == "pods":
            return {
                "kind": "PodList",
                "apiVersion": "v1",
                "metadata": {},
                "items": [p.pod for p in state.pods.values()],
            }
        if path == "healthz":
            return "ok"
        raise NotFound(f"fakecp's kubelet does not implement /{path}; it serves {', '.join(PAGES)}", {})

    def node_usage(self, node: Object) -> dict[str, str] | None:
        if (state := self._fleet.node(meta.name(node))) is None:
            return None
        sample = sampling.take(state)
        return _usage(sample.cpu, sample.levels[thresholds.MEMORY].used)

    def container_usage(self, pod: Object) -> dict[str, dict[str, str]]:
        node = self._fleet.node(pods.node_name(pod)) if pods.phase(pod) == "Running" else None
        state = node.pods.get(meta.key(pod)) if node else None
        if state is None:
            return {}
        uses = {name: state.use_of(each) for name, each in state.containers.items() if each.is_running}
        return {name: _usage(use.cpu, use.memory) for name, use in uses.items()}

    def runtime(self, pod: Object) -> Object:
        state, node = self._locate(pod)
        if not state.admitted or not (state.key in node.pods or any(each.run for each in state.containers.values())):
            raise BadRequest(f"pod {state.key.name} was not admitted by the kubelet of {node.name}")
        members = state.having(Role.INIT, Role.SIDECAR, Role.REGULAR)
        about = {"node": node.name, "os": node.os, "qos_class": pods.qos_class(state.allocated)}
        if node.is_windows:
            about |= {"isolation": node.config.windows_isolation, "mapping": node.config.windows_resource_mapping}
            values = {each.name: windows.of_container(each.spec, node.config, node.cpu_count) for each in members}
            return about | {"pod": {}, "containers": values}
        values = {each.name: linux.of_container(each, state, node) for each in members}
        return about | {"pod": linux.of_pod(state, node), "containers": values}

    def _locate(self, pod: Object) -> tuple[PodState, NodeState]:
        if not pods.node_name(pod):
            raise BadRequest(f"pod {meta.name(pod)} does not have a host assigned")
        node = self._node(pods.node_name(pod))
        return self._fleet.pod(pod), node

    def _node(self, name: str) -> NodeState:
        if state := self._fleet.node(name):
            return state
        if self._client.find(NODES, meta.ObjectKey("", name)) is None:
            raise NotFound.of(NODES, name)
        raise ServiceUnavailable(f"error trying to reach service: the kubelet of {name} is switched off")


def _why_not_started(state: PodState, container: Container) -> str:
    if state.finished:
        return "is terminated" if state.admitted else "is not available"
    idle = "PodInitializing" if state.having(Role.INIT, Role.SIDECAR) else "ContainerCreating"
    reason = meta.dig(container.waiting, "reason") or idle
    pulling = {"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}
    return f"is waiting to start: {pulling.get(reason, reason)}"


def _usage(millicores: int, memory: int) -> dict[str, str]:
    return {"cpu": str(quantity.of_milli(millicores)), "memory": str(quantity.of_bytes(memory))}
