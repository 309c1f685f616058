"""Image names, as the kubelet parses them before it asks for a pull."""

import fnmatch
import functools
import re

_LABEL = r"[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_REGISTRY = rf"(?:{_LABEL}(?:\.{_LABEL})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?"
_FOLDER = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_DIGEST = r"[A-Za-z][A-Za-z0-9]*(?:[-_+.][A-Za-z][A-Za-z0-9]*)*:[0-9a-fA-F]{32,}"
_REFERENCE = rf"(?:{_REGISTRY}/)?({_FOLDER}(?:/{_FOLDER})*)(?::\w[\w.-]{{0,127}})?(?:@({_DIGEST}))?"
_DIGEST_LENGTHS = {"sha256": 64, "sha384": 96, "sha512": 128}
MAX_NAME = 255
_MALFORMED = "invalid reference format"


def repository(image: str) -> str:
    """Without its tag and digest."""
    folder, slash, name = image.partition("@")[0].rpartition("/")
    return f"{folder}{slash}{name.partition(':')[0]}"


def matches(pattern: str, image: str) -> bool:
    """A name without a tag stands for all of its tags and digests, and `*` for anything."""
    return any(fnmatch.fnmatchcase(each, pattern) for each in (image, image.partition("@")[0], repository(image)))


@functools.lru_cache(maxsize=256)
def problem(image: str) -> str | None:
    if re.fullmatch("[a-f0-9]{64}", image):
        return f"invalid repository name ({image}), cannot specify 64-byte hexadecimal strings"
    registry, rest = _split(image)
    if (name := rest.partition(":")[0]) != name.lower():
        return f"{_MALFORMED}: repository name ({name}) must be lowercase"
    if (parsed := re.fullmatch(_REFERENCE, f"{registry}/{rest}", re.ASCII)) is None:
        return _MALFORMED
    if len(parsed[1]) > MAX_NAME:
        return f"repository name must not be more than {MAX_NAME} characters"
    return _digest_problem(parsed[2]) if parsed[2] else None


def _split(image: str) -> tuple[str, str]:
    """The first part is a registry only if it could not be a folder at Docker Hub."""
    first, slash, rest = image.partition("/")
    if not slash:
        return "docker.io", f"library/{image}"
    if first != "localhost" and not re.search("[.:A-Z]", first):
        return "docker.io", image
    return first, f"library/{rest}" if first in ("docker.io", "index.docker.io") and "/" not in rest else rest


def _digest_problem(digest: str) -> str | None:
    algorithm, _, value = digest.partition(":")
    if algorithm not in _DIGEST_LENGTHS:
        return "unsupported digest algorithm"
    if len(value) != _DIGEST_LENGTHS[algorithm]:
        return "invalid checksum digest length"
    return None if value == value.lower() else "invalid checksum digest format"
