"""Routes and restricted endpoints."""

import pytest

from e2e import manifests
from e2e.openshift.schemas import loosen
from e2e.users import refused

ROUTES = "/apis/route.openshift.io/v1/namespaces/default/routes"
MERGE = "application/merge-patch+json"


def route(name="web", annotations=None, **spec):
    metadata = {"name": name, "annotations": annotations or {}}
    return {
        "apiVersion": "route.openshift.io/v1",
        "kind": "Route",
        "metadata": metadata,
        "spec": {"to": {"name": "s"}} | spec,
    }


def admission(cluster, name, namespace="default"):
    cluster.settle()
    (ingress,) = cluster.request("GET", f"{ROUTES.replace('default', namespace)}/{name}")["status"]["ingress"]
    return ingress["host"], ingress["conditions"][0]["status"], ingress["conditions"][0].get("reason")


def test_a_route_is_defaulted_given_a_host_and_admitted(fake_cluster):
    made = fake_cluster.request("POST", ROUTES, route("a.b", tls={}))
    host = "a-b-default.router.default.svc.cluster.local"
    backend = {"kind": "Service", "name": "s", "weight": 100}
    assert made["spec"] == {"host": host, "to": backend, "tls": {"termination": "edge"}, "wildcardPolicy": "None"}
    assert made["metadata"]["annotations"] == {"openshift.io/host.generated": "true"}
    assert admission(fake_cluster, "a.b") == (host, "True", None)
    with_subdomain = fake_cluster.request("POST", ROUTES, route("sub", subdomain="x", tls={"termination": "Reencrypt"}))
    assert ("host" in with_subdomain["spec"], with_subdomain["spec"]["tls"]) == (False, {"termination": "reencrypt"})


def test_the_older_route_holds_a_host_until_it_goes(fake_cluster):
    fake_cluster.apply([manifests.namespace("other"), route("old", host="a.test")])
    fake_cluster.apply([route("by-path", host="a.test", path="/x"), route("again", host="a.test")])
    assert admission(fake_cluster, "by-path")[1] == "True"
    assert admission(fake_cluster, "again")[1:] == ("False", "HostAlreadyClaimed")
    fake_cluster.apply(route("foreign", host="a.test", path="/y"), namespace="other")
    assert admission(fake_cluster, "foreign", "other")[1] == "False"
    fake_cluster.request("DELETE", ROUTES)
    assert admission(fake_cluster, "foreign", "other")[1] == "True"


PASS = {"termination": "passthrough"}


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ({"host": "A_b"}, "host must conform to DNS 952 subdomain conventions"),
        ({"host": "a" * 64 + ".test"}, "must be no more than 63 characters"),
        ({"subdomain": "A"}, 'spec.subdomain: Invalid value: "A"'),
        ({"wildcardPolicy": "All"}, "spec.wildcardPolicy: Unsupported value"),
        ({"wildcardPolicy": "Subdomain"}, "host name not specified for wildcard policy"),
        ({"path": "x"}, "path must begin with /"),
        ({"path": "/x", "tls": PASS}, "passthrough termination does not support paths"),
        ({"path": "/a b"}, "cannot contain # or spaces"),
        ({"to": {}}, "spec.to.name: Required value"),
        ({"to": {"name": "s", "kind": "Pod"}}, "must reference a Service"),
        ({"alternateBackends": [{"name": "s", "weight": 257}]}, "weight must be an integer between 0 and 256"),
        ({"alternateBackends": [{"name": "s"}] * 4}, "cannot specify more than 3 alternate backends"),
        ({"port": {"targetPort": 0}}, "spec.port.targetPort: Required value"),
        ({"tls": {"termination": "none"}}, "spec.tls.termination: Unsupported value"),
        (
            {"tls": PASS | {"key": "secret"}},
            '"redacted key data": passthrough termination does not support certificates',
        ),
        (
            {"tls": {"termination": "edge", "destinationCACertificate": "x"}},
            "does not support destination certificates",
        ),
        (
            {"tls": {"certificate": "x", "externalCertificate": {"name": "s"}}},
            "cannot specify both tls.certificate and",
        ),
        ({"tls": PASS | {"insecureEdgeTerminationPolicy": "Allow"}}, "acceptable values are None, Redirect, or empty"),
    ],
)
def test_a_bad_route_is_invalid(fake_cluster, spec, text):
    loosen(fake_cluster, "/apis/route.openshift.io/v1/routes")
    with refused(422, text):
        fake_cluster.request("POST", ROUTES, route(**spec))


