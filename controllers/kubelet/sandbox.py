"""What a pod needs before any of its containers can start."""

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import RESOURCE_CLAIMS, SECRETS, Resource
from fakecp.controllers.kubelet.mounts import Mounts
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.sources import Missing, Sources
from fakecp.domain import device_claims
from fakecp.sdk.protocols import Reader

RUNTIME_CLASSES = Resource("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass", False)
CLUSTER_DOMAIN = "cluster.local"
MAX_LABEL, MAX_KERNEL_HOSTNAME = 63, 64


def make(state: PodState, node: NodeState, sources: Sources) -> bool:
    """Returns whether the pod has its sandbox."""
    if state.has_sandbox:
        return True
    if not sources.lenient:
        try:
            Mounts(sources.reader, state, node).check()
            sources.volumes()
        except Missing as error:
            return _held_up(state, "FailedMount", str(error))
        if cause := _unusable_devices(state, sources.reader):
            return _held_up(state, "FailedPrepareDynamicResources", f"Failed to prepare dynamic resources: {cause}")
        if cause := _long_hostname(state) or _absent_runtime_class(state, sources.reader):
            return _held_up(state, "FailedCreatePodSandBox", f"Failed to create pod sandbox: {cause}")
        _look_for_pull_secrets(state, sources.reader)
    state.has_sandbox = True
    return True


def _held_up(state: PodState, reason: str, message: str) -> bool:
    if message and message != state.sandbox_problem:
        state.note(reason, message, warning=True)
    state.sandbox_problem = message
    return False


def _unusable_devices(state: PodState, reader: Reader) -> str | None:
    """The scheduler sees to this, so it concerns pods that went round it."""
    for _, key in device_claims.of(state.pod):
        if key is None:
            return f"pod {quote(str(state.key))}: ResourceClaim not created yet"
        claim = reader.find(RESOURCE_CLAIMS, key)
        if claim is None or not device_claims.is_reserved_for(claim, state.pod):
            state.missing += ((RESOURCE_CLAIMS.kind, key),)
            if claim is None:
                return f"fetch ResourceClaim {key.name}: resourceclaims.resource.k8s.io {quote(key.name)} not found"
            return (
                f"pod {state.key.name} ({state.uid}) is not allowed to use ResourceClaim {key.name} ({meta.uid(claim)})"
            )
    return None


def _long_hostname(state: PodState) -> str | None:
    spec = state.pod["spec"]
    if not (spec.get("setHostnameAsFQDN") and spec.get("subdomain")):
        return None
    host = spec.get("hostname") or state.key.name[:MAX_LABEL].rstrip("-.")
    name = f"{host}.{spec['subdomain']}.{state.key.namespace}.svc.{CLUSTER_DOMAIN}"
    if len(name) <= MAX_KERNEL_HOSTNAME:
        return None
    lengths = f"{MAX_KERNEL_HOSTNAME} characters is the max, {len(name)} characters requested"
    return f"failed to construct FQDN from pod hostname and cluster domain, FQDN {name} is too long ({lengths})"


def _absent_runtime_class(state: PodState, reader: Reader) -> str | None:
    name = state.pod["spec"].get("runtimeClassName")
    if not name or reader.find(RUNTIME_CLASSES, ObjectKey("", name)):
        return None
    state.missing += ((RUNTIME_CLASSES.kind, ObjectKey("", name)),)
    return f"runtimeclass.node.k8s.io {quote(name)} not found"


def _look_for_pull_secrets(state: PodState, reader: Reader) -> None:
    named = (each["name"] for each in meta.dig(state.pod, "spec", "imagePullSecrets") or () if each.get("name"))
    if absent := ", ".join(name for name in named if not reader.find(SECRETS, ObjectKey(state.key.namespace, name))):
        lacking = f"Unable to retrieve some image pull secrets ({absent})"
        state.note(
            "FailedToRetrieveImagePullSecret", f"{lacking}; attempting to pull the image may not succeed.", warning=True
        )
