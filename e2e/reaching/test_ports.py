"""port-forward, and the proxies of pods and Services."""

import concurrent.futures
import contextlib
import re
import subprocess
import sys

import httpx
import kr8s
import pytest
import websocket
from kubernetes import client, stream

import fakecp
from e2e import manifests
from e2e.reaching import backends
from e2e.users import refused
from tools.reference import free_port

PODS, SERVICES = "/api/v1/namespaces/default/pods", "/api/v1/namespaces/default/services"


@contextlib.contextmanager
def forwarding(cluster, target, port):
    command = ["kubectl", f"--kubeconfig={cluster.kubeconfig}", "port-forward", "--address=127.0.0.1", target]
    with subprocess.Popen([*command, f":{port}"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield "http://" + re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())[0], process
        finally:
            process.kill()


def fetch(url):
    with httpx.Client(trust_env=False, verify=False, timeout=60) as local:
        return local.get(url).content


def ask(cluster, method, path, **how):
    settings = cluster.api_client.configuration
    headers = {"Authorization": next(iter(settings.auth_settings().values()))["value"]} | how.pop("headers", {})
    return cluster.api_client.rest_client.pool_manager.urlopen(
        method, settings.host + path, headers=headers, redirect=False, **how
    )


@pytest.mark.needs("kubectl")
def test_kubectl_forwards_many_connections_at_once(web, backend, either_protocol):
    web.ports.map("service/web", to=backend.server_port)
    with forwarding(web, "service/web", 80) as (url, _), concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: fetch(f"{url}/large") == backends.LARGE, range(4))) == [True] * 4


@pytest.mark.needs("kubectl")
def test_a_port_that_was_not_mapped_is_not_dialled(web, backend, either_protocol):
    web.ports.map("pod/web", port=8080, to=backend.server_port)
    with forwarding(web, "pod/web", backend.server_port) as (url, process):
        with pytest.raises(httpx.TransportError):
            fetch(url)
        assert (
            f"nothing behind port {backend.server_port} of pod default/web: use cluster.ports.map"
            in process.stderr.read()
        )
    assert backend.seen == []


def test_the_python_clients_forward(web, backend):
    web.ports.map(image="nginx", to=backend.server_port)
    connect = client.CoreV1Api(web.api_client).connect_get_namespaced_pod_portforward
    forward = stream.portforward(connect, "web", "default", ports="8080,9090")
    for port in (9090, 8080):
        forward.socket(port).setblocking(True)
        forward.socket(port).sendall(b"GET /%d HTTP/1.0\r\n\r\n" % port)
        answer = b""
        while not answer.endswith(b'"body": ""}'):
            answer += forward.socket(port).recv(4096) or pytest.fail(answer.decode())
        assert b'"target": "/%d"' % port in answer
    forward.close()
    (pod,) = kr8s.api(kubeconfig=str(web.kubeconfig)).get("pods", "web")
    with pod.portforward(8080, local_port=None) as port:
        assert fetch(f"http://127.0.0.1:{port}/large") == backends.LARGE


@pytest.mark.parametrize("mapped", [{"reference": "svc/web"}, {"selector": "app=web", "port": 8080}], ids=str)
def test_each_way_to_name_a_port_leads_there(web, backend, mapped):
    web.ports.map(**mapped, to=backend.server_port)
    for name in (f"{PODS}/web", f"{PODS}/http:web:8080", f"{SERVICES}/web:80", f"{SERVICES}/web:http"):
        assert web.request("GET", f"{name}/proxy/a%2Fb/c/?limit=x&a=1")["target"] == "/a%2Fb/c/?limit=x&a=1"


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
def test_a_request_is_passed_on_without_its_credentials(web, backend, method):
    web.ports.map("pod/web", to=backend.server_port)
    headers = {"X-Own": "1", "X-Remote-User": "root", "Impersonate-User": "a", "Impersonate-Group": "system:masters"}
    seen = ask(web, method, f"{PODS}/web/proxy/x", body=b"text", headers=headers).json()
    assert (seen["method"], seen["body"], seen["headers"]["x-own"]) == (method, "text", ["1"])
    assert seen["headers"]["x-forwarded-uri"] == [f"{PODS}/web/proxy/x"]
    assert not seen["headers"].keys() & {"authorization", "x-remote-user", "impersonate-user", "impersonate-group"}


