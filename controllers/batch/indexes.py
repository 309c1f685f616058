"""The completion indexes of an Indexed Job. No I/O."""

import itertools
import re
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.batch import jobs
from fakecp.domain import pods
from fakecp.sdk.entropy import MAX_PREFIX

INDEX = "batch.kubernetes.io/job-completion-index"
FAILURES = "batch.kubernetes.io/job-index-failure-count"
IGNORED_FAILURES = "batch.kubernetes.io/job-index-ignored-failure-count"
VARIABLE = "JOB_COMPLETION_INDEX"


def from_text(text: str | None, completions: int) -> set[int]:
    """`1,3-5` is {1, 3, 4, 5}."""
    spans = re.findall("([0-9]+)(?:-([0-9]+))?", text or "")
    return {index for first, last in spans for index in range(int(first), min(int(last or first) + 1, completions))}


def to_text(indexes: Iterable[int]) -> str:
    runs = (list(run) for _, run in itertools.groupby(enumerate(sorted(indexes)), lambda pair: pair[1] - pair[0]))
    return ",".join(
        f"{run[0][1]}{',' if len(run) == 2 else '-'}{run[-1][1]}" if run[1:] else str(run[0][1]) for run in runs
    )


def of(pod: Object) -> int:
    """-1 for a pod without one."""
    return _number(pod, INDEX, -1)


def failures_before(pod: Object) -> int:
    return _number(pod, FAILURES, 0)


def attempts_before(pod: Object) -> int:
    return failures_before(pod) + _number(pod, IGNORED_FAILURES, 0)


def _number(pod: Object, annotation: str, default: int) -> int:
    text = meta.annotations(pod).get(annotation, "")
    return int(text) if re.fullmatch("[0-9]{1,10}", text) else default


def assign(job: Object, pod: Object, index: int, predecessor: Object | None) -> None:
    """Make a new pod that of an index. It carries the count of the index's failures."""
    metadata, name = pod["metadata"], meta.name(job)
    metadata["labels"][INDEX] = metadata["annotations"][INDEX] = str(index)
    metadata["generateName"] = name[: MAX_PREFIX - len(f"-{index}-")] + f"-{index}-"
    pod["spec"]["hostname"] = f"{name}-{index}"
    for _, container in pods.containers(pod):
        if all(each["name"] != VARIABLE for each in container.setdefault("env", [])):
            source = {"fieldRef": {"fieldPath": f"metadata.labels['{INDEX}']"}}
            container["env"].append({"name": VARIABLE, "valueFrom": source})
    if "backoffLimitPerIndex" in job["spec"]:
        counted = ignored = 0
        if predecessor:
            counted = failures_before(predecessor) + (jobs.failure_action(job, predecessor)[0] != "Ignore")
            ignored = attempts_before(predecessor) + 1 - counted
        metadata["annotations"] |= {FAILURES: str(counted)} | ({IGNORED_FAILURES: str(ignored)} if ignored else {})
