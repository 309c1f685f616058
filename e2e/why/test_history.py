"""An object's writes, refused or not, and `fakecp diff`."""

import contextlib
import subprocess
import sys

import pytest
from kubernetes.client import ApiException, CoreV1Api

import fakecp
from e2e import manifests
from fakecp.sdk import authorship


def writes(cluster, reference):
    return [(each["action"], each["user"], each["lines"]) for each in cluster.why(reference)["writes"]]


def test_each_write_has_its_author_and_its_diff_even_after_the_deletion(fake_cluster):
    fake_cluster.apply(manifests.config_map("a", size="1", file="x\ny\nz"))
    with contextlib.closing(fake_cluster.client_as("ada", groups=["system:masters"])) as ada:
        CoreV1Api(ada).patch_namespaced_config_map("a", "default", {"data": {"size": "2", "file": "x\nY\nz"}})
    fake_cluster.delete("configmap/a")
    assert writes(fake_cluster, "cm/a") == [
        ("created", "admin", ['+ data.file: "x\\ny\\nz"', '+ data.size: "1"']),
        ("changed", "ada", ['- data.file: "y"', '+ data.file: "Y"', '~ data.size: "1" -> "2"']),
        ("deleted", "admin", []),
    ]
    assert fake_cluster.why("cm/a")["cause"] == "configmap default/a is gone: admin deleted it"


def test_invalid_conflicting_and_forbidden_writes_are_in_the_story(fake_cluster):
    (first,) = fake_cluster.apply(manifests.config_map("a", size="1"))
    fake_cluster.apply(manifests.config_map("a", size="2"))
    with contextlib.closing(fake_cluster.client_as("eve")) as eve:
        for client, body in ((fake_cluster.api_client, first), (eve, first), (eve, first)):
            with pytest.raises(ApiException):
                CoreV1Api(client).replace_namespaced_config_map("a", "default", body)
    with pytest.raises(fakecp.ClusterError):
        fake_cluster.patch("cm/a", {"data": {"no good": ""}})
    story = fake_cluster.why("cm/a")
    assert [(each["user"], each["code"], each["count"]) for each in story["refusedWrites"]] == [
        ("admin", 409, 1),
        ("eve", 403, 2),
    ]
    (invalid,) = story["decisions"]
    assert invalid["summary"].startswith(
        'Validation refused a request of admin: ConfigMap "a" is invalid: data[no good]'
    )


def test_a_restore_brings_back_the_story_up_to_its_snapshot(fake_cluster):
    fake_cluster.apply(manifests.pod("a"))
    fake_cluster.snapshots.save("early")
    early = fake_cluster.why("a")
    fake_cluster.patch("pod/a", {"metadata": {"labels": {"step": "2"}}})
    fake_cluster.snapshots.save("late")
    late = fake_cluster.why("a")
    fake_cluster.delete("pod/a")
    assert [each["action"] for each in early["decisions"]] == ["admitted", "scheduled", "running"]
    for name, expected in (("early", early), ("late", late), ("early", early)):
        fake_cluster.snapshots.restore(name)
        assert fake_cluster.why("a") == expected
    fake_cluster.patch("pod/a", {"metadata": {"labels": {"step": "3"}}})
    assert writes(fake_cluster, "a")[len(early["writes"]) :] == [("changed", "admin", ['+ metadata.labels.step: "3"'])]


def test_a_reset_forgets_the_writes_of_the_test_before(fake_cluster):
    before = writes(fake_cluster, "namespace/default")
    fake_cluster.patch("namespace/default", {"metadata": {"labels": {"a": "b"}}})
    assert len(writes(fake_cluster, "namespace/default")) == len(before) + 1
    fake_cluster.reset()
    assert writes(fake_cluster, "namespace/default") == before


def test_a_long_history_says_that_it_is_cut(fake_cluster):
    for size in range(60):
        fake_cluster.apply(manifests.config_map("a", size=str(size)))
    story = fake_cluster.why("cm/a")
    assert (len(story["writes"]), story["earlierWrites"]) == (50, True)
    assert story["writes"][-1]["lines"] == ['~ data.size: "58" -> "59"']


def test_a_restart_keeps_the_diffs_and_makes_up_no_author(tmp_path):
    options = {"preset": "kubernetes", "arguments": [f"--data={tmp_path / 'cluster.db'}"]}
    with fakecp.Cluster(**options) as cluster:
        cluster.apply([manifests.config_map("a", size=size) for size in "12"])
    with fakecp.Cluster(**options) as cluster:
        cluster.apply(manifests.config_map("a", size="3"))
        assert writes(cluster, "cm/a") == [
            ("created", "", ['+ data.size: "1"']),
            ("changed", "", ['~ data.size: "1" -> "2"']),
            ("changed", "admin", ['~ data.size: "2" -> "3"']),
        ]


def test_authors_are_bounded_and_none_is_given_to_another_revision():
    authors = authorship.Authorship()
    for revision in range(0, 6 * authorship.KEPT, 2):
        authors.note(revision, revision / 2, f"user-{revision % 7}", "", "update", "")
    assert (authors.of(0), authors.of(revision - 1), authors.of(revision + 1)) == (None, None, None)
    assert authors.of(revision) == (revision / 2, (f"user-{revision % 7}", "", "update", ""))


def test_diff_tells_what_has_changed_since_a_snapshot_or_the_start(fake_cluster):
    def diff(*arguments):
        command = [sys.executable, "-m", "fakecp", "diff", *arguments, f"--kubeconfig={fake_cluster.kubeconfig}"]
        done = subprocess.run(command, text=True, capture_output=True, check=False)
        return done.returncode, (done.stdout + done.stderr).splitlines()

    fake_cluster.apply(
        [manifests.config_map(name, size="1") for name in ("changed", "deleted", "put-back", "replaced")]
    )
    fake_cluster.snapshots.save("before")
    assert fake_cluster.diff("before")["text"] == "No object has changed."
    fake_cluster.apply([manifests.config_map(name, size="2") for name in ("changed", "new", "put-back", "passing")])
    for name in ("deleted", "passing", "replaced"):
        fake_cluster.delete(f"cm/{name}")
    fake_cluster.apply([manifests.config_map(name, size="1") for name in ("put-back", "replaced")])
    assert diff("before", "--exit-code") == (
        1,
        [
            "~ configmap default/changed was changed",
            '    ~ data.size: "1" -> "2"',
            "- configmap default/deleted was deleted",
            "+ configmap default/new was created",
            "! configmap default/replaced was replaced",
        ],
    )
    assert [each["name"] for each in fake_cluster.diff()["objects"]] == ["changed", "new", "put-back", "replaced"]
    with pytest.raises(fakecp.ClusterError, match="there is no snapshot 'other'"):
        fake_cluster.diff("other")
