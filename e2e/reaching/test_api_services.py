"""APIServices. A test that takes `either` runs against the real server too, so what it expects is upstream's."""

import base64
import json
import ssl
import sys

import pytest
from kubernetes import client

import fakecp
from e2e import manifests
from e2e.reaching import backends
from e2e.reaching.backends import Backend
from e2e.reaching.test_ports import ask
from e2e.users import refused
from fakecp.auth.credentials import Credentials
from tools.reference import free_port

GROUP = "wardle.example.com"
NAME, BASE = f"apiservice/v1.{GROUP}", f"/apis/{GROUP}/v1"
HOME = "kube-public"
AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
FLUNDERS = {"name": "flunders", "singularName": "flunder", "namespaced": True, "kind": "Flunder", "verbs": ["list"]}
RESOURCES = [FLUNDERS | {"shortNames": ["fl"]}, FLUNDERS | {"name": "flunders/status", "verbs": ["get"]}]
OWN = Credentials.generate()


def api_service(port=443, group=GROUP, version="v1", **spec):
    spec = {
        "group": group,
        "version": version,
        "groupPriorityMinimum": 17_950,
        "versionPriority": 10,
        "service": {"namespace": HOME, "name": "wardle", "port": port},
        "caBundle": base64.b64encode(OWN.authority.encode()).decode(),
    } | spec
    head = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService"}
    return head | {"metadata": {"name": f"{version}.{group}"}, "spec": spec}


def service(**spec):
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "wardle", "namespace": HOME}, "spec": spec}


def deployed(cluster):
    """A Service with a pod that runs nothing."""
    pod = manifests.pod("wardle")
    pod["metadata"] |= {"namespace": HOME, "labels": {"app": "wardle"}}
    cluster.apply([pod, service(selector={"app": "wardle"}, ports=[{"port": 443}])])


def verdict(cluster, reason, name=NAME):
    found = cluster.wait_for(name, lambda api: api["status"]["conditions"][0]["reason"] == reason, timeout=60)
    return tuple(found["status"]["conditions"][0][part] for part in ("status", "message"))


def described(cluster, freshness):
    """The real server's discovery follows a moment later."""

    def versions():
        groups = ask(cluster, "GET", "/apis", headers={"Accept": AGGREGATED}).json()["items"]
        return next((each["versions"] for each in groups if each["metadata"]["name"] == GROUP), [{}])

    cluster.wait_for(NAME, lambda _: versions()[0]["freshness"] == freshness, timeout=90)
    return versions()


@pytest.fixture
def tls(tmp_path):
    (tmp_path / "tls.pem").write_text(OWN.serving_pem([f"wardle.{HOME}.svc"]))
    return backends.serving(tmp_path / "tls.pem")


@pytest.fixture
def wardle(tls):
    with Backend(tls=tls) as server:
        listed = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": f"{GROUP}/v1", "resources": RESOURCES}
        server.serve_json(BASE, listed)
        server.pages |= dict.fromkeys(("/apis", "/openapi/v2", "/openapi/v3"), (404, {}, b""))
        yield server


@pytest.fixture(params=["ours", "real"])
def either(request):
    if request.param == "ours":
        yield request.getfixturevalue("fake_cluster")
        return
    with fakecp.Cluster.connect(request.getfixturevalue("reference_server").kubeconfig) as cluster:
        yield cluster
        cluster.delete(NAME)
        cluster.delete("service/wardle", namespace=HOME)


def register(cluster, server, **spec):
    cluster.apply([service(type="ExternalName", externalName="127.0.0.1"), api_service(server.server_port, **spec)])


