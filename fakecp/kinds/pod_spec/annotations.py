"""The annotations of a pod that the API server reads, most of them older forms of a field."""

import json
import re
from collections.abc import Iterator, Mapping

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds import checks
from fakecp.kinds.pod_spec import containers, scheduling
from fakecp.schema import builtin, decode
from fakecp.schema.node import Node

APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/"
POD_SECCOMP = "seccomp.security.alpha.kubernetes.io/pod"
CONTAINER_SECCOMP = "container.seccomp.security.alpha.kubernetes.io/"
_TOLERATIONS = "scheduler.alpha.kubernetes.io/tolerations"
_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_USE_THE_FIELD = 'deprecated since v1.30; use the "appArmorProfile" field instead'
_LOCAL = "localhost/"
_APP_ARMOR_TYPES = {"unconfined": "Unconfined", "runtime/default": "RuntimeDefault"}
_SECCOMP_TYPES = _APP_ARMOR_TYPES | {"docker/default": "RuntimeDefault"}


def validate(path: str, annotations: Mapping[str, str], spec: Object) -> Errors:
    if pods.MIRROR_ANNOTATION in annotations and "nodeName" not in spec:
        detail = "must set spec.nodeName if mirror pod annotation is set"
        yield field.invalid(f"{path}[{pods.MIRROR_ANNOTATION}]", annotations[pods.MIRROR_ANNOTATION], detail)
    if annotations.get(_TOLERATIONS):
        yield from _validate_tolerations(path, annotations[_TOLERATIONS])
    cost = annotations.get(_DELETION_COST, "0")
    if not re.fullmatch("0|[1-9][0-9]{0,9}|-[0-9]{1,10}", cost) or not -(2**31) <= int(cost) < 2**31:
        yield field.invalid(f"{path}[{_DELETION_COST}]", cost, "must be a 32bit integer")
    for key in sorted(
        (key for key in annotations if key == POD_SECCOMP or key.startswith(CONTAINER_SECCOMP)), reverse=True
    ):
        if annotations[key].startswith(_LOCAL):
            yield from checks.descending_path(f"{path}.{key}", annotations[key].removeprefix(_LOCAL))
        elif annotations[key] not in _SECCOMP_TYPES:
            yield field.invalid(f"{path}.{key}", annotations[key], "must be a valid seccomp profile")
    for key, value in annotations.items():
        if key.startswith(APP_ARMOR):
            name = key.removeprefix(APP_ARMOR)
            if all(container["name"] != name for _, container in containers.every("", spec)):
                yield field.invalid(f"{path}[{key}]", name, "container not found")
            if value and _profile(value, _APP_ARMOR_TYPES) is None:
                yield field.invalid(f"{path}[{key}]", value, f"invalid AppArmor profile name: {field.quote(value)}")


def _validate_tolerations(path: str, text: str) -> Errors:
    try:
        listed = Node("array", items=builtin.struct("io.k8s.api.core.v1.Toleration"))
        tolerations = list(decode.decode(listed, json.loads(text) or [])[0])
    except (ValueError, RecursionError) as error:
        yield field.invalid(path, _TOLERATIONS, str(error))
    else:
        yield from scheduling.validate_tolerations(f"{path}.{_TOLERATIONS}", tolerations)  # type: ignore[arg-type]


def validate_update(new: Object, old: Object) -> Errors:
    now, before = meta.annotations(new), meta.annotations(old)
    if not now and not before:
        return
    changed = [(key, "remove or update") for key, value in before.items() if now.get(key) != value]
    for key, verb in (*changed, *((key, "add") for key in now if key not in before)):
        if key.startswith(APP_ARMOR):
            yield field.forbidden(f"metadata.annotations[{key}]", f"may not {verb} AppArmor annotations")
        elif key == pods.MIRROR_ANNOTATION:
            yield field.forbidden(f"metadata.annotations[{key}]", f"may not {verb} mirror pod annotation")
    yield from validate("metadata.annotations", now, new["spec"])


