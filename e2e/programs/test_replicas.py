"""Programs that want the same port."""

import socket
import urllib.request

import pytest

import fakecp
from e2e.programs.scripts import PROGRAMS, SERVE, events, free_port, log, says, start, status

pytestmark = [pytest.mark.needs("bwrap"), pytest.mark.fake_cluster(nodes=1, programs=PROGRAMS)]


@pytest.fixture
def port():
    return free_port()


def serve(cluster, name, port, before=""):
    listening = {"ports": [{"containerPort": port}], "readinessProbe": {"httpGet": {"port": port}}}
    start(cluster, f"{before}\n{SERVE} {port}", name=name, **listening)


def who_answers(port):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}") as answer:
        return answer.read().decode()


@pytest.mark.needs("kubectl")
def test_the_second_gets_a_network_of_its_own_and_reaches_the_api_server(fake_cluster, port):
    serve(fake_cluster, "first", port)
    serve(fake_cluster, "second", port, "kubectl auth whoami; KUBECONFIG= kubectl auth whoami")
    for name in ("first", "second"):
        fake_cluster.wait_for(f"pod/{name}", "Ready")
    assert log(fake_cluster, "second").count("system:serviceaccount:default:default") == 2
    assert (who_answers(port), status(fake_cluster, "second")["restartCount"]) == ("first", 0)
    assert events(fake_cluster, "PrivateNetwork")[0].endswith(f"because port {port} is held by pod default/first")


def test_a_proxy_leads_to_each_replica(fake_cluster, port):
    for name in ("first", "second"):
        serve(fake_cluster, name, port)
        fake_cluster.wait_for(f"pod/{name}", "Ready")
        assert fake_cluster.request("GET", f"/api/v1/namespaces/default/pods/{name}:{port}/proxy/") == name


def test_the_probe_of_the_second_does_not_ask_the_first(fake_cluster, port):
    serve(fake_cluster, "first", port)
    fake_cluster.wait_for("pod/first", "Ready")
    start(fake_cluster, "", name="second", readinessProbe={"tcpSocket": {"port": port}, "periodSeconds": 1})
    fake_cluster.wait_for("pod/second", lambda _: events(fake_cluster, "Unhealthy"))
    assert events(fake_cluster, "Unhealthy")[0].endswith(f":{port}: connect: connection refused")


def test_a_successor_takes_over_the_machines_port(fake_cluster, port):
    for name in ("first", "second"):
        serve(fake_cluster, name, port)
        fake_cluster.wait_for(f"pod/{name}", "Ready")
        assert who_answers(port) == name
        fake_cluster.reset()


def test_private_keeps_even_the_first_off_the_machines_network(port):
    private = fakecp.Cluster(nodes=1, programs=PROGRAMS, arguments=["--program-network=private"])
    with private as cluster, socket.create_server(("127.0.0.1", port)):
        serve(cluster, "op", port)
        cluster.wait_for("pod/op", "Ready")


def test_shared_refuses_the_second(port):
    with fakecp.Cluster(nodes=1, programs=PROGRAMS, arguments=["--program-network=shared"]) as cluster:
        serve(cluster, "first", port)
        serve(cluster, "second", port)
        says(cluster, f"port {port} is held by pod default/first, and --program-network=shared keeps", "second")
