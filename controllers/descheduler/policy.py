"""Load a DeschedulerPolicy: decode it, validate every plugin's arguments, and build the profiles."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import NonNegativeInt

from fakecp.api import field, labels
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.controllers.descheduler import v1alpha1
from fakecp.controllers.descheduler.decoding import DecodingError, Lenient, PolicyError, Strict, decode, unknown_fields
from fakecp.controllers.descheduler.default_evictor import DefaultEvictor
from fakecp.controllers.descheduler.plugins import PLUGINS
from fakecp.controllers.descheduler.plugins.plugin import Plugin
from fakecp.controllers.descheduler.plugins.utilization import KUBERNETES_METRICS, PROMETHEUS, LowNodeUtilization
from fakecp.files import yaml_text

API_VERSION, KIND = "descheduler/v1alpha2", "DeschedulerPolicy"
EVICTOR, KUBEVIRT_PLUGIN = "DefaultEvictor", "KubevirtMigrationAware"
MAX_BYTES = 2**20
"""What a ConfigMap can hold."""


class KubevirtMigrationAware(Strict):
    """Understood, so that OpenShift's policies load. A profile that filters with it is not run."""

    migration_cooldown: str = ""
    max_migration_cooldown: str = ""
    migration_history_window: str = ""

    def problems(self) -> Iterator[str]:
        return iter(())


Arguments = Plugin | DefaultEvictor | KubevirtMigrationAware
REGISTERED: dict[str, type[Arguments]] = {**PLUGINS, EVICTOR: DefaultEvictor, KUBEVIRT_PLUGIN: KubevirtMigrationAware}


class PluginConfig(Lenient):
    name: str = ""
    args: Object = {}


class PluginSet(Lenient):
    enabled: list[str] = []
    disabled: list[str] = []


class Points(Lenient):
    deschedule: PluginSet = PluginSet()
    balance: PluginSet = PluginSet()
    filter: PluginSet = PluginSet()
    preevictionfilter: PluginSet = PluginSet()
    presort: PluginSet = PluginSet()
    sort: PluginSet = PluginSet()


class ProfileConfig(Lenient):
    name: str = ""
    plugin_config: list[PluginConfig] = []
    plugins: Points = Points()


class SecretReference(Lenient):
    namespace: str = ""
    name: str = ""


class AuthToken(Lenient):
    secret_reference: SecretReference | None = None


class Prometheus(Lenient):
    url: str = ""
    auth_token: AuthToken | None = None


class MetricsProvider(Lenient):
    source: str = ""
    prometheus: Prometheus | None = None


class MetricsCollector(Lenient):
    enabled: bool = False


class Settings(Lenient):
    api_version: str = ""
    kind: str = ""
    node_selector: str = ""
    max_no_of_pods_to_evict_per_node: NonNegativeInt | None = None
    max_no_of_pods_to_evict_per_namespace: NonNegativeInt | None = None
    max_no_of_pods_to_evict_total: NonNegativeInt | None = None
    grace_period_seconds: int | None = None
    eviction_failure_event_notification: bool = False
    metrics_providers: list[MetricsProvider] = []
    metrics_collector: MetricsCollector = MetricsCollector()
    profiles: list[ProfileConfig] = []

    @property
    def sources(self) -> list[str]:
        collected = [KUBERNETES_METRICS] if self.metrics_collector.enabled else []
        return [provider.source for provider in self.metrics_providers] + collected

    def problems(self) -> Iterator[str]:
        seen = set()
        for provider in self.metrics_providers:
            if provider.source in seen:
                once = "each source can be configured only once"
                yield f"metric provider {quote(provider.source)} is already configured, {once}"
            seen.add(provider.source)
            if provider.source == PROMETHEUS:
                yield from _prometheus_problems(provider.prometheus)
        if KUBERNETES_METRICS in seen and self.metrics_collector.enabled:
            yield "it is not allowed to combine metrics provider when metrics collector is enabled"
        try:
            labels.parse(self.node_selector)
        except ValueError as error:
            yield f"nodeSelector: {error}"


def _prometheus_problems(config: Prometheus | None) -> Iterator[str]:
    if config is None:
        yield "prometheus configuration is required when prometheus source is enabled"
        return
    if not config.url:
        yield "prometheus URL is required when prometheus is enabled"
    if config.auth_token is not None:
        if (secret := config.auth_token.secret_reference) is None:
            yield "prometheus authToken secret is expected to be set when authToken field is"
        elif not (secret.namespace and secret.name):
            yield "prometheus authToken secret reference does not set both namespace and name"


