"""One control plane: every layer, built and handed to the next."""

import asyncio
import dataclasses
import functools
import time

import orjson
from starlette.applications import Starlette

from fakecp.admission import order
from fakecp.admission.chain import Chain
from fakecp.admission.plugin import PluginContext
from fakecp.api import users
from fakecp.api.clock import Clock
from fakecp.api.entropy import Entropy
from fakecp.api.journal import Journal
from fakecp.api.resources import PODS
from fakecp.auth.account_tokens import AccountTokens
from fakecp.auth.authentication import Authenticator
from fakecp.auth.credentials import Credentials
from fakecp.auth.rbac import Rbac
from fakecp.cluster import bootstrap, dumps, local_programs, webhook_services
from fakecp.cluster.checkpoint import Checkpoint
from fakecp.cluster.clock_feed import ClockFeed
from fakecp.cluster.config import Config
from fakecp.cluster.features import FEATURES
from fakecp.cluster.presets import PRESETS
from fakecp.controllers import catalog as controllers
from fakecp.controllers.runtime.controller import Environment
from fakecp.controllers.runtime.manager import Manager
from fakecp.registry.catalog import Catalog
from fakecp.registry.definitions import Definitions
from fakecp.registry.handler import Backend
from fakecp.registry.local_client import LocalClient
from fakecp.registry.reader import StoreReader
from fakecp.registry.registry import Registry
from fakecp.registry.served_kinds import ServedKinds
from fakecp.server import app
from fakecp.server.traffic import Traffic
from fakecp.storage.log import RevisionLog
from fakecp.storage.store import Store


class ControlPlane:
    baseline: Checkpoint
    """The state in which the cluster became ready."""

    def __init__(self, config: Config, log: RevisionLog, server: str) -> None:
        self.server = server
        """Its URL. Connections wait there until the cluster is ready."""
        self.config, self.preset = config, PRESETS[config.preset]
        self.controllers = controllers.choose(config.controllers, with_openshift=self.preset.openshift)
        self.steering = asyncio.Lock()
        """Held while settling, advancing or resetting, so that these run one at a time."""

        self.store = Store(log)
        self.credentials = _credentials(log)
        self.clock = Clock(not_before=time.time() + float(log.setting("lead") or 0))
        self.clock_feed = ClockFeed(self.clock)
        self.entropy = Entropy(config.seed, self.store.revision)
        self.journal = Journal(self.clock)

        self.catalog = Catalog()
        accounts = AccountTokens(self.credentials.signing_key, StoreReader(self.store), self.clock)
        self.authenticator = Authenticator(self.credentials.admin_token, accounts)
        self.authorizer = Rbac(StoreReader(self.store))
        self.admission = Chain()
        self.backend = Backend(
            self.store,
            self.catalog,
            self.admission,
            self.authorizer,
            self.clock,
            self.entropy,
            self.authenticator,
            self.journal,
        )
        Definitions(self.store, self.catalog, self.backend.webhooks)
        self.registry = Registry(self.backend)
        self.client = LocalClient(self.registry, users.API_SERVER, "fakecp")
        self.traffic = Traffic(self.clock)
        self._install_admission()

        programs = [*local_programs.programs(config.programs, server, config.program_env), *controllers.PROGRAMS]
        environment = Environment(self.clock, self.entropy, self.journal, programs, self.credentials.authority)
        self.manager = Manager(self.client, environment)
        self.backend.webhooks.resolvers.append(functools.partial(webhook_services.mapped, config.webhook_services))
        if config.programs:
            reach = functools.partial(local_programs.address_of, self.manager.workers, self.client)
            self.backend.webhooks.resolvers.append(reach)
        self.backend.webhooks.resolvers.append(functools.partial(webhook_services.external, self.client))
        self.features = [feature(self) for feature in FEATURES]

    def _install_admission(self) -> None:
        config = self.config
        plugins = order.choose(
            with_openshift=self.preset.openshift,
            enable={*config.enable_admission_plugins, *self.preset.admission_plugins},
            disable=config.disable_admission_plugins,
        )
        shared = (self.authorizer, self.clock, self.entropy, self.journal)
        dynamic = (ServedKinds(self.catalog, self.store), self.backend.webhooks)
        self.admission.install(plugins, PluginContext(self.client, *shared, *dynamic, config.openshift_rules))

    async def start(self) -> None:
        """Returns when the cluster is ready: populated, with the user's manifests applied, and at rest."""
        if not self.store.log.setting("populated"):
            for feature in self.features:
                await feature.populate()
            if self.config.load:
                await dumps.load_file(self, self.config.load)
            self.store.log.set_setting("populated", self.config.preset)
        for registration in self.controllers:
            self.manager.start(registration)
        for feature in self.features:
            feature.start()
        await self.manager.settle(None)
        if self.config.manifests:
            await bootstrap.apply_files(self, self.config.manifests)
            await self.manager.settle(None)
        self.baseline = self.checkpoint()
        self.journal.keep()
        if self.client.list(PODS):
            # Having placed them, the controllers would otherwise meet the first test in another state than the second.
            self.manager.rewind(self.baseline.taken_at)
            await self.manager.settle(None)
        self.manager.mark_untouched()

    def application(self) -> Starlette:
        routes = [route for feature in self.features for route in feature.routes()]
        return app.build(self.authenticator, self.registry, self.traffic, routes)

    async def advance(self, seconds: float, timeout_seconds: float) -> None:
        # Stored first, so that the clock does not go back however the server ends.
        self.store.log.set_setting("lead", str(self.clock.now() + seconds - time.time()))
        try:
            await self.manager.advance(seconds, timeout_seconds)
        finally:
            self.clock_feed.publish()

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.store, self.clock, self.entropy)

    async def reset(self, timeout_seconds: float) -> None:
        self.traffic.resync()
        await self.restore(self.baseline, timeout_seconds, frozen=False)
        self.manager.mark_untouched()

    async def restore(self, checkpoint: Checkpoint, timeout_seconds: float, *, frozen: bool) -> None:
        checkpoint.restore(frozen=frozen)
        for stateful in (self.journal, self.registry, self.admission, *self.features):
            stateful.resync()
        self.manager.rewind(checkpoint.taken_at)
        self.clock_feed.publish(restored=checkpoint.taken_at)
        await self.manager.settle(timeout_seconds)

    def stop(self) -> None:
        self.manager.stop()
        for feature in self.features:
            feature.stop()


def _credentials(log: RevisionLog) -> Credentials:
    if stored := log.setting("credentials"):
        return Credentials(**orjson.loads(stored))
    credentials = Credentials.generate()
    log.set_setting("credentials", orjson.dumps(dataclasses.asdict(credentials)).decode())
    return credentials
