"""Pods whose program is a shell script."""

import socket
import sys
from pathlib import Path

from e2e import manifests

PROGRAMS = {"op": "sh -c"}
ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
SERVE = f"exec {sys.executable} {Path(__file__).with_name('serving_program.py')}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def start(cluster, script, volumes=(), *, name="op", pod=None, **container):
    """The process stays when the script is through."""
    each = {"name": "op", "image": "op", "args": [f"{script}\nexec sleep 1000".replace("$", "$$")]} | container
    obj = manifests.pod(name, containers=[each], volumes=list(volumes), **(pod or {}))
    obj["metadata"]["labels"] = {"app": "op"}
    cluster.apply(obj)


def secret(name, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def log(cluster, name="op"):
    return cluster.request("GET", f"/api/v1/namespaces/default/pods/{name}/log") or ""


def status(cluster, name="op"):
    return cluster.get(f"pod/{name}")["status"]["containerStatuses"][0]


def says(cluster, text, name="op"):
    cluster.wait_for(f"pod/{name}", lambda pod: pod["status"]["phase"] != "Pending" and text in log(cluster, name))
    return log(cluster, name)


def events(cluster, reason):
    return [each["message"] for each in cluster.list("events") if each["reason"] == reason]
