import base64

import pytest

from e2e import manifests
from e2e.controllers.objects import (
    HOLD,
    WIDGET_DEFINITION,
    Namespace,
    autoscaler,
    job,
    of_kind,
    owned,
    steering,
    with_metadata,
    workload,
)
from fakecp.testing.connection import ClusterError


@pytest.mark.parametrize("doomed", ["widget/parent", "crd/widgets.example.com"])
def test_what_a_custom_object_owns_goes_with_it(fake_cluster, default, doomed):
    fake_cluster.apply(WIDGET_DEFINITION)
    (parent,) = fake_cluster.apply(of_kind("Widget", "parent"))
    (child,) = fake_cluster.apply(owned(of_kind("Widget", "child"), parent))
    default.create(owned(workload("Deployment", "web"), child))
    assert len(default.names("Pod")) == 1
    fake_cluster.kubectl("delete", doomed)
    fake_cluster.settle()
    assert default.names("Deployment") == default.names("ReplicaSet") == default.names("Pod") == []


def test_an_owner_of_the_same_name_but_another_uid_does_not_count(default):
    earlier = default.create(manifests.config_map("owner"))
    default.delete("ConfigMap", "owner")
    default.create(manifests.config_map("owner"))
    default.create(owned(manifests.config_map("child"), earlier))
    assert "child" not in default.names("ConfigMap")


def test_an_owner_in_another_namespace_counts_as_gone(fake_cluster, default):
    (owner,) = fake_cluster.apply(manifests.config_map("owner"), namespace="kube-public")
    default.create(owned(manifests.config_map("child"), owner))
    assert "child" not in default.names("ConfigMap")
    assert 'does not exist in namespace "default"' in default.messages("OwnerRefInvalidNamespace")[0]


def test_objects_that_own_each_other_can_be_deleted_in_the_foreground(fake_cluster, default):
    first = default.create(manifests.config_map("first"))
    second = default.create(owned(manifests.config_map("second"), first, blockOwnerDeletion=True))
    fake_cluster.apply(owned(manifests.config_map("first"), second, blockOwnerDeletion=True))
    default.delete("ConfigMap", "first", "Foreground")
    assert default.names("ConfigMap") == ["kube-root-ca.crt"]


def test_a_new_namespace_is_furnished_at_once_and_stays_so(fake_cluster):
    team = Namespace(fake_cluster, "team")
    team.create(manifests.namespace("team"))
    furniture = (["default"], ["kube-root-ca.crt"])
    assert (team.names("ServiceAccount"), team.names("ConfigMap")) == furniture
    team.delete("ServiceAccount", "default")
    team.delete("ConfigMap", "kube-root-ca.crt")
    fake_cluster.settle()
    assert (team.names("ServiceAccount"), team.names("ConfigMap")) == furniture


def test_a_token_secret_is_filled_and_goes_with_its_account(fake_cluster, default):
    default.create(of_kind("ServiceAccount", "robot"))
    secret = of_kind("Secret", "robot", type="kubernetes.io/service-account-token")
    default.create(with_metadata(secret, annotations={"kubernetes.io/service-account.name": "robot"}))
    token = base64.b64decode(default.get("Secret", "robot")["data"]["token"]).decode()
    review = fake_cluster.request("POST", "/apis/authentication.k8s.io/v1/tokenreviews", {"spec": {"token": token}})
    assert review["status"]["user"]["username"] == "system:serviceaccount:default:robot"
    default.delete("ServiceAccount", "robot")
    assert default.names("Secret") == []


def test_a_namespace_goes_with_its_workloads_once_the_last_finalizer_does(fake_cluster):
    team = Namespace(fake_cluster, "team", fake_cluster.settle)
    team.create(manifests.namespace("team"))
    for kind in ("Deployment", "StatefulSet", "DaemonSet"):
        team.create(workload(kind, kind.lower()))
    team.create(job("work", steering(run_for="1h")))
    team.create(with_metadata(manifests.config_map("held"), finalizers=["example.com/hold"]))
    team.delete("Namespace", "team")
    assert team.names("Pod") == team.names("Deployment") == []
    assert team.conditions("Namespace", "team")["NamespaceFinalizersRemaining"] == ("True", "SomeFinalizersRemain")
    team.patch("ConfigMap", "held", {"metadata": {"finalizers": None}})
    with pytest.raises(ClusterError, match="not found"):
        team.get("Namespace", "team")


def test_an_aggregated_role_gains_and_loses_the_rules_of_the_roles_that_it_selects(fake_cluster):
    roles = "/apis/rbac.authorization.k8s.io/v1/clusterroles"
    rule = {"verbs": ["get"], "apiGroups": ["example.com"], "resources": ["widgets"]}
    labels = {"rbac.authorization.k8s.io/aggregate-to-view": "true"}
    fake_cluster.request("POST", roles, {"metadata": {"name": "widgets", "labels": labels}, "rules": [rule]})
    fake_cluster.settle()
    assert rule in fake_cluster.request("GET", f"{roles}/admin")["rules"]
    fake_cluster.request("DELETE", f"{roles}/widgets")
    fake_cluster.settle()
    assert rule not in fake_cluster.request("GET", f"{roles}/admin")["rules"]


@pytest.mark.parametrize(
    ("reference", "stays"),
    [({"apiVersion": "v9"}, True), ({"apiVersion": "apps/v1"}, True), ({"kind": "configmap"}, False)],
)
def test_a_dependent_stays_if_its_reference_names_no_served_kind(default, reference, stays):
    default.create(owned(manifests.config_map("child"), default.create(manifests.config_map("owner")), **reference))
    default.delete("ConfigMap", "owner")
    assert ("child" in default.names("ConfigMap")) == stays


def test_an_owner_is_found_in_any_served_version(fake_cluster, default):
    (served,) = WIDGET_DEFINITION["spec"]["versions"]
    versions = [served, served | {"name": "v2", "storage": False}]
    fake_cluster.apply(WIDGET_DEFINITION | {"spec": WIDGET_DEFINITION["spec"] | {"versions": versions}})
    widget, scaler = default.create(of_kind("Widget", "parent")), default.create(autoscaler("web"))
    default.create(owned(manifests.config_map("of-widget"), widget, apiVersion="example.com/v2"))
    default.create(owned(manifests.config_map("of-scaler"), scaler, apiVersion="autoscaling/v1"))
    default.delete("Widget", "parent")
    default.delete("HorizontalPodAutoscaler", "web")
    assert default.names("ConfigMap") == ["kube-root-ca.crt"]


def test_a_dependent_that_comes_during_a_foreground_deletion_stays_until_its_owner_is_looked_at(default):
    owner = default.create(manifests.config_map("owner"))
    default.create(with_metadata(owned(manifests.config_map("held"), owner, blockOwnerDeletion=True), finalizers=HOLD))
    default.delete("ConfigMap", "owner", "Foreground")
    default.create(owned(manifests.config_map("late"), owner))
    default.create(owned(manifests.config_map("late-blocker"), owner, blockOwnerDeletion=True))
    assert {"late", "late-blocker"} <= set(default.names("ConfigMap"))
    default.patch("ConfigMap", "held", {"metadata": {"finalizers": None}})
    assert default.names("ConfigMap") == ["kube-root-ca.crt"]
