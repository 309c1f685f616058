"""What the labels of a namespace ask for."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from fakecp.admission.kubernetes.pod_security.subject import Subject, Violation
from fakecp.api import field, meta
from fakecp.api.field import FieldError
from fakecp.api.meta import Object

LABEL_PREFIX = "pod-security.kubernetes.io/"
LEVELS = ("privileged", "baseline", "restricted")
LATEST_MINOR = 34


class Standard(NamedTuple):
    level: str
    version: str

    def __str__(self) -> str:
        return f'"{self.level}:{self.version}"'

    @property
    def strictness(self) -> int:
        return LEVELS.index(self.level)

    def violations(self, pod: Object, release: str = "") -> list[Violation]:
        """Of a pod or a pod template."""
        if not self.strictness:
            return []
        from fakecp.admission.kubernetes.pod_security import baseline, restricted

        minor = LATEST_MINOR if self.version == "latest" else int(self.version.removeprefix("v1."))
        if release:
            minor = min(minor, int(release.removeprefix("1.")))
        subject = Subject(meta.annotations(pod), pod["spec"], minor)
        if self.level == "restricted":
            return list(restricted.violations(subject))
        return [violation for check in baseline.CHECKS for violation in check(subject)]


class Policy(NamedTuple):
    enforce: Standard
    audit: Standard
    warn: Standard
    problems: list[FieldError]


def read(labels: Mapping[str, str], defaults: Mapping[str, str]) -> Policy:
    """`defaults` has the cluster's level for a mode. A level that cannot be read is enforced as the strictest."""
    standards, problems = [], []
    for mode in ("enforce", "audit", "warn"):
        key = LABEL_PREFIX + mode
        level, version = labels.get(key, defaults.get(mode, "privileged")), labels.get(f"{key}-version", "latest")
        if level not in LEVELS:
            problems.append(field.invalid(f"metadata.labels[{key}]", level, f"must be one of {', '.join(LEVELS)}"))
            level = "restricted" if mode == "enforce" else "privileged"
        if not re.fullmatch(r"latest|v1\.(0|[1-9][0-9]{0,17})", version):
            problems.append(field.invalid(f"metadata.labels[{key}-version]", version, 'must be "latest" or "v1.x"'))
            version = "latest"
        standards.append(Standard(level, version))
    enforce, audit, warn = standards
    # Controllers' templates are never refused, so their authors are at least warned of what will be.
    is_stricter = labels.get(f"{LABEL_PREFIX}enforce") in LEVELS and enforce.strictness > warn.strictness
    if f"{LABEL_PREFIX}warn" not in labels and is_stricter:
        warn = Standard(enforce.level, warn.version if f"{LABEL_PREFIX}warn-version" in labels else enforce.version)
    return Policy(enforce, audit, warn, problems)
