"""DaemonSets whose pods end, are refused or do not fit, and whose revisions somebody else writes."""

from e2e import manifests
from e2e.controllers.objects import (
    BY_HAND,
    HOLD,
    new_image,
    node,
    of_kind,
    quota,
    steering,
    template,
    with_metadata,
    workload,
)
from e2e.controllers.stories.nodes import RESERVED

ON_A = {"nodeSelector": {"kubernetes.io/hostname": "a"}}


def daemon_set_replaces_an_ended_pod_that_a_finalizer_holds(ns):
    ns.create(workload("DaemonSet", "agent", with_metadata(template("agent", **ON_A, **BY_HAND), finalizers=HOLD)))
    yield
    ns.report(*ns.names("Pod"), "Succeeded")
    yield


def daemon_set_keeps_the_later_of_two_equal_revisions(ns):
    ns.create(workload("DaemonSet", "agent", template("agent", **ON_A)))
    yield
    (first,) = ns.list("ControllerRevision")
    twin = of_kind("ControllerRevision", "agent-twin", data=first["data"], revision=2)
    labels = {"app": "agent", "controller-revision-hash": "twin"}
    ns.create(with_metadata(twin, labels=labels, ownerReferences=first["metadata"]["ownerReferences"]))
    # Upstream does not look at a new revision that has a controller.
    ns.patch("DaemonSet", "agent", {"metadata": {"labels": {"touched": "yes"}}})
    yield


def relabelled_revisions_still_serve(ns):
    for kind in ("StatefulSet", "DaemonSet"):
        ns.create(workload(kind, kind.lower(), template(kind.lower(), **ON_A)))
    yield
    for name in ns.names("ControllerRevision"):
        ns.patch("ControllerRevision", name, {"metadata": {"labels": {"app": "other"}}})
    yield


def daemon_set_reports_what_its_quota_allows(ns):
    ns.create(quota(pods="1"))
    yield
    ns.create(workload("DaemonSet", "agent"))
    yield


def daemon_pod_is_made_even_where_it_does_not_fit(ns):
    ns.create(workload("DaemonSet", "large", template("large", containers=[manifests.container(cpu="64")], **ON_A)))
    ns.create(workload("DaemonSet", "named", template("named", nodeName="b", hostNetwork=True)))
    yield


def daemon_set_leaves_a_tainted_node_by_the_effect(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    yield
    surge = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
    pod = template("agent", nodeSelector={"made-for": ns.name}, tolerations=[RESERVED])
    ns.create(workload("DaemonSet", "rolling", with_metadata(pod, labels={"app": "rolling"})))
    ns.create(workload("DaemonSet", "surging", with_metadata(pod, labels={"app": "surging"}), updateStrategy=surge))
    yield
    ns.patch("Node", ns.name, {"spec": {"taints": [RESERVED, {"key": "repair", "effect": "NoSchedule"}]}})
    yield
    for name in ns.names("DaemonSet"):
        ns.patch("DaemonSet", name, new_image("app:2"))
    yield
    ns.patch("Node", ns.name, {"spec": {"taints": [RESERVED]}})
    yield


def daemon_set_adopts_a_pod_of_its_generation(ns):
    labels = {"app": "agent", "pod-template-generation": "1"}
    ns.create(with_metadata(manifests.pod("earlier", nodeName="a"), labels=labels))
    yield
    ns.create(workload("DaemonSet", "agent", template("agent", **ON_A)))
    yield


def revision_in_use_counts_towards_a_daemon_sets_limit(ns):
    manual = {"updateStrategy": {"type": "OnDelete"}, "revisionHistoryLimit": 1}
    ns.create(workload("DaemonSet", "agent", template("agent", **ON_A), **manual))
    yield
    for image in ("app:2", "app:3"):
        ns.patch("DaemonSet", "agent", new_image(image))
        yield


def surging_daemon_set_reports_on_the_older_pod(ns):
    surge = {"rollingUpdate": {"maxSurge": "100%", "maxUnavailable": 0}}
    ns.create(workload("DaemonSet", "agent", updateStrategy=surge, minReadySeconds=2))
    yield 3
    ns.patch("DaemonSet", "agent", {"spec": {"template": template("agent", steering(ready_after="24h"))}})
    yield