def _profile(annotation: str, types: Mapping[str, str]) -> Object | None:
    if annotation.startswith(_LOCAL):
        return {"type": "Localhost", "localhostProfile": annotation.removeprefix(_LOCAL)}
    return {"type": types[annotation]} if annotation in types else None


def validate_against_fields(path: str, pod: Object) -> Errors:
    annotations, spec = meta.annotations(pod), pod["spec"]
    every = list(containers.every(path, spec))
    for at, holder in ((path, spec), *every):
        annotation = annotations.get(POD_SECCOMP if holder is spec else CONTAINER_SECCOMP + holder["name"])
        if annotation is not None and (profile := meta.dig(holder, "securityContext", "seccompProfile")):
            where = f"{at}.securityContext.seccompProfile"
            yield from _validate_match(where, "seccomp", profile, _profile(annotation, _SECCOMP_TYPES))
    for at, container in () if _is_windows(spec) else every:
        annotation, profile = annotations.get(APP_ARMOR + container["name"]), _app_armor(container) or _app_armor(spec)
        if annotation is not None and profile:
            where = f"{at}.securityContext.appArmorProfile"
            yield from _validate_match(where, "apparmor", profile, _profile(annotation, _APP_ARMOR_TYPES))


def _validate_match(path: str, what: str, profile: Object, annotated: Object | None) -> Errors:
    if profile["type"] not in ("Localhost", *_APP_ARMOR_TYPES.values()):
        return
    if annotated is None or annotated["type"] != profile["type"]:
        yield field.forbidden(f"{path}.type", f"{what} type in annotation and field must match")
    elif profile["type"] == "Localhost" and annotated != profile:
        yield field.forbidden(f"{path}.localhostProfile", f"{what} profile in annotation and field must match")


def _app_armor(holder: Object) -> Object | None:
    profile: Object | None = meta.dig(holder, "securityContext", "appArmorProfile")
    return profile


def _is_windows(spec: Object) -> bool:
    return bool(meta.dig(spec, "os", "name") == "windows")


def copy_app_armor_to_fields(pod: Object) -> Iterator[str]:
    """Yields a warning for each annotation that no field backed."""
    spec = pod["spec"]
    for _, container in () if _is_windows(spec) else containers.every("", spec):
        key = APP_ARMOR + container["name"]
        if key not in meta.annotations(pod) or _app_armor(container):
            continue
        profile = _profile(meta.annotations(pod)[key], _APP_ARMOR_TYPES)
        name = (profile or {}).get("localhostProfile", "any")
        if profile and 0 < len(name) < 4096 and name == name.strip():
            if profile == _app_armor(spec):
                continue
            container.setdefault("securityContext", {})["appArmorProfile"] = profile
        yield f"metadata.annotations[{key}]: {_USE_THE_FIELD}"


def copy_app_armor_to_annotations(pod: Object) -> None:
    spec, words = pod["spec"], {kind: word for word, kind in _APP_ARMOR_TYPES.items()}
    for _, container in () if _is_windows(spec) else containers.every("", spec):
        profile = _app_armor(container) or _app_armor(spec) or {}
        name = profile.get("localhostProfile") if profile.get("type") == "Localhost" else None
        if word := f"localhost/{name}" if name else words.get(profile.get("type", "")):
            pod["metadata"].setdefault("annotations", {}).setdefault(APP_ARMOR + container["name"], word)


def app_armor_warnings(prefix: str, template: Object, container: Object) -> Iterator[str]:
    """A template's annotations stay as they are."""
    annotation = meta.annotations(template).get(key := APP_ARMOR + container["name"])
    if annotation is None or _app_armor(container):
        return
    if _profile(annotation, _APP_ARMOR_TYPES) != _app_armor(template["spec"]):
        yield f"{prefix}metadata.annotations[{key}]: {_USE_THE_FIELD}"
