from collections.abc import Iterator

from fakecp.admission.kubernetes import mountable_secrets
from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import SERVICE_ACCOUNTS
from fakecp.domain import pods
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

VOLUME_PREFIX = "kube-api-access-"
MOUNT_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
TOKEN_SOURCES: list[Object] = [
    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
    {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
    {
        "downwardAPI": {
            "items": [{"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}]
        }
    },
]


class ServiceAccount(Plugin):
    """Give a pod its account, that account's token and its pull secrets."""

    rule = Rule({"pods", "pods/ephemeralcontainers"}, {Operation.CREATE, Operation.UPDATE})
    token_sources = TOKEN_SOURCES

    def mutate(self, request: AdmissionRequest) -> None:
        if request.old:
            return
        if not pods.is_mirror(request.object):
            self._equip(request)
        self.validate(request)

    def validate(self, request: AdmissionRequest) -> None:
        spec = request.object["spec"]
        if request.old and not request.subresource:
            return
        if pods.is_mirror(request.object):
            problems = _of_mirror_pod(spec)
        else:
            judged = {"ephemeralContainers": spec.get("ephemeralContainers")} if request.old else spec
            problems = mountable_secrets.not_allowed(judged, self._account_of(request))
        if problem := next(problems, None):
            # Upstream forgets to make a 403 of it for an ephemeral container.
            raise StatusError(problem) if request.old else request.forbidden(problem)

    def _equip(self, request: AdmissionRequest) -> None:
        spec = request.object["spec"]
        spec["serviceAccount"] = spec.setdefault("serviceAccountName", "default")
        account = self._account_of(request)
        if spec.get("automountServiceAccountToken", account.get("automountServiceAccountToken", True)):
            self._mount_token(request.object)
        if "imagePullSecrets" in account:
            spec.setdefault("imagePullSecrets", meta.clone(account["imagePullSecrets"]))

    def _account_of(self, request: AdmissionRequest) -> Object:
        key = ObjectKey(request.namespace, request.object["spec"].get("serviceAccountName", ""))
        if not key.name:
            raise request.forbidden(f"no service account specified for pod {request.namespace}/{request.name}")
        account = self.context.client.find(SERVICE_ACCOUNTS, key)
        if account is None:
            raise request.forbidden(f'error looking up service account {key}: serviceaccount "{key.name}" not found')
        return account

    def _mount_token(self, pod: Object) -> None:
        volumes = pod["spec"].get("volumes", [])
        existing = next((volume["name"] for volume in volumes if volume["name"].startswith(VOLUME_PREFIX)), None)
        name = existing or self.context.entropy.name(VOLUME_PREFIX)
        mounted = False
        for _, container in pods.containers(pod):
            if all(mount["mountPath"] != MOUNT_PATH for mount in container.get("volumeMounts", ())):
                container.setdefault("volumeMounts", []).append(
                    {"name": name, "readOnly": True, "mountPath": MOUNT_PATH}
                )
                mounted = True
        if mounted and not existing:
            projection = {"sources": meta.clone(self.token_sources), "defaultMode": 0o644}
            pod["spec"]["volumes"] = [*volumes, {"name": name, "projected": projection}]


def _of_mirror_pod(spec: Object) -> Iterator[str]:
    if "serviceAccountName" in spec:
        yield "a mirror pod may not reference service accounts"
    if mountable_secrets.are_used(spec):
        yield "a mirror pod may not reference secrets"
    for volume in spec.get("volumes", ()):
        if any("serviceAccountToken" in source for source in meta.dig(volume, "projected", "sources") or ()):
            yield "a mirror pod may not use ServiceAccountToken volume projections"
