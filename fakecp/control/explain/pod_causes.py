"""Why a pod is not running and ready."""

from collections.abc import Callable, Iterator

from fakecp.api import conditions, meta
from fakecp.api.meta import Object
from fakecp.api.resources import NODES, PERSISTENT_VOLUME_CLAIMS
from fakecp.control.explain import entries, naming
from fakecp.control.explain.naming import Ref
from fakecp.control.explain.symptoms import said
from fakecp.control.explain.trouble import Cause, Trouble
from fakecp.control.explain.view import View
from fakecp.domain import pods

_IMAGE_REASONS = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_STARTING = ("ContainerCreating", "PodInitializing")

Examine = Callable[[Object], Trouble | None]


def of(pod: Object, view: View, examine: Examine) -> Trouble | None:
    """`examine` tells of the claims and the node that the pod depends on."""
    if pods.is_ready(pod) or pods.phase(pod) == "Succeeded":
        return None
    if pods.phase(pod) == "Failed":
        return _failure(pod, view)
    if not pods.node_name(pod):
        return Trouble("is not scheduled", [*_of_claims(pod, view, examine), _unscheduled(pod, view)])
    causes = [*of_node(pod, view, examine), *_of_containers(pod, view), *_of_gates(pod)]
    complaint = "has not started" if pods.phase(pod) == "Pending" else "is not ready"
    fallback = Cause(said(conditions.named(pod, "Ready")) or "no kubelet has started it", waiting=True)
    return Trouble(complaint, sorted(causes, key=lambda cause: cause.waiting) or [fallback])


def _statuses(pod: Object) -> list[Object]:
    return [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]


def _failure(pod: Object, view: View) -> Trouble:
    status = pod["status"]
    if status.get("reason") == "Evicted":
        decision = view.latest(Ref.to(pod), "evicted")
        return Trouble("was evicted", [Cause(entries.summary(decision) if decision else said(status))])
    ended = ((each["name"], meta.dig(each, "state", "terminated")) for each in _statuses(pod))
    exits = [_exit(name, how) for name, how in ended if how and how["exitCode"]]
    return Trouble(
        "has failed", [Cause(each) for each in filter(None, (said(status), *exits))] or [Cause("no reason given")]
    )


def _exit(container: str, terminated: Object) -> str:
    reason = said(terminated)
    return f"container {container} exited with code {terminated['exitCode']}" + (reason and f" ({reason})")


def claims(pod: Object) -> Iterator[str]:
    for volume in pod["spec"].get("volumes", ()):
        if "persistentVolumeClaim" in volume:
            yield volume["persistentVolumeClaim"]["claimName"]
        elif "ephemeral" in volume:
            yield f"{meta.name(pod)}-{volume['name']}"


def _of_claims(pod: Object, view: View, examine: Examine) -> Iterator[Cause]:
    for name in claims(pod):
        claim = view.find(PERSISTENT_VOLUME_CLAIMS, meta.namespace(pod), name)
        if claim is None:
            yield Cause(f"its claim {name} does not exist")
        elif trouble := examine(claim):
            yield Cause(f"its claim {name} {trouble}", Ref.to(claim), trouble.causes[0].waiting)


def _unscheduled(pod: Object, view: View) -> Cause:
    if gates := pod["spec"].get("schedulingGates"):
        return Cause(f"it waits for the scheduling gate {', '.join(gate['name'] for gate in gates)}", waiting=True)
    condition, decision = conditions.named(pod, "PodScheduled"), view.latest(Ref.to(pod), "unschedulable")
    if nominated := pod["status"].get("nominatedNodeName"):
        return Cause(f"it waits for the pods that it has preempted on {nominated}", waiting=True)
    if decision and (refused := decision.details.get("refused")):
        return Cause(f"no node fits: {entries.refusals_in_brief(refused)}")
    if condition.get("message"):
        return Cause(condition["message"])
    return Cause(f"the scheduler {pod['spec'].get('schedulerName')} has not placed it", waiting=True)


def of_node(pod: Object, view: View, examine: Examine) -> Iterator[Cause]:
    name = pods.node_name(pod)
    if (node := view.find(NODES, "", name)) is None:
        yield Cause(f"its node {name} does not exist")
    elif not conditions.is_true(node, "Ready") and (trouble := examine(node)):
        yield Cause(f"its node {name} {trouble}", Ref.to(node))


def _of_containers(pod: Object, view: View) -> Iterator[Cause]:
    ref, specs = Ref.to(pod), {spec["name"]: spec for _, spec in pods.containers(pod)}
    for status in (each for each in _statuses(pod) if not each.get("ready") and each["name"] in specs):
        name, waiting = status["name"], meta.dig(status, "state", "waiting") or {}
        ended = meta.dig(status, "state", "terminated") or meta.dig(status, "lastState", "terminated")
        if waiting.get("reason") in _IMAGE_REASONS:
            failures = (each.get("message", "") for each in view.events(ref) if each.get("reason") == "Failed")
            told = next((each for each in failures if specs[name]["image"] in each), waiting.get("message", ""))
            yield Cause(f"its image {specs[name]['image']} cannot be pulled ({told or waiting['reason']})")
        elif "running" in status["state"]:
            yield _unready(ref, specs[name], status, view)
        elif ended and waiting.get("reason", "CrashLoopBackOff") == "CrashLoopBackOff":
            yield _crash(ref, status, ended, view)
        elif waiting.get("reason") not in _STARTING:
            yield Cause(f"container {name} cannot start: {said(waiting)}")
        elif (warning := view.warning(ref)) and warning.get("reason") != "FailedScheduling":
            yield Cause(said(warning))


def _crash(ref: Ref, status: Object, ended: Object, view: View) -> Cause:
    """The journal knows whether a probe or a limit ended it."""
    crashes = (each.summary for each in reversed(view.decisions(ref)) if each.action == "crashed")
    told = next((each for each in crashes if each.startswith(f"Container {status['name']} ")), "")
    how = f"c{told[1:].rstrip('.')}" if told else _exit(status["name"], ended)
    return Cause(f"{how}, after {naming.counted(status['restartCount'], 'restart')}")


def _probe_failure(ref: Ref, container: str, view: View, probe: str) -> str:
    own = (
        each for each in view.events(ref) if each["involvedObject"].get("fieldPath", "").endswith(f"{{{container}}}")
    )
    told = [each.get("message", "") for each in own if each.get("reason") == "Unhealthy"]
    return next((each.strip().rstrip(":") for each in reversed(told) if each.startswith(probe)), "")


def _unready(ref: Ref, spec: Object, status: Object, view: View) -> Cause:
    name = spec["name"]
    probe = "Startup" if "startupProbe" in spec and not status.get("started") else "Readiness"
    if failure := _probe_failure(ref, name, view, probe):
        return Cause(f"the {probe.lower()} probe of container {name} fails ({failure})")
    # The event expires, and the journal's entry does not.
    if (decision := view.latest(ref, "unready")) and decision.summary.startswith(f"Container {name} "):
        return Cause(f"c{decision.summary[1:].rstrip('.')}")
    if f"{probe.lower()}Probe" in spec:
        return Cause(f"the {probe.lower()} probe of container {name} has not passed", waiting=True)
    return Cause(f"container {name} runs, but is not ready", waiting=True)


def _of_gates(pod: Object) -> Iterator[Cause]:
    for gate in pod["spec"].get("readinessGates", ()):
        if not conditions.is_true(pod, gate["conditionType"]):
            yield Cause(f"it waits for the readiness gate {gate['conditionType']}", waiting=True)
