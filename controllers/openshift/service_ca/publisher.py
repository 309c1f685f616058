from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import CONFIG_MAPS
from fakecp.controllers.core.namespace_defaults import InEveryNamespace
from fakecp.controllers.openshift.service_ca import BETA, PUBLISHED


class ServiceCAPublisher(InEveryNamespace):
    """It only asks for the bundle. The service CA fills it in."""

    resource, name = CONFIG_MAPS, PUBLISHED

    def mended(self, obj: Object) -> Object:
        return meta.with_metadata(obj, annotations=meta.annotations(obj) | {f"{BETA}inject-cabundle": "true"})
