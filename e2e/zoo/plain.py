"""An operator on a plain HTTP client, with the bug that its argument names or with none.

Each Widget gets a Secret with a generated password, a ConfigMap with its text and that password's digest, a worker with
a generated name, and an entry in another namespace, which a finalizer removes.
"""

import base64
import contextlib
import hashlib
import http.client
import json
import os
import queue
import secrets
import ssl
import sys
import threading
import time

BUG = sys.argv[1]
WIDGETS = "/apis/example.com/v1/namespaces/default/widgets"
MAPS, SECRETS = "/api/v1/namespaces/default/configmaps", "/api/v1/namespaces/default/secrets"
DIRECTORY = "/api/v1/namespaces/kube-public/configmaps"
FINALIZER = "example.com/entry"

with open(os.environ["KUBECONFIG"]) as file:
    config = json.load(file)
cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
links, work, passwords = threading.local(), queue.Queue(), {}


def send(method, path, body=None):
    if not hasattr(links, "link"):
        links.link = http.client.HTTPSConnection(cluster["server"].removeprefix("https://"), context=tls)
    media = "application/merge-patch+json" if method == "PATCH" else "application/json"
    headers = {"Authorization": f"Bearer {token}", "Content-Type": media, "User-Agent": "widgets"}
    try:
        links.link.request(method, path, body and json.dumps(body).encode(), headers)
        return links.link.getresponse()
    except (OSError, http.client.HTTPException) as error:
        links.link.close()
        raise OSError(f"{method} {path}: {error}") from None


def call(method, path, body=None):
    response = send(method, path, body)
    answer = json.load(response)
    if response.status >= 400 and response.status != 404:
        raise OSError(f"{method} {path}: {answer['message']}")
    return None if response.status == 404 else answer


def follow(path):
    while True:
        with contextlib.suppress(OSError, http.client.HTTPException):
            for event in map(json.loads, send("GET", f"{path}?watch=true")):
                metadata = event["object"]["metadata"]
                if name := metadata["name"] if path == WIDGETS else metadata.get("labels", {}).get("widget"):
                    work.put(name)
        if path != WIDGETS:
            # A child may have gone meanwhile.
            with contextlib.suppress(OSError):
                for widget in call("GET", WIDGETS)["items"]:
                    work.put(widget["metadata"]["name"])
        time.sleep(0.02)


def ensure(path, metadata, data):
    found = call("GET", f"{path}/{metadata['name']}")
    if found is None:
        call("POST", path, {"metadata": metadata, "data": data})
    elif found["data"] != data:
        kept = metadata if BUG == "wipes-foreign-fields" else found["metadata"]
        call("PUT", f"{path}/{metadata['name']}", {"metadata": kept, "data": data})


def set_finalizers(widget, finalizers):
    metadata = {"finalizers": finalizers, "resourceVersion": widget["metadata"]["resourceVersion"]}
    call("PATCH", f"{WIDGETS}/{widget['metadata']['name']}", {"metadata": metadata})


def withdraw(name, widget):
    if widget and BUG == "finalizer-goes-first":
        set_finalizers(widget, [])
    if widget or BUG == "no-finalizer":
        call("DELETE", f"{DIRECTORY}/{name}")
    if widget and BUG != "finalizer-goes-first":
        set_finalizers(widget, [])


def build(name, widget):
    owner = {"apiVersion": "example.com/v1", "kind": "Widget", "name": name, "uid": widget["metadata"]["uid"]}
    labelled = {"labels": {"widget": name}}
    owned = labelled | {"ownerReferences": [owner]}
    secret = call("GET", f"{SECRETS}/{name}")
    if secret and BUG == "first-child-means-done" and widget["metadata"]["generation"] == 1:
        return
    password = passwords.setdefault(name, secrets.token_hex(16))
    if secret and BUG != "password-in-memory":
        password = secret["data"]["password"]
    ensure(SECRETS, (labelled if BUG == "no-owner-reference" else owned) | {"name": name}, {"password": password})
    digest = hashlib.sha256(password.encode()).hexdigest()
    ensure(MAPS, owned | {"name": name}, {"text": widget["spec"]["text"], "passwordDigest": digest})
    if not widget["metadata"].get("finalizers") and BUG != "no-finalizer":
        set_finalizers(widget, [FINALIZER])
    ensure(DIRECTORY, labelled | {"name": name}, {"namespace": "default"})
    workers = call("GET", f"{SECRETS}?labelSelector=widget%3D{name},worker")["items"]
    generated = owned | {"generateName": f"{name}-", "labels": {"widget": name, "worker": ""}}
    worker = workers[0] if workers else call("POST", SECRETS, {"metadata": generated})
    status = {"worker": worker["metadata"]["name"], "observedGeneration": widget["metadata"]["generation"]}
    if BUG == "stamps-each-pass":
        status["pass"] = time.monotonic_ns()
    if status != widget.get("status"):
        call("PATCH", f"{WIDGETS}/{name}/status", {"status": status})
    if BUG == "lacks-a-right":
        with contextlib.suppress(OSError):
            call("GET", "/api/v1/nodes")


blind_to = {"watches-no-children": {MAPS, SECRETS, DIRECTORY}, "no-finalizer": {DIRECTORY}}.get(BUG, set())
for watched in {WIDGETS, MAPS, SECRETS, DIRECTORY} - blind_to:
    threading.Thread(target=follow, args=(watched,), daemon=True).start()
while name := work.get():
    try:
        widget = call("GET", f"{WIDGETS}/{name}")
        (build if widget and "deletionTimestamp" not in widget["metadata"] else withdraw)(name, widget)
    except OSError as error:
        print(error)
        if BUG != "never-retries":
            threading.Timer(0.02, work.put, (name,)).start()
