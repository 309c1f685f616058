"""Start the programs of running containers."""

from fakecp.api import users
from fakecp.controllers.kubelet.containers import Container, Run
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.sources import Sources, expand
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

    sources = Sources(context.client, state, lenient=True)
    env, files = sources.environment(container.spec), sources.files(container.spec)
    words = {part: [expand(word, env) for word in container.spec.get(part, ())] for part in ("command", "args")}
    return Process(state.pod, container.spec | words, env, files, log, exit_with, report_probe)
