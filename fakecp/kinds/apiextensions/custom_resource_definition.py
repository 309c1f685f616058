from collections.abc import Iterable

from fakecp.api import conditions, field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.calls import webhooks
from fakecp.gocompat import formats
from fakecp.kinds import client_config, metadata
from fakecp.kinds.apiextensions import approval, custom_object, embedded, establishing, versions
from fakecp.kinds.strategy import StatusRules, Strategy
from fakecp.schema import releases, structural

_NO_PRESERVING = (
    "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead"
)
_REMOVED_VERSION = (
    "missing from spec.versions; {0} was previously a storage version, and must remain in spec.versions until a "
    "storage migration ensures no data remains persisted in {0} and removes {0} from status.storedVersions"
)


class DefinitionStatusRules(StatusRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        yield from _validate_names("status.acceptedNames", new["status"]["acceptedNames"])


class DefinitionStrategy(Strategy):
    unconditional_update = False
    generation_follows = ("spec",)
    subresources = {"status": DefinitionStatusRules()}

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        if kind := spec["names"]["kind"]:
            spec["names"].setdefault("singular", kind.lower())
            spec["names"].setdefault("listKind", f"{kind}List")
        conversion = spec.setdefault("conversion", {"strategy": "None"})
        client_config.default(meta.dig(conversion, "webhook", "clientConfig") or {})
        if conversion.get("webhook") == {"conversionReviewVersions": None}:
            del conversion["webhook"]
        if not obj["status"]["storedVersions"]:
            _note_storage_version(obj)

    def prepare_create(self, obj: Object) -> None:
        _note_storage_version(obj)

    def prepare_update(self, new: Object, old: Object) -> None:
        _note_storage_version(new)

    def validate(self, obj: Object) -> Errors:
        required = f"{obj['spec']['names']['plural']}.{obj['spec']['group']}"
        mismatch = ['must be spec.names.plural+"."+spec.group']
        yield from metadata.validate(obj, lambda name: [*names.dns_subdomain(name), *mismatch * (name != required)])
        yield from _validate_spec(obj, None)
        yield from _validate_rest(obj)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new, old)
        once_served = ("scope", "names.kind") if conditions.is_true(old, "Established") else ()
        for path in (*once_served, "group", "names.plural"):
            steps = ("spec", *path.split("."))
            yield from field.immutable(f"spec.{path}", meta.dig(new, *steps), meta.dig(old, *steps))
        yield from _validate_rest(new)

    def create_warnings(self, obj: Object) -> Iterable[str]:
        if releases.has("no warning of an unknown format"):
            return ()
        return [
            f"unrecognized format {field.quote(schema['format'])}"
            for version in obj["spec"]["versions"]
            for schema in structural.subschemas(custom_object.schema_of(version))
            if schema.get("type") == "string" and "format" in schema and not formats.check_for(schema["format"])
        ]

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        known = set(self.create_warnings(old))
        return [warning for warning in self.create_warnings(new) if warning not in known]


def _note_storage_version(crd: Object) -> None:
    stored = crd["status"]["storedVersions"] or []
    current = [version["name"] for version in crd["spec"]["versions"] or () if version["storage"]][:1]
    if current and current[0] not in stored:
        crd["status"] = crd["status"] | {"storedVersions": stored + current}


def _validate_spec(crd: Object, old: Object | None) -> Errors:
    spec = crd["spec"]
    if not spec["group"]:
        yield field.required("spec.group")
    elif problems := names.dns_subdomain(spec["group"]):
        yield field.invalid("spec.group", spec["group"], ",".join(problems))
    elif "." not in spec["group"]:
        yield field.invalid("spec.group", spec["group"], "should be a domain with at least one dot")
    yield from _validate_choice("spec.scope", spec["scope"], ("Cluster", "Namespaced"))
    listed = versions.Versions(spec, old["spec"]["versions"] if old else [])
    yield from listed.validate_each()
    for name in ("plural", "singular", "kind", "listKind"):
        if not spec["names"].get(name):
            yield field.required(f"spec.names.{name}")
    yield from _validate_names("spec.names", spec["names"])
    yield from listed.validate_shared()
    yield from _validate_conversion(crd, old)


def _validate_choice(path: str, value: str, allowed: tuple[str, ...]) -> Errors:
    if value not in allowed:
        yield field.not_supported(path, value, allowed) if value else field.required(path)


def _validate_names(path: str, given: Object) -> Errors:
    for name in ("plural", "singular"):
        if given.get(name):
            yield from versions.validate_label(f"{path}.{name}", given[name])
    for name in ("kind", "listKind"):
        if given.get(name):
            yield from embedded.validate_kind(f"{path}.{name}", given[name])
    for index, name in enumerate(given.get("shortNames", ())):
        yield from versions.validate_label(f"{path}.shortNames[{index}]", name)
    if given["kind"] and given["kind"] == given.get("listKind"):
        yield field.invalid(f"{path}.listKind", given["kind"], "kind and listKind may not be the same")
    for index, name in enumerate(given.get("categories", ())):
        yield from versions.validate_label(f"{path}.categories[{index}]", name)


def _validate_conversion(crd: Object, old: Object | None) -> Errors:
    conversion = crd["spec"]["conversion"]
    strategy, webhook = conversion["strategy"], conversion.get("webhook", {})
    config_path, versions_path = "spec.conversion.webhookClientConfig", "spec.conversion.conversionReviewVersions"
    if strategy != "None" and crd["spec"].get("preserveUnknownFields"):
        yield field.invalid("spec.conversion.strategy", strategy, "must be None if spec.preserveUnknownFields is true")
    yield from _validate_choice("spec.conversion.strategy", strategy, ("None", "Webhook"))
    if strategy != "Webhook":
        for path, given in (
            (config_path, "clientConfig" in webhook),
            (versions_path, webhook.get("conversionReviewVersions")),
        ):
            if given:
                yield field.forbidden(path, "should not be set when strategy is not set to Webhook")
        return
    if (config := webhook.get("clientConfig")) is None:
        yield field.required(config_path, "required when strategy is set to Webhook")
    else:
        yield from client_config.validate(config_path, config)
        was_working = old and conditions.is_true(old, "Established") and establishing.has_usable_authority(old)
        if was_working and not establishing.has_usable_authority(crd):
            yield field.invalid(f"{config_path}.caBundle", config["caBundle"], webhooks.UNUSABLE_BUNDLE)
    yield from client_config.validate_review_versions(versions_path, webhook.get("conversionReviewVersions"), "")


def _validate_rest(crd: Object) -> Errors:
    stored, listed = crd["status"]["storedVersions"], crd["spec"]["versions"] or ()
    if not stored:
        yield field.invalid("status.storedVersions", None, "must have at least one stored version")
    unclaimed = set(stored or ())
    for version in listed:
        if version["storage"] and version["name"] not in unclaimed:
            yield field.invalid("status.storedVersions", stored, f"must have the storage version {version['name']}")
        unclaimed.discard(version["name"])
    for index, name in enumerate(stored or ()):
        if all(version["name"] != name for version in listed):
            yield field.invalid(f"status.storedVersions[{index}]", name, _REMOVED_VERSION.format(name))
    yield from approval.validate(crd)
    if crd["spec"].get("preserveUnknownFields"):
        yield field.invalid("spec.preserveUnknownFields", True, _NO_PRESERVING)


STRATEGY = DefinitionStrategy()