def test_a_long_label_needs_an_annotation_and_the_wildcard_policy_is_fixed(fake_cluster):
    lenient = {"route.openshift.io/allow-non-dns-compliant-host": "true"}
    fake_cluster.request("POST", ROUTES, route(annotations=lenient, host="a" * 64 + ".test"))
    with refused(422, "spec.wildcardPolicy", "field is immutable"):
        fake_cluster.request("PATCH", f"{ROUTES}/web", {"spec": {"wildcardPolicy": "Subdomain"}}, content_type=MERGE)


def test_hosts_and_certificates_need_rights_on_custom_host(log_in, grant):
    def patch(**spec):
        return dev.request("PATCH", f"{ROUTES}/web", {"spec": spec}, MERGE)["spec"]

    dev = log_in("dev")
    grant("dev", "route.openshift.io", ["routes"], ["create", "patch"])
    with refused(422, "spec.host: Forbidden: you do not have permission to set the host field of the route"):
        dev.request("POST", ROUTES, route(host="a.test"))
    with refused(422, "spec.tls: Forbidden: you do not have permission to set certificate fields on the route"):
        dev.request("POST", ROUTES, route(tls={"key": "k"}))
    dev.request("POST", ROUTES, route(tls={}))
    with refused(422, 'spec.tls.key: Invalid value: "redacted key data": you do not have permission'):
        patch(tls={"key": "k"})

    grant("dev", "route.openshift.io", ["routes/custom-host"], ["create"])
    assert patch(tls={"key": "k"})["tls"]["key"] == "k"
    for name in ("host", "subdomain"):
        with refused(422, f"spec.{name}: Invalid value", f"permission to set the {name} field"):
            patch(**{name: "b"})
    grant("dev", "route.openshift.io", ["routes/custom-host"], ["update"])
    assert "host" not in patch(host=None)


ENDPOINTS = "/api/v1/namespaces/default/endpoints"
SLICES = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices"


def endpoints(state, ip, port=80):
    return {"metadata": {"name": "e"}, "subsets": [{state: [{"ip": ip}], "ports": [{"port": port}]}]}


def endpoint_slice(ip, port=80):
    unready = [{"addresses": [ip], "conditions": {"ready": False}}]
    return {"metadata": {"name": "e"}, "addressType": "IPv4", "endpoints": unready, "ports": [{"port": port}]}


@pytest.mark.parametrize(
    ("path", "body", "text"),
    [
        (ENDPOINTS, endpoints("addresses", "10.128.0.5"), "endpoint address 10.128.0.5 is not allowed"),
        (ENDPOINTS, endpoints("notReadyAddresses", "10.96.0.9"), "endpoint address 10.96.0.9 is not allowed"),
        (ENDPOINTS, endpoints("addresses", "192.0.2.1", 22623), "endpoint port TCP:22623 is not allowed"),
        (SLICES, endpoint_slice("10.128.0.5"), "endpoint address 10.128.0.5 is not allowed"),
        (SLICES, endpoint_slice("192.0.2.1", 22624), "endpoint port TCP:22624 is not allowed"),
    ],
)
def test_restricted_endpoints_need_a_right_of_their_own(fake_cluster, log_in, grant, path, body, text):
    dev, group, plural = log_in("dev"), "" if path == ENDPOINTS else "discovery.k8s.io", path.rpartition("/")[2]
    grant("dev", group, [plural], ["create", "patch", "delete"])
    with refused(403, text):
        dev.request("POST", path, body)
    fake_cluster.request("POST", path, body)
    dev.request("PATCH", f"{path}/e", {"metadata": {"labels": {"a": "b"}}}, MERGE)
    dev.request("DELETE", f"{path}/e")
    grant("dev", group, [f"{plural}/restricted"], ["create"])
    assert dev.request("POST", path, body)["metadata"]["name"] == "e"
