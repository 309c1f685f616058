"""One local process, for as long as its container runs."""

from __future__ import annotations

import asyncio
import contextlib
import signal
import tempfile
import urllib.parse
from collections.abc import Sequence
from pathlib import Path

from fakecp.api import meta
from fakecp.api.errors import StatusError, UsageError
from fakecp.api.meta import Object
from fakecp.api.resources import CONFIG_MAPS, PODS, SECRETS
from fakecp.controllers.local_commands import bubblewrap, probes
from fakecp.controllers.local_commands.bubblewrap import Bind
from fakecp.controllers.local_commands.child import Child
from fakecp.controllers.local_commands.machine import Claim, Machine
from fakecp.controllers.local_commands.mounts import Mounts
from fakecp.controllers.local_commands.network import Network, PrivateNetwork
from fakecp.controllers.local_commands.pod_folder import PodFolder
from fakecp.files import kubeconfig
from fakecp.sdk.controller import Context, Controller
from fakecp.sdk.process import Process
from fakecp.sdk.protocols import Cancel

ABRUPT_GRACE_SECONDS = 3
"""In real time, for a process whose pod has vanished: by force, at a reset, or with the server."""
START_ERROR = 128
HOSTS = Path("/etc/hosts")
API_VARIABLES = ("KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT")
"""With these a client looks for its token where it is in a real pod."""


