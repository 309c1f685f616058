"""An operator on kopf, with the bug that the variable BUG names or with none.

Each Widget gets a ConfigMap with its text, and an entry in another namespace.
"""

import base64
import json
import os
import secrets
import ssl
import urllib.error
import urllib.request

import kopf

BUG = os.environ["BUG"]
DIRECTORY = "/api/v1/namespaces/kube-public/configmaps"

cluster = kopf.login_with_kubeconfig(settings=kopf.OperatorSettings())
tls = ssl.create_default_context(cadata=base64.b64decode(cluster.ca_data).decode())
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))


def call(method, path, body=None, media="application/json"):
    """The official client would triple the time of a start, and there is one in each run."""
    headers = {"Authorization": f"Bearer {cluster.token}", "Content-Type": media, "User-Agent": "widgets"}
    request = urllib.request.Request(cluster.server + path, body and json.dumps(body).encode(), headers, method=method)
    with opener.open(request) as response:
        response.read()


def apply(path, obj):
    call(
        "PATCH",
        f"{path}/{obj['metadata']['name']}?fieldManager=widgets&force=true",
        obj,
        "application/apply-patch+yaml",
    )


@kopf.on.login()
def login(**_):
    return cluster


@kopf.on.startup()
def configure(settings, **_):
    settings.scanning.disabled = True
    settings.posting.enabled = False
    settings.networking.error_backoffs = [0.1] * 5
    settings.execution.default_backoff = 0.1


def config_map(name, text):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"text": text}}


@kopf.on.create("widgets")
@kopf.on.update("widgets")
def build(name, namespace, spec, status, patch, reason, **_):
    child_name = status.get("child") or (f"{name}-{secrets.token_hex(4)}" if BUG == "random-child-name" else name)
    child = config_map(child_name, spec["text"])
    kopf.adopt(child)
    maps = f"/api/v1/namespaces/{namespace}/configmaps"
    if BUG == "create-is-not-repeatable" and reason == "create":
        call("POST", maps, child)
    else:
        apply(maps, child)
    apply(DIRECTORY, config_map(name, namespace))
    if BUG == "leaves-status-to-kopf":
        # kopf notes the handler as done in one request, and writes the status in the next.
        patch.status["child"] = child_name
    else:
        widget = f"/apis/example.com/v1/namespaces/{namespace}/widgets/{name}"
        call("PATCH", f"{widget}/status", {"status": {"child": child_name}}, "application/merge-patch+json")


@kopf.on.event("widgets", when=lambda **_: BUG != "trusts-kopf-to-go-on")
def go_on(patch, **_):
    """kopf skips the handlers while a patch is left over, and counts on that patch to bring another event. After a lost
    reply it is in place already and brings none, so touch the object. kopf takes this annotation off again."""
    if patch.fns:
        patch.metadata.annotations["kopf.zalando.org/touch-dummy"] = secrets.token_hex(4)


def withdraw(name, **_):
    try:
        call("DELETE", f"{DIRECTORY}/{name}")
    except urllib.error.HTTPError as error:
        if error.code != 404:
            raise


if BUG == "cleans-up-on-the-event":
    kopf.on.event("widgets", when=lambda type, **_: type == "DELETED")(withdraw)
else:
    kopf.on.delete("widgets")(withdraw)
