from __future__ import annotations

import builtins
import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fakecp.api import conditions, meta
from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.api.resources import SERVICE_ACCOUNTS
from fakecp.files import kubeconfig as kubeconfigs
from fakecp.files import manifests as manifest_files
from fakecp.files import private_files, yaml_text
from fakecp.testing import diagnosis, staging
from fakecp.testing.behaviours import ClusterBehaviours
from fakecp.testing.child import Command
from fakecp.testing.clock import ClusterClock
from fakecp.testing.connection import ClusterError, Connection, escaped, is_told_in_full
from fakecp.testing.faults import ClusterFaults
from fakecp.testing.handles import START_SECONDS, DeployedOperator
from fakecp.testing.objects import Objects, Overdue
from fakecp.testing.operators import PATIENCE_SECONDS, QUIET_SECONDS, Operator, Operators
from fakecp.testing.process import ServerProcess
from fakecp.testing.reaching import ClusterExec, ClusterPorts
from fakecp.testing.requests import ClusterRequests
from fakecp.testing.snapshots import ClusterSnapshots

if TYPE_CHECKING:
    from kubernetes.client import ApiClient

    from fakecp.testing.exploring import Scenario
    from fakecp.testing.findings import Exploration

__all__ = ["Cluster", "ClusterError"]

__tracebackhide__ = is_told_in_full

PathLike = str | os.PathLike[str]
Condition = str | Callable[[Object], object]

TOKEN_SECONDS = 86_400


