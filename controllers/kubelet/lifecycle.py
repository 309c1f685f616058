"""Move a pod's containers on to where the script and the clock say they are."""

from collections.abc import Callable

from fakecp.api import meta
from fakecp.controllers.kubelet import handlers, prober, sandbox, script, starting, stopping
from fakecp.controllers.kubelet.containers import KILLED, RUNTIME, Container, Role, Run
from fakecp.controllers.kubelet.look import Look
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import Ending, PodState
from fakecp.controllers.kubelet.sources import Sources
from fakecp.domain import pods
from fakecp.gocompat import times

JOB_SECONDS = 1.0
DEADLINE_MESSAGE = "Pod was active on the node longer than the specified deadline"


def grace_period(state: PodState) -> int:
    return int(state.pod["spec"].get("terminationGracePeriodSeconds", 30))


class Step:
    """Does all that is due for one pod."""

    def __init__(self, look: Look, node: NodeState, sources: Sources, take_address: Callable[[], str]) -> None:
        self._look, self._state, self._now = look, look.state, look.now
        self._node, self._sources, self._take_address = node, sources, take_address

    def take(self) -> None:
        state = self._state
        state.missing = ()
        self._notice_deletion()
        if state.ending is None and not state.is_foreign:
            self._notice_deadline()
        runs = state.ending is None and not state.is_foreign and sandbox.make(state, self._node, self._sources)
        if not state.address and (state.has_sandbox or any(each.run for each in state.containers.values())):
            state.address = self._node.address if state.pod["spec"].get("hostNetwork") else self._take_address()
        if runs:
            self._run_containers()
        for container in state.containers.values():
            self._show_logs(container)
        if state.ending:
            self._stop_containers(state.ending)
        state.measure(self._now)

    def _notice_deletion(self) -> None:
        if meta.is_deleting(self._state.pod):
            deadline = times.parse_timestamp(self._state.pod["metadata"]["deletionTimestamp"])
            ending = self._state.ending = self._state.ending or Ending(deadline)
            ending.deadline = min(ending.deadline, deadline)

    def _notice_deadline(self) -> None:
        state = self._state
        allowed = state.pod["spec"].get("activeDeadlineSeconds")
        if allowed is not None and self._look.is_due(state.started_at + allowed):
            state.ending = Ending(self._now + grace_period(state), "DeadlineExceeded", DEADLINE_MESSAGE)
            state.note("DeadlineExceeded", DEADLINE_MESSAGE)

    def _run_containers(self) -> None:
        state, its_turn = self._state, True
        for container in state.having(Role.INIT, Role.SIDECAR):
            if its_turn or container.run:
                self._drive(container)
            its_turn &= container.started if container.role is Role.SIDECAR else container.final_code == 0
        regular, its_turn = state.having(Role.REGULAR), True
        for container in regular if state.is_initialized else ():
            if its_turn or container.is_running:
                self._drive(container)
            # Containers are started one after the other, so a postStart hook holds up the rest.
            its_turn &= container.created_at is None
        for container in state.having(Role.EPHEMERAL):
            self._drive(container)
        init_failed = any(container.final_code for container in state.having(Role.INIT))
        if init_failed or all(container.final_code is not None for container in regular):
            state.ending = Ending(self._now + grace_period(state))

    def _drive(self, container: Container) -> None:
        """The back-off ends this loop, even for a container that exits the moment it starts."""
        while self._follow_run(container) if container.is_running else self._start_if_due(container):
            pass
        if container.role is Role.INIT:
            container.started, container.ready = container.is_running, container.final_code == 0

    def _start_if_due(self, container: Container) -> bool:
        if container.final_code is not None or not starting.attempt(self._look, container, self._sources):
            return False
        if "lifecycle" in container.spec and (failure := handlers.hook_failure(self._look, container, "postStart")):
            assert container.run is not None
            self._state.note("FailedPostStartHook", "PostStartHook failed", container, warning=True)
            deadline, cause = self._now + grace_period(self._state), f"failed its postStart hook ({failure.strip()})"
            stopping.begin(self._look, container, container.run, "FailedPostStartHook", deadline, cause)
        return True

    def _follow_run(self, container: Container) -> bool:
        """Returns whether it has ended, or has just been told to."""
        run = container.run
        assert run is not None
        if self._exit_if_due(container, run):
            return True
        is_probed = container.role in (Role.REGULAR, Role.SIDECAR) and (container.started or not run.stop)
        if not is_probed or (failed := prober.probe(self._look, container, run)) is None:
            return False
        message = f"{container.name} failed {failed.removesuffix('Probe')} probe"
        if container.role is Role.SIDECAR:
            message = f"Init container {message}"
        else:
            message = f"Container {message}" + (", will be restarted" if self._restarts(container, 1) else "")
        grace = container.spec[failed].get("terminationGracePeriodSeconds", grace_period(self._state))
        stopping.begin(self._look, container, run, message, self._now + grace, prober.last_complaint(run, failed))
        return True

    def _exit_if_due(self, container: Container, run: Run) -> bool:
        self._show_logs(container)
        if run.image != container.image and run.id.startswith(RUNTIME) and container.role is not Role.INIT:
            restart(self._look, container, "definition changed, will be restarted")
        out_of_memory = self._is_out_of_memory(container)
        code = KILLED if out_of_memory else self._exit_code(container, run)
        if code is None and run.stop:
            code = stopping.exit_code(self._look, container, run.stop)
        if code is None:
            return False
        self._finish(container, run, code, "OOMKilled" if out_of_memory else "")
        if run.stop and not run.stop.cause:
            container.restart_at = self._now
            return True
        if code or run.stop:
            how = f"{run.stop.cause}, was stopped and exited" if run.stop else "exited"
            how = "was killed for using more memory than its limit" if out_of_memory else f"{how} with code {code}"
            self._look.findings.append(("crashed", f"Container {container.name} {how}."))
        # One that a probe killed has failed, however cleanly it then exits.
        if self._restarts(container, code or int(bool(run.stop and run.tallies))):
            container.plan_restart(self._now)
        return True

    def _finish(self, container: Container, run: Run, code: int, reason: str = "") -> None:
        container.finish(self._now, code, reason, stopping.last_words(self._look, container, run, code))

    def _exit_code(self, container: Container, run: Run) -> int | None:
        if run.program_exit is not None:
            return run.program_exit
        for part in (container.name, "") if container.role is Role.REGULAR else (container.name,):
            if (code := self._state.script.get("exit-now", part)) is not None:
                ended = self._state.spent.setdefault(script.key_of("exit-now", part), set())
                if container.name not in ended:
                    ended.add(container.name)
                    return int(code)
        lifetime = self._look.setting("run-for", container, self._default_lifetime(container))
        if lifetime is None or not self._look.is_due(run.started_at + lifetime):
            return None
        codes: list[int] = self._look.setting("exit-code", container, [0])
        return codes[min(run.number, len(codes) - 1)]

    def _default_lifetime(self, container: Container) -> float | None:
        if container.role is Role.INIT:
            return None if container.program else 0
        return JOB_SECONDS if stopping.does_a_job(self._state, container) and not container.program else None

    def _is_out_of_memory(self, container: Container) -> bool:
        """Over the pod's own limit, the kernel picks the largest container."""
        state = self._state
        if self._node.is_windows or not state.script.values or container.name not in state.demand:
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
            container.run.log.show(self._state.script.inherited("logs", container.name, ""), self._now)

    def _stop_containers(self, ending: Ending) -> None:
        """All hooks begin at once. Sidecars get their signal last, one by one and in reverse order."""
        state, its_turn = self._state, True
        for container in [*state.having(Role.INIT, Role.REGULAR, Role.EPHEMERAL), *state.having(Role.SIDECAR)[::-1]]:
            container.restart_at = container.created_at = None
            if container.run and container.is_running:
                self._stop(container, container.run, ending, its_turn or container.role is not Role.SIDECAR)
            its_turn &= not container.is_running
        if its_turn:
            state.finished, state.has_sandbox = True, False

    def _stop(self, container: Container, run: Run, ending: Ending, its_turn: bool) -> None:
        if run.stop is None:
            stopping.begin(self._look, container, run, f"Stopping container {container.name}", ending.deadline)
        assert run.stop is not None
        run.stop.deadline = min(run.stop.deadline, ending.deadline)
        if its_turn and (code := stopping.exit_code(self._look, container, run.stop)) is not None:
            self._finish(container, run, KILLED if ending.reason else code)
        elif container.started and container.role in (Role.REGULAR, Role.SIDECAR) and not self._state.is_foreign:
            prober.probe(self._look, container, run)


def restart(look: Look, container: Container, why: str) -> None:
    """Whatever the restart policy says, and without a back-off."""
    if container.run and container.run.stop is None:
        deadline = look.now + grace_period(look.state)
        stopping.begin(look, container, container.run, f"Container {container.name} {why}", deadline)
