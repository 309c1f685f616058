"""Claims: mounting, attaching, detaching and growing."""

import pytest

from e2e.controllers.objects import of_kind, template, workload
from e2e.kubelet.stage import NODE, condition, mounting, state

DISK = "kubernetes.io/csi/disk.example.com^one"
VOLUMES = [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]


@pytest.fixture
def two(node):
    node.cluster.add_node("other")
    return node


def claim(mode="ReadWriteOnce", **spec):
    spec = {"accessModes": [mode], "storageClassName": "manual", "resources": {"requests": {"storage": "1Gi"}}} | spec
    return of_kind("PersistentVolumeClaim", "data", spec=spec)


def volume(mode="ReadWriteOnce", **spec):
    disk = {"driver": "disk.example.com", "volumeHandle": "one"}
    spec = {"accessModes": [mode], "storageClassName": "manual", "capacity": {"storage": "1Gi"}, "csi": disk} | spec
    return of_kind("PersistentVolume", "disk", spec=spec)


def provide(stage, mode="ReadWriteOnce"):
    stage.cluster.apply(volume(mode))
    stage.cluster.apply(claim(mode))


def use(stage, name, node=NODE):
    return state(stage.run(name, mounting("v"), volumes=VOLUMES, nodeName=node))


def attached_to(stage):
    found = stage.cluster.list("volumeattachments")
    return sorted(each["spec"]["nodeName"] for each in found if each["status"]["attached"])


def test_a_pod_waits_for_its_claim_to_exist_and_to_be_bound(node):
    assert use(node, "p") == "ContainerCreating"
    node.cluster.apply(claim())
    missing, unbound = (message for _, message in node.told("p", "FailedMount"))
    assert missing.endswith('failed to fetch PVC from API server: persistentvolumeclaims "data" not found')
    assert unbound.endswith("error processing PVC default/data: PVC is not bound")
    node.cluster.apply(volume())
    assert state(node.pod("p")) == "running"


def test_a_disk_moves_to_another_node_once_its_pod_has_gone(two):
    provide(two)
    assert (use(two, "first"), use(two, "beside")) == ("running", "running")
    assert use(two, "second", "other") == "ContainerCreating"
    assert (two.node()["status"]["volumesInUse"], attached_to(two)) == ([DISK], [NODE])
    message = 'Multi-Attach error for volume "disk" Volume is already used by pod(s) beside, first'
    assert two.told("second", "FailedAttachVolume") == [("Warning", message)]
    two.cluster.delete("pod/first")
    assert attached_to(two) == [NODE]
    two.cluster.delete("pod/beside")
    assert (state(two.pod("second")), attached_to(two)) == ("running", ["other"])
    assert not {"volumesInUse", "volumesAttached"} & two.node()["status"].keys()
    for reference in ("pod/second", "pvc/data", "pv/disk"):
        two.cluster.delete(reference)
    assert (two.cluster.list("volumeattachments"), two.cluster.list("pv")) == ([], [])


def test_a_shared_disk_is_attached_to_both_nodes(two):
    provide(two, "ReadWriteMany")
    assert (use(two, "a"), use(two, "b", "other"), attached_to(two)) == ("running", "running", [NODE, "other"])


def test_a_driver_may_do_without_attaching(two):
    two.cluster.apply(of_kind("CSIDriver", "disk.example.com", spec={"attachRequired": False}))
    provide(two)
    assert (use(two, "a"), use(two, "b", "other"), attached_to(two)) == ("running", "running", [])


@pytest.mark.parametrize("out_of_service", [False, True])
def test_a_dead_node_keeps_its_disk_for_six_minutes_unless_it_is_out_of_service(two, out_of_service):
    provide(two)
    use(two, "first")
    two.cluster.silence_node(NODE)
    two.wait(minutes=1)
    two.cluster.request("DELETE", "/api/v1/namespaces/default/pods/first?gracePeriodSeconds=0")
    use(two, "second", "other")
    two.wait(seconds=359)
    assert state(two.pod("second")) == "ContainerCreating"
    if out_of_service:
        taint = {"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"}
        two.cluster.patch(f"node/{NODE}", {"spec": {"taints": [taint]}})
    else:
        two.wait(seconds=1)
    assert state(two.pod("second")) == "running"


def test_a_staged_attach_error_lasts_until_it_is_removed(node):
    provide(node)
    node.cluster.patch("pv/disk", {"metadata": {"annotations": {"fakecp.test/attach-error": "no such disk"}}})
    assert use(node, "p") == "ContainerCreating"
    message = 'AttachVolume.Attach failed for volume "disk" : no such disk'
    assert node.told("p", "FailedAttachVolume") == [("Warning", message)]
    node.cluster.patch("pv/disk", {"metadata": {"annotations": {"fakecp.test/attach-error": None}}})
    assert state(node.pod("p")) == "running"


def test_read_write_once_pod_is_kept_on_one_node_too(node):
    provide(node, "ReadWriteOncePod")
    assert (use(node, "first"), use(node, "second")) == ("running", "ContainerCreating")
    node.cluster.delete("pod/first")
    assert state(node.pod("second")) == "running"


def test_a_block_volume_cannot_be_mounted_as_a_folder(node):
    node.cluster.apply(volume(volumeMode="Block"))
    node.cluster.apply(claim(volumeMode="Block"))
    assert use(node, "p") == "ContainerCreating"
    assert node.told("p", "FailedMount")[0][1].endswith("has volumeMode Block, but is specified in volumeMounts")


def test_a_volume_that_lies_on_another_node_is_not_mounted(two):
    there = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["other"]}]}
    two.cluster.apply(volume(csi=None, local={"path": "/d"}, nodeAffinity={"required": {"nodeSelectorTerms": [there]}}))
    two.cluster.apply(claim())
    assert (use(two, "here"), use(two, "there", "other")) == ("ContainerCreating", "running")


def test_a_rolling_update_is_stuck_on_a_provisioned_disk(two):
    two.cluster.apply(of_kind("StorageClass", "manual", provisioner="csi.fakecp.test"))
    two.cluster.apply(claim())
    for name in (NODE, "other"):
        pod = template("db", containers=[mounting("v")], volumes=VOLUMES, nodeSelector={"kubernetes.io/hostname": name})
        two.cluster.apply(workload("Deployment", "db", pod))
    two.wait(minutes=11)
    assert condition(two.cluster.get("deployment/db"), "Progressing")[:2] == ("False", "ProgressDeadlineExceeded")


def test_a_file_system_grows_only_once_a_pod_mounts_it(node):
    node.cluster.apply(of_kind("StorageClass", "manual", provisioner="disk.example.com", allowVolumeExpansion=True))
    provide(node)

    def grow(size):
        node.cluster.patch("pvc/data", {"spec": {"resources": {"requests": {"storage": size}}}})
        return node.cluster.get("pvc/data")

    offline = grow("2Gi")
    assert (offline["status"]["capacity"]["storage"], condition(offline, "FileSystemResizePending")[0]) == (
        "1Gi",
        "True",
    )
    use(node, "p")
    assert node.cluster.get("pvc/data")["status"]["capacity"] == {"storage": "2Gi"}
    assert [event["reason"] for event in node.events("data")][-1] == "FileSystemResizeSuccessful"
    assert {"ExternalExpanding", "Resizing", "FileSystemResizeRequired"} < {e["reason"] for e in node.events("data")}
    online = grow("3Gi")["status"]
    assert (online["capacity"], online.get("conditions")) == ({"storage": "3Gi"}, None)