def test_requests_are_forwarded_with_the_user_and_without_the_credentials(either, wardle):
    register(either, wardle)
    assert verdict(either, "Passed") == ("True", "all checks passed")
    (version,) = described(either, "Current")
    kind = {"responseKind": {"group": "", "version": "", "kind": "Flunder"}}
    assert version["resources"] == [
        {"resource": "flunders", "scope": "Namespaced", "singularResource": "flunder", "shortNames": ["fl"]}
        | {"verbs": ["list"], "subresources": [{"subresource": "status", "verbs": ["get"]} | kind]}
        | kind
    ]
    assert [group["name"] for group in either.request("GET", "/apis")["groups"][:3]] == [
        "apiregistration.k8s.io",
        GROUP,
        "apps",
    ]
    assert either.request("GET", f"/apis/{GROUP}")["preferredVersion"]["version"] == "v1"
    assert either.request("GET", BASE)["resources"] == RESOURCES

    acting = {"User": "ada", "Uid": "7", "Group": "system:masters", "Extra-example.com%2Fteam": "blue"}
    headers = {f"Impersonate-{name}": value for name, value in acting.items()} | {"X-Remote-Group": "forged"}
    path = f"{BASE}/namespaces/default/flunders"
    seen = ask(either, "POST", f"{path}?a=1", body=b"any", headers=headers).json()
    assert (seen["method"], seen["target"], seen["body"]) == ("POST", f"{path}?a=1", "any")
    told = {n: v for n, v in seen["headers"].items() if n.startswith(("x-remote", "imperso", "autho", "x-forwarded"))}
    assert told == {
        "x-remote-user": ["ada"],
        "x-remote-uid": ["7"],
        "x-remote-group": ["system:masters", "system:authenticated"],
        "x-remote-extra-example.com%2fteam": ["blue"],
        "x-forwarded-for": ["127.0.0.1"],
        "x-forwarded-host": told["x-forwarded-host"],
        "x-forwarded-proto": ["https"],
        "x-forwarded-uri": [path],
    }
    assert ask(either, "GET", path, headers={"Impersonate-User": "nobody"}).status == 403
    assert all(each["headers"]["x-remote-user"] != ["nobody"] for each in wardle.seen)


def test_a_server_that_fails_its_check_is_unavailable_until_it_recovers(either, wardle):
    healthy, wardle.pages[BASE] = wardle.pages[BASE], (500, {}, b"")
    register(either, wardle)
    url = f"https://127.0.0.1:{wardle.server_port}{BASE}"
    problem = f"failing or missing response from {url}: bad status from {url}: 500"
    assert verdict(either, "FailedDiscoveryCheck") == ("False", problem)
    assert described(either, "Stale") == [{"version": "v1", "freshness": "Stale"}]
    answer = ask(either, "GET", f"{BASE}/flunders")
    assert (answer.status, answer.data) == (503, b"service unavailable\n")
    wardle.pages[BASE] = healthy
    assert verdict(either, "Passed")[0] == "True"


