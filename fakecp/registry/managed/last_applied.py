"""The way from `kubectl apply` to `kubectl apply --server-side`, and back."""

import orjson

from fakecp.api import field, meta
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.schema.node import Node
from fakecp.schema.ownership import checking, comparing, field_sets
from fakecp.schema.ownership.field_sets import FieldSet

MANAGER = "kubectl"
ANNOTATION = "kubectl.kubernetes.io/last-applied-configuration"


def inherited(node: Node, live: Object) -> FieldSet:
    """What the last client-side apply set and nobody has changed since. kubectl may take that without force."""
    try:
        last = orjson.loads(meta.annotations(live).get(ANNOTATION, ""))
    except ValueError:
        return {}
    if meta.dig(last, "apiVersion") != live["apiVersion"] or checking.complaint(node, last):
        return {}
    return field_sets.difference(comparing.stated(node, last), field_sets.union(*comparing.compare(node, last, live)))


def refreshed(obj: Object, applied: Object) -> Object:
    """Keep the annotation, where there is one, fit for a later client-side apply."""
    if not meta.annotations(obj).get(ANNOTATION):
        return obj
    stated = meta.dig(applied, "metadata", "annotations")
    if stated is not None:
        applied = meta.with_metadata(applied, annotations={k: v for k, v in stated.items() if k != ANNOTATION})
    text = field.render(orjson.loads(orjson.dumps(applied, option=orjson.OPT_SORT_KEYS))) + "\n"
    annotations = meta.annotations(obj) | {ANNOTATION: text}
    if sum(len(f"{key}{value}".encode()) for key, value in annotations.items()) > metadata.MAX_ANNOTATION_BYTES:
        del annotations[ANNOTATION]
    return meta.with_metadata(obj, annotations=annotations)
