"""Tell whoever registers a webhook or an APIService that no process will answer for it."""

from collections.abc import Iterable, Iterator

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import DEPLOYMENTS, SECRETS, SERVICES
from fakecp.registry.reaching import destinations
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Reply, Request, Single
from fakecp.registry.stored import Stored
from fakecp.sdk.protocols import Reader


class NamesServices(Stored):
    def services(self, obj: Object) -> Iterable[Object]:
        return filter(None, (hook["clientConfig"].get("service") for hook in obj.get("webhooks", ())))

    async def create(self, request: Request) -> Reply:
        return self._warned(request, await super().create(request))

    async def update(self, request: Request) -> Reply:
        return self._warned(request, await super().update(request))

    async def patch(self, request: Request) -> Reply:
        return self._warned(request, await super().patch(request))

    def _warned(self, request: Request, reply: Reply) -> Reply:
        for service in self.services(reply.object) if isinstance(reply, Single) and not request.subresource else ():
            key = ObjectKey(service["namespace"], service["name"])
            if self.backend.destinations.lacks_process(key, service["port"]):
                request.warnings.append(destinations.advice(key))
            request.warnings += _lacking_secrets(StoreReader(self.backend.store), key)
        return reply


def _lacking_secrets(reader: Reader, key: ObjectKey) -> Iterator[str]:
    """A server's certificate often comes from a Job or an operator, and without it `helm --wait` only times out."""
    service = reader.find(SERVICES, key) or {}
    selector = meta.dig(service, "spec", "selector")
    for deployment in reader.list(DEPLOYMENTS, key.namespace) if selector else ():
        template = deployment["spec"]["template"]
        if not selector.items() <= meta.labels(template).items():
            continue
        for source in filter(None, (volume.get("secret") for volume in template["spec"].get("volumes", ()))):
            secret = ObjectKey(key.namespace, source["secretName"])
            if not (source.get("optional") or reader.find(SECRETS, secret) or secret.name in _served_by_ca(service)):
                waits = f"the pods of deployment {meta.key(deployment)} wait for secret {secret}"
                yield f"{waits}: in fakecp only a --program can make it, so create it yourself if none does"


def _served_by_ca(service: Object) -> list[str]:
    """The Secret that OpenShift's service CA is about to make."""
    return [value for name, value in meta.annotations(service).items() if name.endswith("/serving-cert-secret-name")]
