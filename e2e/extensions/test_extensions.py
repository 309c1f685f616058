"""`--extension`, from outside the package."""

import shutil
from pathlib import Path

import pytest

import fakecp
from e2e import manifests

SAMPLE = Path(__file__).with_name("sample.py")
sample = pytest.mark.fake_cluster(nodes=1, extensions=["e2e.extensions.sample:SAMPLE"])


def counted(cluster):
    return cluster.get("configmap/pods", namespace="tally").get("data")


@sample
def test_its_plugin_and_controller_act_and_tell_why(fake_cluster):
    (pod,) = fake_cluster.apply(manifests.pod("a"))
    assert (pod["metadata"]["labels"], counted(fake_cluster)) == ({"team": "blue"}, {"n": "1"})
    story = fake_cluster.why("pod/a")["text"]
    assert "sample/Label changed metadata.labels" in story
    assert "counted: It is pod number 1." in story


@sample
def test_a_reset_keeps_its_objects_and_clears_its_controller(fake_cluster):
    fake_cluster.apply([manifests.pod("a"), manifests.pod("b")])
    fake_cluster.reset()
    assert counted(fake_cluster) is None
    fake_cluster.apply(manifests.pod("c"))
    assert counted(fake_cluster) == {"n": "1"}


@sample
def test_its_program_runs_in_the_place_of_an_image(fake_cluster):
    fake_cluster.apply(manifests.pod("a", containers=[{"name": "a", "image": "echo:2", "args": ["hello", "there"]}]))
    assert fake_cluster.request("GET", "/api/v1/namespaces/default/pods/a/log") == "hello there\n"


@sample
def test_a_crash_of_its_controller_is_reported(fake_cluster):
    fake_cluster.apply(manifests.pod("poison"))
    assert "RuntimeError: poisoned" in fake_cluster.diagnose()
    fake_cluster.reset()


def test_its_parts_can_be_switched_off_by_name():
    off = {"controllers": "*,-pod-counter", "arguments": ["--disable-admission-plugins=sample/Label"]}
    with fakecp.Cluster(extensions=[f"{SAMPLE}:SAMPLE"], **off) as cluster:
        (pod,) = cluster.apply(manifests.pod("a"))
        assert (pod["metadata"].get("labels"), counted(cluster)) == (None, None)


@pytest.mark.parametrize("source", ["operator", "operator.py"])
def test_a_config_file_names_one_beside_it_even_by_a_name_that_python_has(tmp_path, source):
    shutil.copy(SAMPLE, tmp_path / "operator.py")
    (tmp_path / "cluster.yaml").write_text(f"extensions: ['{source}:SAMPLE']")
    with fakecp.Cluster(config=tmp_path / "cluster.yaml") as cluster:
        assert counted(cluster) is None


FAILING_START = "class A(sdk.Controller):\n def start(self): 1 / 0\nIT = sdk.Extension('a', controllers=[A])"
MISTAKES = {
    "import nothing_like_it": "ModuleNotFoundError: No module named 'nothing_like_it' (FILE, line 2)",
    "def (": "SyntaxError: invalid syntax (mine.py, line 2)",
    "raise SystemExit(0)": "SystemExit: 0",
    "": "has no attribute 'IT'",
    "IT = []": "it is a list, and not a fakecp.sdk.Extension",
    "IT = sdk.Extension('a', controllers=[print])": "is no subclass of Controller",
    "class A(sdk.Plugin): pass\nIT = sdk.Extension('a', plugins=[A])": "the plugin A has no `rule`",
    "class Job(sdk.Controller): pass\nIT = sdk.Extension('a', controllers=[Job])": "two controllers are called 'job'",
    FAILING_START: "the controller a failed to load: ZeroDivisionError: division by zero (FILE, line 3)",
    "IT = sdk.Extension('a', objects=['{apiVersion: v1, kind: Pot, metadata: {name: a}}'])": 'for kind "Pot"',
}


@pytest.mark.parametrize("code", MISTAKES)
def test_one_that_fails_to_load_stops_the_start_with_the_cause(tmp_path, refusal, code):
    file = tmp_path / "mine.py"
    file.write_text(f"from fakecp import sdk\n{code}\n")
    assert MISTAKES[code].replace("FILE", str(file)) in refusal(f"--extension={file}:IT")
