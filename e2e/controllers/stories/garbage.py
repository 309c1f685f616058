from e2e import manifests
from e2e.controllers.objects import HOLD, of_kind, owned, steering, with_metadata, workload


def garbage_is_collected_once_every_owner_is_gone(ns):
    first, second = (ns.create(manifests.config_map(name)) for name in ("first", "second"))
    ns.create(owned(manifests.config_map("shared"), first, second))
    yield
    ns.delete("ConfigMap", "first")
    yield
    ns.delete("ConfigMap", "second")
    yield


def foreground_deletion_waits_only_for_blocking_dependents(ns):
    owner = ns.create(manifests.config_map("owner"))
    ns.create(with_metadata(owned(manifests.config_map("blocker"), owner, blockOwnerDeletion=True), finalizers=HOLD))
    ns.create(with_metadata(owned(manifests.config_map("bystander"), owner), finalizers=HOLD))
    yield
    ns.delete("ConfigMap", "owner", "Foreground")
    yield
    ns.patch("ConfigMap", "blocker", {"metadata": {"finalizers": None}})
    yield


def namespace_waits_for_its_last_finalizer(ns):
    ns.create(with_metadata(manifests.config_map("held"), finalizers=HOLD))
    yield
    ns.delete("Namespace", ns.name)
    yield


def custom_objects_own_and_are_owned(ns):
    parent = ns.create(of_kind("Widget", "parent"))
    child = ns.create(owned(of_kind("Widget", "child"), parent, blockOwnerDeletion=True))
    ns.create(with_metadata(owned(workload("ReplicaSet", "web"), child, blockOwnerDeletion=True), finalizers=HOLD))
    yield
    ns.delete("Widget", "parent", "Foreground")
    yield
    ns.patch("ReplicaSet", "web", {"metadata": {"finalizers": None}})
    yield


def namespace_keeps_its_contents_until_its_pods_have_stopped(ns):
    ns.create(manifests.config_map("settings"))
    ns.create(manifests.pod("slow", steering(stop_after="24h"), terminationGracePeriodSeconds=3600))
    yield
    ns.delete("Namespace", ns.name)
    yield


def pods_with_a_second_owner_outlive_the_first(ns):
    ns.create(workload("ReplicationController", "web", replicas=2))
    keeper = ns.create(workload("ReplicationController", "keeper", replicas=0))
    yield
    pod = ns.list("Pod")[0]
    references = pod["metadata"]["ownerReferences"] + owned(pod, keeper)["metadata"]["ownerReferences"]
    ns.patch("Pod", pod["metadata"]["name"], {"metadata": {"ownerReferences": references}})
    yield
    ns.delete("ReplicationController", "web", "Foreground")
    yield


def ring_of_owners_goes_with_any_of_them(ns):
    ring = [ns.create(manifests.pod(name)) for name in "abc"]
    for pod, owner in zip(ring, ring[1:] + ring[:1], strict=True):
        references = owned(pod, owner, controller=True, blockOwnerDeletion=True)["metadata"]["ownerReferences"]
        ns.patch("Pod", pod["metadata"]["name"], {"metadata": {"ownerReferences": references}})
    yield
    ns.delete("Pod", "a", "Foreground")
    yield


def namespace_keeps_its_contents_while_a_finalizer_holds_a_pod(ns):
    ns.create(manifests.config_map("settings"))
    ns.create(with_metadata(manifests.pod("held"), finalizers=HOLD))
    yield
    ns.delete("Namespace", ns.name)
    yield


def namespace_is_furnished_again(ns):
    ns.delete("ConfigMap", "kube-root-ca.crt")
    ns.delete("ServiceAccount", "default")
    yield
    ns.patch("ConfigMap", "kube-root-ca.crt", {"data": {"ca.crt": "", "more": "x"}, "metadata": {"annotations": None}})
    yield


