"""What a plugin is, and what it has to work with."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import ClassVar, Literal

from fakecp.api.resources import Resource
from fakecp.api.users import Authorizer
from fakecp.calls.webhooks import Webhooks
from fakecp.sdk.admission import AdmissionRequest, Rule
from fakecp.sdk.clock import Clock
from fakecp.sdk.entropy import Entropy
from fakecp.sdk.journal import Journal
from fakecp.sdk.protocols import Client, Kinds

OpenShiftRules = Literal["2021", "current"]


@dataclass(frozen=True)
class PluginContext:
    client: Client
    """Acts as the API server itself."""
    authorizer: Authorizer
    clock: Clock
    entropy: Entropy
    journal: Journal
    kinds: Kinds
    webhooks: Webhooks
    openshift_rules: OpenShiftRules = "current"
    release: str = ""
    """Of Kubernetes, such as `1.34`."""


class Plugin:
    """Override either phase or both, with a plain or an async method. Refuse by raising a StatusError.

    A reset replaces it by a new one.
    """

    rule: ClassVar[Rule]
    subjects: ClassVar[tuple[Resource, ...]] = ()
    """If given, it is not asked while no object of any of these exists."""

    def __init__(self, context: PluginContext) -> None:
        self.context = context

    def mutate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        """Runs before validation. Leave the object as decoding would: no empty lists or maps, no zero values."""
        return None

    def validate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        """Runs on the final object, and may not change it."""
        return None


@dataclass(frozen=True)
class PluginEntry:
    """A plugin as `--enable-admission-plugins` names it."""

    name: str
    plugin: type[Plugin] | str
    on_by_default: bool = True
    last: bool = False
    """It follows the plugins of every extension, as webhooks and quota do."""
    replaces: bool = False
    """It takes the place of another extension's plugin of this name."""
