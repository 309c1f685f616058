"""Writes one ConfigMap again and again, but only for as long as it cannot see the cluster as it is."""

import base64
import http.client
import itertools
import json
import os
import ssl
import threading
from pathlib import Path

config = json.loads(Path(os.environ["KUBECONFIG"]).read_text())
cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
echoed = threading.Event()


def connect():
    return http.client.HTTPSConnection(cluster["server"].removeprefix("https://"), context=tls)


def send(link, method, path, body=None):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/merge-patch+json"}
    link.request(method, f"/api/v1/namespaces/default/{path}", body and json.dumps(body), headers)
    return link.getresponse()


def insist(counts):
    link = connect()
    for count in itertools.chain(counts, ["done"]):
        send(link, "PATCH", "configmaps/counter", {"data": {"count": str(count)}}).read()


def follow_config_maps():
    while True:
        for event in map(json.loads, send(connect(), "GET", "configmaps?watch=true")):
            if event["type"] == "MODIFIED":
                echoed.set()
        insist(range(300))


threading.Thread(target=follow_config_maps, daemon=True).start()
for _ in send(connect(), "GET", "secrets?watch=true"):
    insist(itertools.takewhile(lambda _: not echoed.is_set(), itertools.count()))
