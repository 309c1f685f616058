"""StatefulSets whose pods and claims are held up, refused or edited."""

from e2e import manifests
from e2e.controllers.objects import (
    BY_HAND,
    HOLD,
    claim_spec,
    new_image,
    of_kind,
    owned,
    quota,
    template,
    with_metadata,
    workload,
)

CLAIM = "PersistentVolumeClaim"
UNBOUND = [{"metadata": {"name": "data", "labels": {"use": "data"}}, "spec": claim_spec("")}]


def _by_hand(**spec):
    return workload("StatefulSet", "db", template("db", **BY_HAND), podManagementPolicy="Parallel", **spec)


def stateful_set_replaces_ended_pods_and_waits_for_a_held_one(ns):
    ns.create(_by_hand(replicas=3))
    yield
    ns.patch("Pod", "db-0", {"metadata": {"finalizers": HOLD}})
    for name, phase in (("db-0", "Failed"), ("db-1", "Failed"), ("db-2", "Succeeded")):
        ns.report(name, phase)
    yield
    ns.patch("Pod", "db-0", {"metadata": {"finalizers": None}})
    yield


def stateful_set_goes_on_only_from_an_available_pod(ns):
    ns.create(workload("StatefulSet", "db", template("db", **BY_HAND), replicas=2, minReadySeconds=3600))
    yield
    for since in ("2100-01-01T00:00:00Z", "2020-01-01T00:00:00Z"):
        ns.report("db-0", ready=True, since=since)
        yield


def stateful_set_reports_what_its_quota_allows(ns):
    ns.create(quota(pods="1"))
    yield
    ns.create(_by_hand(replicas=3))
    yield


def stateful_set_says_that_its_claim_is_refused(ns):
    ns.create(quota(persistentvolumeclaims="0"))
    yield
    ns.create(_by_hand(volumeClaimTemplates=UNBOUND))
    yield


def stateful_set_moves_its_ordinals(ns):
    strategy = {"rollingUpdate": {"partition": 1}}
    ns.create(workload("StatefulSet", "db", replicas=2, ordinals={"start": 3}, updateStrategy=strategy))
    yield
    ns.patch("StatefulSet", "db", new_image("app:2"))
    yield
    ns.patch("StatefulSet", "db", {"spec": {"ordinals": {"start": 2}}})
    yield


def claims_change_owners_with_the_retention_policy(ns):
    def retain(deleted, scaled):
        policy = {"whenDeleted": deleted, "whenScaled": scaled}
        ns.patch("StatefulSet", "db", {"spec": {"persistentVolumeClaimRetentionPolicy": policy}})

    ns.create(_by_hand(replicas=3, volumeClaimTemplates=UNBOUND))
    yield
    retain("Delete", "Retain")
    yield
    ns.patch("StatefulSet", "db", {"spec": {"replicas": 2}})
    yield
    retain("Retain", "Delete")
    yield
    ns.patch("StatefulSet", "db", {"spec": {"replicas": 1}})
    yield
    ns.delete("StatefulSet", "db")
    yield


def stateful_set_leaves_a_claim_to_its_other_controller(ns):
    other = ns.create(manifests.config_map("other"))
    for ordinal, controller in enumerate((True, False)):
        ns.create(owned(of_kind(CLAIM, f"data-db-{ordinal}", spec=claim_spec("")), other, controller=controller))
    yield
    policy = {"whenDeleted": "Delete"}
    ns.create(_by_hand(replicas=2, volumeClaimTemplates=UNBOUND, persistentVolumeClaimRetentionPolicy=policy))
    yield


def stateful_set_waits_for_a_claim_that_is_being_deleted(ns):
    ns.create(with_metadata(of_kind(CLAIM, "data-db-0", spec=claim_spec("")), finalizers=HOLD))
    yield
    ns.delete(CLAIM, "data-db-0")
    yield
    ns.create(_by_hand(volumeClaimTemplates=UNBOUND))
    yield
    ns.patch(CLAIM, "data-db-0", {"metadata": {"finalizers": None}})
    yield


def revisions_beyond_the_limit_go(ns):
    kinds = ("StatefulSet", "DaemonSet")
    for kind in kinds:
        ns.create(workload(kind, kind.lower(), revisionHistoryLimit=1))
    yield
    for image in ("app:2", "app:3", "app:4"):
        for kind in kinds:
            ns.patch(kind, kind.lower(), new_image(image))
        yield


def scaling_down_does_not_complete_an_update(ns):
    ns.create(_by_hand(replicas=2))
    yield
    ns.report("db-0", ready=True)
    ns.patch("StatefulSet", "db", new_image("app:2"))
    yield
    ns.patch("StatefulSet", "db", {"spec": {"replicas": 1}})
    yield


def stateful_set_says_that_a_stranger_has_its_pods_name(ns):
    ns.create(manifests.pod("db-0", **BY_HAND))
    yield
    ns.create(_by_hand(replicas=2))
    yield
    ns.delete("Pod", "db-0")
    yield 5