class Cluster:
    """A running cluster. The arguments are the options of `fakecp up`; `arguments` takes any others as typed.

    Objects are plain dicts. A *reference* is KIND/NAME, with the kind spelt in any way that kubectl takes.
    """

    kubeconfig: Path
    """The admin's."""

    def __init__(
        self,
        *,
        preset: str | None = None,
        nodes: int | None = None,
        controllers: str | None = None,
        extensions: Sequence[str] = (),
        manifests: Sequence[PathLike] = (),
        programs: Mapping[str, str] | None = None,
        program_env: Sequence[str] = (),
        config: PathLike | None = None,
        data: PathLike | None = None,
        seed: int | None = None,
        arguments: Sequence[str] = (),
    ) -> None:
        named = {"preset": preset, "nodes": nodes, "controllers": controllers, "config": config, "data": data}
        options = [f"--{name}={value}" for name, value in (named | {"seed": seed}).items() if value is not None]
        options += [f"--program={image}={command}" for image, command in (programs or {}).items()]
        options += [f"--program-env={name}" for name in program_env]
        options += [f"--extension={each}" for each in ([extensions] if isinstance(extensions, str) else extensions)]
        paths = [manifests] if isinstance(manifests, str | os.PathLike) else manifests
        server = ServerProcess([*options, *(f"--filename={path}" for path in paths), *arguments])
        self._attach(server.kubeconfig, Connection.own(server.kubeconfig))
        self._cleanups.callback(server.stop)

    @classmethod
    def connect(cls, kubeconfig: PathLike) -> Cluster:
        """A cluster that runs already, real or not. A control that it lacks raises ClusterError."""
        cluster = cls.__new__(cls)
        cluster._attach(Path(kubeconfig), Connection.foreign(Path(kubeconfig)))
        return cluster

    @classmethod
    def beside(cls, kubeconfig: Path) -> Cluster:
        """A fakecp server that has just written this kubeconfig. It is quicker than `connect`."""
        cluster = cls.__new__(cls)
        cluster._attach(kubeconfig, Connection.own(kubeconfig))
        return cluster

    def _attach(self, kubeconfig: Path, connection: Connection) -> None:
        self.kubeconfig, self._connection, self._objects = kubeconfig, connection, Objects(connection)
        self.clock, self.faults = ClusterClock(connection), ClusterFaults(connection)
        self.snapshots, self.requests = ClusterSnapshots(connection), ClusterRequests(connection)
        self.behaviours = ClusterBehaviours(connection)
        self.ports, self.exec = ClusterPorts(connection), ClusterExec(connection)
        self.operators = Operators(connection, kubeconfig, self._credentials)
        self._cleanups = contextlib.ExitStack()
        self._cleanups.callback(connection.close)

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Stop the operators, and the server if this object started it."""
        self.operators.remove(*self.operators)
        self._cleanups.close()

    @property
    def aio(self) -> Any:
        """The same cluster for async tests: each method, and each of its parts' methods, is awaited."""
        from fakecp.testing.asynchronous import Asynchronous

        return Asynchronous(self)

    # Operators

    def operator(
        self,
        command: Command,
        *,
        service_account: str = "",
        name: str = "",
        env: Mapping[str, str] | None = None,
        quiet: float = QUIET_SECONDS,
        patience: float = PATIENCE_SECONDS,
        timeout: float = START_SECONDS,
    ) -> Operator:
        """Start a command as the service account NAMESPACE/NAME, or else as an admin of its own name.

        Returns when it watches. From then on `settle` waits until it has been idle for `quiet` seconds. `patience` is
        how long it may take to watch again or to try again. A reset stops it.
        """
        operator = self.operators.define(
            command,
            service_account=service_account,
            name=name,
            env=env,
            quiet=quiet,
            patience=patience,
            timeout=timeout,
        )
        try:
            operator.start()
        except ClusterError:
            self.operators.remove(operator, grace_seconds=0)
            raise
        return operator

    def program(
        self,
        image: str = "",
        *,
        service_account: str = "",
        quiet: float = QUIET_SECONDS,
        patience: float = PATIENCE_SECONDS,
        timeout: float = START_SECONDS,
    ) -> DeployedOperator:
        """The operator that a pod runs as a program, once it watches and is at rest.

        If there are several, name its image as in `programs`, or its service account as NAMESPACE/NAME.
        """
        return self.operators.adopt(image, service_account, quiet, patience, timeout)

    def explore(
        self, scenario: Callable[[], object] | Scenario, *, starting: Sequence[Operator] | None = None, **options: Any
    ) -> Exploration:
        """Run a function undisturbed, and then once for each perturbation of the operators, each time from this state.

        The options are `budget`, `max_findings`, `only`, `ignore`, `checks` and `replay`. Each run begins with the
        start of the operators in `starting`: by default those that run now. Programs are always started anew.
        """
        from fakecp.testing import exploring

        try:
            chosen = exploring.Options(**options)
        except TypeError as error:
            raise ClusterError(f"explore() {str(error).partition(' ')[2]}") from None
        played = scenario if isinstance(scenario, exploring.Scenario) else exploring.Scenario(scenario)
        first = [each for each in self.operators if each.running] if starting is None else starting
        return exploring.Explorer(self._connection, self.operators, played, chosen).explore(first)

    # Clients

    @functools.cached_property
    def api_client(self) -> ApiClient:
        """The official client, as the admin."""
        return _official_client(self.kubeconfig)

    def client_as(self, user: str = "", *, groups: Sequence[str] = (), service_account: str = "") -> ApiClient:
        """The official client as a user, whom the admin impersonates, or as the service account NAMESPACE/NAME."""
        if bool(user) == bool(service_account) or (groups and service_account):
            raise ClusterError("give either a user, with their groups, or a service account")
        if service_account:
            return _official_client(self.kubeconfig_as(service_account))
        from fakecp.testing import impersonation

        return impersonation.impersonating(_official_client(self.kubeconfig), user, groups)

    def kubeconfig_as(self, service_account: str) -> Path:
        """A kubeconfig with a token of the service account NAMESPACE/NAME, good for a day."""
        namespace, name = _account(service_account)
        asked = {"spec": {"expirationSeconds": TOKEN_SECONDS}}
        token = self.request("POST", SERVICE_ACCOUNTS.path(namespace, name, "token"), asked)["status"]["token"]
        path = Path(tempfile.mkdtemp(dir=self._folder), "kubeconfig")
        kubeconfigs.write(path, self._connection.server, self._connection.authority, token, namespace)
        return path

    def kubectl(self, *arguments: str, stdin: str | None = None) -> str:
        """What kubectl prints. If it fails, ClusterError carries its complaint."""
        command = ["kubectl", f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self._folder}/cache", *arguments]
        done = subprocess.run(command, input=stdin or "", capture_output=True, text=True, check=False)
        if done.returncode:
            raise ClusterError(done.stderr.strip() or done.stdout.strip())
        return done.stdout

    def request(self, method: str, path: str, body: Any = None, *, content_type: str = "application/json") -> Any:
        """Send JSON to any route as the admin. Returns the JSON of the answer, or else its text."""
        return self._connection.request(method, path, body, content_type)

    # Objects. Each write settles where the cluster can.

    def apply(self, source: manifest_files.Source, *, namespace: str = "default") -> builtins.list[Object]:
        """Apply, on the server and with force, the objects of a path, YAML text, a dict or a list of dicts."""
        with _as_cluster_error():
            objects = manifest_files.in_order(manifest_files.load(source))
        applied = []
        for obj in objects:
            applied.append(self._objects.apply(obj, namespace))
            if not self.steerable:
                self._objects.wait_until_usable(applied[-1])
            elif obj["kind"] in ("Namespace", "CustomResourceDefinition"):
                self.settle()
        self._settle_if_possible()
        return applied

    def get(self, reference: str, *, namespace: str = "default") -> Object:
        found: Object = self.request("GET", self._objects.path(reference, namespace))
        return found

    def list(self, kind: str, *, namespace: str | None = "default", selector: str = "") -> builtins.list[Object]:
        """A namespace of None is all of them."""
        return self._objects.list(kind, namespace, selector)

    def patch(self, reference: str, patch: Object, *, namespace: str = "default", subresource: str = "") -> Object:
        """A JSON merge patch."""
        path = "/".join(filter(None, (self._objects.path(reference, namespace), subresource)))
        patched: Object = self.request("PATCH", path, patch, content_type="application/merge-patch+json")
        self._settle_if_possible()
        return patched

    def delete(self, reference: str, *, namespace: str = "default") -> None:
        self.request("DELETE", self._objects.path(reference, namespace), {"propagationPolicy": "Background"})
        self._settle_if_possible()

    def wait_for(
        self, reference: str, condition: Condition = bool, *, namespace: str = "default", timeout: float = 30
    ) -> Object:
        """Wait, in real seconds, until the object exists and has this condition or phase, or passes this function.

        A condition or a phase does not count while its `observedGeneration` is behind the object's generation.
        """
        holds = functools.partial(_is_in_state, condition) if isinstance(condition, str) else condition
        wish = f"be {condition}" if isinstance(condition, str) else "exist" if condition is bool else "pass the check"
        return self._wait(reference, namespace, holds, timeout, wish)

    def wait_until_gone(self, reference: str, *, namespace: str = "default", timeout: float = 30) -> None:
        self._wait(reference, namespace, None, timeout, "go")

    # Nodes and pods, by way of the annotations that the kubelet reads

    def add_node(
        self, name: str, *, capacity: Mapping[str, str] | None = None, labels: Mapping[str, str] | None = None
    ) -> Object:
        """A worker like the preset's, but for the capacity and the labels that are given."""
        staging.require_kubelet(self._connection, self._objects)
        self.apply(staging.node(name, capacity or {}, labels or {}))
        return self.get(f"node/{name}")

    def set_usage(
        self,
        reference: str,
        *,
        cpu: str | None = None,
        memory: str | None = None,
        ephemeral_storage: str | None = None,
        container: str = "",
        namespace: str = "default",
    ) -> None:
        """What a pod or one of its containers uses, or a node apart from its pods."""
        given = {"cpu-usage": cpu, "memory-usage": memory, "ephemeral-storage-usage": ephemeral_storage}
        self._stage(reference, namespace, container, {name: text for name, text in given.items() if text is not None})

    def end_container(self, reference: str, container: str = "", *, exit_code: int, namespace: str = "default") -> None:
        """Have one container of a pod, or all, exit now. The restart policy decides what follows."""
        if not 0 <= exit_code <= 255:
            raise ClusterError("an exit code is a number from 0 to 255")
        self._stage(reference, namespace, container, {"exit-now": str(exit_code)})

    def silence_node(self, name: str, *, silent: bool = True) -> None:
        """Stop its kubelet, or start it again. The cluster notices as the clock moves on."""
        self._stage(f"node/{name}", "", "", {"kubelet": "off" if silent else "on"})

    # The whole cluster

    @property
    def steerable(self) -> bool:
        """Whether it has fakecp's control API."""
        return self._connection.steerable

    def settle(self, *, timeout: float = 60) -> None:
        """Return when the hosted controllers and the operators are at rest. Their timers do not count."""
        self._connection.control("POST", "settle", {"timeoutSeconds": timeout})

    def reset(self) -> None:
        """Go back to the state in which the cluster became ready, with its clock, no faults and no logged requests.

        The operators that this object has started are stopped.
        """
        self.operators.remove(*self.operators)
        self._connection.control("POST", "reset")
        # kubectl would go on believing in the CRDs that have gone.
        shutil.rmtree(f"{self._folder}/cache/discovery", ignore_errors=True)

    def export(self, path: PathLike | None = None) -> str:
        """Every object as YAML, Secrets too. With a path it is also saved, for its owner alone."""
        text = yaml_text.dump(self._connection.control("GET", "export"))
        if path is not None:
            with _as_cluster_error():
                private_files.write(Path(path), text)
        return text

    def load(self, source: manifest_files.Source) -> builtins.list[str]:
        """Take in a dump with its statuses, UIDs and placements. Returns what it referred to and had to be made up."""
        with _as_cluster_error():
            dump = {"apiVersion": "v1", "kind": "List", "items": manifest_files.load(source)}
        return builtins.list(self._connection.control("POST", "load", dump)["madeUp"])

    def rbac(self, service_account: str, *, whole_run: bool = False) -> Object:
        """The smallest `roles` that NAMESPACE/NAME has needed, what it was `denied`, and what it holds `unused`.

        It counts from the last reset or, with `whole_run`, from the server's start.
        """
        path = "rbac/{}/{}".format(*_account(service_account)) + "?wholeRun=true" * whole_run
        review: Object = self._connection.control("GET", path)
        return review

    def why(self, reference: str, *, namespace: str = "default") -> Object:
        """An object's story, even after its deletion. `cause` is its first line, `text` what `fakecp why` prints."""
        story: Object = self._connection.control(
            "GET", f"why?reference={escaped(reference)}&namespace={escaped(namespace)}"
        )
        return story

    def diff(self, snapshot: str = "") -> Object:
        """The `objects` that have changed since a snapshot or else since the start, and the same as `text`."""
        changes: Object = self._connection.control("GET", f"diff?snapshot={escaped(snapshot)}")
        return changes

    def report(
        self,
        path: PathLike,
        *,
        test: str = "",
        failure: str = "",
        logs: Mapping[str, str] | None = None,
        findings: Sequence[Object] = (),
    ) -> None:
        """Save the cluster and its stories as one page that needs no server. The keywords tell of a failed test."""
        told = {"test": test, "failure": failure, "logs": dict(logs or {}), "findings": builtins.list(findings)}
        with _as_cluster_error():
            private_files.write(Path(path), self._connection.control("POST", "report", told))

    def diagnose(self) -> str:
        """Warning events, pending pods, refused requests and controller errors."""
        return diagnosis.of_cluster(self._connection, self._objects)

    @functools.cached_property
    def _folder(self) -> str:
        return self._cleanups.enter_context(tempfile.TemporaryDirectory(prefix="fakecp-"))

    def _credentials(self, service_account: str, token: str) -> Path:
        if service_account or not token:
            return self.kubeconfig_as(service_account) if service_account else self.kubeconfig
        path = Path(tempfile.mkdtemp(dir=self._folder), "kubeconfig")
        kubeconfigs.write(path, self._connection.server, self._connection.authority, token)
        return path

    def _stage(self, reference: str, namespace: str, container: str, settings: Mapping[str, str]) -> None:
        staging.require_kubelet(self._connection, self._objects)
        annotations = staging.annotations(self.get(reference, namespace=namespace), container, settings)
        self.patch(reference, {"metadata": {"annotations": annotations}}, namespace=namespace)

    def _settle_if_possible(self) -> None:
        if self.steerable:
            self.settle()

    def _wait(
        self, reference: str, namespace: str, holds: Callable[[Object], object] | None, timeout: float, wish: str
    ) -> Object:
        try:
            return self._objects.wait(reference, namespace, holds, timeout)
        except Overdue as overdue:
            state = diagnosis.of_wait(self._objects, overdue)
            raise ClusterError(f"waited {timeout:g}s for {reference} to {wish}\n{state}".rstrip()) from None


def _is_in_state(state: str, obj: Object) -> bool:
    # A pod's phase is about its containers, whichever spec the kubelet has seen.
    observed = None if obj["kind"] == "Pod" else meta.dig(obj, "status", "observedGeneration")
    if conditions.is_true(obj, state):
        observed = conditions.named(obj, state).get("observedGeneration", observed)
    elif meta.dig(obj, "status", "phase") != state:
        return False
    return not isinstance(observed, int) or observed >= meta.of(obj).get("generation", 0)


def _account(text: str) -> tuple[str, str]:
    namespace, _, name = text.partition("/")
    if not (namespace and name):
        raise ClusterError(f"a service account is named NAMESPACE/NAME, not {text!r}")
    return escaped(namespace), escaped(name)


def _official_client(kubeconfig: Path) -> ApiClient:
    from kubernetes import config

    return config.new_client_from_config(str(kubeconfig), persist_config=False)


@contextlib.contextmanager
def _as_cluster_error() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise ClusterError(str(error)) from None
