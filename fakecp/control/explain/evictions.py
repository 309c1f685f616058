"""A pressure eviction's ranking in words. The kubelet journals the numbers once, with the pod that it evicts."""

from collections.abc import Iterator

from fakecp.api.meta import Object
from fakecp.domain import amounts

_COUNTED = {"pid.available": "process IDs", "nodefs.inodesFree": "inodes", "imagefs.inodesFree": "inodes"}


def rule(details: Object, victim_uid: str) -> str:
    """As in `It was 2.8Gi over its request; vip is further over, but has a higher priority.`"""
    ranking, signal = details["ranking"], details["signal"]
    victim = _find(ranking, victim_uid)
    others = [each for each in ranking if each is not victim]
    worst = max(others, key=lambda each: each["overRequest"], default=None)
    if worst is None:
        comparison = "no other pod was there"
    elif worst["overRequest"] <= victim["overRequest"]:
        comparison = f"no other pod was {_further(signal)}"
    else:
        comparison = f"{_name(worst)} is {_further(signal)}, but {_advantage(worst, victim, signal)}"
    return f"It was {_standing(victim, signal)}; {comparison}."


def spared(details: Object, victim_uid: str, uid: str) -> str:
    ranking, signal = details["ranking"], details["signal"]
    victim, pod = _find(ranking, victim_uid), _find(ranking, uid)
    pressure = f"{signal} was low on {details['node']}, and {_name(victim)} was evicted."
    return f"{pressure} This pod was {_standing(pod, signal)}, and was spared as it {_advantage(pod, victim, signal)}."


def lines(details: Object) -> Iterator[str]:
    for rank, each in enumerate(details["ranking"], start=1):
        critical = ", critical" if each["critical"] else ""
        yield f"{rank}. {each['pod']}: {_standing(each, details['signal'])}, priority {each['priority']}{critical}"


def _find(ranking: list[Object], uid: str) -> Object:
    return next(each for each in ranking if each["uid"] == uid)


def _name(ranked: Object) -> str:
    return str(ranked["pod"]).partition("/")[2]


def _further(signal: str) -> str:
    return "using more" if signal in _COUNTED else "further over"


def _standing(ranked: Object, signal: str) -> str:
    over = ranked["overRequest"]
    if signal in _COUNTED:
        return (
            f"using {over} {_COUNTED[signal]}"
            if over >= 0
            else f"using fewer {_COUNTED[signal]} than it requests bytes"
        )
    if not over:
        return "at its request"
    return f"{amounts.rounded('memory', abs(over))} {'over' if over > 0 else 'under'} its request"


def _advantage(pod: Object, victim: Object, signal: str) -> str:
    """The first of the kubelet's rules that puts the victim ahead."""
    if pod["critical"]:
        return "is critical"
    if signal not in _COUNTED and pod["overRequest"] <= 0 < victim["overRequest"]:
        return "stays within its request"
    if pod["priority"] > victim["priority"]:
        return "has a higher priority"
    if pod["priority"] < victim["priority"] or pod["overRequest"] > victim["overRequest"]:
        return f"has been measured, which {_name(victim)} has not"
    if pod["overRequest"] == victim["overRequest"]:
        return "comes later by name"
    return "uses less" if signal in _COUNTED else "uses less compared with its request"