def test_the_condition_says_what_the_service_lacks(either):
    named = f'service/wardle in "{HOME}"'
    either.apply(api_service())
    assert verdict(either, "ServiceNotFound") == ("False", f"{named} is not present")
    either.apply(service(ports=[{"name": "tls", "port": 8443}]))
    assert verdict(either, "ServicePortError") == ("False", f"{named} is not listening on port 443")
    either.apply(api_service(8443))
    assert verdict(either, "EndpointsNotFound") == ("False", f"cannot find endpointslices for {named}")
    metadata = {"name": "wardle", "namespace": HOME, "labels": {"kubernetes.io/service-name": "wardle"}}
    either.apply(
        {"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "metadata": metadata, "addressType": "IPv4"}
    )
    lack = f'endpointslices for {named} have no addresses with port name "tls"'
    assert verdict(either, "MissingEndpoints") == ("False", lack)
    either.delete("endpointslice/wardle", namespace=HOME)


def test_the_servers_certificate_is_checked_for_requests_but_not_for_availability(either, wardle):
    register(either, wardle, caBundle=base64.b64encode(Credentials.generate().authority.encode()).decode())
    verdict(either, "Passed")
    either.wait_for(NAME, lambda _: ask(either, "GET", BASE).data != b"service unavailable\n")
    with refused(503, "error trying to reach service: tls: failed to verify certificate: x509: certificate signed by"):
        either.request("GET", BASE)


def test_the_server_can_check_who_calls_it(fake_cluster, wardle, tls):
    published = fake_cluster.get("configmap/extension-apiserver-authentication", namespace="kube-system")["data"]
    tls.load_verify_locations(cadata=published["requestheader-client-ca-file"])
    tls.verify_mode = ssl.CERT_REQUIRED
    deployed(fake_cluster)
    fake_cluster.apply(api_service())
    fake_cluster.ports.map(selector="app=wardle", to=wardle.server_port)
    client.CustomObjectsApi(fake_cluster.api_client).list_cluster_custom_object(GROUP, "v1", "flunders")
    assert [wardle.seen[-1]["client"]] == json.loads(published["requestheader-allowed-names"])
    assert [(each.verb, each.code) for each in fake_cluster.requests.list(resource="flunders")] == [("list", 200)]


def test_its_openapi_is_listed_and_forwarded(fake_cluster, wardle):
    entry = {"serverRelativeURL": f"/openapi/v3{BASE}?hash=1"}
    wardle.serve_json("/openapi/v3", {"paths": {BASE[1:]: entry, "api/v1": entry}})
    register(fake_cluster, wardle)
    index = fake_cluster.request("GET", "/openapi/v3")["paths"]
    assert (index[BASE[1:]], index["api/v1"] == entry) == (entry, False)
    assert fake_cluster.request("GET", entry["serverRelativeURL"])["target"] == entry["serverRelativeURL"]


@pytest.mark.needs("kubectl")
def test_without_a_process_the_options_are_named_and_it_can_be_skipped(fake_cluster):
    deployed(fake_cluster)
    options = f"--map-service {HOME}/wardle=PORT, or skip it with --skip-service {HOME}/wardle"
    with pytest.raises(fakecp.ClusterError, match=f"Warning: .*{options}"):
        fake_cluster.kubectl("create", "--warnings-as-errors", "-f-", stdin=json.dumps(api_service()))
    assert verdict(fake_cluster, "FailedDiscoveryCheck")[1].endswith(options)
    with refused(503, options):
        fake_cluster.request("GET", f"{BASE}/flunders")
    assert described(fake_cluster, "Stale") == [{"version": "v1", "freshness": "Stale"}]
    fake_cluster.ports.skip("service/wardle", namespace=HOME)
    assert verdict(fake_cluster, "Skipped")[0] == "True"
    assert GROUP not in str(fake_cluster.request("GET", "/apis"))


def test_an_external_name_of_another_machine_is_not_dialled(fake_cluster):
    fake_cluster.apply([service(type="ExternalName", externalName="wardle.invalid"), api_service()])
    assert verdict(fake_cluster, "FailedDiscoveryCheck")[1].startswith("fakecp runs no process")


def test_the_built_in_metrics_stand_in_for_a_metrics_server_without_a_process(fake_cluster):
    deployed(fake_cluster)
    fake_cluster.apply(api_service(group="metrics.k8s.io", version="v1beta1"))
    assert verdict(fake_cluster, "BuiltIn", "apiservice/v1beta1.metrics.k8s.io")[0] == "True"
    assert fake_cluster.request("GET", "/apis/metrics.k8s.io/v1beta1/nodes")["items"]
    fake_cluster.delete("service/wardle", namespace=HOME)
    with refused(503, "service unavailable"):
        fake_cluster.request("GET", "/apis/metrics.k8s.io/v1beta1/nodes")


def test_a_watch_streams_until_its_client_hangs_up(fake_cluster, wardle):
    register(fake_cluster, wardle)
    watch = ask(fake_cluster, "GET", f"{BASE}/flunders?watch=true", preload_content=False)
    assert next(watch.stream()) == b"first\n"
    watch.close()
    assert wardle.hung_up.wait(30)


def test_a_skipped_service_is_used_once_a_program_runs_behind_it(tls, tmp_path):
    port, audit = free_port(), tmp_path / "audit"
    container = {"name": "app", "image": "wardle", "args": [str(port), str(tmp_path / "tls.pem")]}
    pod = manifests.pod("wardle", containers=[container])
    pod["metadata"] |= {"namespace": HOME, "labels": {"app": "wardle"}}
    programs = {"wardle": f"{sys.executable} {backends.__file__}"}
    with fakecp.Cluster(programs=programs, arguments=["--skip-service=*", f"--audit-log-path={audit}"]) as cluster:
        cluster.apply([service(selector={"app": "wardle"}, ports=[{"port": 443, "targetPort": port}]), api_service()])
        verdict(cluster, "Skipped")
        cluster.apply(pod)
        verdict(cluster, "Passed")
        assert cluster.request("GET", f"{BASE}/flunders")["headers"]["x-remote-user"] == ["admin"]
    assert f"{BASE}/flunders" in audit.read_text()
