import functools
import time
from collections.abc import Iterable, Iterator

from fakecp.api import meta
from fakecp.api.errors import Conflict, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS, NAMESPACES, SECRETS, SERVICES, Resource
from fakecp.controllers.openshift.service_ca import NAMESPACE, injection, serving
from fakecp.openshift.certificates import KeyPair
from fakecp.sdk.controller import Context, Controller, Watch

SIGNING_KEY, SIGNING_BUNDLE = ObjectKey(NAMESPACE, "signing-key"), ObjectKey(NAMESPACE, "signing-cabundle")
AUTHORITY_DAYS = 790

Key = tuple[Resource, ObjectKey]


class ServiceCA(Controller[Key]):
    """The authority lives in its Secret, which is made at the first need. Deleting that rotates everything."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._known: KeyPair | None = None

    def watches(self) -> Iterable[Watch[Key]]:
        yield Watch(SECRETS, self._served_by)
        for resource in (SERVICES, *injection.ANNOTATIONS):
            yield Watch(resource, functools.partial(_if_asking, resource))

    def _served_by(self, old: Object | None, new: Object | None) -> Iterator[Key]:
        for secret in filter(None, (old, new)):
            if name := serving.annotation(secret, serving.SERVICE_NAME):
                yield SERVICES, ObjectKey(meta.namespace(secret), name)
            elif meta.key(secret) == SIGNING_KEY:
                self._known = None
                for resource in (SERVICES, *injection.ANNOTATIONS):
                    for obj in self.client.list(resource):
                        yield from _if_asking(resource, None, obj)

    async def reconcile(self, key: Key) -> None:
        resource, where = key
        obj = self.client.find(resource, where)
        if obj is None or not _asks(resource, obj):
            return
        authority = self._known = self._known or await self._authority()
        if resource == SERVICES:
            await self._serve(obj, authority)
        elif (wanted := injection.injected(resource, obj, authority.pem, self.context.environment.root_ca)) != obj:
            await self.client.update(resource, wanted)

    async def _authority(self) -> KeyPair:
        if self.client.find(NAMESPACES, ObjectKey("", NAMESPACE)) is None:
            await self.client.create(NAMESPACES, {"metadata": {"name": NAMESPACE}})
        authority = KeyPair.of_secret(self.client.find(SECRETS, SIGNING_KEY))
        if authority is None:
            authority = KeyPair.authority(f"openshift-service-serving-signer@{int(time.time())}", AUTHORITY_DAYS)
            await self._put(SECRETS, SIGNING_KEY, {"type": "kubernetes.io/tls", "data": authority.secret_data()})
        await self._put(CONFIG_MAPS, SIGNING_BUNDLE, {"data": {"ca-bundle.crt": authority.pem}})
        return authority

    async def _put(self, resource: Resource, key: ObjectKey, fields: Object) -> None:
        existing = self.client.find(resource, key)
        if existing is None:
            await self.client.create(resource, {"metadata": key._asdict()} | fields)
        elif existing | fields != existing:
            await self.client.update(resource, existing | fields)

    async def _serve(self, service: Object, authority: KeyPair) -> None:
        key = ObjectKey(meta.namespace(service), serving.annotation(service, serving.SECRET_NAME))
        secret = self.client.find(SECRETS, key)
        is_ours = secret is not None and serving.annotation(secret, serving.SERVICE_UID) == meta.uid(service)
        if secret and serving.is_signed(secret, service, authority):
            if is_ours:
                await self._maintain(secret, service, authority)
            return
        if serving.failures(service) >= serving.MAX_FAILURES:
            return
        if secret and not is_ours:
            await self._fail(service, f"secret {key} does not have corresponding service UID {meta.uid(service)}")
            return
        try:
            await (self.client.update if secret else self.client.create)(
                SECRETS, serving.new_secret(service, authority)
            )
        except Conflict:
            raise
        except StatusError as error:
            await self._fail(service, str(error))
            return
        cleared = serving.both(serving.ERROR, None) | serving.both(serving.ERROR_COUNT, None)
        await self._annotate(service, serving.both(serving.SIGNED_BY, authority.name) | cleared)

    async def _maintain(self, secret: Object, service: Object, authority: KeyPair) -> None:
        if serving.needs_renewal(secret, service):
            fresh = serving.new_secret(service, authority)
            others = [owner for owner in meta.owners(secret) if owner["uid"] != meta.uid(service)]
            annotations = meta.annotations(secret) | meta.annotations(fresh)
            kept = meta.with_metadata(secret, annotations=annotations, ownerReferences=[*others, *meta.owners(fresh)])
            await self.client.update(SECRETS, kept | {"data": fresh["data"]})
        elif len(secret["data"]) > 2:
            await self.client.update(SECRETS, secret | {"data": {k: secret["data"][k] for k in ("tls.crt", "tls.key")}})

    async def _fail(self, service: Object, why: str) -> None:
        """This change brings the Service back, so the tries are soon used up, as upstream's are."""
        count = serving.both(serving.ERROR_COUNT, str(serving.failures(service) + 1))
        await self._annotate(service, serving.both(serving.ERROR, why) | count)

    async def _annotate(self, service: Object, annotations: dict[str, str | None]) -> None:
        await self.client.patch(SERVICES, meta.key(service), {"metadata": {"annotations": annotations}})


def _asks(resource: Resource, obj: Object) -> bool:
    if resource == SERVICES:
        return bool(serving.annotation(obj, serving.SECRET_NAME))
    return injection.is_wanted(resource, obj)


def _if_asking(resource: Resource, old: Object | None, new: Object | None) -> list[Key]:
    return [(resource, meta.key(new))] if new and _asks(resource, new) else []
