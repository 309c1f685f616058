"""The first line of `fakecp why`, and the tree below it."""

import pytest

import fakecp
from e2e import manifests
from e2e.why import failures
from e2e.why.failures import FAILURES, SHOPS, owned, shop


def unhealthy(cluster):
    return cluster.request("GET", "/fakecp/v1/unhealthy")


def outline(tree):
    return [(each["id"].partition("/")[0], each["health"], outline(each["tree"])) for each in tree]


@pytest.mark.parametrize("failure", FAILURES, ids=lambda failure: failure.name)
def test_the_first_line_of_the_top_object_names_the_cause(fake_cluster, failure):
    assert unhealthy(fake_cluster) == []
    failure.stage(fake_cluster)
    first_line = fake_cluster.why(f"{failure.kind}/{failure.name}", namespace=failure.namespace)["text"].split("\n")[0]
    assert first_line.startswith(f"{failure.kind.lower()} {failure.namespace}/{failure.name} {failure.complaint}: ")
    assert failure.cause in first_line
    assert unhealthy(fake_cluster)[0] == first_line


@pytest.mark.parametrize("kind", ["Pod", "Node", "Job", "Service", "Deployment"])
def test_a_custom_kind_may_have_the_name_of_a_built_in_one(fake_cluster, tmp_path, kind):
    definition = SHOPS | {"spec": SHOPS["spec"] | {"names": {"kind": kind, "plural": "shops"}}}
    _, made = fake_cluster.apply([definition, shop("a") | {"kind": kind}])
    failures.report_unready(fake_cluster, made, "Closed", "on Sundays")
    assert fake_cluster.why("shops/a")["cause"] == f"{kind.lower()} default/a is not Ready: Closed: on Sundays"
    fake_cluster.report(tmp_path / "report.html")


def test_causes_outlast_the_events_that_told_them(fake_cluster):
    failures.claim(fake_cluster)
    failures.probe(fake_cluster)
    for event in fake_cluster.list("events"):
        fake_cluster.request("DELETE", f"/api/v1/namespaces/default/events/{event['metadata']['name']}")
    assert fake_cluster.why("sts/claim")["cause"].endswith("its storage class fast does not exist")
    assert "container app failed its readiness probe" in fake_cluster.why("deploy/probe")["cause"]


def test_the_tree_has_each_owned_object_with_its_health_and_a_pod_links_back(fake_cluster):
    failures.image(fake_cluster)
    fake_cluster.apply(owned(manifests.config_map("prices"), fake_cluster.get("shop/image")))
    story = fake_cluster.why("sh/image")
    pods = [("Pod", "failing", [])] * 2
    assert outline(story["tree"]) == [
        ("Deployment", "failing", [("ReplicaSet", "failing", pods)]),
        ("ConfigMap", "healthy", []),
    ]
    assert story["otherCauses"] == ["Waiting: front is not available yet"]
    pod = fake_cluster.why(story["culprit"].split("/")[2])
    assert [link["relation"] for link in pod["links"]] == ["owner", "node"]
    assert pod["links"][0]["id"] == story["tree"][0]["tree"][0]["id"]


def test_a_refusal_is_no_longer_the_cause_once_it_is_made_good(fake_cluster):
    failures.quota(fake_cluster)
    fake_cluster.patch("resourcequota/compute", {"spec": {"hard": {"pods": "9"}}}, namespace="small")
    assert fake_cluster.why("deploy/quota", namespace="small")["cause"] == "deployment small/quota: 3/3 ready"
    name = fake_cluster.list("pods", namespace="small")[0]["metadata"]["name"]
    fake_cluster.patch(f"pod/{name}", {"metadata": {"annotations": {"fakecp.test/ready": "false"}}}, namespace="small")
    assert "refused" not in fake_cluster.why("deploy/quota", namespace="small")["cause"]


def test_a_denial_is_no_longer_the_cause_once_the_right_is_granted(fake_cluster):
    failures.rbac(fake_cluster)
    fake_cluster.patch(
        "role/shops", {"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]}, namespace="locked"
    )
    assert unhealthy(fake_cluster) == ["shop locked/rbac has no status: its operator has written nothing"]


def test_an_invalid_child_is_its_owners_cause_until_a_valid_one_is_written(fake_cluster):
    _, top = fake_cluster.apply([SHOPS, shop("a")])
    with pytest.raises(fakecp.ClusterError):
        fake_cluster.apply(owned(manifests.deployment("till", -1), top))
    cause = fake_cluster.why("shop/a")["cause"]
    assert "its deployment till is refused by Validation" in cause
    assert "spec.replicas: Invalid value: -1" in cause
    fake_cluster.apply(owned(manifests.deployment("till"), top))
    assert unhealthy(fake_cluster) == []


def test_a_warning_is_the_cause_where_the_status_says_nothing(fake_cluster):
    _, top = fake_cluster.apply([SHOPS, shop("a")])
    fake_cluster.apply(failures.warning(top, "Logging", "Handler 'create' failed"))
    assert unhealthy(fake_cluster) == ["shop default/a has a warning: Logging: Handler 'create' failed"]


def test_a_namespace_that_will_not_go_names_what_holds_it(fake_cluster):
    held = manifests.config_map("held") | {"metadata": {"name": "held", "finalizers": ["example.com/keep"]}}
    fake_cluster.apply([manifests.namespace("old"), held], namespace="old")
    fake_cluster.delete("namespace/old")
    expected = "configmap held is still being deleted: it waits for the finalizer example.com/keep"
    assert expected in fake_cluster.why("ns/old")["cause"]


def test_a_failed_job_and_a_service_without_pods_have_causes(fake_cluster):
    staged = {"fakecp.test/run-for": "1s", "fakecp.test/exit-code": "7"}
    pod = manifests.pod("", staged, restartPolicy="Never")
    spec = {"backoffLimit": 0, "template": {"metadata": {"annotations": staged}, "spec": pod["spec"]}}
    fake_cluster.apply({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "a"}, "spec": spec})
    spec = {"selector": {"app": "typo"}, "ports": [{"port": 80}]}
    fake_cluster.apply({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": spec})
    fake_cluster.clock.advance(seconds=30)
    assert "container app exited with code 7" in fake_cluster.why("job/a")["cause"]
    assert fake_cluster.why("svc/a")["cause"].endswith("has no ready endpoint: no running pod matches app=typo")


@pytest.mark.parametrize(
    "status", ["text", {"conditions": "Ready"}, {"conditions": [1, None, {}, {"type": 2}]}, {"phase": 1, "error": []}]
)
def test_a_status_of_any_shape_and_a_circle_of_owners_are_told(fake_cluster, tmp_path, status):
    _, first, second = fake_cluster.apply([SHOPS, shop("a"), shop("b")])
    fake_cluster.apply([owned(shop("a"), second), owned(shop("b"), first)])
    fake_cluster.patch("shop/a", {"status": status}, subresource="status")
    assert outline(fake_cluster.why("shops.example.com/a")["tree"]) == [("Shop", "healthy", [])]
    fake_cluster.report(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("gadget/a", 'resource type "gadget"'),
        ("deploy/", "KIND/NAME"),
        ("event/a", "ask about that object"),
        ("deploy/a", "deployment default/a does not exist"),
    ],
)
def test_what_cannot_be_found_is_named(fake_cluster, reference, message):
    with pytest.raises(fakecp.ClusterError, match=message):
        fake_cluster.why(reference)
