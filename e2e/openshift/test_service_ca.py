"""The service CA and the trusted CA bundle."""

import base64
import ssl

import pytest

from e2e import manifests

BETA = "service.beta.openshift.io/"
INJECT = {f"{BETA}inject-cabundle": "true"}


def service(**spec):
    metadata = {"name": "hook", "annotations": {f"{BETA}serving-cert-secret-name": "hook-tls"}}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 443}]} | spec}


def config_map(name, data=None, **metadata):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name} | metadata, "data": data or {}}


@pytest.fixture
def verifies(fake_cluster, tmp_path):
    """Whether a client with the injected bundle shakes hands with a server that has the Service's Secret."""
    fake_cluster.apply(config_map("bundle", annotations=INJECT))

    def handshake(host):
        data = fake_cluster.get("secret/hook-tls")["data"]
        (tmp_path / "pem").write_bytes(base64.b64decode(data["tls.key"]) + base64.b64decode(data["tls.crt"]))
        serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        serving.load_cert_chain(tmp_path / "pem")
        trusting = ssl.create_default_context(cadata=fake_cluster.get("configmap/bundle")["data"]["service-ca.crt"])
        trusting.verify_flags |= ssl.VERIFY_X509_STRICT
        up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
        client, server = trusting.wrap_bio(down, up, server_hostname=host), serving.wrap_bio(up, down, server_side=True)
        for end in (client, server):
            with pytest.raises(ssl.SSLWantReadError):
                end.do_handshake()
        try:
            client.do_handshake()
        except ssl.SSLCertVerificationError:
            return False
        return True

    return handshake


def test_nothing_is_made_until_somebody_asks(fake_cluster):
    assert fake_cluster.list("secrets", namespace=None) == []
    assert [each["metadata"]["name"] for each in fake_cluster.list("configmaps")] == ["kube-root-ca.crt"]


@pytest.mark.parametrize("headless", [False, True])
def test_a_client_with_the_bundle_trusts_the_service_by_its_names(fake_cluster, verifies, headless):
    fake_cluster.apply(service(clusterIP="None") if headless else service())
    assert verifies("hook.default.svc")
    assert verifies("hook.default.svc.cluster.local")
    assert verifies("pod-0.hook.default.svc") == headless
    assert not verifies("other.default.svc")
    signer = fake_cluster.get("service/hook")["metadata"]["annotations"][f"{BETA}serving-cert-signed-by"]
    assert signer.startswith("openshift-service-serving-signer@")
    fake_cluster.delete("service/hook")
    assert fake_cluster.list("secrets") == []


@pytest.mark.parametrize(
    "disturb",
    [
        lambda cluster: cluster.delete("secret/hook-tls"),
        lambda cluster: cluster.delete("secret/signing-key", namespace="openshift-service-ca"),
        lambda cluster: cluster.patch("secret/hook-tls", {"data": {"tls.crt": "YQ==", "more": "YQ=="}}),
        lambda cluster: cluster.patch("secret/hook-tls", {"metadata": {"annotations": {f"{BETA}expiry": "soon"}}}),
    ],
)
def test_a_disturbed_certificate_is_replaced(fake_cluster, verifies, disturb):
    fake_cluster.apply(service())
    before = fake_cluster.get("secret/hook-tls")["data"]
    disturb(fake_cluster)
    after = fake_cluster.get("secret/hook-tls")["data"]
    assert after.keys() == before.keys()
    assert after["tls.key"] != before["tls.key"]
    assert verifies("hook.default.svc")


def test_somebody_elses_secret_is_left_alone_and_the_service_says_so(fake_cluster):
    fake_cluster.apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "hook-tls"}, "data": {"a": "YQ=="}})
    fake_cluster.apply(service())
    metadata = fake_cluster.get("service/hook")["metadata"]
    expected = f"secret default/hook-tls does not have corresponding service UID {metadata['uid']}"
    assert metadata["annotations"][f"{BETA}serving-cert-generation-error"] == expected
    assert metadata["annotations"][f"{BETA}serving-cert-generation-error-num"] == "10"
    assert fake_cluster.get("secret/hook-tls")["data"] == {"a": "YQ=="}


