"""Who gets to see what, and where secrets must not end up."""

import asyncio
import base64
import json
import re
import ssl
import urllib.error
import urllib.request

import pytest
from kubernetes.client import ApiException, CoreV1Api

import fakecp
from e2e import manifests
from fakecp.cluster import lifecycle
from fakecp.cluster.config import Config
from fakecp.control import application

PUBLIC = {"/healthz", "/livez", "/readyz", "/version"}
RESOURCES = ["/api/v1/secrets", "/api/v1/namespaces/default/pods/a/log", "/apis/apps/v1/watch/deployments"]


@pytest.fixture(scope="module")
def routes():
    """Taken from the application, so that a new route cannot be forgotten."""

    async def of_the_application():
        async with lifecycle.running(Config()) as cluster:
            return list(application.of(cluster.plane).routes)

    found = asyncio.run(of_the_application())
    return [
        (method, re.sub("{.*?}", "1", route.path))
        for route in found
        for method in getattr(route, "methods", {"GET"}) - {"HEAD"}
    ]


def ask(cluster, method, path, token=None):
    entry = json.loads(cluster.kubeconfig.read_text())["clusters"][0]["cluster"]
    tls = ssl.create_default_context(cadata=base64.b64decode(entry["certificate-authority-data"]).decode())
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(entry["server"] + path, headers=headers, method=method)
    try:
        with urllib.request.urlopen(request, context=tls) as answer:
            return answer.status, answer.read()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, b""


def test_without_a_credential_only_upstreams_public_routes_and_the_empty_page_answer(fake_cluster, routes):
    answers = {(m, path): ask(fake_cluster, m, path) for m, path in [*routes, *(("GET", path) for path in RESOURCES)]}
    served = {path: body for (_, path), (code, body) in answers.items() if code not in (401, 403)}
    assert served.keys() - PUBLIC <= {"/fakecp/page"}
    assert not any(b"worker-0" in body for body in served.values())


def test_a_wrong_token_opens_nothing(fake_cluster, routes):
    assert {ask(fake_cluster, method, path, "wrong")[0] for method, path in routes} == {401}


@pytest.mark.needs("kubectl")
def test_the_control_api_needs_a_cluster_admin(fake_cluster, routes):
    fake_cluster.kubectl("create", "clusterrolebinding", "a", "--clusterrole=admin", "--serviceaccount=default:default")
    token = fake_cluster.kubectl("create", "token", "default").strip()
    controls = [(method, path) for method, path in routes if path.startswith("/fakecp/v1/")]
    # Any account may follow the clock: a descheduler has to, under its own.
    controls.remove(("GET", "/fakecp/v1/clock/watch"))
    assert len(controls) > 20
    assert {ask(fake_cluster, method, path, token)[0] for method, path in controls} == {403}


def test_binding_beyond_loopback_takes_a_flag(refusal):
    assert refusal("--host=0.0.0.0").endswith("add --allow-remote if you mean that")


def test_tokens_and_secrets_stay_out_of_logs_and_reports(start, tmp_path):
    server, password = start(), "correct-horse-battery"
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"key": password}}
    from_secret = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "a", "key": "key"}}}
    encoded, spoil = base64.b64encode(password.encode()).decode(), {"op": "add", "path": "/type", "value": 1}
    with fakecp.Cluster.connect(server.kubeconfig) as cluster:
        cluster.apply([secret, manifests.pod("a", containers=[manifests.container() | {"env": [from_secret]}])])
        accounts_token = json.loads(cluster.kubeconfig_as("default/default").read_text())["users"][0]["user"]["token"]
        # The real server's refusal of this patch quotes the whole object.
        with pytest.raises(ApiException, match=encoded):
            CoreV1Api(cluster.api_client).patch_namespaced_secret("a", "default", [spoil])
        assert [request.code for request in cluster.requests.writes()] == [422]
        cluster.report(tmp_path / "report.html")
        told = [cluster.diagnose(), cluster.why("pod/a"), cluster.request("GET", "/fakecp/v1/requests")]
    everything = f"{told} {server.log.read_text()} {(tmp_path / 'report.html').read_text()}"
    admins_token = json.loads(server.kubeconfig.read_text())["users"][0]["user"]["token"]
    hidden = (password, encoded, admins_token, accounts_token)
    assert [text for text in hidden if text in everything] == []


@pytest.mark.parametrize("extra", [b"\0", b"\1"])
def test_a_token_whose_signature_has_a_byte_too_many_opens_nothing(fake_cluster, extra):
    token = json.loads(fake_cluster.kubeconfig_as("default/default").read_text())["users"][0]["user"]["token"]
    signed, _, encoded = token.rpartition(".")
    signature = base64.urlsafe_b64decode(encoded + "==")
    longer = base64.urlsafe_b64encode(signature[:32] + extra + signature[32:]).decode().rstrip("=")
    assert [ask(fake_cluster, "GET", "/api", each)[0] for each in (token, f"{signed}.{longer}")] == [200, 401]
