import dataclasses
import time

from fakecp.api import field, meta
from fakecp.api.errors import BadRequest, Conflict, Invalid, NotFound
from fakecp.api.field import Errors, quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS, SECRETS, SERVICE_ACCOUNTS, Resource
from fakecp.domain import pods
from fakecp.gocompat import times
from fakecp.registry import bodies
from fakecp.registry.managed.ownership import Ownership
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Request
from fakecp.registry.reviewing import Reviewing
from fakecp.schema import releases

DEFAULT_SECONDS, MIN_SECONDS, MAX_SECONDS = 3600, 600, 2**32
MOUNTED_SECONDS = 3607
"""What a pod's own token asks for. It is good for a year all the same, because old programs never read it again."""
GROUP, KIND = "authentication.k8s.io", "TokenRequest"
IN_MESSAGES = Resource(GROUP, "v1", KIND, KIND)
BINDABLE = {resource.kind: resource for resource in (PODS, SECRETS, NODES)}


class TokenRequests(Reviewing):
    def decode(self, request: Request) -> Object:
        review = bodies.subresource_body(request)
        if review["spec"]["expirationSeconds"] is None:
            review["spec"]["expirationSeconds"] = DEFAULT_SECONDS
        return review

    def owners(self, request: Request) -> Ownership:
        kind = bodies.subresource_kind(request)
        empty, lists = kind.decode({})[0], (("spec", "audiences"),)
        return Ownership(kind.shape.node, empty, request.subresource, lambda fields: fields, null_lists=lists)

    def check(self, request: Request, review: Object) -> None:
        metadata, spec = review["metadata"], review["spec"]
        if metadata.setdefault("name", request.name) != request.name:
            why = "must match the service account name if specified"
            raise Invalid.of(GROUP, KIND, request.name, [field.invalid("metadata.name", metadata["name"], why)])
        uid = meta.uid(self._require(SERVICE_ACCOUNTS, request.namespace, request.name))
        if (
            releases.enabled("TokenRequestServiceAccountUIDValidation")
            and (given := metadata.setdefault("uid", uid)) != uid
        ):
            why = f"the UID in the token request ({given}) does not match the UID of the service account ({uid})"
            raise Conflict.of(IN_MESSAGES, request.name, why)
        if not releases.enabled("TokenRequestServiceAccountUIDValidation"):
            metadata.pop("uid", None)
        metadata["creationTimestamp"] = self.backend.clock.timestamp()
        spec["audiences"] = spec["audiences"] or list(self.backend.authenticator.accounts.api_audiences)
        if problems := list(_validate_expiry(spec["expirationSeconds"])):
            raise Invalid.of(GROUP, KIND, "", problems)

    def answer(self, request: Request, review: Object) -> Object:
        spec, seconds = review["spec"], review["spec"]["expirationSeconds"]
        account = self._require(SERVICE_ACCOUNTS, request.namespace, request.name)
        bound = {} if spec["boundObjectRef"] is None else self._bound_objects(request, spec["boundObjectRef"])
        accounts = self.backend.authenticator.accounts
        extended = "pod" in bound and seconds == MOUNTED_SECONDS and {*spec["audiences"]} <= {*accounts.api_audiences}
        lifetime, warn_after = (times.YEAR, seconds) if extended else (seconds, 0)
        token = accounts.issue(account, spec["audiences"], lifetime, bound, warn_after)
        return {"status": {"token": token, "expirationTimestamp": times.timestamp(time.time() + seconds)}}

    def _bound_objects(self, request: Request, reference: Object) -> dict[str, Object]:
        group, _, version = reference.get("apiVersion", "").rpartition("/")
        kind, name = reference.get("kind", ""), reference.get("name", "")
        if group or kind not in BINDABLE:
            raise BadRequest(f"cannot bind token to object of type {group}/{version}, Kind={kind}")
        found = self._require(BINDABLE[kind], request.namespace, name)
        bound = {kind.lower(): found}
        if kind == "Pod" and found["spec"].get("serviceAccountName") != request.name:
            other = "pod running with different serviceaccount name"
            raise BadRequest(f"cannot bind token for serviceaccount {quote(request.name)} to {other}.")
        if kind == "Pod" and (node := pods.node_name(found)):
            bound["node"] = StoreReader(self.backend.store).find(NODES, ObjectKey("", node)) or {
                "metadata": {"name": node}
            }
        if reference.get("uid", meta.uid(found)) != meta.uid(found):
            why = f"the UID in the bound object reference ({reference['uid']}) does not match the UID in record"
            subject = dataclasses.replace(BINDABLE[kind], plural=kind)
            raise Conflict.of(subject, name, f"{why}. The object might have been deleted and then recreated")
        return bound

    def _require(self, resource: Resource, namespace: str, name: str) -> Object:
        if not name:
            raise BadRequest("Name parameter required.")
        found = StoreReader(self.backend.store).find(
            resource, ObjectKey(namespace if resource.namespaced else "", name)
        )
        if found is None:
            raise NotFound.of(resource, name)
        return found


def _validate_expiry(seconds: int) -> Errors:
    if seconds < MIN_SECONDS:
        yield field.invalid("spec.expirationSeconds", seconds, "may not specify a duration less than 10 minutes")
    if seconds > MAX_SECONDS:
        yield field.invalid("spec.expirationSeconds", seconds, "may not specify a duration larger than 2^32 seconds")


HANDLER = TokenRequests
