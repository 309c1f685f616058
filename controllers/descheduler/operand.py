"""The descheduler's life: read the policy once, then run a cycle at each interval."""

import argparse
import errno
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from fakecp.api import meta
from fakecp.api.errors import StatusError, UsageError
from fakecp.api.field import quote
from fakecp.api.meta import ObjectKey
from fakecp.controllers.descheduler import VERSION, VERSION_VARIABLE, cycle, flags, policy, system_namespaces
from fakecp.controllers.descheduler.election import Election
from fakecp.controllers.descheduler.evictor import Evictor, Rules
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler.metrics import Metrics
from fakecp.sdk.controller import Context, Controller, Requeue
from fakecp.sdk.process import Process

BEGIN, LEASE, CYCLE = "begin", "lease", "cycle"
RETRY_SECONDS = 30
"""While the cluster cannot be read. It is the longest pause of upstream's informers."""


@dataclass(frozen=True)
class Host:
    """What the descheduler runs in: a pod, or a process of its own."""

    name: str
    env: Mapping[str, str]
    read: Callable[[str], bytes]
    """Raises OSError."""
    write: Callable[[str], None]
    exit: Callable[[int], None]
    pod_uid: str = ""


def version_line(env: Mapping[str, str]) -> str:
    return f"Descheduler version {env.get(VERSION_VARIABLE, VERSION)}"


def load_policy(options: argparse.Namespace, read: Callable[[str], bytes]) -> policy.Policy:
    """Raises UsageError."""
    if options.leader_elect and not options.descheduling_interval:
        raise UsageError("leaderElection must be used with deschedulingInterval")
    if options.leader_elect and not options.leader_elect_retry_period:
        raise UsageError("retryPeriod must be greater than zero")
    if not (path := options.policy_config_file):
        raise UsageError("deschedulerPolicy is nil")
    try:
        return policy.load(read(path), path)
    except OSError as error:
        raise UsageError(f"failed to read policy config file {quote(path)}: {str(error.strerror).lower()}") from None


class Operand(Controller[str]):
    _policy: policy.Policy

    def __init__(self, context: Context, options: argparse.Namespace, host: Host) -> None:
        super().__init__(context)
        self.options, self.host = options, host
        self.metrics = Metrics(host.env.get(VERSION_VARIABLE, VERSION))
        self._log = Log(host.write, self.clock, options.verbosity, options.logging_format == "json")
        self._evictor: Evictor | None = None
        self._held_at: float | None = None
        self._ended = False

    def start(self) -> None:
        self.context.worker.enqueue(BEGIN)

    async def reconcile(self, key: str) -> Requeue | None:
        if self._ended:
            return None
        return await {BEGIN: self._begin, LEASE: self._campaign, CYCLE: self._cycle}[key]()

    def rewind(self, since: float) -> bool:
        """A new one would run a cycle at once, and so change the state that was just restored."""
        self.metrics.clear()
        if self._evictor and self.options.descheduling_interval:
            self._evictor = Evictor(self.context, self._rules(), self._log, self.metrics)
            if self._elects:
                self.context.worker.enqueue(LEASE)
            if not self._elects or self._held_at is not None:
                self.context.worker.enqueue_at(CYCLE, self.clock.now() + self.options.descheduling_interval)
        return True

    @property
    def _elects(self) -> bool:
        return bool(self.options.leader_elect and not self.options.dry_run)

    def _end(self, code: int) -> None:
        self._ended = True
        self.host.exit(code)

    async def _begin(self) -> Requeue | None:
        options, log = self.options, self._log
        try:
            self._policy = load_policy(options, self.host.read)
            for profile in self._policy.profiles:
                await profile.filters.resolve_threshold(self.client)
        except UsageError as error:
            log.error(error, "failed to run descheduler server")
            self._end(1)
            return None
        log.info(0, version_line(self.host.env), dryRun=options.dry_run)
        for sentence in self._policy.unsupported:
            log.error(sentence, "Part of the policy cannot run in fakecp")
        for path in self._policy.unknown_fields:
            log.info(0, "Ignoring unknown field of the policy", field=path)
        for flag in flags.without_effect(options):
            log.info(0, "Flag has no effect in fakecp", flag=flag)
        self._evictor = Evictor(self.context, self._rules(), log, self.metrics)
        self.context.worker.enqueue(LEASE if self._elects else CYCLE)
        return None

    def _rules(self) -> Rules:
        settings = self._policy.settings
        return Rules(
            limits={
                "total": settings.max_no_of_pods_to_evict_total,
                "node": settings.max_no_of_pods_to_evict_per_node,
                "namespace": settings.max_no_of_pods_to_evict_per_namespace,
            },
            grace_seconds=settings.grace_period_seconds,
            report_failures=settings.eviction_failure_event_notification,
            dry_run=self.options.dry_run,
            in_background=self.options.feature_gates.get(flags.BACKGROUND_GATE, False),
            instance=self.host.name,
        )

    async def _campaign(self) -> Requeue | None:
        options, now = self.options, self.clock.now()
        key = ObjectKey(options.leader_elect_resource_namespace, options.leader_elect_resource_name)
        try:
            held = await Election(self.client, key, self.host.name, options.leader_elect_lease_duration).hold(now)
            lost = not held and self._held_at is not None
        except StatusError as error:
            self._log.error(error, "Error retrieving lease lock", lock=key)
            held, lost = False, self._held_at is not None and now - self._held_at > options.leader_elect_renew_deadline
        if lost:
            self._log.error(f"lease {key}", "Leader lost")
            self._end(1)
            return None
        if held:
            if self._held_at is None:
                self._log.info(1, "Started leading")
                self.context.worker.enqueue(CYCLE)
            self._held_at = now
        return Requeue(at=now + options.leader_elect_retry_period)

    async def _cycle(self) -> Requeue | None:
        assert self._evictor is not None
        began, pause, code = self.clock.now(), self.options.descheduling_interval, 0
        guarded = self.host.env.get(system_namespaces.GUARD_VARIABLE) == "true"
        try:
            await cycle.run(self._policy, self._evictor, protect_system_namespaces=guarded)
        except StatusError as error:
            self._log.error(error, "Failed to watch")
            pause, code = min(pause, RETRY_SECONDS), 1
        if pause:
            return Requeue(at=began + pause)
        self._end(code)
        return None


class _Ended(Controller[str]):
    """A command that only prints a line."""

    def __init__(self, context: Context, process: Process, line: str, code: int) -> None:
        super().__init__(context)
        self._process, self._line, self._code = process, line, code

    def start(self) -> None:
        self.context.worker.enqueue(BEGIN)

    async def reconcile(self, key: str) -> None:
        self._process.log(self._line)
        self._process.exit(self._code)


def in_pod(context: Context, process: Process) -> Controller[Any]:
    def read(path: str) -> bytes:
        if path not in process.files:
            raise OSError(errno.ENOENT, "no such file or directory")
        return process.files[path]

    try:
        options = flags.parse(process.arguments)
    except UsageError as error:
        return _Ended(context, process, f"Error: {error}", 1)
    if options.subcommand:
        return _Ended(context, process, version_line(process.env), 0)
    for path in (options.tls_cert_file, options.tls_private_key_file):
        if path and path not in process.files:
            return _Ended(context, process, f"Error: open {path}: no such file or directory", 1)
    host = Host(meta.name(process.pod), process.env, read, process.log, process.exit, meta.uid(process.pod))
    return Operand(context, options, host)
