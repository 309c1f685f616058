"""What an exploration has found, as values, as text and as JSON."""

import textwrap
from dataclasses import asdict, dataclass, field

from fakecp.api.meta import Object

SHOWN_FIELDS = 8
SHOWN_OBJECTS = 10
SHOWN_LOG_LINES = 12


@dataclass
class Finding:
    perturbation: str
    description: str
    kind: str
    """differs, scenario-failed, no-rest, crash or check-failed."""
    message: str
    differences: list[Object] = field(default_factory=list)
    replay: str = ""
    log: str = ""

    def details(self) -> str:
        lines = [self.message]
        for each in self.differences[:SHOWN_OBJECTS]:
            lines.append(f"  {each['object']} " + {"changed": "differs:"}.get(each["change"], f"is {each['change']}"))
            for wrong in each["fields"][:SHOWN_FIELDS]:
                lines.append(
                    f"    {wrong['path']}: {wrong['found'] or 'absent'}, expected {wrong['expected'] or 'none'}"
                )
            lines += _rest(each["fields"], SHOWN_FIELDS, "    and {} more fields")
        lines += _rest(self.differences, SHOWN_OBJECTS, "  and {} more objects")
        if self.log and self.kind != "crash":
            lines += ["The operator's last lines:", *(f"  {each}" for each in self.log.splitlines()[-SHOWN_LOG_LINES:])]
        return "\n".join([*lines, f"Replay it with {self.replay}"] if self.replay else lines)

    def __str__(self) -> str:
        return f"When {self.description}:\n{textwrap.indent(self.details(), '  ')}"


@dataclass
class Exploration:
    findings: list[Finding] = field(default_factory=list)
    runs: int = 0
    """The perturbed ones that were made."""
    planned: int = 0
    left_out: list[str] = field(default_factory=list)
    not_reached: list[str] = field(default_factory=list)
    """In these runs the operator did not make the write that was to be perturbed."""
    crashed_in: list[str] = field(default_factory=list)
    """In these runs the operator ended, and was started again."""
    checks: list[str] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)
    compares_steps: bool = True

    def summary(self) -> str:
        count = len(self.findings)
        checks = f" and {len(self.checks)} checks" if self.checks else ""
        lines = [
            f"{count or 'No'} finding{'s' * (count != 1)} in {self.runs} of {self.planned} perturbed runs{checks}."
        ]
        if self.findings and not (self.planned or self.checks):
            lines = ["Nothing was perturbed, because the undisturbed runs have to pass first."]
        notes = {
            "Left out": self.left_out,
            "Not reached, so not tried": self.not_reached,
            "The operator exited and was started again in": self.crashed_in,
            "Free, since they vary between undisturbed runs": self.varying,
        }
        for title, names in notes.items():
            if names:
                lines.append(
                    f"{title}: {', '.join([*names[:SHOWN_OBJECTS], *_rest(names, SHOWN_OBJECTS, 'and {} more')])}."
                )
        if not self.compares_steps:
            lines.append("Only the end states were compared, because the scenario's writes differ from run to run.")
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.findings), self.summary()])

    def as_json(self) -> Object:
        from fakecp.files.settings import camel_case

        return {camel_case(name): value for name, value in asdict(self).items()}


def _rest(items: list[Object] | list[str], shown: int, text: str) -> list[str]:
    return [text.format(len(items) - shown)] if len(items) > shown else []
