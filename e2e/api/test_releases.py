"""`--kubernetes-version`, `--feature-gates` and `--runtime-config`."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fakecp
from fakecp.api import meta
from fakecp.schema import differences

SIZED = {"resources": {"limits": {"cpu": "1"}}, "containers": [{"name": "c", "image": "app"}]}
POD = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": SIZED}


def bare(*arguments, data=None):
    options = ["--disable-admission-plugins=ServiceAccount", *arguments]
    return fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none", data=data, arguments=options)


def refusal(*arguments):
    command = [sys.executable, "-m", "fakecp", "run", "--preset=kubernetes", *arguments, "--", "true"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    return done.stderr


def test_the_older_release_runs_workloads_without_the_newer_fields():
    template = {"metadata": {"labels": {"a": "b"}}, "spec": SIZED}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": template}
    with fakecp.Cluster(preset="kubernetes", nodes=1, arguments=["--kubernetes-version=1.33"]) as cluster:
        cluster.apply({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "d"}, "spec": spec})
        cluster.wait_for("deployment/d", "Available")
        (pod,), (node,) = cluster.list("pods"), cluster.list("nodes")
        assert "resources" not in pod["spec"]
        assert "observedGeneration" not in pod["status"]
        assert node["status"]["nodeInfo"]["kubeletVersion"] == cluster.request("GET", "/version")["gitVersion"]
        assert "resource.k8s.io" not in [group["name"] for group in cluster.request("GET", "/apis")["groups"]]
        assert cluster.request("GET", "/fakecp/v1/failures") == []


def test_a_data_file_remembers_its_release_and_gates(tmp_path):
    data = tmp_path / "data"
    bare("--kubernetes-version=1.33", "--feature-gates=PodLevelResources=true", data=data).stop()
    with bare(data=data) as cluster:
        assert cluster.request("GET", "/version")["minor"] == "33"
        assert cluster.apply(POD)[0]["spec"]["resources"]["limits"] == {"cpu": "1"}
    assert "holds a cluster of Kubernetes 1.33" in refusal(f"--data={data}", "--kubernetes-version=1.34")
    assert "--feature-gates cannot change" in refusal(f"--data={data}", "--feature-gates=PodLevelResources=false")


def test_what_is_switched_off_is_not_served():
    switches = "--runtime-config=api/beta=false,resource.k8s.io/v1=false,batch/v1/cronjobs=false"
    with bare(switches, "--feature-gates=PodLevelResources=false,ImageVolume=false") as cluster:
        assert [each["name"] for each in cluster.request("GET", "/apis/batch/v1")["resources"]] == [
            "jobs",
            "jobs/status",
        ]
        assert "v1.resource.k8s.io" not in map(meta.name, cluster.list("apiservices"))
        with pytest.raises(fakecp.ClusterError, match="404"):
            cluster.request("GET", "/apis/resource.k8s.io/v1/deviceclasses")
        assert "resources" not in cluster.apply(POD)[0]["spec"]


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("--kubernetes-version=1.29", "Kubernetes 1.29 is not implemented; these are: 1.33"),
        ("--feature-gates=ImageVolume=true", "ImageVolume=true is not implemented"),
        ("--feature-gates=Colour=true", "has no feature gate 'Colour'"),
        ("--runtime-config=api/all=true", "api/all=true is not implemented"),
        ("--runtime-config=apps/v1=false", "apps/v1=false is not implemented"),
    ],
)
def test_the_rest_is_refused_by_name(option, complaint):
    assert complaint in refusal(option)


KEYS = st.sampled_from("abc")
VALUES = st.recursive(st.none() | KEYS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner))


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES))
def test_a_table_is_its_base_with_the_difference(base, other):
    assert differences.applied(meta.clone(base), differences.between(base, other)) == other
