"""exec, attach and cp."""

import io
import json
import os
import pty
import shutil
import subprocess
import tarfile
import threading

import kr8s
import pytest
from kubernetes import client, stream

import fakecp
from e2e import manifests
from e2e.reaching.backends import LARGE
from e2e.users import refused

pytestmark = pytest.mark.needs("kubectl")


def kubectl(cluster, *arguments, **how):
    how = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | how
    return subprocess.Popen(["kubectl", f"--kubeconfig={cluster.kubeconfig}", *arguments], **how)


def annotate(cluster, name, text):
    cluster.patch("pod/web", {"metadata": {"annotations": {f"fakecp.test/{name}": text}}})


def cat(call):
    shutil.copyfileobj(call.stdin, call.stdout)


def test_a_function_gets_the_input_and_gives_both_streams_and_the_exit_code(web, either_protocol):
    def copy_and_fail(call):
        cat(call)
        call.stderr.write(" ".join([call.user, call.pod, call.container, *call.command]).encode() + b"\n")
        return 3

    web.exec.answer(copy_and_fail)
    process = kubectl(web, "exec", "-i", "web", "--", "copy", "größe")
    out, complaint = process.communicate(LARGE)
    assert (out == LARGE, process.returncode) == (True, 3)
    assert complaint.decode() == "admin web app copy größe\ncommand terminated with exit code 3\n"
    (executed,) = web.exec.list()
    assert (executed.command, executed.exit_code, executed.stdin) == (["copy", "größe"], 3, LARGE[: 64 * 1024])


def test_a_function_can_converse(web, either_protocol):
    def shout(call):
        for line in call.stdin:
            call.stdout.write(line.upper())

    web.exec.answer(shout)
    with kubectl(web, "exec", "-i", "web", "--", "sh", bufsize=0) as process:
        for line in (b"one\n", b"two\n"):
            process.stdin.write(line)
            assert process.stdout.readline() == line.upper()
        assert process.communicate() == (b"", b"")
    assert process.returncode == 0


def test_a_function_need_not_read_its_input(web, either_protocol):
    web.exec.answer(lambda call: "done")
    assert kubectl(web, "exec", "-i", "web", "--", "true").communicate(b"unread")[0] == b"done"


def test_a_terminal_has_one_stream(web, either_protocol):
    web.exec.answer(lambda call: call.stderr.write(b"tty\n" * call.tty) and None)
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        assert kubectl(web, "exec", "-it", "web", "--", "sh", stdin=terminal, stdout=terminal).wait() == 0
        assert b"tty\r" in screen.read(100)


def test_the_newest_function_that_fits_goes_before_the_annotation(web):
    annotate(web, "exec", json.dumps({"*": "scripted"}))
    web.exec.answer(lambda call: "by image", image="nginx", command="psql *")
    web.exec.answer(lambda call: "by label", selector="app=web", command="psql -l")
    for narrowing in ({"image": "redis"}, {"selector": "app=db"}, {"namespace": "x"}, {"container": "side"}):
        web.exec.answer(lambda call: "wrong", **narrowing)
    web.exec.answer(lambda call: "wrong", "pod/db-*")
    web.exec.answer(lambda call: "wrong", attach=True)
    answers = [web.kubectl("exec", "web", "--", *line.split()) for line in ("psql -l", "psql -c x", "ls")]
    assert answers == ["by label", "by image", "scripted"]


def test_the_input_of_a_scripted_reply_is_recorded(web, either_protocol):
    annotate(web, "exec", json.dumps({"psql": "CREATE\n"}))
    assert web.kubectl("exec", "-i", "web", "--", "psql", stdin="create role a;") == "CREATE\n"
    assert [(each.stdin, each.exit_code) for each in web.exec.list(pod="web")] == [(b"create role a;", 0)]


def test_a_function_that_raises_fails_the_command_and_its_thread(web, monkeypatch):
    reported = threading.Event()
    monkeypatch.setattr(threading, "excepthook", lambda _: reported.set())
    web.exec.answer(lambda call: 1 / 0)
    with pytest.raises(fakecp.ClusterError, match=r"(?s)ZeroDivisionError.*exit code 126"):
        web.kubectl("exec", "web", "--", "ls")
    assert reported.wait(30)


def test_a_command_dies_with_its_container(web, either_protocol):
    web.exec.answer(lambda call: call.stdout.write(b"up\n") and cat(call))
    with kubectl(web, "exec", "-i", "web", "--", "sh") as process:
        assert process.stdout.readline() == b"up\n"
        web.end_container("pod/web", exit_code=1)
        assert process.wait(30) == 137


def test_a_reset_ends_what_runs_and_forgets_the_functions_and_the_record(web):
    ended = threading.Event()
    web.exec.answer(lambda call: call.stdout.write(b"up\n") and (cat(call) or ended.set()))
    with kubectl(web, "exec", "-i", "web", "--", "sh") as process:
        assert process.stdout.readline() == b"up\n"
        web.reset()
        process.wait(30)
    assert (ended.wait(30), web.exec.list()) == (True, [])
    web.apply(manifests.pod("web"))
    with pytest.raises(fakecp.ClusterError, match="no reply"):
        web.kubectl("exec", "web", "--", "sh")


