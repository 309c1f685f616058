"""What each kind of object looks like with the authority's certificate in it."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import CONFIG_MAPS, CRDS, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS, Resource
from fakecp.controllers.openshift.service_ca import ALPHA, BETA, COMPONENT, DESCRIPTION, PUBLISHED
from fakecp.openshift import API_SERVICES, certificates

INJECT, OLD_INJECT = f"{BETA}inject-cabundle", f"{ALPHA}inject-cabundle"
LEGACY = f"{ALPHA}inject-vulnerable-legacy-cabundle"
ANNOTATIONS = {
    CONFIG_MAPS: (INJECT, OLD_INJECT),
    API_SERVICES: (INJECT, OLD_INJECT),
    CRDS: (INJECT,),
    MUTATING_WEBHOOKS: (INJECT,),
    VALIDATING_WEBHOOKS: (INJECT,),
}
ABOUT_BUNDLE = (
    "Configmap is added/updated with a data item containing the CA signing bundle that can be used to verify "
    "service-serving certificates"
)


def is_wanted(resource: Resource, obj: Object) -> bool:
    return _is_legacy(obj) or any(meta.annotations(obj).get(k, "").lower() == "true" for k in ANNOTATIONS[resource])


def injected(resource: Resource, original: Object, bundle: str, root_ca: str) -> Object:
    obj, encoded = meta.clone(original), certificates.encoded(bundle)
    if resource == CONFIG_MAPS:
        # Every other key is dropped.
        obj["data"] = {"service-ca.crt": f"{bundle}{root_ca}\n" if _is_legacy(obj) else bundle}
        if obj != original and not meta.annotations(obj).get(COMPONENT):
            obj["metadata"]["annotations"] |= {COMPONENT: "service-ca", DESCRIPTION: ABOUT_BUNDLE}
    elif resource == API_SERVICES:
        obj["spec"]["caBundle"] = encoded
    elif resource == CRDS:
        if meta.dig(obj, "spec", "conversion", "strategy") == "Webhook":
            obj["spec"]["conversion"]["webhook"]["clientConfig"]["caBundle"] = encoded
    else:
        for webhook in obj.get("webhooks", ()):
            webhook["clientConfig"]["caBundle"] = encoded
    return obj


def _is_legacy(obj: Object) -> bool:
    asked = meta.annotations(obj)
    is_only_request = asked.get(LEGACY, "").lower() == "true" and asked.keys().isdisjoint({INJECT, OLD_INJECT})
    return is_only_request and obj["kind"] == CONFIG_MAPS.kind and meta.name(obj) == PUBLISHED
