from e2e import manifests
from e2e.controllers.objects import of_kind, owned, steering, with_metadata, workload

HOLD = ["example.com/hold"]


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
