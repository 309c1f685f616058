"""Custom objects between their stored version and the one that a request asks for."""

import uuid
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from fakecp.api import field, meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.calls import webhooks
from fakecp.kinds import metadata
from fakecp.kinds.apiextensions import custom_object
from fakecp.registry.served import Conversion
from fakecp.schema import structural
from fakecp.schema.decode import DecodeError
from fakecp.schema.structural import CustomShape
from fakecp.storage.record import Record

TIMEOUT_SECONDS = 30


class CustomConversion(Conversion):
    """What was stored before `since`, the revision of the CRD's spec, is pruned and defaulted as it is read."""

    def __init__(self, spec: Object, version: str, since: int, caller: webhooks.Webhooks) -> None:
        self._spec, self._since, self._caller = spec, since, caller
        storage = next(each["name"] for each in spec["versions"] if each["storage"])
        self._served, self._storage = f"{spec['group']}/{version}", f"{spec['group']}/{storage}"

    @cached_property
    def _shapes(self) -> dict[str, CustomShape]:
        group = self._spec["group"]
        return {
            f"{group}/{each['name']}": CustomShape(custom_object.schema_of(each)) for each in self._spec["versions"]
        }

    async def to_served(self, records: Sequence[Record]) -> Sequence[Record]:
        stale = [r for r in records if r.revision < self._since or r.object["apiVersion"] != self._served]
        if not stale:
            return records
        try:
            converted = await self._convert([self._refreshed(record.object) for record in stale], self._served)
        except DecodeError as error:
            raise StatusError(str(error)) from None
        fresh = {old.revision: Record.encode(new, old.revision) for old, new in zip(stale, converted, strict=True)}
        return [fresh.get(record.revision, record) for record in records]

    async def to_stored(self, obj: Object) -> Object:
        if obj["apiVersion"] == self._storage:
            return obj
        (stored,) = await self._convert([obj], self._storage)
        structural.apply_defaults(self._shapes[self._storage].schema, stored)
        return stored

    async def adopt(self, obj: Object) -> Object:
        return (await self._convert([obj], self._served))[0]

    def _refreshed(self, obj: Object) -> Object:
        if obj["apiVersion"] not in self._shapes:
            raise StatusError(f"request to convert CR from an invalid group/version: {obj['apiVersion']}")
        return self._shapes[obj["apiVersion"]].decode(obj)[0]

    async def _convert(self, objects: list[Object], target: str) -> list[Object]:
        foreign = [obj for obj in objects if obj["apiVersion"] != target]
        if foreign and self._spec["conversion"]["strategy"] == "Webhook":
            foreign = await self._ask_webhook(foreign, target)
        converted = (self._shapes[target].prune(obj | {"apiVersion": target})[0] for obj in foreign)
        return [obj if obj["apiVersion"] == target else next(converted) for obj in objects]

    async def _ask_webhook(self, objects: list[Object], target: str) -> list[Object]:
        webhook, uid = self._spec["conversion"]["webhook"], str(uuid.uuid4())
        version = next(each for each in webhook["conversionReviewVersions"] if each in webhooks.REVIEW_VERSIONS)
        header = {"kind": "ConversionReview", "apiVersion": f"apiextensions.k8s.io/{version}"}
        review = header | {"request": {"uid": uid, "desiredAPIVersion": target, "objects": objects}}
        subject = f"conversion webhook for {objects[0]['apiVersion']}, Kind={objects[0]['kind']}"
        try:
            answer = await self._caller.call(webhook["clientConfig"], review, TIMEOUT_SECONDS)
            converted = _converted_objects(answer, uid if version == "v1" else None)
        except webhooks.CallError as error:
            raise StatusError(f"{subject} failed: {error}") from None
        if len(converted) != len(objects):
            raise StatusError(f"{subject} returned {len(converted)} objects, expected {len(objects)}")
        try:
            return [_with_own_metadata(old, new, target) for old, new in zip(objects, converted, strict=True)]
        except ValueError as error:
            raise StatusError(f"{subject} returned invalid {error}") from None


def _converted_objects(answer: Any, uid: str | None) -> list[Any]:
    """Only an answer in v1 is held to a UID and a kind."""
    if uid and (problem := webhooks.wrong_kind(answer, "apiextensions.k8s.io/v1", "ConversionReview")):
        raise webhooks.CallError(problem)
    if not isinstance(response := meta.dig(answer, "response"), dict):
        raise webhooks.CallError("no response provided")
    if uid and response.get("uid") != uid:
        raise webhooks.CallError(f'expected response.uid="{uid}", got {field.render(response.get("uid", ""))}')
    if (status := meta.dig(response, "result", "status") or "") != "Success":
        message = meta.dig(response, "result", "message")
        raise webhooks.CallError(message or f"response.result.status was '{status}', not 'Success'")
    objects = response.get("convertedObjects")
    return objects if isinstance(objects, list) else []


def _with_own_metadata(original: Object, converted: Any, target: str) -> Object:
    """Of the metadata, a webhook may change only labels and annotations."""
    for name, what, expected in (("apiVersion", "groupVersion", target), ("kind", "kind", original["kind"])):
        if (received := meta.dig(converted, name) or "") != expected:
            raise ValueError(f"object at index 0: invalid {what} (expected {expected}, received {received})")
    try:
        given, _ = structural.decode_metadata(converted.get("metadata") or {})
    except DecodeError as error:
        raise ValueError(f"metadata: {error}") from None
    for name, what in (("name", "name"), ("namespace", "namespace"), ("uid", "UID")):
        if (before := original["metadata"].get(name, "")) != (after := given.get(name, "")):
            raise ValueError(f"object: must have the same {what}: {before} != {after}")
    problems = [
        *metadata.validate_labels("metadata.labels", given.get("labels")),
        *metadata.validate_annotations("metadata.annotation", given.get("annotations")),
    ]
    if problems:
        raise ValueError(f"metadata: {field.aggregate(problems)}")
    kept = meta.with_metadata(original, labels=given.get("labels"), annotations=given.get("annotations"))
    return {**converted, "metadata": kept["metadata"]}
