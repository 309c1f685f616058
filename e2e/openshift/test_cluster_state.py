"""What operators read about the cluster when they start."""

import pytest


def gates(cluster):
    """As library-go does, this picks the entry of the ClusterVersion's version."""
    version = cluster.get("clusterversion/version")["status"]["history"][0]["version"]
    (entry,) = (
        each for each in cluster.get("featuregate/cluster")["status"]["featureGates"] if each["version"] == version
    )
    return {gate["name"]: name == "enabled" for name in ("enabled", "disabled") for gate in entry[name]}


def test_the_gates_follow_the_feature_set(fake_cluster):
    before = gates(fake_cluster)
    assert (before["ImageVolume"], before["OpenShiftPodSecurityAdmission"]) == (True, False)
    fake_cluster.patch("featuregate/cluster", {"spec": {"featureSet": "TechPreviewNoUpgrade"}})
    after = gates(fake_cluster)
    assert after.keys() == before.keys()
    assert (after["ImageVolume"], after["OpenShiftPodSecurityAdmission"], after["EventedPLEG"]) == (True, True, False)


def test_custom_gates_are_laid_over_the_default_ones_and_a_staged_status_stays(fake_cluster):
    before = gates(fake_cluster)
    custom = {"enabled": ["Mine"], "disabled": ["ImageVolume"]}
    fake_cluster.patch("featuregate/cluster", {"spec": {"featureSet": "CustomNoUpgrade", "customNoUpgrade": custom}})
    assert gates(fake_cluster) == before | {"Mine": True, "ImageVolume": False}
    staged = {"featureGates": [{"version": "4.21.0", "enabled": [{"name": "Only"}], "disabled": []}]}
    fake_cluster.patch("featuregate/cluster", {"status": staged}, subresource="status")
    assert gates(fake_cluster) == {"Only": True}


@pytest.mark.needs("kubectl")
@pytest.mark.fake_cluster(preset="openshift")
def test_the_cluster_operators_are_available(fake_cluster):
    row = fake_cluster.kubectl("get", "co", "kube-apiserver", "--no-headers").split()
    assert row[:5] == ["kube-apiserver", "4.21.0", "True", "False", "False"]


@pytest.mark.needs("kubectl")
@pytest.mark.fake_cluster(preset="openshift")
def test_readyz_has_openshifts_checks(fake_cluster):
    assert "[+]api-openshift-apiserver-available ok" in fake_cluster.kubectl("get", "--raw", "/readyz?verbose")


@pytest.mark.fake_cluster(preset="openshift")
def test_requests_are_counted_for_a_day(fake_cluster):
    for _ in range(3):
        fake_cluster.request("GET", "/apis/batch/v1/cronjobs")
    fake_cluster.clock.advance(seconds=300)
    status = fake_cluster.get("apirequestcount/cronjobs.v1.batch")["status"]
    callers = [user for hour in status["last24h"] for node in hour.get("byNode", ()) for user in node.get("byUser", ())]
    assert (status["requestCount"], len(status["last24h"])) == (3, 24)
    assert {(user["username"], user["byVerb"][0]["verb"]) for user in callers} == {("admin", "list")}
    fake_cluster.clock.advance(seconds=24 * 3600)
    assert fake_cluster.get("apirequestcount/cronjobs.v1.batch")["status"]["requestCount"] == 0


def test_everybody_may_read_the_authorities_of_clients(log_in):
    assert log_in("dev").request("GET", "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication")[
        "data"
    ]
