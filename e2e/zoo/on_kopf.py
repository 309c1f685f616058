"""An operator on kopf, with the bug that the variable BUG names or with none.

Each Widget gets a ConfigMap with its text, and an entry in another namespace.
"""

import contextlib
import os
import secrets

import kopf
from kubernetes import client, config

BUG = os.environ["BUG"]
APPLY = {"field_manager": "widgets", "force": True, "_content_type": "application/apply-patch+yaml"}

config.load_kube_config()
core = client.CoreV1Api()


@kopf.on.login()
def login(**arguments):
    return kopf.login_with_kubeconfig(**arguments)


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
    if BUG == "create-is-not-repeatable" and reason == "create":
        core.create_namespaced_config_map(namespace, child)
    else:
        core.patch_namespaced_config_map(child_name, namespace, child, **APPLY)
    core.patch_namespaced_config_map(name, "kube-public", config_map(name, namespace), **APPLY)
    if BUG == "leaves-status-to-kopf":
        # kopf notes the handler as done in one request, and writes the status in the next.
        patch.status["child"] = child_name
    else:
        widget = ("example.com", "v1", namespace, "widgets", name)
        client.CustomObjectsApi().patch_namespaced_custom_object_status(*widget, {"status": {"child": child_name}})


@kopf.on.event("widgets", when=lambda **_: BUG != "trusts-kopf-to-go-on")
def go_on(patch, **_):
    """kopf skips the handlers while a patch is left over, and counts on that patch to bring another event. After a lost
    reply it is in place already and brings none, so touch the object. kopf takes this annotation off again."""
    if patch.fns:
        patch.metadata.annotations["kopf.zalando.org/touch-dummy"] = secrets.token_hex(4)


def withdraw(name, **_):
    with contextlib.suppress(client.exceptions.NotFoundException):
        core.delete_namespaced_config_map(name, "kube-public")


if BUG == "cleans-up-on-the-event":
    kopf.on.event("widgets", when=lambda type, **_: type == "DELETED")(withdraw)
else:
    kopf.on.delete("widgets")(withdraw)