def owner_that_cannot_be_looked_up_keeps_its_dependents(ns):
    owner = ns.create(manifests.config_map("owner"))
    unknown = {"apiVersion": "example.com/v1", "kind": "Unknown", "metadata": {"name": "x", "uid": f"{ns.name}-x"}}
    ns.create(owned(manifests.config_map("of-unknown-kind"), unknown))
    ns.create(owned(manifests.config_map("of-both"), owner, unknown))
    ns.create(owned(manifests.config_map("of-unknown-version"), owner, apiVersion="v9"))
    ns.create(owned(manifests.config_map("of-wrong-group"), owner, apiVersion="apps/v1"))
    yield
    ns.delete("ConfigMap", "owner")
    yield


def reference_must_name_its_owner_exactly(ns):
    owner = ns.create(manifests.config_map("owner"))
    ns.create(owned(manifests.config_map("right"), owner))
    yield
    ns.create(owned(manifests.config_map("wrong-kind"), owner, kind="Secret"))
    ns.create(owned(manifests.config_map("wrong-name"), owner, name="other"))
    ns.create(owned(manifests.config_map("lower-case"), owner, kind="configmap"))
    ns.create(owned(manifests.config_map("wrong-uid"), owner, uid=ns.name))
    yield
    ns.delete("ConfigMap", "owner")
    yield


def cluster_wide_object_outlives_a_namespaced_owner(ns):
    owner = ns.create(manifests.config_map("owner"))
    role = ns.create(owned(of_kind("ClusterRole", ns.name), owner))
    ns.create(owned(manifests.config_map("child"), role))
    yield
    ns.delete("ConfigMap", "owner")
    yield
    ns.delete("ClusterRole", ns.name)
    yield


def finalizers_choose_what_becomes_of_dependents(ns):
    owners = {"orphaning": ["orphan"], "overruled": ["orphan"], "waiting": ["foregroundDeletion"], "held": HOLD}
    for name, finalizers in owners.items():
        owner = ns.create(with_metadata(manifests.config_map(name), finalizers=finalizers))
        ns.create(owned(manifests.config_map(f"of-{name}"), owner, blockOwnerDeletion=True))
    ns.create(workload("ReplicationController", "web"))
    yield
    for name in owners:
        ns.delete("ConfigMap", name, "Background" if name == "overruled" else None)
    ns.delete("ReplicationController", "web", None)
    yield
    for _ in range(2):
        ns.delete("ConfigMap", "held", "Foreground")
        yield


def waiting_owner_takes_late_dependents_and_goes_when_unblocked(ns):
    owner = ns.create(manifests.config_map("owner"))
    ns.create(with_metadata(owned(manifests.config_map("blocker"), owner, blockOwnerDeletion=True), finalizers=HOLD))
    yield
    ns.delete("ConfigMap", "owner", "Foreground")
    yield
    ns.create(owned(manifests.config_map("late"), owner))
    yield
    references = owned(owner, owner, blockOwnerDeletion=False)["metadata"]["ownerReferences"]
    ns.patch("ConfigMap", "blocker", {"metadata": {"ownerReferences": references}})
    yield


def workloads_that_a_finalizer_holds_only_report(ns):
    kinds = ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet")
    for kind in kinds:
        ns.create(with_metadata(workload(kind, kind.lower()), finalizers=HOLD))
    yield
    for kind in kinds:
        ns.delete(kind, kind.lower())
    yield
    for name in ns.names("Pod"):
        ns.delete("Pod", name)
    yield


def namespace_waits_for_a_finalizer_of_its_own(ns):
    namespace = ns.get("Namespace", ns.name)
    ns.api.request(
        "PUT", f"/api/v1/namespaces/{ns.name}/finalize", namespace | {"spec": {"finalizers": ["kubernetes", *HOLD]}}
    )
    ns.create(of_kind("Widget", "plain"))
    yield
    ns.delete("Namespace", ns.name)
    yield 5
