from e2e import manifests
from e2e.controllers.objects import claim_spec, of_kind

CLAIM, VOLUME = "PersistentVolumeClaim", "PersistentVolume"


def _volume(ns, size, **spec):
    offer = {"capacity": {"storage": size}, "accessModes": ["ReadWriteOnce"], "storageClassName": ns.name}
    return of_kind(VOLUME, f"{ns.name}-{size.lower()}", spec=offer | {"hostPath": {"path": "/data"}} | spec)


def _user_of(claim):
    return manifests.pod("user", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": claim}}])


def claim_takes_the_smallest_volume_and_stays_while_in_use(ns):
    for size in ("5Gi", "2Gi", "1Mi"):
        ns.create(_volume(ns, size))
    yield
    ns.create(of_kind(CLAIM, "data", spec=claim_spec(ns.name)))
    yield
    ns.create(_user_of("data"))
    yield
    ns.delete(CLAIM, "data")
    yield
    ns.delete("Pod", "user")
    yield


def claims_that_cannot_be_bound_say_why(ns):
    ns.create(of_kind(CLAIM, "classless", spec=claim_spec("")))
    ns.create(of_kind(CLAIM, "misspelt", spec=claim_spec("absent")))
    yield


def scheduler_chooses_a_local_volume(ns):
    late = {"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer"}
    ns.create(of_kind("StorageClass", ns.name, **late))
    on_b = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["b"]}]}
    ns.create(_volume(ns, "1Gi", nodeAffinity={"required": {"nodeSelectorTerms": [on_b]}}))
    yield
    ns.create(of_kind(CLAIM, "data", spec=claim_spec(ns.name)))
    yield
    ns.create(_user_of("data"))
    yield


def ephemeral_volume_comes_and_goes_with_its_pod(ns):
    scratch = {"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec("local")}}}
    ns.create(manifests.pod("user", volumes=[scratch]))
    yield
    ns.delete("Pod", "user")
    yield


def disk_is_attached_to_one_node_at_a_time(ns):
    ns.create(_volume(ns, "1Gi", hostPath=None, csi={"driver": "disk.example.com", "volumeHandle": ns.name}))
    yield
    ns.create(of_kind(CLAIM, "data", spec=claim_spec(ns.name)))
    yield
    mounting = manifests.container() | {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    for name, node in (("first", "a"), ("second", "b")):
        ns.create(
            manifests.pod(name, nodeName=node, containers=[mounting], volumes=_user_of("data")["spec"]["volumes"])
        )
        yield
    for name in ("first", "second"):
        ns.delete("Pod", name)
        yield


def claim_that_asks_for_more_waits_for_a_resizer(ns):
    ns.create(of_kind("StorageClass", ns.name, provisioner="kubernetes.io/no-provisioner", allowVolumeExpansion=True))
    ns.create(_volume(ns, "1Gi"))
    yield
    ns.create(of_kind(CLAIM, "data", spec=claim_spec(ns.name)))
    yield
    ns.patch(CLAIM, "data", {"spec": {"resources": {"requests": {"storage": "2Gi"}}}})
    yield
