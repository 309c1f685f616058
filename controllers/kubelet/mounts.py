"""Whether the volumes that come from outside the pod can be mounted: claims, CSI drivers and the node's own kinds."""

from collections.abc import Iterator

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CSI_DRIVERS, NODES, PODS, SECRETS, SERVICE_ACCOUNTS, Resource
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.sources import Missing
from fakecp.controllers.volumes import csi
from fakecp.domain import placement
from fakecp.sdk.protocols import Reader

_WITHOUT_PLUGIN = {"cephfs", "flocker", "glusterfs", "photonPersistentDisk", "quobyte", "rbd", "scaleIO", "storageos"}
_GIT_REPO = (
    "git-repo volume plugin has been disabled; if necessary, it may be re-enabled by enabling the feature-gate "
    "`GitRepoVolumeDriver`"
)


class Mounts:
    """What is looked at on the way to a failure is noted in the pod's state, so that a change of it wakes the pod."""

    def __init__(self, reader: Reader, state: PodState, node: NodeState) -> None:
        self._reader, self._state, self._node = reader, state, node
        self._consulted: list[tuple[str, ObjectKey]] = []

    def check(self) -> None:
        """Raises Missing, which has no text while a volume is merely not attached yet."""
        try:
            resolved = [(volume, self._resolve(volume)) for volume in self._state.used_volumes()]
            for volume, persistent in resolved:
                self._mount(volume, persistent)
        except Missing:
            self._state.missing += tuple(self._consulted)
            raise

    def _find(self, resource: Resource, name: str, namespace: str | None = None) -> Object | None:
        own = self._state.key.namespace if resource.namespaced else ""
        key = ObjectKey(own if namespace is None else namespace, name)
        self._consulted.append((resource.kind, key))
        return self._reader.find(resource, key)

    def _resolve(self, volume: Object) -> Object | None:
        """The PersistentVolume behind it, if it is a claim."""
        name = volume["name"]
        try:
            persistent = self._bound(volume, self._state.claims[name].name) if name in self._state.claims else None
            if not _WITHOUT_PLUGIN.isdisjoint(persistent["spec"] if persistent else volume):
                known_as = quote(meta.name(persistent) if persistent else name)
                raise Missing(
                    f"failed to get Plugin from volumeSpec for volume {known_as} err=no volume plugin matched"
                )
        except Missing as error:
            lists = f"unmounted volumes=[{name}], unattached volumes=[], failed to process volumes=[{name}]"
            raise Missing(f"Unable to attach or mount volumes: {lists}: {error}") from None
        return persistent

    def _bound(self, volume: Object, name: str) -> Object:
        key, claim = f"{self._state.key.namespace}/{name}", self._find(CLAIMS, name)
        processing = f"error processing PVC {key}"
        if claim is None:
            absent = f"persistentvolumeclaims {quote(name)} not found"
            raise Missing(f"{processing}: failed to fetch PVC from API server: {absent}")
        if meta.is_deleting(claim):
            raise Missing(f"{processing}: PVC is being deleted")
        if claim["status"].get("phase") != "Bound" or not claim["spec"].get("volumeName"):
            raise Missing(f"{processing}: PVC is not bound")
        if "ephemeral" in volume and meta.controller_uid(claim) != self._state.uid:
            raise Missing(f"PVC {key} was not created for pod {self._state.key} (pod is not owner)")
        wanted = claim["spec"]["volumeName"]
        if (persistent := self._find(VOLUMES, wanted)) is None:
            absent = f"persistentvolumes {quote(wanted)} not found"
            raise Missing(f"error processing PVC {key}: failed to fetch PV {wanted} from API server: {absent}")
        mode = persistent["spec"]["volumeMode"]
        wrong = "volumeMounts" if mode == "Block" else "volumeDevices"
        uses = (use for each in self._state.containers.values() for use in each.spec.get(wrong, ()))
        if any(use["name"] == volume["name"] for use in uses):
            raise Missing(f"volume {volume['name']} has volumeMode {mode}, but is specified in {wrong}")
        return persistent

    def _mount(self, volume: Object, persistent: Object | None) -> None:
        name = meta.name(persistent) if persistent else volume["name"]
        if persistent:
            self._reach(persistent)
        if "gitRepo" in volume:
            raise Missing(f"MountVolume.NewMounter initialization failed for volume {quote(name)} : {_GIT_REPO}")
        for cause in self._obstacles(volume, persistent):
            raise Missing(f"MountVolume.SetUp failed for volume {quote(name)} : {cause}")

    def _reach(self, persistent: Object) -> None:
        self._consulted.append((NODES.kind, ObjectKey("", self._node.name)))
        attached = [each["name"] for each in self._node.node["status"].get("volumesAttached", ())]
        if source := persistent["spec"].get("csi"):
            self._find(CSI_DRIVERS, source["driver"])
        if csi.needs_attaching(self._reader, persistent) and csi.unique_name(persistent) not in attached:
            raise Missing("")
        terms = meta.dig(persistent, "spec", "nodeAffinity", "required", "nodeSelectorTerms")
        if terms and not any(placement.term_matches(term, self._node.node) for term in terms):
            failed = f"MountVolume.NodeAffinity check failed for volume {quote(meta.name(persistent))}"
            raise Missing(f"{failed} : no matching NodeSelectorTerms")

    def _obstacles(self, volume: Object, persistent: Object | None) -> Iterator[str]:
        if (staged := self._state.script.get("mount-error", volume["name"])) is not None:
            yield staged
        if "projected" in volume:
            yield from self._token_obstacles(volume["projected"])
        elif "emptyDir" in volume:
            yield from self._medium_obstacles(volume["emptyDir"].get("medium", ""))
        elif source := (persistent["spec"] if persistent else volume).get("csi"):
            yield from self._driver_obstacles(source, "Persistent" if persistent else "Ephemeral")
        if persistent and "ReadWriteOncePod" in persistent["spec"]["accessModes"]:
            claim = self._state.claims[volume["name"]]
            for other in self._node.pods.values():
                if other.has_sandbox and claim in other.claims.values():
                    self._consulted.append((PODS.kind, other.key))
                    yield "volume uses the ReadWriteOncePod access mode and is already in use by another pod"

    def _token_obstacles(self, projected: Object) -> Iterator[str]:
        """The default account is taken for granted, as the controller that makes it may be off."""
        account = self._state.pod["spec"].get("serviceAccountName", "default")
        has_token = any("serviceAccountToken" in each for each in projected.get("sources") or ())
        if account != "default" and has_token and self._find(SERVICE_ACCOUNTS, account) is None:
            yield f"failed to fetch token: serviceaccounts {quote(account)} not found"

    def _medium_obstacles(self, medium: str) -> Iterator[str]:
        if medium != "HugePages" and not medium.startswith("HugePages-"):
            if medium not in ("", "Memory"):
                yield f"unknown storage medium {quote(medium)}"
            return
        sizes = [name.removeprefix("hugepages-") for name in self._state.requests if name.startswith("hugepages-")]
        if medium == "HugePages" and len(sizes) > 1:
            yield f"medium: {medium} can't be used if container requests multiple huge page sizes"
        elif not any(medium in ("HugePages", f"HugePages-{size}") for size in sizes):
            yield f"medium {medium}: hugePages storage requested, but there is no resource request for huge pages"

    def _driver_obstacles(self, source: Object, mode: str) -> Iterator[str]:
        """Every driver counts as installed on every node."""
        driver = self._find(CSI_DRIVERS, source["driver"])
        modes = driver["spec"]["volumeLifecycleModes"] if driver else ["Persistent"]
        if mode not in modes:
            why = f"only supports [{' '.join(map(quote, modes))}]" if driver else "no CSIDriver object"
            unsupported = f"volume mode {quote(mode)} not supported by driver {source['driver']} ({why})"
            yield f"kubernetes.io/csi: mounter.SetupAt failed to check volume lifecycle mode: {unsupported}"
        if reference := source.get("nodePublishSecretRef"):
            name, namespace = reference["name"], reference.get("namespace", self._state.key.namespace)
            if self._find(SECRETS, name, namespace) is None:
                lookup = f"failed to find the secret {name} in the namespace {namespace}"
                cause = f"kubernetes.io/csi: {lookup} with error: secrets {quote(name)} not found"
                yield f"fetching NodePublishSecretRef {namespace}/{name} failed: {cause}"
