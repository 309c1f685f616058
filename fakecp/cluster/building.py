"""Build a cluster from its configuration and its extensions."""

import contextlib
import dataclasses
import functools
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

import orjson

from fakecp.admission.chain import Chain
from fakecp.api import users
from fakecp.api.resources import NODES, PODS
from fakecp.auth.account_tokens import AccountTokens
from fakecp.auth.authentication import Authenticator
from fakecp.auth.credentials import Credentials
from fakecp.auth.flags import AuthFlags
from fakecp.auth.rbac import Rbac
from fakecp.cluster import certificates, choosing, loading, local_programs, nodes, origin, webhook_services
from fakecp.cluster.config import Config
from fakecp.cluster.presets import PRESETS
from fakecp.cluster.seeding import Seeding
from fakecp.control import dumps, progress
from fakecp.control.explain import node_history, pod_history
from fakecp.control.plane import ControlPlane
from fakecp.controllers.kubelet.extension import KUBELET
from fakecp.controllers.runtime.manager import Manager
from fakecp.gocompat import times
from fakecp.registry.catalog import Catalog
from fakecp.registry.definitions import Definitions
from fakecp.registry.expiry import EventExpiry
from fakecp.registry.handler import Backend
from fakecp.registry.local_client import LocalClient
from fakecp.registry.reader import StoreReader
from fakecp.registry.registry import Registry
from fakecp.registry.served_kinds import ServedKinds
from fakecp.schema import releases
from fakecp.sdk import modules
from fakecp.sdk.clock import Clock
from fakecp.sdk.controller import ControllerEntry, Environment
from fakecp.sdk.entropy import Entropy
from fakecp.sdk.extension import Extension, Seeder, TokenSource
from fakecp.sdk.journal import Journal
from fakecp.sdk.plugin import PluginContext
from fakecp.sdk.protocols import Reader
from fakecp.sdk.resets import Renewed, Resets
from fakecp.storage.log import RevisionLog
from fakecp.storage.store import Store


@contextlib.asynccontextmanager
async def build(config: Config, log: RevisionLog, server: str, auth: AuthFlags) -> AsyncIterator[ControlPlane]:
    """Yields when the cluster is ready: filled, with the user's manifests applied, and at rest."""
    origin.select_release(config, log)
    own = [local_programs.extension(config, server), *map(loading.extension, config.extensions)]
    credentials = _credentials(log)
    offered = [
        *PRESETS[config.preset].extensions(config.runtime_config),
        certificates.extension(credentials, auth),
        *own,
    ]
    controllers = choosing.controllers(offered, config.controllers)
    extensions = [each for each in offered if each.needs in ("", *(entry.name for entry in controllers))]
    if auth.is_bare and KUBELET.name not in (entry.name for entry in controllers):
        extensions.remove(KUBELET)
    plane = _wire(config, extensions, log, server, credentials, auth)
    try:
        await _start(plane, config, extensions, [certificates.publisher(credentials, auth), *controllers])
        yield plane
    finally:
        plane.manager.stop()


def _wire(
    config: Config,
    extensions: Sequence[Extension],
    log: RevisionLog,
    server: str,
    credentials: Credentials,
    auth: AuthFlags,
) -> ControlPlane:
    store, resets = Store(log), Resets()
    clock = Clock(not_before=time.time() + float(log.setting("lead") or 0))
    entropy, journal, reader = Entropy(config.seed, store.revision), Journal(clock), StoreReader(store)
    store.subscribe(PODS.name, functools.partial(pod_history.observe, journal))
    store.subscribe(NODES.name, functools.partial(node_history.observe, journal))

    catalog, chain, rbac = Catalog(), Chain(), Rbac(reader, always_allow=auth.always_allow)
    authenticator = Authenticator(credentials.admin_token, AccountTokens(credentials.signing_key, reader, clock, auth))
    for extension in extensions:
        for kinds in extension.kinds:
            catalog.add_builtin(kinds)
        authenticator.sources += [_renewed(each, reader, clock, resets) for each in extension.token_sources]
    parts = (store, catalog, chain, rbac, clock, entropy, authenticator, journal, resets)
    backend = Backend(*parts, node_agent=lambda: manager.node_agent)
    Definitions(store, catalog, backend.webhooks)
    if ttl := times.parse_duration(config.event_ttl):
        EventExpiry(backend, ttl)
    registry = Registry(backend)
    client = LocalClient(registry, users.API_SERVER, "fakecp")

    plugins = choosing.plugins(extensions, config.enable_admission_plugins, config.disable_admission_plugins)
    shared = (client, rbac, clock, entropy, journal, ServedKinds(catalog, store), backend.webhooks)
    with loading.blamed("an admission plugin"):
        chain.install(plugins, PluginContext(*shared, config.openshift_rules, releases.served().minor), resets)

    environment = Environment(clock, entropy, journal, resets, releases.served().version, credentials.authority)
    environment = dataclasses.replace(environment, real_delays=config.real_delays)
    # A user's program goes before one of ours that matches the same container.
    manager: Manager = Manager(client, environment, [each for one in reversed(extensions) for each in one.programs])
    webhook_services.wire(config, backend, manager, credentials.front_proxy_pem)
    return ControlPlane(config.preset, server, credentials, registry, manager, extensions)


async def _start(
    plane: ControlPlane, config: Config, extensions: Sequence[Extension], controllers: Sequence[ControllerEntry]
) -> None:
    seeding = Seeding(plane, config.openshift_rules, config.service_cluster_ip_range)
    if not plane.store.log.setting("populated"):
        for lazy in filter(None, (extension.seed for extension in extensions)):
            seed: Callable[[Seeder], Awaitable[None]] = modules.resolve(lazy)
            await seed(seeding)
        await seeding.apply(progress.counted(list(nodes.objects(config, PRESETS[config.preset])), "creating nodes"))
        if config.load:
            await dumps.load_file(plane, config.load)
        plane.store.log.set_setting("populated", config.preset)
    for entry in controllers:
        with loading.blamed(f"the controller {entry.name}"):
            plane.manager.start(entry)
    await plane.manager.settle(None)
    for extension in (each for each in extensions if each.objects):
        with loading.blamed(f"the extension {extension.name}"):
            await seeding.apply_objects_of(extension)
    if config.manifests:
        await seeding.apply_files(config.manifests)
    await plane.manager.settle(None)
    await plane.mark_ready()


def _renewed(
    lazy: Callable[[Reader, Clock], TokenSource] | str, reader: Reader, clock: Clock, resets: Resets
) -> TokenSource:
    make: Callable[[Reader, Clock], TokenSource] = modules.resolve(lazy)
    source = Renewed(resets, functools.partial(make, reader, clock))
    return lambda token: source.value(token)


def _credentials(log: RevisionLog) -> Credentials:
    if stored := log.setting("credentials"):
        return Credentials(**orjson.loads(stored))
    credentials = Credentials.generate()
    log.set_setting("credentials", orjson.dumps(dataclasses.asdict(credentials)).decode())
    return credentials