class LocalCommand(Controller[str]):
    network: Network | None = None
    """While the process runs."""
    crashed_with: int | None = None

    def __init__(self, context: Context, process: Process, command: Sequence[str], machine: Machine) -> None:
        super().__init__(context)
        self.process, self._command, self.machine = process, command, machine
        declared = {each["containerPort"] for each in process.container.get("ports", ())}
        self.ports: set[int] = declared | probes.ports(process.pod, process.container)
        self._folder = tempfile.TemporaryDirectory(prefix="fakecp-pod-", ignore_cleanup_errors=True)
        self._path = Path(self._folder.name)
        self._child: Child | None = None
        self._cancels: list[Cancel] = []
        self._probing: list[asyncio.Task[None]] = []
        self.ended = False
        process.on_terminate(self._terminate)

    @property
    def pid(self) -> int | None:
        """It leads the command's session."""
        return None if self._child is None or self._child.code.done() else self._child.leader

    @property
    def is_leaving(self) -> bool:
        """It has been told to end, and has not yet."""
        return self._child is not None and self._child.signalled and not self.ended

    @property
    def image(self) -> str:
        """As `--program` names it."""
        return self.context.worker.name

    def interrupt(self, grace_seconds: float) -> None:
        """End the process behind the kubelet's back, which then restarts the container without a back-off."""
        if self._child:
            self.process.waive_back_off()
            if grace_seconds:
                self._child.terminate()
            self._child.kill(grace_seconds)

    def start(self) -> None:
        self.context.worker.enqueue("process")

    async def reconcile(self, key: str) -> None:
        if self.ended:
            return
        if self._child is not None:
            # The folder goes with the process, which may have ended just now.
            with contextlib.suppress(FileNotFoundError):
                await self._mounts.refresh()
            return
        if self.machine.supervisor and not self.machine.supervisor.may_start(self):
            return
        try:
            await self._launch()
        except (OSError, ValueError, StatusError, UsageError) as error:
            message = f"fakecp could not start {self._command[0]}: {error}"
            self.process.log(message)
            await self._warn("Failed", message)
            self._end(START_ERROR)

    def rewind(self, since: float) -> bool:
        """The process goes on, and learns of the reset from its watches."""
        return True

    def stop(self) -> None:
        self.ended = True
        self._stop_following()
        if self._child is None:
            self._folder.cleanup()
        elif not self._child.code.done():
            had_its_grace = self._child.signalled
            self._child.terminate()
            self._child.kill(0 if had_its_grace else ABRUPT_GRACE_SECONDS)

    def _terminate(self) -> None:
        if self._child is None:
            self._end(128 + signal.SIGTERM)
        else:
            self._child.terminate()

    def _end(self, code: int) -> None:
        self._stop_following()
        if not self.ended:
            self.ended = True
            self.process.exit(code)

    def _stop_following(self) -> None:
        self.network = None
        for task in self._probing:
            task.cancel()
        while self._cancels:
            self._cancels.pop()()

    async def _warn(self, reason: str, message: str) -> None:
        pod = self.process.pod
        await PodFolder.of(self.context.manager, pod).events.warning(pod, reason, message)

    async def _launch(self) -> None:
        process, host = self.process, self.context.manager
        await self.machine.await_hand_over(self.ports)
        shared = PodFolder.of(host, process.pod).path
        self._mounts = Mounts(process, host.client, self._path / "root", shared, self.context.environment.root_ca)
        binds, token = await self._mounts.set_up(), await self._mounts.token()
        if self.ended:
            return
        # Nothing is awaited from the choice of a network to the claim, or two replicas would both take the machine's.
        network, why_private = self.machine.network_for(self.ports)
        try:
            wrapper = [] if bubblewrap.problem() else [*self._view(binds, shared, network), *network.options]
            command = [*network.launcher, *self._command, *process.arguments]
            self._child = child = Child(wrapper, command, self._environment(network, token), network.descriptors)
        except BaseException:
            network.close()
            raise
        if not isinstance(network, PrivateNetwork):
            self.machine.claim(Claim(meta.key(process.pod), self.ports, child))
        self._follow(child, network)
        await self._tell_what_is_missing(why_private)

    def _follow(self, child: Child, network: Network) -> None:
        def changed(old: Object | None, new: Object | None) -> None:
            if self._mounts.concerns(new or old or {}):
                self.context.worker.enqueue("process")

        def ended(code: asyncio.Future[int]) -> None:
            self.crashed_with = None if child.signalled or self.ended else code.result() or None
            if self.machine.supervisor and not (child.signalled or self.ended):
                self.machine.supervisor.note_exit(self, code.result())
            self._end(code.result())
            network.close()

        self.network = network
        network.open()
        child.follow(self.process.log, self._folder.cleanup)
        child.code.add_done_callback(ended)
        self._cancels += [self.context.manager.client.watch(each, changed) for each in (CONFIG_MAPS, SECRETS, PODS)]
        asked = (kind for kind in probes.KINDS if kind in self.process.container)
        self._probing = [asyncio.create_task(probes.keep_asking(self.process, kind, network.connect)) for kind in asked]

    async def _tell_what_is_missing(self, why_private: str) -> None:
        if problem := bubblewrap.problem():
            instead = "its mounts are only below FAKECP_ROOT, and it finds the cluster only through KUBECONFIG"
            await self._warn("NoPrivateMounts", f"The program is not as in a pod, because {problem}: {instead}")
        if why_private:
            instead = "The program has a network of its own, from which it reaches only the API server"
            await self._warn("PrivateNetwork", f"{instead}, because {why_private}")
        for sentence in self._mounts.left_out():
            await self._warn("FailedMount", sentence)

    @property
    def hostname(self) -> str:
        return str(self.process.pod["spec"].get("hostname") or meta.name(self.process.pod))[:63].rstrip("-.")

    def _view(self, binds: list[Bind], shared: Path, network: Network) -> list[str]:
        if HOSTS.is_file() and all(each.target != HOSTS for each in binds):
            # Or each look-up of its own name would go out to the machine's DNS server.
            (hosts := self._path / "hosts").write_bytes(HOSTS.read_bytes() + f"\n127.0.0.1 {self.hostname}\n".encode())
            binds = [*binds, Bind(hosts, HOSTS, read_only=True)]
        words = map(Path, (*network.launcher, *self._command))
        needed = [Path.cwd(), *(word for word in words if word.is_absolute())]
        return bubblewrap.wrapper(binds, needed, [self._path, shared], self.hostname)

    def _environment(self, network: Network, token: str) -> dict[str, str]:
        config, home = self._path / "kubeconfig", self._path / "home"
        authority = self.context.environment.root_ca
        kubeconfig.write(config, network.server, authority, token, meta.namespace(self.process.pod))
        home.mkdir(exist_ok=True)
        usual = {"PYTHONUNBUFFERED": "1", "HOME": str(home), "HOSTNAME": self.hostname}
        merged = usual | self.machine.inherited | dict(self.process.env)
        env = {name: value for name, value in merged.items() if name not in API_VARIABLES}
        if not bubblewrap.problem():
            url = urllib.parse.urlsplit(network.server)
            env |= zip(API_VARIABLES, (str(url.hostname), str(url.port)), strict=True)
        env["FAKECP_COMMAND"] = next(iter(self.process.container.get("command", ())), "")
        return env | {"KUBECONFIG": str(config), "FAKECP_ROOT": str(self._path / "root")}
