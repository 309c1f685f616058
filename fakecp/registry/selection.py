"""Which objects a list, a watch or a deletecollection is about."""

import itertools
from collections.abc import Callable, Sequence

from fakecp.api import field_selectors, labels, meta
from fakecp.api.errors import BadRequest
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.registry.request import Request
from fakecp.storage.record import Record

MAX_TERMS = 1000
_METADATA_FIELDS: dict[str, Callable[[Object], str]] = {
    "metadata.name": meta.name,
    "metadata.namespace": meta.namespace,
}


class Selection:
    def __init__(self, request: Request) -> None:
        try:
            self._labels = labels.parse(request.query.get("labelSelector", ""))
            terms = field_selectors.parse(request.query.get("fieldSelector", ""))
        except ValueError as error:
            raise BadRequest(str(error)) from None
        if len(terms) + len(self._labels.requirements) > MAX_TERMS:
            raise BadRequest(f"fakecp takes selectors of {MAX_TERMS} terms at most")
        self.name = field_selectors.required(terms, "metadata.name")
        self.namespace = request.namespace or field_selectors.required(terms, "metadata.namespace")
        if request.name and terms and self.name != request.name:
            raise BadRequest("fieldSelector metadata.name doesn't match requested name")
        if request.name:
            terms.append(field_selectors.Term("metadata.name", request.name, equal=True))
        self._fields = [(_reader(request, term.field), term.value, term.equal) for term in terms]
        self.is_everything = not terms and not self._labels.requirements

    def matches(self, obj: Object) -> bool:
        return self.is_everything or (
            all((read(obj) == value) == equal for read, value, equal in self._fields)
            and self._labels.matches(meta.labels(obj))
        )

    def among(self, records: Sequence[Record], limit: int = 0) -> Sequence[Record]:
        if self.is_everything:
            return records[:limit] if limit else records
        return list(itertools.islice((record for record in records if self.matches(record.object)), limit or None))


def _reader(request: Request, name: str) -> Callable[[Object], str]:
    own = request.served.strategy.selectable_fields
    # A cluster-scoped kind with fields of its own does not list the namespace among them.
    is_listed = name != "metadata.namespace" or request.resource.namespaced or not (own or request.served.definition)
    if is_listed and (reader := _METADATA_FIELDS.get(name) or own.get(name)):
        return reader
    if own or request.served.definition:
        raise BadRequest(request.served.strategy.unknown_selector_field.format(name=name, quoted=quote(name)))
    raise BadRequest(f'{quote(name)} is not a known field selector: only "metadata.name", "metadata.namespace"')
