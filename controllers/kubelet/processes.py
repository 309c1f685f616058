"""The programs that run in pods, and their logs."""

import functools
from collections import deque
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from fakecp.api import meta, users
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS
from fakecp.controllers.runtime.controller import Context, Controller
from fakecp.controllers.runtime.programs import Process, Program
from fakecp.controllers.runtime.worker import Worker

LOG_LINES = 10_000


@dataclass
class Running:
    uid: str
    worker: Worker | None = None
    exit_code: int | None = None
    log: deque[str] = field(default_factory=lambda: deque(maxlen=LOG_LINES))

    def stop(self) -> None:
        if self.worker:
            self.worker.stop()


def start(context: Context, pod: Object) -> Running:
    running = Running(meta.uid(pod))

    def exit_with(code: int) -> None:
        running.exit_code = code
        context.worker.enqueue(meta.key(pod))

    for container in pod["spec"]["containers"]:
        if program := next((each for each in context.environment.programs if each.matches(container)), None):
            env = {variable["name"]: variable.get("value", "") for variable in container.get("env", ())}
            process = Process(pod, container, env, _files(context, pod, container), running.log.append, exit_with)
            account = users.service_account(meta.namespace(pod), pod["spec"].get("serviceAccountName", "default"))
            client = context.manager.client.acting_as(account, program.name)
            factory = functools.partial(_launch, program, process)
            running.worker = context.manager.host(program.name, factory, client)
    return running


def _files(context: Context, pod: Object, container: Object) -> dict[str, bytes]:
    names = {v["name"]: v["configMap"]["name"] for v in pod["spec"].get("volumes", ()) if "configMap" in v}
    files = {}
    for mount in container.get("volumeMounts", ()):
        source = context.client.find(CONFIG_MAPS, ObjectKey(meta.namespace(pod), names.get(mount["name"], "")))
        for name, text in (source or {}).get("data", {}).items():
            files[str(PurePosixPath(mount["mountPath"], name))] = text.encode()
    return files


def _launch(program: Program, process: Process, context: Context) -> Controller[Any]:
    return program.start(context, process)
