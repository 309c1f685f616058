"""A small operator: each Greeting gets a ConfigMap in the operator's own namespace."""

import contextlib
import os

import kopf
from kubernetes import client

HOME = os.environ["POD_NAMESPACE"]
# Under fakecp, the pod's mounts lie below FAKECP_ROOT.
TLS = os.environ.get("FAKECP_ROOT", "") + "/tls"


@kopf.on.startup()
def configure(settings, **_):
    address, port = os.environ["WEBHOOK_ADDRESS"], int(os.environ["WEBHOOK_PORT"])
    files = {"certfile": f"{TLS}/tls.crt", "pkeyfile": f"{TLS}/tls.key"}
    settings.admission.server = kopf.WebhookServer(addr=address, port=port, **files)
    settings.scanning.disabled = True
    settings.posting.enabled = False


@kopf.on.validate("greetings", id="polite")
def be_polite(spec, **_):
    if spec.get("text", "").isupper():
        raise kopf.AdmissionError("please do not shout")


@kopf.on.create("greetings", backoff=0.1)
@kopf.on.field("greetings", field="spec.text", backoff=0.1)
def publish(name, namespace, spec, patch, **_):
    target = f"{namespace}.{name}"
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": target}, "data": {"text": spec["text"]}}
    how = {"field_manager": "greeter", "_content_type": "application/apply-patch+yaml"}
    client.CoreV1Api().patch_namespaced_config_map(target, HOME, body, **how)
    patch.status["phase"] = "Published"


@kopf.on.delete("greetings", backoff=0.1)
def withdraw(name, namespace, **_):
    """An owner reference cannot cross namespaces, so a finalizer holds the Greeting until this has run."""
    with contextlib.suppress(client.exceptions.NotFoundException):
        client.CoreV1Api().delete_namespaced_config_map(f"{namespace}.{name}", HOME)