@dataclass(frozen=True)
class Profile:
    name: str
    filters: DefaultEvictor
    plugins: list[Plugin]
    """Those that are enabled and can run here."""
    unsupported: list[str]


@dataclass(frozen=True)
class Policy:
    settings: Settings
    profiles: list[Profile]
    unknown_fields: list[str]

    @property
    def unsupported(self) -> list[str]:
        """What the policy asks for and this operand cannot do, a sentence each."""
        return [sentence for profile in self.profiles for sentence in profile.unsupported]


def read_document(text: str | bytes) -> Object:
    if len(text) > MAX_BYTES:
        raise DecodingError(f"it is larger than {MAX_BYTES} bytes")
    try:
        document = yaml_text.load(text)
    except ValueError as error:
        raise DecodingError(str(error)) from None
    if not isinstance(document, dict):
        raise DecodingError("it is not a YAML mapping")
    return document


def load(text: str | bytes, file_name: str) -> Policy:
    """Raises PolicyError."""
    try:
        return build(read_document(text))
    except DecodingError as error:
        raise PolicyError(f"failed decoding descheduler's policy config {quote(file_name)}: {error}") from None


def build(document: Object) -> Policy:
    unknown: list[str] = []
    if v1alpha1.applies_to(document):
        document, unknown = v1alpha1.convert(document)
    settings = decode(Settings, document)
    if (settings.api_version, settings.kind) != (API_VERSION, KIND):
        raise DecodingError(f"no kind {quote(settings.kind)} is registered for version {quote(settings.api_version)}")
    problems: list[str] = []
    arguments = [_arguments(profile, problems) for profile in settings.profiles]
    if problems := [*problems, *settings.problems()]:
        raise PolicyError(field.aggregate(problems))
    profiles = [_profile(*pair, settings.sources) for pair in zip(settings.profiles, arguments, strict=True)]
    return Policy(settings, profiles, [*unknown, *unknown_fields(settings)])


def _arguments(profile: ProfileConfig, problems: list[str]) -> dict[str, Any]:
    """By plugin name; the first of a repeated one counts."""
    found: dict[str, Arguments] = {}
    for config in profile.plugin_config:
        if config.name not in REGISTERED:
            problems.append(f"in profile {profile.name}: plugin {config.name} in pluginConfig not registered")
            continue
        try:
            arguments: Arguments = decode(REGISTERED[config.name], config.args)
        except DecodingError as error:
            raise DecodingError(f"args of {config.name}: {error}") from None
        if own := list(arguments.problems()):
            problems.append(f"in profile {profile.name}: {field.aggregate(own)}")
        found.setdefault(config.name, arguments)
    return {EVICTOR: DefaultEvictor()} | found


def _profile(config: ProfileConfig, arguments: dict[str, Any], sources: list[str]) -> Profile:
    enabled: list[str] = []
    for point in ("deschedule", "balance", "filter", "preevictionfilter"):
        names = getattr(config.plugins, point).enabled
        if misplaced := [name for name in names if point not in _points_of(name)]:
            listed = " ".join(f"{name}:{{}}" for name in sorted(misplaced))
            what = f"{point} extension point of non-existing plugins"
            raise PolicyError(f"profile {quote(config.name)} configures {what}: map[{listed}]")
        enabled += names
    for name in enabled:
        if name not in arguments:
            raise PolicyError(f"unable to build {name} plugin: unable to find {quote(name)} plugin config")

    plugins, unsupported = [], []
    for plugin in (arguments[name] for name in enabled if name in PLUGINS):
        source = plugin.source if isinstance(plugin, LowNodeUtilization) else None
        if source and source not in sources:
            client = "prometheus" if source == PROMETHEUS else "metrics"
            raise PolicyError(f"unable to build LowNodeUtilization plugin: {client} client not initialized")
        if source == PROMETHEUS:
            unsupported.append(f"Prometheus queries are not implemented, so {config.name} skips LowNodeUtilization")
        else:
            plugins.append(plugin)
    if KUBEVIRT_PLUGIN in enabled:
        plugins = []
        what = f"{KUBEVIRT_PLUGIN} and the soft tainter that goes with it are not implemented"
        unsupported.append(f"{what}, so {config.name} evicts nothing")
    return Profile(config.name, arguments[EVICTOR], plugins, unsupported)


def _points_of(name: str) -> tuple[str, ...]:
    if name in PLUGINS:
        return (PLUGINS[name].point,)
    return ("filter", "preevictionfilter") if name in REGISTERED else ()
