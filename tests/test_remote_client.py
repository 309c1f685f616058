"""The HTTP Client, against a scripted server and against fakecp."""

import asyncio
import http.server
import json
import subprocess
import sys
import threading

import pytest
from kubernetes import watch
from kubernetes.client import AppsV1Api, CoreV1Api

import fakecp
from e2e import manifests
from fakecp.api import meta
from fakecp.api.errors import BadRequest, Conflict, StatusError
from fakecp.api.resources import CONFIG_MAPS
from fakecp.client.client import RemoteClient
from fakecp.client.transport import ATTEMPTS, Transport
from fakecp.controllers.runtime import hosting
from fakecp.sdk.controller import Controller

OK = (200, {}, {"ok": True})
AT_ONCE = {"Retry-After": "0"}


@pytest.fixture
def scripted(tmp_path):
    """A transport, the answers that its server will give in turn, and the paths that it was asked for."""
    answers, asked = [], []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            code, headers, body = answers.pop(0) if answers else (403, {}, {})
            self.send_response(code)
            for name, value in (headers | {"Content-Type": "application/json"}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode() + b"\n")

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.do_GET()

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        config = {
            "current-context": "c",
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        yield Transport(tmp_path / "kubeconfig"), answers, asked
        server.shutdown()


@pytest.mark.parametrize("failure", [(429, AT_ONCE, {}), (500, {}, {}), (503, AT_ONCE, {})])
def test_overload_and_server_errors_are_retried(scripted, failure):
    transport, answers, _ = scripted
    answers += [failure, OK]
    assert transport.request("GET", "/x") == {"ok": True}


@pytest.mark.parametrize(
    "refusal", [(429, AT_ONCE, {"details": {"causes": [{"reason": "DisruptionBudget"}]}}), (429, {}, {}), (409, {}, {})]
)
def test_a_budgets_refusal_and_client_errors_are_not_retried(scripted, refusal):
    transport, answers, asked = scripted
    answers += [refusal, OK]
    with pytest.raises(StatusError) as raised:
        transport.request("GET", "/x")
    assert (raised.value.code, len(asked)) == (refusal[0], 1)


@pytest.mark.parametrize(("body", "tries"), [({}, 1), ({"deleteOptions": {"preconditions": {"uid": "a"}}}, 2)])
def test_a_post_whose_outcome_is_unknown_is_repeated_only_if_that_is_harmless(scripted, body, tries):
    transport, answers, asked = scripted
    answers += [(500, {}, {}), (404, {}, {})]
    with pytest.raises(StatusError):
        transport.request("POST", "/x", body=body)
    assert len(asked) == tries


def test_an_error_that_follows_a_conflict_is_reported(fake_cluster):
    errors = [Conflict("taken"), BadRequest("first"), BadRequest("first"), BadRequest("second")]

    class Failing(Controller):
        async def reconcile(self, key):
            raise errors.pop(0)

    async def failures():
        with hosting.manager_for(fake_cluster.kubeconfig) as manager:
            worker = manager.host("failing", Failing, manager.client)
            while errors:
                worker.enqueue("key")
                await manager.settle(30)
            return [failure.message for failure in manager.failures]

    assert asyncio.run(failures()) == ["first", "second"]


def test_retries_end(scripted):
    transport, answers, asked = scripted
    answers += [(503, AT_ONCE, {"message": "busy"})] * 10
    with pytest.raises(StatusError, match="busy"):
        transport.request("GET", "/x")
    assert len(asked) == ATTEMPTS


def test_an_expired_watch_lists_again_and_reports_the_difference(scripted):
    def listing(revision, name):
        item = {"metadata": {"namespace": "n", "name": name, "uid": name, "resourceVersion": revision}}
        return 200, {}, {"kind": "ConfigMapList", "apiVersion": "v1", "metadata": item["metadata"], "items": [item]}

    async def changes():
        heard, client = asyncio.Queue(), RemoteClient(transport)
        client.watch(CONFIG_MAPS, lambda old, new: heard.put_nowait((old and meta.name(old), new and meta.name(new))))
        try:
            return [await asyncio.wait_for(heard.get(), 30) for _ in range(3)]
        finally:
            client.close()

    transport, answers, _ = scripted
    answers += [listing("1", "a"), (200, {}, {"type": "ERROR", "object": {"code": 410}}), listing("9", "b")]
    assert asyncio.run(changes()) == [(None, "a"), ("a", None), (None, "b")]


def test_cached_reads_see_the_clients_own_writes_at_once(fake_cluster):
    async def sightings():
        with hosting.manager_for(fake_cluster.kubeconfig) as manager:
            client, key = manager.client, meta.ObjectKey("default", "a")
            seen = [client.find(CONFIG_MAPS, key)]
            await client.create(CONFIG_MAPS, {"metadata": key._asdict(), "data": {"k": "1"}})
            seen.append(client.find(CONFIG_MAPS, key)["data"])
            await client.patch(CONFIG_MAPS, key, {"data": {"k": "2"}})
            seen.append(client.find(CONFIG_MAPS, key)["data"])
            await client.delete(CONFIG_MAPS, key)
            return [*seen, client.find(CONFIG_MAPS, key)]

    assert asyncio.run(sightings()) == [None, {"k": "1"}, {"k": "2"}, None]


def test_controllers_in_another_process_run_a_deployment():
    with fakecp.Cluster(preset="kubernetes", controllers="kubelet") as cluster:
        options = [f"--kubeconfig={cluster.kubeconfig}", "--controllers=*,-kubelet"]
        with subprocess.Popen([sys.executable, "-m", "fakecp", "controllers", *options]) as controllers:
            try:
                cluster.apply(manifests.deployment("web", replicas=5))
                deployments = AppsV1Api(cluster.api_client).list_namespaced_deployment
                events = watch.Watch().stream(deployments, "default", timeout_seconds=120)
                assert any(event["object"].status.available_replicas == 5 for event in events)
                assert len(CoreV1Api(cluster.api_client).list_namespaced_pod("default").items) == 5
            finally:
                controllers.terminate()
        assert controllers.returncode == 0
