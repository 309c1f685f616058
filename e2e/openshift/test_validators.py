"""The validators of OpenShift's custom resources."""

from pathlib import Path

import pytest

from e2e.openshift.schemas import loosen
from e2e.users import refused

rules_of_2021 = pytest.mark.fake_cluster(preset="sno", config=Path(__file__).with_name("rules_of_2021.yaml"))
CONFIG, OPERATOR = "/apis/config.openshift.io/v1", "/apis/operator.openshift.io/v1"
DNS, API_SERVER, OAUTH = f"{OPERATOR}/dnses/default", f"{CONFIG}/apiservers/cluster", f"{CONFIG}/oauths/cluster"
NETWORK, GATE, NODE = (f"{CONFIG}/{plural}/cluster" for plural in ("networks", "featuregates", "nodes"))
MANAGER = f"{OPERATOR}/kubecontrollermanagers/cluster"
PREVIEW, CUSTOM = {"featureSet": "TechPreviewNoUpgrade"}, {"featureSet": "CustomNoUpgrade"}
HTTP2 = "ECDHE-RSA-AES128-GCM-SHA256"


def change(cluster, path, spec):
    return cluster.request("PATCH", path, {"spec": spec}, content_type="application/merge-patch+json")["spec"]


def tolerating(**toleration):
    return {"nodePlacement": {"tolerations": [toleration]}}


def resolving(**config):
    return {"upstreamResolvers": {"transportConfig": config}}


def profile(kind, **members):
    return {"tlsSecurityProfile": {"type": kind} | members}


def custom(version, *ciphers):
    return profile("Custom", custom={"minTLSVersion": version, "ciphers": ciphers})


def serving(name):
    return {"servingCerts": {"namedCertificates": [{"names": [name]}]}}


def server(name, **config):
    return {"name": name, "forwardPlugin": {"transportConfig": config}}


T = "spec.nodePlacement.tolerations[0]"
REFUSALS = [
    (DNS, {"nodePlacement": {"nodeSelector": {"a b": "c"}}}, 'spec.nodePlacement.nodeSelector: Invalid value: "a b"'),
    (DNS, tolerating(key="a b"), f'{T}.key: Invalid value: "a b": name part must consist of'),
    (DNS, tolerating(operator="Equal"), "operator must be Exists when `key` is empty"),
    (DNS, tolerating(key="a", tolerationSeconds=1), "effect must be 'NoExecute' when `tolerationSeconds` is set"),
    (DNS, tolerating(key="a", value="b c"), f'{T}.operator: Invalid value: "b c": a valid label must be'),
    (DNS, tolerating(key="a", operator="Exists", value="b"), "value must be empty when `operator` is 'Exists'"),
    (DNS, tolerating(key="a", operator="In"), f'{T}.operator: Unsupported value: "In"'),
    (DNS, tolerating(key="a", effect="Never"), f'{T}.effect: Unsupported value: "Never"'),
    (DNS, resolving(tls={"serverName": "a"}), "TLS must not be configured when using an empty or cleartext transport"),
    (DNS, resolving(transport="TLS"), "tls.serverName: Required value: transportConfig requires a serverName"),
    (DNS, resolving(transport="TLS", tls={"serverName": "a"}), 'upstreams[0].type: Invalid value: "SystemResolvConf"'),
    (
        API_SERVER,
        {"additionalCORSAllowedOrigins": ["("]},
        "regular expression: error parsing regexp: missing closing )",
    ),
    (API_SERVER, profile(None, old={}), "one of the profiles is set but 'type' field is empty"),
    (API_SERVER, profile("Old"), "old: Required value: type set to Old, but the corresponding field is unset"),
    (API_SERVER, custom("VersionTLS12", "BOGUS"), "no supported cipher suite found"),
    (API_SERVER, custom("VersionTLS12", "AES128-SHA"), "is missing an HTTP/2-required AES_128_GCM_SHA256 cipher"),
    (API_SERVER, serving("https://api-int.fakecp.test:6443"), "may not match internal loadbalancer"),
    (API_SERVER, serving("https://api-int.*"), "spec.servingCerts[0].names[0]: Invalid value"),
    (OAUTH, {"tokenConfig": {"accessTokenInactivityTimeout": "0s"}}, "acceptable token timeout value is 300 seconds"),
    (OAUTH, {"tokenConfig": {"accessTokenMaxAgeSeconds": -1}}, "must be a positive integer or 0"),
    (
        OAUTH,
        {"identityProviders": [{"name": "a"}] * 2},
        'identityProviders[1].name: Invalid value: "a": must have a unique',
    ),
    (
        NETWORK,
        {"serviceNodePortRange": "30001-40000"},
        "30001-40000 does not completely cover the previous range 30000-32767",
    ),
    (NETWORK, {"serviceNodePortRange": "9-1"}, "failed to parse the new port range"),
    (
        NODE,
        {"workerLatencyProfile": "LowUpdateSlowReaction"},
        'latency profile from "" to "LowUpdateSlowReaction" as extreme',
    ),
]


REFUSALS_OF_2021 = [
    (API_SERVER, profile("Modern", modern={}), 'supported values: "Old", "Intermediate", "Custom"'),
    (API_SERVER, custom("VersionTLS13", HTTP2), 'minTLSVersion: Unsupported value: "VersionTLS13"'),
    (GATE, {"featureSet": "OKD"}, 'values: "", "CustomNoUpgrade", "IPv6DualStackNoUpgrade", "LatencySensitive"'),
]


@pytest.mark.parametrize(
    ("path", "spec", "text"), [*REFUSALS, *(pytest.param(*each, marks=rules_of_2021) for each in REFUSALS_OF_2021)]
)
def test_a_bad_change_is_invalid(fake_cluster, path, spec, text):
    with refused(422, text):
        change(fake_cluster, path, spec)


