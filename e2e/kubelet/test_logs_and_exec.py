"""kubectl logs and kubectl exec."""

import subprocess

import pytest
from kubernetes import client, stream

import fakecp
from e2e.kubelet.stage import container
from e2e.users import refused

pytestmark = pytest.mark.needs("kubectl")

REPLIES = {"cat /etc/mode": "primary\n", "false *": {"stdout": "out\n", "stderr": "err\n", "exitCode": 3}}


def log(stage, query=""):
    return stage.cluster.request("GET", f"/api/v1/namespaces/default/pods/web/log?{query}")


def test_kubectl_picks_a_container_the_tail_and_the_recent_lines(node):
    node.run("web", container(), container("other"), steer={"logs": "one\ntwo\n", "logs.other": "größe\n"})
    node.wait(120)
    node.steer("web", {"logs": "one\ntwo\nthree\n"})
    assert node.cluster.kubectl("logs", "web") == "one\ntwo\nthree\n"
    assert node.cluster.kubectl("logs", "web", "-c", "other") == "größe\n"
    assert node.cluster.kubectl("logs", "web", "--tail=2") == "two\nthree\n"
    assert node.cluster.kubectl("logs", "web", "--since=1m") == "three\n"


def test_timestamps_and_limits(node):
    started = node.run("web", steer={"logs": "one\ntwo"})["status"]["startTime"]
    stamp, text = log(node, "timestamps=true&tailLines=1").split(" ")
    assert (stamp[:19], len(stamp), text) == (started[:19], 30, "two")
    assert log(node, "limitBytes=5") == "one\nt"
    assert not log(node, "tailLines=0")
    with refused(422, "tailLines"):
        log(node, "tailLines=-1")


def test_previous_shows_the_run_before_the_restart(node):
    node.run("web", steer={"logs": "panic\n"})
    with refused(400, 'previous terminated container "app" in pod "web" not found'):
        log(node, "previous=true")
    node.steer("web", {"exit-now": "1"})
    node.steer("web", {"logs": "fine\n"})
    assert (node.cluster.kubectl("logs", "web", "--previous"), log(node)) == ("panic\n", "fine\n")


def test_follow_streams_new_lines_and_ends_with_the_container(node):
    node.run("web", restartPolicy="Never", steer={"logs": "one\n"})
    command = ["kubectl", f"--kubeconfig={node.cluster.kubeconfig}", "logs", "-f", "web"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as follower:
        assert follower.stdout.readline() == "one\n"
        node.steer("web", {"logs": "one\ntwo\n", "exit-now": "0"})
        assert follower.stdout.read() == "two\n"
    assert (follower.returncode, log(node)) == (0, "one\ntwo\n")


def test_a_container_that_has_not_started_has_no_log(node):
    node.run("web", container(), container("other"), steer={"image-pull-error.app": "not found"})
    with refused(400, 'container "app" in pod "web" is waiting to start: image can\'t be pulled'):
        log(node, "container=app")
    with refused(400, "choose one of: [app other]"):
        log(node)


def test_kubectl_exec_gets_the_scripted_reply_and_exit_code(node):
    node.run("web", container(), container("other"), steer={"exec": REPLIES, "exec.other": {"cat *": "other\n"}})
    assert node.cluster.kubectl("exec", "web", "--", "cat", "/etc/mode") == "primary\n"
    assert node.cluster.kubectl("exec", "web", "-c", "other", "--", "cat", "x") == "other\n"
    with pytest.raises(fakecp.ClusterError, match="err\ncommand terminated with exit code 3"):
        node.cluster.kubectl("exec", "web", "--", "false", "now")


def execute(stage, *command):
    connect = client.CoreV1Api(stage.cluster.api_client).connect_get_namespaced_pod_exec
    session = stream.stream(
        connect, "web", "default", command=[*command], stdout=True, stderr=True, _preload_content=False
    )
    session.run_forever(timeout=30)
    return session.read_stdout(), session.read_stderr(), session.returncode


def test_the_python_client_gets_both_streams_and_the_exit_code(node):
    node.run("web", steer={"exec": REPLIES})
    assert execute(node, "false", "now") == ("out\n", "err\n", 3)


def test_a_command_without_a_reply_fails_and_is_not_run(node, tmp_path):
    node.run("web")
    _, complaint, code = execute(node, "touch", str(tmp_path / "file"))
    assert (code, "fakecp.test/exec has no reply" in complaint, list(tmp_path.iterdir())) == (127, True, [])
