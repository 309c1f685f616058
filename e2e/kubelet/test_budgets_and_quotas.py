"""What running pods mean to disruption budgets and quotas. tests/conformance has the API server's own part."""

import pytest

from e2e.kubelet.stage import container
from e2e.users import refused


def budget(stage, **spec):
    head = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"}}
    stage.cluster.apply(head | {"spec": {"selector": {}} | spec})


def evict(stage, name):
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    return stage.cluster.request("POST", f"/api/v1/namespaces/default/pods/{name}/eviction", body)


def test_of_three_ready_pods_a_budget_of_two_lets_one_go(node):
    for name in "abc":
        node.run(name)
    budget(node, minAvailable=2)
    assert evict(node, "a")["code"] == 201
    node.cluster.settle()
    with refused(429, "Cannot evict pod as it would violate the pod's disruption budget."):
        evict(node, "b")
    assert node.names() == ["b", "c"]


def test_a_pod_stops_using_quota_once_it_is_evicted_or_overdue(node):
    def used():
        return tuple(node.cluster.get("quota/q")["status"]["used"][name] for name in hard)

    hard = {"count/pods": "9", "pods": "9", "requests.cpu": "1"}
    node.cluster.apply({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": hard}})
    node.run("hog", container(cpu="500m"), steer={"memory-usage": "8Gi"})
    node.run("stuck", container(cpu="300m"))
    with refused(
        403, "exceeded quota: q, requested: requests.cpu=500m, used: requests.cpu=800m, limited: requests.cpu=1"
    ):
        node.run("third", container(cpu="500m"))
    node.wait(10)
    assert used() == ("2", "1", "300m")

    node.steer_node({"kubelet": "off"})
    node.cluster.delete("pod/stuck")
    node.wait(59)
    assert used() == ("2", "1", "300m")
    node.wait(3)
    assert used() == ("2", "0", "0")


@pytest.mark.fake_cluster(preset="kubernetes", controllers="*,-disruption,-taint-eviction-controller")
def test_a_budget_with_too_many_unconfirmed_evictions_forbids_more(node):
    node.run("web")
    budget(node, minAvailable=0)
    pending = {f"p{number}": "2001-01-01T00:00:00Z" for number in range(2001)}
    status = {"observedGeneration": 1, "disruptionsAllowed": 1, "disruptedPods": pending}
    node.cluster.patch("pdb/web", {"status": status}, subresource="status")
    with refused(403, "DisruptedPods map too big - too many evictions not confirmed by PDB controller"):
        evict(node, "web")
    with refused(422, "status.disruptionsAllowed"):
        node.cluster.patch("pdb/web", {"status": {"disruptionsAllowed": -1}}, subresource="status")