@pytest.mark.parametrize(
    ("path", "spec", "text"),
    [
        (DNS, resolving(transport="QUIC"), "unknown transport"),
        (API_SERVER, profile("New"), "unknown type, valid values are: [Old Intermediate Modern Custom]"),
        (API_SERVER, custom("SSL3", HTTP2), 'unknown tls version "SSL3"'),
    ],
)
def test_what_the_crd_would_refuse_first_is_invalid_too(fake_cluster, path, spec, text):
    loosen(fake_cluster, path)
    with refused(422, text):
        change(fake_cluster, path, spec)


@pytest.mark.parametrize(
    ("path", "first", "second", "text"),
    [
        (GATE, PREVIEW, {"featureSet": ""}, "TechPreviewNoUpgrade may not be changed"),
        (GATE, CUSTOM, {"featureSet": None}, "featureSet cannot be removed"),
        pytest.param(GATE, PREVIEW, {"featureSet": ""}, "tech preview features may not be", marks=rules_of_2021),
        pytest.param(GATE, CUSTOM, {"featureSet": None}, "custom feature gates may not be", marks=rules_of_2021),
        (
            MANAGER,
            {"useMoreSecureServiceCA": True},
            {"useMoreSecureServiceCA": None},
            "service-ca.crt cannot be disabled",
        ),
        (
            NETWORK,
            {"serviceNodePortRange": "20000-40000"},
            {"serviceNodePortRange": None},
            "previous range 20000-40000",
        ),
        (
            DNS,
            {"servers": [server("a", transport="TLS")]},
            {"servers": [server("a", tls={})]},
            "servers[0].forwardPlugin",
        ),
    ],
)
def test_some_changes_are_judged_by_what_was_there(fake_cluster, path, first, second, text):
    change(fake_cluster, path, first)
    with refused(422, text):
        change(fake_cluster, path, second)


@pytest.mark.parametrize(
    ("path", "spec"),
    [
        (DNS, tolerating(operator="Exists")),
        (API_SERVER, profile("Custom", custom={"minTLSVersion": "VersionTLS12", "ciphers": [HTTP2, "BOGUS"]})),
        (OAUTH, {"tokenConfig": {"accessTokenInactivityTimeout": "5m"}}),
        (API_SERVER, profile("Modern", modern={})),
        (GATE, {"featureSet": "DevPreviewNoUpgrade"}),
        pytest.param(GATE, {"featureSet": "LatencySensitive"}, marks=rules_of_2021),
    ],
)
def test_a_good_change_is_stored(fake_cluster, path, spec):
    assert spec.items() <= change(fake_cluster, path, spec).items()


def test_the_latency_profile_moves_by_way_of_the_medium_one(fake_cluster):
    for name in ("MediumUpdateAverageReaction", "LowUpdateSlowReaction"):
        change(fake_cluster, NODE, {"workerLatencyProfile": name})
    with refused(422, 'from "LowUpdateSlowReaction" to "Default"'):
        change(fake_cluster, NODE, {"workerLatencyProfile": "Default"})


def test_current_rules_refuse_okd_and_the_old_sets(fake_cluster):
    with refused(422, "OKD featureset is not supported on OpenShift clusters"):
        change(fake_cluster, GATE, {"featureSet": "OKD"})
    with refused(422, 'Unsupported value: "LatencySensitive"'):
        change(fake_cluster, GATE, {"featureSet": "LatencySensitive"})


def named(api_version, kind, name):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": {}}


@pytest.mark.parametrize("kind", ["APIServer", "OAuth", "Network", "FeatureGate", "Node"])
def test_a_singleton_has_one_name(fake_cluster, kind):
    with refused(422, 'metadata.name: Invalid value: "other": must be cluster'):
        fake_cluster.apply(named("config.openshift.io/v1", kind, "other"))


def test_a_request_count_is_named_after_a_resource(fake_cluster):
    fake_cluster.apply(named("apiserver.openshift.io/v1", "APIRequestCount", "pods.v1"))
    with refused(422, "apirequestcount pods: name must be of the form 'resource.version.group'"):
        fake_cluster.apply(named("apiserver.openshift.io/v1", "APIRequestCount", "pods"))


POLICY = named("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy", "a")
MIRROR_SETS = [named("config.openshift.io/v1", f"Image{by}MirrorSet", "a") for by in ("Digest", "Tag")]


def test_all_kinds_of_image_mirrors_may_exist_together(fake_cluster):
    assert len(fake_cluster.apply([POLICY, *MIRROR_SETS])) == 3


@pytest.mark.fake_cluster(arguments=["--enable-admission-plugins=config.openshift.io/ValidateImageMirrorKinds"])
def test_mixing_image_mirrors_can_be_forbidden(fake_cluster):
    fake_cluster.apply(MIRROR_SETS)
    with refused(422, "can't create ImageContentSourcePolicy when ImageDigestMirrorSet resources exist"):
        fake_cluster.apply(POLICY)


def test_the_storage_singleton_stays_and_configuration_may_go(fake_cluster):
    with refused(403, "deleting required storages.operator.openshift.io resource, named cluster, is not allowed"):
        fake_cluster.request("DELETE", f"{OPERATOR}/storages/cluster")
    assert fake_cluster.request("DELETE", NETWORK)["status"] == "Success"


@pytest.mark.fake_cluster(preset="openshift")
@pytest.mark.parametrize("path", [NETWORK, f"{CONFIG}/clusterversions/version"])
def test_the_openshift_preset_keeps_its_configuration(fake_cluster, path):
    with refused(403, "deleting required"):
        fake_cluster.request("DELETE", path)