def test_redirects_and_links_lead_through_the_proxy(web, backend):
    web.ports.map("pod/web", to=backend.server_port)
    page = '<a href="{0}/next">, <img alt="" src=\'{0}/i\'>, <a href="near">, <a href="//example.com/far">'
    backend.pages["/page"] = 200, {"Content-Type": "text/html"}, page.format("").encode()
    backend.pages["/old"] = 302, {"Location": "/page"}, b""
    base = f"{PODS}/web/proxy"
    assert web.request("GET", f"{base}/page") == page.format(base)
    moves = [ask(web, "GET", path) for path in (f"{base}/old", base)]
    assert [(each.status, each.headers["Location"]) for each in moves] == [(302, f"{base}/page"), (301, f"{base}/")]
    assert [each.code for each in web.requests.list(resource="pods/proxy")] == [302, 301]


def test_a_web_socket_passes_the_proxy_and_so_does_its_refusal(web, backend):
    web.ports.map("pod/web", to=backend.server_port)
    backend.pages["/closed"] = 403, {}, b"closed"
    settings = web.api_client.configuration

    def open_socket(path):
        url = f"wss{settings.host.removeprefix('https')}{PODS}/web/proxy/{path}"
        header = {"Authorization": next(iter(settings.auth_settings().values()))["value"]}
        return websocket.create_connection(url, 30, header=header, sslopt={"ca_certs": settings.ssl_ca_cert})

    with contextlib.closing(open_socket("chat")) as socket:
        assert socket.recv() == "hello"
    with pytest.raises(websocket.WebSocketBadStatusException, match=r"403.*closed"):
        open_socket("closed")


def test_the_newest_mapping_counts_and_a_reset_clears_them(web, backend):
    web.ports.map("pod/web", to=backend.server_port)
    web.ports.map("pod/web", to=(closed := free_port()))
    with refused(503, f"error trying to reach service: dial tcp 127.0.0.1:{closed}: connect: connection refused"):
        web.request("GET", f"{PODS}/web/proxy/")
    web.reset()
    web.apply(manifests.pod("web"))
    with refused(503, "fakecp has nothing behind port 80 of pod default/web"):
        web.request("GET", f"{PODS}/web/proxy/")


@pytest.mark.parametrize(
    ("mapping", "complaint"),
    [
        ({"to": 80}, "name either"),
        ({"reference": "pod/a", "to": 0}, "1 to 65535"),
        ({"selector": "=", "to": 1}, "found"),
    ],
)
def test_a_mapping_that_cannot_be_read_is_refused(fake_cluster, mapping, complaint):
    with refused(400, complaint):
        fake_cluster.ports.map(**mapping)


def test_a_program_is_reached_at_the_ports_that_its_pod_declares(backend):
    port = free_port()
    container = {"name": "app", "image": "echo", "args": [str(port)], "ports": [{"containerPort": port}]}
    with fakecp.Cluster(programs={"echo": f"{sys.executable} {backends.__file__}"}) as cluster:
        cluster.apply(manifests.pod("web", containers=[container | {"readinessProbe": {"tcpSocket": {"port": port}}}]))
        cluster.wait_for("pod/web", "Ready")
        assert cluster.request("GET", f"{PODS}/web/proxy/x")["target"] == "/x"
        with refused(503, "fakecp has nothing behind port"):
            cluster.request("GET", f"{PODS}/web:{backend.server_port}/proxy/")
    assert backend.seen == []
