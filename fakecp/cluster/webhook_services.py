"""Wire up where pods and Services lead, for webhooks, APIServices and the clients that reach into a pod."""

import functools
from collections.abc import Callable

from fakecp.api import meta, users
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import SERVICES
from fakecp.calls.webhooks import Address
from fakecp.cluster import local_programs
from fakecp.cluster.config import Config
from fakecp.controllers.runtime.manager import Manager
from fakecp.registry.handler import Backend
from fakecp.registry.reaching.api_services import API_SERVICES, ApiServices
from fakecp.sdk.protocols import Reader

AVAILABILITY = "apiservice-availability"


def wire(config: Config, backend: Backend, manager: Manager, client_pem: Callable[[], str]) -> None:
    leads = backend.destinations
    leads.configure(config.webhook_services, config.skip_services)
    if config.programs:
        leads.of_program = lambda pod, port: local_programs.address_of_pod(manager, meta.key(pod), port)
    backend.webhooks.resolvers += [leads.of_service, functools.partial(_external, manager.client)]
    backend.webhooks.is_skipped = leads.is_skipped
    backend.api_services.client_pem = client_pem
    manager.client.watch(API_SERVICES, functools.partial(_host_availability, backend.api_services, manager))


def _external(reader: Reader, key: ObjectKey, port: int) -> Address | None:
    if (service := reader.find(SERVICES, key)) is None:
        raise ValueError(f"service {quote(key.name)} not found")
    return (service["spec"]["externalName"], port) if service["spec"]["type"] == "ExternalName" else None


def _host_availability(apis: ApiServices, manager: Manager, old: Object | None, new: Object | None) -> None:
    """Most clusters never have an APIService with a server, so its controller starts with the first."""
    if new and "service" in new["spec"] and all(worker.name != AVAILABILITY for worker in manager.workers):
        from fakecp.cluster.api_service_availability import Availability

        client = manager.client.acting_as(users.API_SERVER, "kube-apiserver")
        manager.host(AVAILABILITY, functools.partial(Availability, apis), client)
