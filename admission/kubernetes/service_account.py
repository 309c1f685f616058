from fakecp.admission.plugin import Plugin
from fakecp.api import meta, pods
from fakecp.api.admission import AdmissionRequest, Operation, Rule
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import SERVICE_ACCOUNTS

VOLUME_PREFIX = "kube-api-access-"
MOUNT_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
TOKEN_SOURCES = [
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

    rule = Rule({"pods"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        if pods.is_mirror(request.object):
            return
        spec = request.object["spec"]
        name = spec["serviceAccount"] = spec.setdefault("serviceAccountName", "default")
        account = self.context.client.find(SERVICE_ACCOUNTS, ObjectKey(request.namespace, name))
        if account is None:
            missing = f'serviceaccount "{name}" not found'
            raise request.forbidden(f"error looking up service account {request.namespace}/{name}: {missing}")
        if spec.get("automountServiceAccountToken", account.get("automountServiceAccountToken", True)):
            self._mount_token(request.object)
        if "imagePullSecrets" in account:
            spec.setdefault("imagePullSecrets", meta.clone(account["imagePullSecrets"]))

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
            projection = {"sources": meta.clone(TOKEN_SOURCES), "defaultMode": 0o644}
            pod["spec"]["volumes"] = [*volumes, {"name": name, "projected": projection}]
