"""What a test runner adds to a report."""

from dataclasses import dataclass, field

from fakecp.files.settings import Settings


@dataclass(frozen=True)
class Finding(Settings):
    title: str
    text: str = ""
    objects: list[str] = field(default_factory=list)
    """Each as KIND/NAMESPACE/NAME."""


@dataclass(frozen=True)
class FailedTest(Settings):
    test: str = ""
    failure: str = ""
    logs: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
