"""From `spec.strategies`, whose names and values are all text, to a v1alpha1 policy."""

import re

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.controllers.descheduler import flags, v1alpha1
from fakecp.controllers.descheduler.policy import KIND
from fakecp.controllers.descheduler_operator.rejection import Rejection
from fakecp.domain.placement import REQUIRED
from fakecp.openshift.models.kube_descheduler import Strategy

SHORTHANDS = {
    "duplicates": "RemoveDuplicates",
    "interpodantiaffinity": "RemovePodsViolatingInterPodAntiAffinity",
    "nodeaffinity": "RemovePodsViolatingNodeAffinity",
    "nodetaints": "RemovePodsViolatingNodeTaints",
}
NAMES = SHORTHANDS | {
    name.lower(): name
    for name in (*SHORTHANDS.values(), "LowNodeUtilization", "RemovePodsHavingTooManyRestarts", "PodLifeTime")
}
VALID = ",".join(sorted(NAMES))
NONE_ENABLED = f"descheduler should have atleast one strategy enabled and it should be one of {VALID}"


def policy(strategies: list[Strategy]) -> Object:
    """Raises Rejection."""
    if len(strategies) > len(NAMES):
        raise Rejection(f"descheduler can have a maximum of {len(NAMES)} strategies enabled at this point of time")
    if invalid := ",".join(each.name for each in strategies if each.name.lower() not in NAMES):
        raise Rejection(f"expected one of the {VALID} to be enabled but found following invalid strategies {invalid}")
    translated = {}
    for strategy in strategies:
        name = NAMES[strategy.name.lower()]
        given = {_canonical(each.name): each.value for each in strategy.params or ()}
        translated[name] = {"enabled": True, "params": _own(name, given) | _common(name, given)}
    return {"apiVersion": v1alpha1.API_VERSION, "kind": KIND, "strategies": translated}


def _canonical(parameter: str) -> str:
    return "nodes" if parameter.lower() == "numberofnodes" else parameter.lower()


def _own(name: str, given: dict[str, str]) -> Object:
    if name == "RemoveDuplicates":
        kinds = _list(given.get("excludeownerkinds"))
        return {"removeDuplicates": {"excludeOwnerKinds": kinds} if kinds else {}}
    if name == "RemovePodsViolatingNodeAffinity":
        return {"nodeAffinityType": [REQUIRED]}
    if name == "LowNodeUtilization":
        return {"nodeResourceUtilizationThresholds": _thresholds(given)}
    if name == "RemovePodsHavingTooManyRestarts":
        restarts: Object = {}
        meta.put(restarts, "podRestartThreshold", _integer(given.get("podrestartthreshold", "0")))
        meta.put(restarts, "includingInitContainers", _boolean(given.get("includinginitcontainers", "false")))
        return {"podsHavingTooManyRestarts": restarts}
    if name == "PodLifeTime" and "maxpodlifetimeseconds" in given:
        return {"maxPodLifeTimeSeconds": _integer(given["maxpodlifetimeseconds"])}
    return {}


def _thresholds(given: dict[str, str]) -> Object:
    numbers = {
        name: _integer(text) for name, text in given.items() if name not in ("thresholdpriorityclassname", "nodefit")
    }
    found: Object = {
        member: {each: numbers[each + suffix] for each in ("cpu", "memory", "pods") if each + suffix in numbers}
        for member, suffix in (("thresholds", "threshold"), ("targetThresholds", "targetthreshold"))
    }
    meta.put(found, "numberOfNodes", numbers.get("nodes"))
    return found


def _common(name: str, given: dict[str, str]) -> Object:
    priority = _integer(given["thresholdpriority"]) if "thresholdpriority" in given else None
    class_name = given.get("thresholdpriorityclassname", "")
    if priority is not None and class_name:
        raise Rejection("cannot set both thresholdPriorityClassName and thresholdPriority")
    common: Object = {"thresholdPriority": priority, "thresholdPriorityClassName": class_name}
    if name != "LowNodeUtilization":
        common["namespaces"] = {side: _list(given.get(f"{side}namespaces")) for side in ("include", "exclude")}
    meta.put(common, "nodeFit", _boolean(given.get("nodefit", "false")))
    return common


def _list(text: str | None) -> list[str] | None:
    return text.split(",") if text else None


def _integer(text: str) -> int:
    if not re.fullmatch(r"[+-]?[0-9]+", text):
        raise Rejection(f"strconv.Atoi: parsing {quote(text)}: invalid syntax")
    if len(text) > 18:
        raise Rejection(f"strconv.Atoi: parsing {quote(text)}: value out of range")
    return int(text)


def _boolean(text: str) -> bool:
    try:
        return flags.boolean(text)
    except ValueError as error:
        raise Rejection(str(error)) from None
