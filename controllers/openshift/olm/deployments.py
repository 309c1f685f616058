"""The Deployments of an operator, and what those with webhooks need to be called."""

import base64
import hashlib
from collections.abc import Iterator

from fakecp.api import conditions, meta
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.api.resources import DEPLOYMENTS, MUTATING_WEBHOOKS, SECRETS, SERVICES, VALIDATING_WEBHOOKS
from fakecp.controllers.openshift.olm import Wanted, listed, named, permissions
from fakecp.openshift import olm
from fakecp.openshift.certificates import KeyPair, encoded

AUTHORITY_KEY, VALID_DAYS = "olmCAKey", 730
CONFIGURATIONS = {"ValidatingAdmissionWebhook": VALIDATING_WEBHOOKS, "MutatingAdmissionWebhook": MUTATING_WEBHOOKS}
WEBHOOK_FIELDS = (
    *("rules", "failurePolicy", "matchPolicy", "objectSelector", "sideEffects", "timeoutSeconds"),
    *("admissionReviewVersions", "reinvocationPolicy"),
)
CERTIFICATE_MOUNTS = {
    "apiservice-cert": ("/apiserver.local.config/certificates", "apiserver"),
    "webhook-cert": ("/tmp/k8s-webhook-server/serving-certs", "tls"),
}
"""For each volume, its place and the stem of its two files."""


def webhooks_of(csv: Object, deployment: Object) -> list[Object]:
    return [each for each in listed(csv, "webhookdefinitions") if each.get("deploymentName") == deployment["name"]]


def service_name(deployment: Object) -> str:
    return f"{deployment['name'].replace('.', '-')}-service"


def secret_name(deployment: Object) -> str:
    return f"{service_name(deployment)}-cert"


def certificate(csv: Object, deployment: Object, existing: Object | None) -> dict[str, str]:
    """The data of its Secret. One that is whole is kept."""
    if existing and KeyPair.of_secret(existing) and AUTHORITY_KEY in existing["data"]:
        return dict(existing["data"])
    host = f"{service_name(deployment)}.{meta.namespace(csv)}"
    authority = KeyPair.authority("olm-selfsigned", VALID_DAYS)
    leaf = authority.issue([host, f"{host}.svc", f"{host}.svc.cluster.local"], VALID_DAYS)
    return leaf.secret_data() | {AUTHORITY_KEY: encoded(authority.pem)}


def deployment_of(csv: Object, deployment: Object, proxy: Object, tls: dict[str, str] | None) -> Wanted:
    spec = meta.clone(deployment["spec"]) | {"revisionHistoryLimit": 1}
    metadata, pod = spec["template"].setdefault("metadata", {}), spec["template"]["spec"]
    # This is how an operator learns the namespaces to watch: from `olm.targetNamespaces`, by the downward API.
    metadata["annotations"] = metadata.get("annotations", {}) | meta.annotations(csv)
    proxied = {"HTTP_PROXY": "httpProxy", "HTTPS_PROXY": "httpsProxy", "NO_PROXY": "noProxy"}
    variables = {name: proxy[field] for name, field in proxied.items() if proxy.get(field)}
    for container in pod["containers"]:
        for name, value in (variables | {"OPERATOR_CONDITION_NAME": meta.name(csv)}).items():
            _put(container, "env", {"name": name, "value": value})
    for volume, (path, stem) in CERTIFICATE_MOUNTS.items() if tls else ():
        items = [{"key": f"tls.{ending}", "path": f"{stem}.{ending}"} for ending in ("crt", "key")]
        _put(pod, "volumes", {"name": volume, "secret": {"secretName": secret_name(deployment), "items": items}})
        for container in pod["containers"]:
            if all(mount["name"] != volume for mount in container.get("volumeMounts", ())):
                _put(container, "volumeMounts", {"name": volume, "mountPath": path}, "mountPath")
    if tls:
        metadata["annotations"]["olmcahash"] = hashlib.sha256(base64.b64decode(tls[AUTHORITY_KEY])).hexdigest()
    return named(DEPLOYMENTS, meta.namespace(csv), deployment["name"], deployment.get("label"), spec=spec)


def _put(holder: Object, field: str, entry: Object, key: str = "name") -> None:
    entries = holder.setdefault(field, [])
    index = next((index for index, each in enumerate(entries) if each[key] == entry[key]), len(entries))
    entries[index : index + 1] = [entry]


def serving(csv: Object, deployment: Object, tls: dict[str, str]) -> Iterator[Wanted]:
    home, service, secret = meta.namespace(csv), service_name(deployment), secret_name(deployment)
    targets = {each["containerPort"]: each.get("targetPort") for each in webhooks_of(csv, deployment)}
    ports = [{"name": str(port), "port": port, "targetPort": target or port} for port, target in targets.items()]
    yield named(
        SERVICES, home, service, spec={"ports": ports, "selector": deployment["spec"]["selector"].get("matchLabels")}
    )
    yield named(SECRETS, home, secret, type="kubernetes.io/tls", data=tls)
    accounts = [permissions.account_of(deployment)]
    rule = {"apiGroups": [""], "resources": ["secrets"], "resourceNames": [secret], "verbs": ["get"]}
    yield from permissions.granted(csv, home, secret, [rule], accounts)
    delegator, reader = ("ClusterRole", "system:auth-delegator"), ("Role", "extension-apiserver-authentication-reader")
    yield permissions.binding(csv, "", f"{service}-system:auth-delegator", delegator, accounts)
    yield permissions.binding(csv, "kube-system", f"{service}-auth-reader", reader, accounts)


def client_config(csv: Object, deployment: Object, webhook: Object, tls: dict[str, str]) -> Object:
    service = {"namespace": meta.namespace(csv), "name": service_name(deployment), "port": webhook["containerPort"]}
    return {"service": service | {"path": webhook.get("webhookPath", "/")}, "caBundle": tls[AUTHORITY_KEY]}


def configurations(csv: Object, deployment: Object, targets: list[str], tls: dict[str, str]) -> Iterator[Wanted]:
    """A webhook hears only of the namespaces that its operator watches."""
    watched = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "In", "values": targets}]}
    suffix = hashlib.sha256(str(meta.key(csv)).encode()).hexdigest()[:5]
    for each in (each for each in webhooks_of(csv, deployment) if each["type"] in CONFIGURATIONS):
        name = each["generateName"]
        webhook = {field: each[field] for field in WEBHOOK_FIELDS if field in each} | {
            "name": name,
            "clientConfig": client_config(csv, deployment, each, tls),
            "namespaceSelector": {} if targets == olm.ALL_NAMESPACES else watched,
        }
        label = {"olm.webhook-description-generate-name": name}
        yield named(CONFIGURATIONS[each["type"]], "", f"{name}-{suffix}", label, webhooks=[webhook])


def unreadiness(deployment: Object) -> str | None:
    status, name = deployment["status"], f"deployment {quote(meta.name(deployment))}"
    if deployment["metadata"]["generation"] > status.get("observedGeneration", 0):
        return f"waiting for spec update of {name} to be observed..."
    if (outdated := status.get("replicas", 0) - status.get("updatedReplicas", 0)) > 0:
        return f"{name} waiting for {outdated} outdated replica(s) to be terminated"
    if conditions.is_true(deployment, "Available"):
        return None
    why = conditions.named(deployment, "Available").get("message", 'missing condition "Available"')
    return f"{name} not available: {why}"