def test_each_kind_gets_the_bundle(fake_cluster):
    target = {"namespace": "default", "name": "hook"}
    hook = {"name": "a.b.test", "clientConfig": {"service": target}, "sideEffects": "None"}
    hooks = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "metadata": {"name": "h", "annotations": INJECT},
        "webhooks": [hook | {"admissionReviewVersions": ["v1"]}],
    }
    conversion = {"clientConfig": {"service": target}, "conversionReviewVersions": ["v1"]}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    crd = {"group": "b.test", "scope": "Cluster", "names": {"plural": "as", "kind": "A"}, "versions": [version]}
    api = {"group": "c.test", "version": "v1", "service": target, "groupPriorityMinimum": 1, "versionPriority": 1}
    fake_cluster.apply(
        [
            config_map("bundle", {"mine": "lost"}, annotations=INJECT),
            hooks | {"kind": "MutatingWebhookConfiguration"},
            hooks | {"kind": "ValidatingWebhookConfiguration"},
            {
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {"name": "as.b.test", "annotations": INJECT},
                "spec": crd | {"conversion": {"strategy": "Webhook", "webhook": conversion}},
            },
            {
                "apiVersion": "apiregistration.k8s.io/v1",
                "kind": "APIService",
                "metadata": {"name": "v1.c.test", "annotations": INJECT},
                "spec": api,
            },
        ]
    )
    bundle = fake_cluster.get("configmap/signing-cabundle", namespace="openshift-service-ca")["data"]["ca-bundle.crt"]
    assert fake_cluster.get("configmap/bundle")["data"] == {"service-ca.crt": bundle}
    for holder in (
        fake_cluster.get("mutatingwebhookconfiguration/h")["webhooks"][0]["clientConfig"],
        fake_cluster.get("validatingwebhookconfiguration/h")["webhooks"][0]["clientConfig"],
        fake_cluster.get("crd/as.b.test")["spec"]["conversion"]["webhook"]["clientConfig"],
        fake_cluster.get("apiservice/v1.c.test")["spec"],
    ):
        assert base64.b64decode(holder["caBundle"]).decode() == bundle


@pytest.mark.fake_cluster(preset="openshift")
def test_every_namespace_has_the_bundle(fake_cluster):
    fake_cluster.apply(manifests.namespace("shop"))
    published = fake_cluster.get("configmap/openshift-service-ca.crt", namespace="shop")["data"]
    assert published == fake_cluster.get("configmap/openshift-service-ca.crt")["data"]
    assert published["service-ca.crt"].startswith("-----BEGIN CERTIFICATE-----")


def test_the_trusted_bundle_has_the_public_authorities_and_those_of_the_proxy(fake_cluster):
    def trusted():
        return ssl.create_default_context(cadata=bundle().encode("ascii", "ignore").decode()).cert_store_stats()["x509"]

    def bundle():
        return fake_cluster.get("configmap/trust")["data"]["ca-bundle.crt"]

    fake_cluster.apply(
        config_map("trust", {"mine": "kept"}, labels={"config.openshift.io/inject-trusted-cabundle": "true"})
    )
    public, own = trusted(), fake_cluster.get("configmap/kube-root-ca.crt")["data"]["ca.crt"]
    assert public > 50
    fake_cluster.patch("proxy/cluster", {"spec": {"trustedCA": {"name": "own"}}})
    fake_cluster.apply(manifests.namespace("openshift-config"))
    fake_cluster.apply(config_map("own", {"ca-bundle.crt": own}), namespace="openshift-config")
    assert bundle().startswith(own)
    assert trusted() == public + 1
    assert fake_cluster.get("configmap/trust")["data"]["mine"] == "kept"
