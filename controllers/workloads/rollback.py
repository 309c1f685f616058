"""The annotation that asks a Deployment to go back to a revision. No I/O."""

import re

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.core.reconciling import with_spec
from fakecp.controllers.workloads.rollout import (
    HASH_LABEL,
    NOT_INHERITED,
    ROLLBACK_TO,
    Rollout,
    has_template,
    inherited,
    revision,
)

DONE = "DeploymentRollback"


def requested(deployment: Object) -> int | None:
    """0 is the revision before the latest."""
    text = meta.annotations(deployment).get(ROLLBACK_TO, "")
    return int(text) if re.fullmatch("[-+]?[0-9]{1,18}", text) else None


def outcome(rollout: Rollout, number: int) -> tuple[Object, str, str]:
    """The Deployment without the request, and the reason and message of the event about it."""
    kept = {key: text for key, text in meta.annotations(rollout.deployment).items() if key != ROLLBACK_TO}
    deployment, by_revision = (
        meta.with_metadata(rollout.deployment, annotations=kept),
        {revision(each): each for each in rollout.sets},
    )
    name, number = meta.name(deployment), number or max(sorted(by_revision)[:-1], default=0)
    if not number or number not in by_revision:
        missing = "the revision to rollback to" if number else "last revision"
        return deployment, f"{DONE}RevisionNotFound", f"Unable to find {missing}."
    if has_template(target := by_revision[number], deployment):
        message = f'The rollback revision contains the same template as current deployment "{name}"'
        return deployment, f"{DONE}TemplateUnchanged", message
    template = target["spec"]["template"]
    labels = {key: value for key, value in meta.labels(template).items() if key != HASH_LABEL}
    annotations = {key: text for key, text in kept.items() if key in NOT_INHERITED} | inherited(target)
    restored = with_spec(deployment, template=meta.with_metadata(template, labels=labels))
    message = f'Rolled back deployment "{name}" to revision {number}'
    return meta.with_metadata(restored, annotations=annotations), DONE, message
