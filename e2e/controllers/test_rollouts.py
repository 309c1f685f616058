import subprocess

import pytest
import yaml

from e2e import manifests
from e2e.controllers.objects import claim_spec, job, new_image, steering, template, with_metadata, workload
from fakecp.testing.connection import ClusterError


def images(namespace):
    return {pod["spec"]["containers"][0]["image"] for pod in namespace.list("Pod")}


def uids(namespace):
    return {pod["metadata"]["uid"] for pod in namespace.list("Pod")}


@pytest.mark.needs("kubectl")
@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_kubectl_restarts_follows_and_undoes_a_rollout(fake_cluster, default, kind):
    def rollout(*arguments):
        fake_cluster.kubectl("rollout", *arguments, f"{kind}/web")
        fake_cluster.kubectl("rollout", "status", f"{kind}/web", "--timeout=60s")

    default.create(workload(kind, "web", **({} if kind == "DaemonSet" else {"replicas": 3})))
    before = uids(default)
    rollout("restart")
    assert len(uids(default) - before) == 3
    default.patch(kind, "web", new_image("app:2"))
    assert images(default) == {"app:2"}
    rollout("undo")
    assert images(default) == {"app:1"}
    history = fake_cluster.kubectl("rollout", "history", f"{kind}/web")
    assert [line.split()[0] for line in history.strip().splitlines()[2:]] == ["1", "3", "4"]
    assert "skipped rollback" in fake_cluster.kubectl("rollout", "undo", f"{kind}/web", "--to-revision=4")


@pytest.mark.needs("kubectl")
def test_kubectl_reports_a_rollout_that_misses_its_deadline(fake_cluster, default):
    default.create(workload("Deployment", "web", template("web", steering(ready_after="1h"))))
    fake_cluster.clock.advance(seconds=601)
    with pytest.raises(ClusterError, match="exceeded its progress deadline"):
        fake_cluster.kubectl("rollout", "status", "deployment/web", "--timeout=60s")


@pytest.mark.parametrize(("surge", "unavailable"), [(0, 1), (2, 0), (1, 2)])
def test_a_slow_rollout_keeps_within_its_bounds_and_uses_them(fake_cluster, default, surge, unavailable):
    strategy = {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
    default.create(workload("Deployment", "web", replicas=5, strategy=strategy))
    default.patch("Deployment", "web", {"spec": {"template": template("web", steering(ready_after="10s"))}})
    statuses = []
    for _ in range(6):
        statuses.append(default.get("Deployment", "web")["status"])
        fake_cluster.clock.advance(seconds=10)
    assert max(each["replicas"] for each in statuses) == 5 + surge
    assert min(each["availableReplicas"] for each in statuses) == 5 - unavailable
    assert default.conditions("Deployment", "web")["Progressing"] == ("True", "NewReplicaSetAvailable")


def test_a_replica_set_gives_up_first_the_pods_that_are_missed_least(default):
    costs = "controller.kubernetes.io/pod-deletion-cost"
    by_worth = [
        manifests.pod("unplaced", nodeSelector={"no": "where"}),
        manifests.pod("unready", steering(ready_after="1h")),
        manifests.pod("cheap", {costs: "-5"}),
        manifests.pod("plain"),
        manifests.pod("dear", {costs: "5"}),
    ]
    for pod in by_worth:
        default.create(with_metadata(pod, labels={"app": "web"}))
    default.create(workload("ReplicaSet", "web", replicas=5))
    for replicas in (4, 3, 2, 1):
        default.patch("ReplicaSet", "web", {"spec": {"replicas": replicas}})
        assert set(default.names("Pod")) == {pod["metadata"]["name"] for pod in by_worth[-replicas:]}


@pytest.mark.parametrize(("policy", "left"), [("Retain", ["data-db-0", "data-db-1"]), ("Delete", ["data-db-0"])])
def test_a_scaled_down_stateful_set_treats_claims_by_its_policy(default, policy, left):
    spec = {
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim_spec()}],
        "persistentVolumeClaimRetentionPolicy": {"whenScaled": policy},
    }
    default.create(workload("StatefulSet", "db", replicas=2, **spec))
    assert default.get("StatefulSet", "db")["status"]["readyReplicas"] == 2
    default.patch("StatefulSet", "db", {"spec": {"replicas": 1}})
    assert default.names("PersistentVolumeClaim") == left


def test_a_stateful_set_takes_a_name_as_soon_as_another_pod_frees_it(default):
    default.create(manifests.pod("db-0"))
    default.create(workload("StatefulSet", "db"))
    assert default.get("StatefulSet", "db")["status"]["replicas"] == 0
    default.delete("Pod", "db-0")
    assert default.get("StatefulSet", "db")["status"]["readyReplicas"] == 1


@pytest.mark.needs("helm")
def test_helm_waits_for_a_hook_and_for_every_kind_of_workload(fake_cluster, tmp_path):
    hook = with_metadata(job("migrate", steering(run_for="0s")), annotations={"helm.sh/hook": "pre-install"})
    slow = [
        workload(kind, kind.lower(), template(kind.lower(), steering(ready_after="1s")))
        for kind in ("Deployment", "StatefulSet", "DaemonSet")
    ]
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
    (tmp_path / "templates/all.yaml").write_text(yaml.safe_dump_all([hook, *slow]))
    helm = ["helm", f"--kubeconfig={fake_cluster.kubeconfig}", "install", "shop", tmp_path, "--wait", "--timeout=60s"]
    subprocess.run(helm, check=True)
    statuses = [pod["status"] for pod in fake_cluster.request("GET", "/api/v1/namespaces/default/pods")["items"]]
    assert sorted(each["containerStatuses"][0]["ready"] for each in statuses) == [False, *[True] * 5]
