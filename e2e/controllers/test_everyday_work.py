"""What users do with a running cluster, where several parts have to agree."""

import pytest

from e2e import manifests
from e2e.controllers.objects import workload


@pytest.mark.needs("kubectl")
def test_kubectl_exposes_scales_and_describes_a_replication_controller(fake_cluster, default):
    default.create(workload("ReplicationController", "web"))
    fake_cluster.kubectl("expose", "rc", "web", "--port=1234", "--target-port=6379")
    fake_cluster.kubectl("scale", "rc", "web", "--replicas=2", "--timeout=60s")
    fake_cluster.settle()
    pod = default.list("Pod")[0]
    name, node = pod["metadata"]["name"], pod["spec"]["nodeName"]
    shown = {
        f"pod/{name}": ["ReplicationController/web", "Running", "Successfully assigned"],
        "rc/web": ["2 current / 2 desired", "2 Running", f"Created pod: {name}"],
        "service/web": [f"{pod['status']['podIP']}:6379"],
        f"node/{node}": [name, "KubeletReady", f"HolderIdentity:  {node}"],
        "namespace/default": ["Active", "No resource quota"],
    }
    for target, parts in shown.items():
        text = fake_cluster.kubectl("describe", target)
        assert [part for part in parts if part not in text] == [], text


def test_the_servers_own_service_has_the_same_address_in_endpoints_and_slice(default):
    (subset,) = default.get("Endpoints", "kubernetes")["subsets"]
    own = default.get("EndpointSlice", "kubernetes")
    assert [each["addresses"] for each in own["endpoints"]] == [[each["ip"]] for each in subset["addresses"]] != []
    assert own["ports"] == subset["ports"]
    assert default.get("Service", "kubernetes")["spec"]["ports"][0]["targetPort"] == own["ports"][0]["port"]


def test_the_kubelet_observes_each_generation_of_a_pod(default):
    default.create(manifests.pod("web"))
    changes = [
        ("", {"containers": [manifests.container() | {"image": "app:2"}]}),
        ("", {"activeDeadlineSeconds": 5000}),
        ("ephemeralcontainers", {"ephemeralContainers": [{"name": "a", "image": "debug"}]}),
        ("ephemeralcontainers", {"ephemeralContainers": [{"name": name, "image": "debug"} for name in "ab"]}),
    ]
    for generation, (subresource, spec) in enumerate(changes, 2):
        path = f"/api/v1/namespaces/default/pods/web/{subresource}".rstrip("/")
        default.api.request("PATCH", path, {"spec": spec}, content_type="application/strategic-merge-patch+json")
        default.api.settle()
        pod = default.get("Pod", "web")
        assert pod["metadata"]["generation"] == pod["status"]["observedGeneration"] == generation
    assert [list(each["state"]) for each in pod["status"]["ephemeralContainerStatuses"]] == [["running"]] * 2


def test_the_kubelet_puts_right_a_readiness_that_somebody_else_wrote(default):
    default.create(manifests.pod("web"))
    written = [{"type": "Ready", "status": "False"}, {"type": "example.com/audited", "status": "True"}]
    default.patch("Pod", "web", {"status": {"conditions": written}}, "status")
    conditions = default.conditions("Pod", "web")
    assert (conditions["Ready"][0], conditions["example.com/audited"][0]) == ("True", "True")
