"""Move a pod's containers on to where the script and the clock say they are."""

from typing import Any

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.controllers.kubelet import script
from fakecp.controllers.kubelet.containers import KILLED, RUNTIME, Container, Role, Run
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import Ending, PodState
from fakecp.controllers.kubelet.sources import Missing, Sources
from fakecp.domain import pods
from fakecp.gocompat import times

JOB_SECONDS = 1.0
TERMINATED = 143
PULL_BACK_OFF_SECONDS = 10
DEADLINE_MESSAGE = "Pod was active on the node longer than the specified deadline"


def grace_period(state: PodState) -> int:
    return int(state.pod["spec"].get("terminationGracePeriodSeconds", 30))


class Step:
    """One look at one pod. `wake` is then the next time at which something changes by itself."""

    def __init__(self, state: PodState, node: NodeState, sources: Sources, now: float) -> None:
        self.wake: float | None = None
        self.failures: list[str] = []
        """A sentence on each container that exited badly."""
        self._state, self._script, self._node, self._sources, self._now = state, state.script, node, sources, now

    def take(self) -> None:
        state = self._state
        state.missing.clear()
        self._notice_deletion()
        if state.ending is None and not state.is_foreign:
            self._notice_deadline()
        if state.ending is None and not state.is_foreign and self._make_sandbox():
            self._run_containers()
        for container in state.containers.values():
            self._show_logs(container)
        if state.ending:
            self._stop_containers(state.ending)
        state.measure(self._now)

    def _is_due(self, when: float) -> bool:
        if when > self._now:
            self.wake = min(when, self.wake or when)
        return when <= self._now

    def _notice_deletion(self) -> None:
        if meta.is_deleting(self._state.pod):
            deadline = times.parse_timestamp(self._state.pod["metadata"]["deletionTimestamp"])
            ending = self._state.ending = self._state.ending or Ending(deadline)
            ending.deadline = min(ending.deadline, deadline)

    def _notice_deadline(self) -> None:
        state = self._state
        allowed = state.pod["spec"].get("activeDeadlineSeconds")
        if allowed is not None and self._is_due(state.started_at + allowed):
            state.ending = Ending(self._now + grace_period(state), "DeadlineExceeded", DEADLINE_MESSAGE)
            state.note("DeadlineExceeded", DEADLINE_MESSAGE)

    def _make_sandbox(self) -> bool:
        state = self._state
        if not state.has_sandbox:
            try:
                self._sources.volumes()
            except Missing as error:
                if state.mount_problem != str(error):
                    state.mount_problem = str(error)
                    state.note("FailedMount", str(error), warning=True)
                return False
            state.has_sandbox = True
        return True

    def _run_containers(self) -> None:
        state, its_turn = self._state, True
        for container in state.having(Role.INIT, Role.SIDECAR):
            if its_turn or container.run:
                self._drive(container)
            its_turn &= container.started if container.role is Role.SIDECAR else container.final_code == 0
        regular = state.having(Role.REGULAR)
        for container in [*(regular if state.is_initialized else ()), *state.having(Role.EPHEMERAL)]:
            self._drive(container)
        init_failed = any(container.final_code for container in state.having(Role.INIT))
        if init_failed or all(container.final_code is not None for container in regular):
            state.ending = Ending(self._now + grace_period(state))

    def _drive(self, container: Container) -> None:
        """The back-off ends this loop, even for a container that exits the moment it starts."""
        while self._exit_if_due(container) if container.is_running else self._start_if_due(container):
            pass
        if container.run and container.is_running and container.role in (Role.REGULAR, Role.SIDECAR):
            since = container.run.started_at
            container.started = self._is_due(since + self._setting("started-after", container, 0))
            warm = self._is_due(since + self._setting("ready-after", container, 0)) and not container.awaits_probe
            container.ready = container.started and warm and self._setting("ready", container, True)
        elif container.role is Role.INIT:
            container.started, container.ready = container.is_running, container.final_code == 0

    def _setting(self, name: str, container: Container, default: Any = None) -> Any:
        """What is said of the whole pod holds for its regular containers."""
        read = self._script.inherited if container.role is Role.REGULAR else self._script.get
        return read(name, container.name, default)

    def _start_if_due(self, container: Container) -> bool:
        state = self._state
        if container.final_code is not None:
            return False
        if container.restart_at is not None and not self._is_due(container.restart_at):
            pod = f"{state.key.name}_{state.key.namespace}({state.uid})"
            message = f"back-off {times.duration(container.back_off)} restarting failed container={container.name}"
            event = f"Back-off restarting failed container {container.name} in pod {pod}"
            self._wait(container, "CrashLoopBackOff", f"{message} pod={pod}", ("BackOff", event))
            return False
        if not self._pull(container) or not self._configure(container):
            return False
        container.start(state.uid, self._now)
        state.note("Pulled", f"Container image {quote(_image(container))} already present on machine", container)
        state.note("Created", f"Created container: {container.name}", container)
        state.note("Started", f"Started container {container.name}", container)
        return True

    def _wait(self, container: Container, reason: str, message: str, *warnings: tuple[str, str]) -> None:
        if container.waiting != (waiting := {"reason": reason, "message": message}):
            container.waiting = waiting
            for warning in warnings:
                self._state.note(*warning, container, warning=True)

    def _pull(self, container: Container) -> bool:
        cause, image = self._setting("image-pull-error", container), quote(_image(container))
        if cause is None:
            return True
        if container.spec.get("imagePullPolicy") == "Never":
            message = f"Container image {image} is not present with pull policy of Never"
            self._wait(container, "ErrImageNeverPull", message, ("ErrImageNeverPull", message))
            return False
        if container.pull_failed_at is None:
            container.pull_failed_at = self._now
            self._state.note("Pulling", f"Pulling image {image}", container)
        if self._is_due(container.pull_failed_at + PULL_BACK_OFF_SECONDS):
            message = f"Back-off pulling image {image}: ErrImagePull: {cause}"
            if meta.dig(container.waiting, "message") != message:
                self._state.note("BackOff", f"Back-off pulling image {image}", container)
            self._wait(container, "ImagePullBackOff", message, ("Failed", "Error: ImagePullBackOff"))
        else:
            failed = ("Failed", f"Failed to pull image {image}: {cause}")
            self._wait(container, "ErrImagePull", cause, failed, ("Failed", "Error: ErrImagePull"))
        return False

    def _configure(self, container: Container) -> bool:
        state = self._state
        security = state.pod["spec"].get("securityContext", {}) | container.spec.get("securityContext", {})
        try:
            self._sources.environment(container.spec)
            if security.get("runAsNonRoot") and security.get("runAsUser") == 0:
                where = f'pod: "{state.key.name}_{state.key.namespace}({state.uid})", container: {container.name}'
                raise Missing(f"container's runAsUser breaks non-root policy ({where})")
        except Missing as error:
            self._wait(container, "CreateContainerConfigError", str(error), ("Failed", f"Error: {error}"))
            return False
        return True

    def _exit_if_due(self, container: Container) -> bool:
        run = container.run
        assert run is not None
        self._show_logs(container)
        if run.image != _image(container) and run.id.startswith(RUNTIME) and container.role is not Role.INIT:
            restart(self._state, container, self._now, "definition changed, will be restarted")
            return True
        out_of_memory = self._is_out_of_memory(container)
        code = KILLED if out_of_memory else self._exit_code(container, run)
        if code is None:
            return False
        message = self._setting("termination-message", container, "")
        container.finish(self._now, code, "OOMKilled" if out_of_memory else "", message)
        if code:
            how = "was killed for using more memory than its limit" if out_of_memory else f"exited with code {code}"
            self.failures.append(f"Container {container.name} {how}.")
        if self._restarts(container, code):
            container.plan_restart(self._now)
        return True

    def _exit_code(self, container: Container, run: Run) -> int | None:
        if run.program_exit is not None:
            return run.program_exit
        for part in (container.name, "") if container.role is Role.REGULAR else (container.name,):
            if (code := self._script.get("exit-now", part)) is not None:
                ended = self._state.spent.setdefault(script.key_of("exit-now", part), set())
                if container.name not in ended:
                    ended.add(container.name)
                    return int(code)
        lifetime = self._setting("run-for", container, self._default_lifetime(container))
        if lifetime is None or not self._is_due(run.started_at + lifetime):
            return None
        codes: list[int] = self._setting("exit-code", container, [0])
        return codes[min(run.number, len(codes) - 1)]

    def _default_lifetime(self, container: Container) -> float | None:
        if container.role is Role.INIT:
            return None if container.program else 0
        return JOB_SECONDS if self._does_a_job(container) and not container.program else None

    def _does_a_job(self, container: Container) -> bool:
        return container.role is Role.REGULAR and meta.dig(meta.controller_of(self._state.pod), "kind") == "Job"

    def _is_out_of_memory(self, container: Container) -> bool:
        """Over the pod's own limit, the kernel picks the largest container."""
        state = self._state
        if self._node.is_windows or not self._script.values or container.name not in state.demand:
            return False
        used = state.demand[container.name].memory
        if used > (pods.declared(container.spec, "limits").get("memory") or used):
            return True
        together = [state.use_of(each).memory for each in state.containers.values()]
        shared_limit = pods.declared(state.pod["spec"], "limits").get("memory")
        return bool(shared_limit and sum(together) > shared_limit and used == max(together))

    def _restarts(self, container: Container, code: int) -> bool:
        policy = self._state.pod["spec"].get("restartPolicy", "Always")
        if container.role in (Role.SIDECAR, Role.EPHEMERAL):
            return container.role is Role.SIDECAR
        return policy != "Never" if code else policy == "Always" and container.role is Role.REGULAR

    def _show_logs(self, container: Container) -> None:
        if container.run and container.is_running:
            container.run.log.show(self._script.inherited("logs", container.name, ""), self._now)

    def _stop_containers(self, ending: Ending) -> None:
        """Sidecars go last."""
        state = self._state
        for group in (state.having(Role.INIT, Role.REGULAR, Role.EPHEMERAL), state.having(Role.SIDECAR)[::-1]):
            for container in group:
                container.restart_at = None
                if container.is_running:
                    self._stop(container, ending)
            if any(container.is_running for container in group):
                return
        state.finished, state.has_sandbox = True, False

    def _stop(self, container: Container, ending: Ending) -> None:
        if container.name not in ending.told:
            ending.told[container.name] = self._now
            self._state.note("Killing", f"Stopping container {container.name}", container)
        done_at = ending.told[container.name] + self._setting("stop-after", container, 0)
        if self._is_due(min(done_at, ending.deadline)):
            too_slow = done_at > max(ending.deadline, ending.told[container.name])
            container.finish(self._now, KILLED if too_slow or ending.reason else self._code_on_signal(container))

    def _code_on_signal(self, container: Container) -> int:
        """A server shuts down cleanly. Interrupted work must not count as done, or a drain would complete a Job."""
        return TERMINATED if self._does_a_job(container) else 0


def restart(state: PodState, container: Container, now: float, why: str) -> None:
    """Whatever the restart policy says, and without a back-off."""
    state.note("Killing", f"Container {container.name} {why}", container)
    container.finish(now, 0)
    container.restart_at = now


def _image(container: Container) -> str:
    return str(container.spec.get("image", ""))
