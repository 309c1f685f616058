"""Pull secrets and Ingress to Route."""

import base64
import json

import pytest

from e2e import manifests

pytestmark = pytest.mark.fake_cluster(preset="openshift")
ACCOUNT = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "a"}}


def test_an_account_gets_a_pull_secret_with_its_token_and_gets_it_back(fake_cluster):
    def listed():
        fake_cluster.settle()
        return [each["name"] for each in fake_cluster.get("sa/a")["imagePullSecrets"]]

    def owner_of_token(name):
        logins = json.loads(base64.b64decode(fake_cluster.get(f"secret/{name}")["data"][".dockercfg"]))
        token = base64.b64decode(logins["image-registry.openshift-image-registry.svc:5000"]["auth"]).decode()
        review = {"spec": {"token": token.removeprefix("<token>:")}}
        return fake_cluster.request("POST", "/apis/authentication.k8s.io/v1/tokenreviews", review)["status"]["user"]

    fake_cluster.apply(ACCOUNT)
    (name,) = listed()
    assert name.startswith("a-dockercfg-")
    fake_cluster.request(
        "PUT", "/api/v1/namespaces/default/serviceaccounts/a", ACCOUNT | {"imagePullSecrets": [{"name": "own"}]}
    )
    assert listed() == ["own", name]
    fake_cluster.delete(f"secret/{name}")
    assert owner_of_token(name)["username"] == "system:serviceaccount:default:a"
    (pod,) = fake_cluster.apply(manifests.pod("p", serviceAccountName="a"))
    assert pod["spec"]["imagePullSecrets"] == [{"name": "own"}, {"name": name}]
    fake_cluster.delete("sa/a")
    assert name not in [each["metadata"]["name"] for each in fake_cluster.list("secrets")]


def ingress(*paths, annotations=None, **spec):
    backend = {"service": {"name": "web", "port": {"number": 80}}}
    listed = [{"path": path, "pathType": kind, "backend": backend} for path, kind in paths]
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "Ingress",
        "metadata": {"name": "shop", "annotations": annotations or {}},
        "spec": {"rules": [{"host": "shop.test", "http": {"paths": listed}}]} | spec,
    }


SERVICE = {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {"name": "web"},
    "spec": {"ports": [{"name": "http", "port": 80}]},
}


def routes(cluster):
    return {route["spec"]["path"]: route["spec"] for route in cluster.list("routes")}


def test_an_ingress_becomes_routes(fake_cluster):
    fake_cluster.apply(ingress(("/a", "Prefix"), ("/b", "Exact")))
    assert routes(fake_cluster) == {}
    (event,) = (each for each in fake_cluster.list("events") if each["reason"] == "IncompleteIngressToRouteRules")
    assert event["message"].endswith(
        'Backend service "web" not found at index 0, path index 0; '
        "Unsupported exact path type in rule at index 0, path index 1"
    )
    fake_cluster.apply(SERVICE)
    to = {"kind": "Service", "name": "web", "weight": 100}
    expected = {"host": "shop.test", "path": "/a", "to": to, "port": {"targetPort": "http"}, "wildcardPolicy": "None"}
    assert routes(fake_cluster) == {"/a": expected}
    (address,) = fake_cluster.get("ingress.networking.k8s.io/shop")["status"]["loadBalancer"]["ingress"]
    assert address["hostname"].startswith("router-default.")
    fake_cluster.apply(ingress(("/c", "Prefix"), ingressClassName="openshift-default"))
    assert list(routes(fake_cluster)) == ["/c"]
    fake_cluster.delete("ingress.networking.k8s.io/shop")
    assert routes(fake_cluster) == {}


def test_a_route_follows_the_tls_settings_of_its_ingress(fake_cluster):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tls"}, "type": "kubernetes.io/tls"}
    tls = [{"hosts": ["shop.test"], "secretName": "tls"}]
    fake_cluster.apply([SERVICE, ingress(("/", "Prefix"), tls=tls)])
    assert routes(fake_cluster) == {}
    fake_cluster.apply(secret | {"stringData": {"tls.crt": "c", "tls.key": "k"}})
    expected = {"termination": "edge", "certificate": "c", "key": "k", "insecureEdgeTerminationPolicy": "Redirect"}
    assert routes(fake_cluster)["/"]["tls"] == expected
    asked = {"termination": "reencrypt", "destination-ca-certificate-secret": "tls"}
    fake_cluster.apply(
        ingress(("/", "Prefix"), tls=tls, annotations={f"route.openshift.io/{k}": v for k, v in asked.items()})
    )
    assert routes(fake_cluster)["/"]["tls"] == expected | {"termination": "reencrypt", "destinationCACertificate": "c"}


def test_an_ingress_of_another_class_is_left_alone(fake_cluster):
    fake_cluster.apply([SERVICE, ingress(("/", "Prefix"), ingressClassName="nginx")])
    assert routes(fake_cluster) == {}
