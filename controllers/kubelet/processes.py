"""Start the programs of running containers."""

from collections.abc import Callable

from fakecp.api import meta, users
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS
from fakecp.controllers.kubelet import downward
from fakecp.controllers.kubelet.containers import Container, Run
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.sources import Sources, expand
from fakecp.domain import pods
from fakecp.sdk.controller import Context
from fakecp.sdk.process import Process


def launch(context: Context, state: PodState) -> None:
    for container in state.containers.values():
        program, run = container.program, container.run
        if program and run and container.is_running and run.worker is None:
            account = state.pod["spec"].get("serviceAccountName", "default")
            client = context.manager.client.acting_as(users.service_account(state.key.namespace, account), program.name)
            factory = program.factory(_process(context, state, container, run))
            run.worker = context.manager.host(program.name, factory, client)


def _process(context: Context, state: PodState, container: Container, run: Run) -> Process:
    def log(line: str) -> None:
        run.log.print(line, context.environment.clock.now())

    def exit_with(code: int) -> None:
        run.program_exit = code
        context.worker.enqueue(state.key)

    def report_probe(probe: str, failure: str | None) -> None:
        if run.report(probe, failure):
            context.worker.enqueue(state.key)

    def on_terminate(handler: Callable[[], None]) -> None:
        run.terminate = handler

    def waive_back_off() -> None:
        container.crashes = 0

    def read_volume(name: str) -> dict[str, bytes]:
        pod = context.client.find(PODS, state.key) or state.pod
        volume = next(each for each in pod["spec"]["volumes"] if each["name"] == name)
        return sources.volumes().get(name, {}) | downward.files(volume, pod, node)

    sources = Sources(context.client, state, lenient=True)
    node = context.client.find(NODES, ObjectKey("", pods.node_name(state.pod))) or {}
    env = sources.environment(container.spec) | _resource_variables(state.pod, container.spec, node)
    spec = _expanded(container.spec, env)
    hooks = (log, exit_with, report_probe, read_volume, on_terminate, waive_back_off)
    return Process(state.pod, spec, env, sources.files(spec), *hooks)


def _resource_variables(pod: Object, spec: Object, node: Object) -> dict[str, str]:
    named = {each["name"]: each for _, each in pods.containers(pod)}
    selectors = {each["name"]: meta.dig(each, "valueFrom", "resourceFieldRef") for each in spec.get("env", ())}
    return {
        name: downward.resource(selector, named.get(selector.get("containerName"), spec), node)
        for name, selector in selectors.items()
        if selector
    }


def _expanded(spec: Object, env: dict[str, str]) -> Object:
    words = {part: [expand(word, env) for word in spec.get(part, ())] for part in ("command", "args")}
    mounts = [
        mount | {"subPath": expand(mount["subPathExpr"], env)} if "subPathExpr" in mount else mount
        for mount in spec.get("volumeMounts", ())
    ]
    return spec | words | {"volumeMounts": mounts}
