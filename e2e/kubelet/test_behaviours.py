"""Rules that steer pods by image or selector."""

import subprocess
import sys

import pytest

from e2e.kubelet.stage import condition, container, state
from fakecp import ClusterError

NEVER = {"restartPolicy": "Never"}


def of_image(image, name="app"):
    return container(name) | {"image": image}


def test_containers_of_an_image_take_their_time_and_then_exit(node):
    node.run("early", of_image("example.com:5000/db:1"), **NEVER)
    rule = node.cluster.behaviours.add(image="example.com:5000/db", run_for="30s", exit_code=1)
    node.run("late", of_image("example.com:5000/db"), of_image("example.com:5000/db2", "other"), **NEVER)
    node.wait(seconds=29)
    assert state(node.pod("early")) == "running"
    node.wait(seconds=1)
    assert [state(node.pod(name)) for name in ("early", "late")] == [(1, "Error")] * 2
    assert (state(node.pod("late"), "other"), rule.pods) == ("running", 2)
    assert "run-for=30s" in str(node.cluster.why("pod/late"))


def test_a_rule_follows_the_labels_and_ends_with_its_block(node):
    def ready():
        return condition(node.pod("p"), "Ready")[0]

    node.run("p")
    with node.cluster.behaviours.add(selector="role in (replica)", namespace="default", ready=False):
        assert ready() == "True"
        node.cluster.patch("pod/p", {"metadata": {"labels": {"role": "replica"}}})
        assert ready() == "False"
    assert ready() == "True"


def test_an_annotation_goes_before_a_later_rule_and_that_before_an_earlier_one(node):
    node.cluster.behaviours.add(image="*", run_for="0s", exit_code=1)
    node.cluster.behaviours.add(selector="tier=b", exit_code=2)
    pods = [
        node.run("a", **NEVER),
        node.run("b", labels={"tier": "b"}, **NEVER),
        node.run("c", labels={"tier": "b"}, steer={"exit-code": "3"}, **NEVER),
    ]
    assert [state(pod)[0] for pod in pods] == [1, 2, 3]


def test_a_restore_keeps_the_rules_and_a_reset_clears_them(node):
    node.cluster.snapshots.save("before")
    node.cluster.behaviours.add(image_pull_error="not found")
    node.cluster.snapshots.restore("before")
    assert state(node.run("p")) == "ErrImagePull"
    node.cluster.reset()
    node.add_node()
    assert (state(node.run("p")), node.cluster.behaviours.list()) == ("running", [])


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"image": "db"}, "needs a setting"),
        ({"run_fro": "1s"}, "the nearest is fakecp.test/run-for"),
        ({"run_for": 30}, "missing unit"),
        ({"exit_now": 1}, "acts once"),
        ({"volume_usage": "1Gi"}, "needs a volume's name"),
        ({"selector": "a in b", "ready": False}, "unable to parse requirement"),
    ],
)
def test_a_rule_that_would_stage_nothing_is_refused(node, asked, words):
    with pytest.raises(ClusterError, match=words):
        node.cluster.behaviours.add(**asked)


def test_the_command_adds_lists_and_clears(node):
    def command(*words):
        line = [sys.executable, "-m", "fakecp", "behaviour", *words, f"--kubeconfig={node.cluster.kubeconfig}"]
        return subprocess.run(line, capture_output=True, text=True, check=True).stdout

    command("add", "--container=app", "image-pull-error=a=b")
    assert state(node.run("p")) == "ErrImagePull"
    assert '"settings": {"image-pull-error": "a=b"}, "container": "app", "pods": 1}' in command("list")
    command("clear")
    assert state(node.pod("p")) == "running"
