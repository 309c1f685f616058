"""Rules that steer pods by their image or labels, as if they carried the annotations."""

import itertools
from dataclasses import dataclass, field
from typing import Any

from fakecp.api import labels, meta
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import images, script
from fakecp.domain import pods
from fakecp.files.settings import Settings
from fakecp.sdk.journal import Journal

MAX_RULES = 1000
Values = dict[tuple[str, str], Any]


@dataclass(frozen=True)
class Behaviour(Settings):
    """A rule as it is asked for. What is left empty matches everything."""

    settings: dict[str, str]
    """Annotations without their prefix."""
    image: str = ""
    selector: str = ""
    namespace: str = ""
    container: str = ""


@dataclass(slots=True)
class Rule:
    id: int
    asked: Behaviour
    selector: labels.Selector
    values: Values
    met: set[str] = field(default_factory=set)
    """The UIDs of the pods that it has steered."""

    def describe(self) -> Object:
        given = {name: value for name, value in vars(self.asked).items() if value}
        return {"id": self.id, **given, "pods": len(self.met)}

    def values_for(self, pod: Object) -> Values:
        """An image or a container's name narrows the settings to those containers."""
        asked = self.asked
        if asked.namespace not in ("", meta.namespace(pod)) or not self.selector.matches(meta.labels(pod)):
            return {}
        if not asked.image and not asked.container:
            return self.values
        names = [
            each["name"]
            for _, each in pods.containers(pod)
            if asked.container in ("", each["name"]) and images.matches(asked.image or "*", each.get("image", ""))
        ]
        return {(setting, part or name): value for (setting, part), value in self.values.items() for name in names}


class Behaviours:
    def __init__(self, journal: Journal) -> None:
        self.rules: dict[int, Rule] = {}
        self._journal, self._ids = journal, itertools.count(1)

    def add(self, asked: Behaviour) -> Rule:
        """Raises ValueError."""
        if len(self.rules) >= MAX_RULES:
            raise ValueError(f"there may be {MAX_RULES} behaviours at most")
        if not asked.settings:
            raise ValueError("a behaviour needs a setting, such as run-for")
        read = script.of_rule(asked.settings)
        if read.problems:
            raise ValueError("; ".join(f"{key.removeprefix(script.PREFIX)}: {why}" for key, why in read.problems))
        if any(name == "exit-now" for name, _ in read.values):
            raise ValueError("exit-now acts once, on one pod; a behaviour takes run-for and exit-code")
        rule = Rule(next(self._ids), asked, labels.parse(asked.selector), read.values)
        self.rules[rule.id] = rule
        return rule

    def script_of(self, pod: Object) -> script.Script:
        """A later rule goes before an earlier one, and the pod's own annotations before all."""
        own = script.of_pod(pod)
        values: Values = {}
        for rule in self.rules.values():
            if matched := rule.values_for(pod):
                values = _overlaid(values, matched, pod)
                self._note(rule, pod)
        if values:
            own.values = _overlaid(values, own.values, pod)
        return own

    def _note(self, rule: Rule, pod: Object) -> None:
        if meta.uid(pod) not in rule.met and not pods.is_finished(pod):
            rule.met.add(meta.uid(pod))
            settings = ", ".join(f"{name}={text}" for name, text in rule.asked.settings.items())
            self._journal.record("kubelet", "steered", pod, f"Behaviour {rule.id} applies to it: {settings}.")


def _overlaid(lower: Values, upper: Values, pod: Object) -> Values:
    """What the upper says of the whole pod also replaces what the lower says of a regular container."""
    regular = [each["name"] for each in pod["spec"]["containers"]]
    replaced = {(name, each) for name, part in upper if not part and name != "exec" for each in regular}
    return {key: value for key, value in lower.items() if key not in replaced} | upper
