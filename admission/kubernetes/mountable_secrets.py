"""The secrets that a pod refers to, for the ServiceAccount plugin."""

from collections.abc import Iterator

from fakecp.api import meta
from fakecp.api.meta import Object

ENFORCE_ANNOTATION = "kubernetes.io/enforce-mountable-secrets"
GROUPS = {"initContainers": "init container", "containers": "container", "ephemeralContainers": "ephemeral container"}
_TRUE = ("1", "t", "T", "true", "TRUE", "True")


def not_allowed(spec: Object, account: Object) -> Iterator[str]:
    """An account can ask that its pods use only the secrets that it lists."""
    if meta.annotations(account).get(ENFORCE_ANNOTATION) not in _TRUE:
        return
    because = f"is not allowed because service account {meta.name(account)} does not reference that"
    mountable = {secret.get("name") for secret in account.get("secrets", ())}
    for user, name in _mounted(spec):
        if name not in mountable:
            yield f'{user} secret.secretName="{name}" {because} secret'
    for index, secret in enumerate(spec.get("imagePullSecrets", ())):
        if secret not in account.get("imagePullSecrets", ()):
            yield f'imagePullSecrets[{index}].name="{secret.get("name", "")}" {because} imagePullSecret'


def are_used(spec: Object) -> bool:
    sources = [source for volume in spec.get("volumes", ()) for source in volume.values() if isinstance(source, dict)]
    return (
        "imagePullSecrets" in spec
        or any(_mounted(spec))
        or any(source.keys() & {"secretRef", "secretName", "nodePublishSecretRef"} for source in sources)
        or any("secret" in projected for source in sources for projected in source.get("sources") or ())
    )


def _mounted(spec: Object) -> Iterator[tuple[str, str]]:
    for volume in spec.get("volumes", ()):
        if "secret" in volume:
            yield "volume with", volume["secret"].get("secretName", "")
    for group, noun in GROUPS.items():
        for container in spec.get(group) or ():
            for variable in container.get("env", ()):
                if name := meta.dig(variable, "valueFrom", "secretKeyRef", "name"):
                    yield f"{noun} {container['name']} with envVar {variable['name']} referencing", name
            for source in container.get("envFrom", ()):
                if name := meta.dig(source, "secretRef", "name"):
                    yield f"{noun} {container['name']} with envFrom referencing", name
