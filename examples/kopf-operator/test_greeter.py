"""The operator as its chart deploys it: under its own service account, with its webhook."""

import socket
import subprocess

import pytest

import fakecp

OPERATOR = "system:serviceaccount:greeter:greeter"


@pytest.fixture
def cluster(fake_cluster):
    with socket.create_server(("127.0.0.1", 0)) as free:
        values = f"--set=address=127.0.0.1,port={free.getsockname()[1]}"
    install = ["helm", "install", "greeter", "chart", "--namespace=greeter", "--create-namespace", "--wait", values]
    subprocess.run([*install, f"--kubeconfig={fake_cluster.kubeconfig}"], check=True)
    return fake_cluster


def greet(cluster, text, name="hello"):
    cluster.apply(
        {"apiVersion": "example.com/v1", "kind": "Greeting", "metadata": {"name": name}, "spec": {"text": text}}
    )
    cluster.wait_for(f"configmap/default.{name}", lambda found: found["data"]["text"] == text, namespace="greeter")


def test_a_greeting_is_published_and_withdrawn_with_just_the_rights_in_the_chart(cluster):
    greet(cluster, "Hello")
    cluster.wait_for("greeting/hello", "Published")
    with pytest.raises(fakecp.ClusterError, match="please do not shout"):
        greet(cluster, "HELLO")

    cluster.delete("greeting/hello")
    cluster.wait_until_gone("greeting/hello")
    assert "default.hello" not in cluster.kubectl("get", "configmaps", "--namespace=greeter")

    review = cluster.rbac("greeter/greeter")
    assert (review["denied"], review["unused"]) == ([], [])


def test_it_gets_over_errors_lost_answers_and_a_compaction(cluster):
    errors = cluster.faults.add(user=OPERATOR, resource="configmaps", status=500, times=2)
    lost = cluster.faults.add(user=OPERATOR, resource="configmaps", drop="after", times=1)
    greet(cluster, "Hello")
    assert (errors.hits, lost.hits) == (2, 1)

    cluster.faults.compact()
    greet(cluster, "Hello again", name="again")
