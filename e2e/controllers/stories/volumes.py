from e2e import manifests
from e2e.controllers.objects import claim_spec, of_kind, steering, with_metadata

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


def claims_choose_by_label_mode_and_reservation(ns):
    ns.create(with_metadata(_volume(ns, "2Gi"), labels={"speed": "fast"}))
    ns.create(_volume(ns, "3Gi", accessModes=["ReadWriteOnce", "ReadWriteMany"]))
    ns.create(_volume(ns, "4Gi", claimRef={"namespace": ns.name, "name": "expected"}))
    ns.create(_volume(ns, "5Gi", volumeMode="Block"))
    ns.create(_volume(ns, "1Gi"))
    yield
    wishes = {
        "fast": {"selector": {"matchExpressions": [{"key": "speed", "operator": "Exists"}]}},
        "shared": {"accessModes": ["ReadWriteMany"]},
        "expected": {},
        "raw": {"volumeMode": "Block"},
    }
    for name, wish in wishes.items():
        ns.create(of_kind(CLAIM, name, spec=claim_spec(ns.name) | wish))
    yield
    ns.create(of_kind(CLAIM, "taken", spec=claim_spec(ns.name) | {"volumeName": f"{ns.name}-2gi"}))
    ns.create(of_kind(CLAIM, "unfit", spec=claim_spec("other") | {"volumeName": f"{ns.name}-1gi"}))
    yield


def released_volume_waits_and_a_claim_loses_its_volume(ns):
    ns.create(_volume(ns, "1Gi"))
    yield
    ns.create(of_kind(CLAIM, "first", spec=claim_spec(ns.name)))
    yield
    ns.delete(CLAIM, "first")
    yield
    ns.patch(VOLUME, f"{ns.name}-1gi", {"spec": {"claimRef": None}})
    yield
    ns.create(of_kind(CLAIM, "second", spec=claim_spec(ns.name)))
    yield
    ns.delete(VOLUME, f"{ns.name}-1gi")
    yield
    ns.patch(VOLUME, f"{ns.name}-1gi", {"metadata": {"finalizers": None}})
    yield 15


def volumes_that_nothing_can_delete_say_so(ns):
    sources = {
        "1Gi": {"hostPath": {"path": "/no/such/folder"}},
        "2Gi": {"nfs": {"server": "nfs.example.com", "path": "/"}},
        "3Gi": {"csi": {"driver": "disk.example.com", "volumeHandle": ns.name}},
    }
    for size, source in sources.items():
        ns.create(_volume(ns, size, **{"hostPath": None} | source, persistentVolumeReclaimPolicy="Delete"))
    yield
    for size in sources:
        ns.create(of_kind(CLAIM, size.lower(), spec=claim_spec(ns.name) | {"volumeName": f"{ns.name}-{size.lower()}"}))
    yield
    for name in ns.names(CLAIM):
        ns.delete(CLAIM, name)
    yield


def disk_of_a_finished_pod_is_detached(ns):
    ns.create(_volume(ns, "1Gi", hostPath=None, csi={"driver": "disk.example.com", "volumeHandle": ns.name}))
    yield
    ns.create(of_kind(CLAIM, "data", spec=claim_spec(ns.name)))
    yield
    mounting = manifests.container() | {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    spec = _user_of("data")["spec"] | {"containers": [mounting], "restartPolicy": "Never", "nodeName": "a"}
    ns.create(manifests.pod("user", steering(run_for="24h"), **spec))
    yield
    ns.patch("Pod", "user", {"metadata": {"annotations": steering(run_for="1s")}})
    yield 2
    ns.delete(CLAIM, "data")
    yield
