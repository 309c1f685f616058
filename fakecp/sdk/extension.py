"""Everything that one part of the product, or one user, adds to a cluster."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network
from typing import Any, NamedTuple, Protocol

from fakecp.api import users
from fakecp.api.meta import Object
from fakecp.api.users import User
from fakecp.sdk import modules
from fakecp.sdk.clock import Clock
from fakecp.sdk.controller import Controller, ControllerEntry, Host, Program
from fakecp.sdk.entropy import Entropy
from fakecp.sdk.plugin import OpenShiftRules, Plugin, PluginEntry
from fakecp.sdk.protocols import Reader
from fakecp.sdk.serving import ReadinessCheck, RequestObserver

TokenSource = Callable[[str], User | None]


class Seeder(Protocol):
    """Fills a new cluster, before any controller runs."""

    clock: Clock
    entropy: Entropy
    openshift_rules: OpenShiftRules
    service_range: IPv4Network

    def plant(self, objects: Iterable[Object]) -> None:
        """Store objects that are already in their final form, in one transaction and without any check."""

    async def apply(self, objects: Iterable[Object]) -> None:
        """Create or update objects through the whole request pipeline."""


@dataclass(frozen=True)
class BuiltInKinds:
    """Resources that are served as Kubernetes' own are, and not by a CRD."""

    by_group_version: Mapping[str, list[Object]]
    """Their entries, as in the table `resources`."""
    strategies: str = "fakecp.kinds.{group}"
    """The package with a module for each kind's rules. `{group}` is the first word of the group's name."""
    handlers: str = "fakecp.registry.handlers.{group}"


class Call(NamedTuple):
    """A request on a Route."""

    parameters: Mapping[str, str]
    """From the path and the query."""
    body: bytes
    host: Host


class Text(NamedTuple):
    content: bytes
    media_type: str


@dataclass(frozen=True)
class Route:
    """A part of the control API."""

    method: str
    path: str
    """Below `/fakecp/v1/`, with `{name}` for a parameter."""
    action: Callable[[Call], Awaitable[Any]] | str
    """Its result is sent as JSON, unless it is a Text."""


@dataclass(frozen=True)
class Extension:
    """Users give the first five fields. Text in the place of a class or function is `package.module:attribute`."""

    name: str
    plugins: Sequence[type[Plugin] | PluginEntry] = ()
    controllers: Sequence[type[Controller[Any]] | ControllerEntry] = ()
    programs: Sequence[Program] = ()
    objects: Sequence[Object | str | os.PathLike[str]] = ()
    """Dicts, YAML text and paths. They are applied at each start, just before those of `-f`."""

    seed: Callable[[Seeder], Awaitable[None]] | str | None = None
    """Not run when a data file holds a cluster already."""
    kinds: Sequence[BuiltInKinds] = ()
    routes: Sequence[Route] = ()
    token_sources: Sequence[Callable[[Reader, Clock], TokenSource] | str] = ()
    """Each is made anew at a reset."""
    readiness_checks: Mapping[str, ReadinessCheck | str] = dataclasses.field(default_factory=dict)
    """For `/readyz`. One whose name begins with `poststarthook/` is also in `/healthz` and `/livez`."""
    request_observers: Sequence[Callable[[Host], RequestObserver] | str] = ()
    """Each is made at the first request, and anew after a reset."""
    needs: str = ""
    """A controller without which the extension is left out."""

    def plugin_entries(self) -> list[PluginEntry]:
        """A bare class is named EXTENSION/CLASS."""
        return [
            each if isinstance(each, PluginEntry) else PluginEntry(f"{self.name}/{each.__name__}", each)
            for each in self.plugins
        ]

    def controller_entries(self) -> list[ControllerEntry]:
        """A bare class, such as LoadBalancer, is named `load-balancer` and acts as a cluster admin."""

        def entry(controller: type[Controller[Any]]) -> ControllerEntry:
            name = modules.snake_case(controller.__name__).replace("_", "-")
            return ControllerEntry(name, controller, User(name, (users.MASTERS, users.AUTHENTICATED)), manager=name)

        return [each if isinstance(each, ControllerEntry) else entry(each) for each in self.controllers]

    def dormant(self) -> Extension:
        """It adds no kinds or objects, and its plugins and controllers run only if they are asked for by name."""
        return Extension(
            self.name,
            [dataclasses.replace(each, on_by_default=False) for each in self.plugin_entries()],
            [dataclasses.replace(each, on_by_default=False) for each in self.controller_entries()],
            self.programs,
            routes=self.routes,
        )