def test_a_choice_that_cannot_be_read_is_refused(web):
    with refused(400, "unable to parse requirement"):
        web.exec.answer(cat, selector="a in (")
    with pytest.raises(fakecp.ClusterError, match="is not pod/NAME"):
        web.exec.answer(cat, "deployment/web")


def test_the_python_clients_send_input(web):
    web.exec.answer(lambda call: call.stdin.readline().upper())
    connect = client.CoreV1Api(web.api_client).connect_get_namespaced_pod_exec
    session = stream.stream(connect, "web", "default", command=["sh"], stdin=True, stdout=True, _preload_content=False)
    session.write_stdin("official\n")
    session.run_forever(timeout=30)
    assert (session.read_stdout(), session.returncode) == ("OFFICIAL\n", 0)
    web.exec.answer(lambda call: "kr8s")
    (pod,) = kr8s.api(kubeconfig=str(web.kubeconfig)).get("pods", "web")
    assert pod.exec(["date"]).stdout == b"kr8s"


def test_attach_shows_new_output_until_the_container_ends(web, either_protocol):
    annotate(web, "logs", "old\n")
    with kubectl(web, "attach", "-qi", "web", bufsize=0) as process:
        process.stdin.write(b"typed")
        web.wait_for("pod/web", lambda _: [each.stdin for each in web.exec.list()] == [b"typed"])
        annotate(web, "logs", "old\nnew\n")
        assert process.stdout.readline() == b"new\n"
        web.end_container("pod/web", exit_code=0)
        assert process.wait(30) == 0


def test_a_function_answers_an_attach(web):
    web.exec.answer(cat, attach=True)
    assert web.kubectl("attach", "-qi", "web", stdin="hello") == "hello"


def test_files_are_copied_in_and_out_until_the_container_restarts(web, either_protocol, tmp_path):
    files = {"a.bin": LARGE, f"deep/{'long' * 40}": b"text", "empty": b""}
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(content)
    web.kubectl("cp", str(tmp_path / "in"), "web:/tmp")
    web.kubectl("cp", "web:/tmp/in", str(tmp_path / "out"))
    back = {os.path.relpath(p, tmp_path / "out"): p.read_bytes() for p in tmp_path.glob("out/**/*") if p.is_file()}
    assert back == files
    web.end_container("pod/web", exit_code=1)
    with pytest.raises(fakecp.ClusterError, match="No such file or directory"):
        web.kubectl("exec", "web", "--", "tar", "cf", "-", "/tmp/in")


def test_mounted_files_can_be_read_and_those_of_this_machine_cannot(fake_cluster, tmp_path):
    container = manifests.container() | {"volumeMounts": [{"name": "v", "mountPath": "/etc/app"}]}
    pod = manifests.pod("web", containers=[container], volumes=[{"name": "v", "configMap": {"name": "c"}}])
    fake_cluster.apply([{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"k": "v"}}, pod])
    fake_cluster.kubectl("cp", "web:/etc/app/k", str(tmp_path / "k"))
    assert (tmp_path / "k").read_text() == fake_cluster.kubectl("exec", "web", "--", "cat", "/etc/app/k") == "v"
    fake_cluster.kubectl("cp", str(tmp_path / "k"), f"web:{tmp_path}/copy")
    assert not (tmp_path / "copy").exists()
    with pytest.raises(fakecp.ClusterError, match="no reply"):
        fake_cluster.kubectl("exec", "web", "--", "cat", str(tmp_path / "k"))


def test_what_is_no_archive_fails_as_tar_does(web):
    with pytest.raises(fakecp.ClusterError, match=r"(?s)tar: .*exit code 2"):
        web.kubectl("exec", "-i", "web", "--", "tar", "xf", "-", stdin="text" * 200)


def test_a_client_may_hang_up_right_after_its_input(web):
    archive, member = io.BytesIO(), tarfile.TarInfo("data/a")
    member.size = len(LARGE)
    with tarfile.open(fileobj=archive, mode="w") as packing:
        packing.addfile(member, io.BytesIO(LARGE))
    connect = client.CoreV1Api(web.api_client).connect_get_namespaced_pod_exec
    command = ["tar", "-xmf", "-", "-C", "/"]
    session = stream.stream(connect, "web", "default", command=command, stdin=True, _preload_content=False)
    session.write_stdin(archive.getvalue())
    session.close()
    web.wait_for("pod/web", lambda _: web.exec.list()[0].exit_code == 0)
    assert web.kubectl("exec", "web", "--", "find", "/data", "-type", "f") == "/data/a\n"
    with pytest.raises(fakecp.ClusterError, match="exit code 1"):
        web.kubectl("exec", "web", "--", "test", "-f", "/data")
