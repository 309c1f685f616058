"""The program is `sh -c`, so each pod's argument is a script."""

import os
import re
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

import fakecp
from e2e import manifests
from e2e.programs.scripts import ACCOUNT, PROGRAMS, events, log, says, secret, start, status

pytestmark = [pytest.mark.needs("bwrap"), pytest.mark.fake_cluster(nodes=1, programs=PROGRAMS)]


@pytest.mark.needs("kubectl")
def test_client_go_finds_the_cluster_and_its_namespace_without_a_kubeconfig(fake_cluster):
    start(fake_cluster, f"unset KUBECONFIG; kubectl auth whoami; cat {ACCOUNT}/namespace; echo; hostname; echo end")
    said = says(fake_cluster, "end")
    assert "system:serviceaccount:default:default" in said
    assert "pod-name [op]" in " ".join(said.split())
    assert said.endswith("default\nop\nend\n")


def test_a_pod_that_declines_its_token_has_none(fake_cluster):
    script = f'test -e "$FAKECP_ROOT{ACCOUNT}/token" || echo none'
    start(fake_cluster, script, pod={"automountServiceAccountToken": False})
    says(fake_cluster, "none")


def test_mounts_are_at_their_paths_and_leave_no_trace_on_the_machine(fake_cluster, tmp_path):
    name = f"fakecp-{uuid.uuid4()}"
    (tmp_path / "mine").write_text("mine")
    paths = [f"/{name}", f"/tmp/{name}/serving-certs", f"/etc/{name}", f"{tmp_path}/{name}", f"/{name}/inner"]
    fake_cluster.apply(secret("s", key="hush"))
    mounts = [{"name": "s", "mountPath": path} for path in paths]
    mounts.append({"name": "s", "mountPath": f"/usr/{name}.txt", "subPath": "key"})
    files = " ".join([*(f"{path}/key" for path in paths), f"/usr/{name}.txt", f"{tmp_path}/mine"])
    script = f"cat {files}; echo; touch /{name}/new; echo end"
    start(fake_cluster, script, [{"name": "s", "secret": {"secretName": "s"}}], volumeMounts=mounts)
    read, written, _ = says(fake_cluster, "end").splitlines()
    assert (read, "Read-only file system" in written) == ("hush" * 6 + "mine", True)
    assert [path for path in (*paths, f"/tmp/{name}", f"/usr/{name}.txt") if os.path.lexists(path)] == []


def test_mounts_follow_their_sources_but_a_sub_path_does_not(fake_cluster):
    fake_cluster.apply([manifests.config_map("c", level="1", old="x"), secret("s", key="a")])
    labels = {"items": [{"path": "labels", "fieldRef": {"fieldPath": "metadata.labels"}}]}
    both = {"sources": [{"secret": {"name": "s"}}, {"downwardAPI": labels}]}
    start(
        fake_cluster,
        "while :; do echo $(cat /c/level /one /p/key /p/labels) $(ls /c); sleep 0.05; done",
        [{"name": "c", "configMap": {"name": "c"}}, {"name": "p", "projected": both}],
        volumeMounts=[
            {"name": "c", "mountPath": "/c"},
            {"name": "c", "mountPath": "/one", "subPath": "level"},
            {"name": "p", "mountPath": "/p"},
        ],
    )
    says(fake_cluster, '11aapp="op" level old\n')
    fake_cluster.apply([manifests.config_map("c", level="2", new="x"), secret("s", key="b")])
    says(fake_cluster, '21bapp="op" level new\n')
    fake_cluster.delete("configmap/c")
    fake_cluster.patch("pod/op", {"metadata": {"labels": {"app": "other"}}})
    says(fake_cluster, '21bapp="other" level new\n')


def test_a_file_has_its_mode_and_a_variable_its_resource(fake_cluster):
    fake_cluster.apply(manifests.config_map("c", run="#!/bin/sh\necho cpus=$CPUS"))
    start(
        fake_cluster,
        "/c/run",
        [{"name": "c", "configMap": {"name": "c", "defaultMode": 0o755}}],
        volumeMounts=[{"name": "c", "mountPath": "/c"}],
        resources={"limits": {"cpu": "1200m"}},
        env=[{"name": "CPUS", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}],
    )
    says(fake_cluster, "cpus=2\n")


def test_an_empty_dir_is_shared_in_the_pod_and_does_not_hide_the_command(tmp_path):
    (shell := tmp_path / "shell").write_text('#!/bin/sh\nexec sh -c "$1"')
    shell.chmod(0o755)
    mounts = [{"name": "work", "mountPath": str(tmp_path.parent)}]
    note = tmp_path.parent / "note"
    first = {"name": "first", "image": "op", "args": [f"echo prepared > {note}"], "volumeMounts": mounts}
    with fakecp.Cluster(nodes=1, programs={"op": str(shell)}) as cluster:
        volumes = [{"name": "work", "emptyDir": {}}]
        script = f'cat {note}; readlink "$FAKECP_ROOT{tmp_path.parent}"; rm {shell} 2>/dev/null; echo end'
        start(cluster, script, volumes, pod={"initContainers": [first]}, volumeMounts=mounts)
        content, folder, _ = says(cluster, "end").splitlines()
        assert (content, note.exists(), Path(folder, "note").exists()) == ("prepared", False, True)
        assert shell.exists()
        cluster.delete("pod/op")
        cluster.wait_for("namespace/default", lambda _: not Path(folder).exists())


def test_an_empty_dir_at_tmp_leaves_the_programs_home_writable(fake_cluster):
    script = 'touch /tmp/mine "$HOME/mine" && test -s "$KUBECONFIG" && echo fine'
    start(fake_cluster, script, [{"name": "t", "emptyDir": {}}], volumeMounts=[{"name": "t", "mountPath": "/tmp"}])
    says(fake_cluster, "fine")


def test_a_volume_that_cannot_be_had_is_named(fake_cluster):
    volumes = [{"name": "h", "hostPath": {"path": "/sys"}}]
    start(fake_cluster, "echo up", volumes, volumeMounts=[{"name": "h", "mountPath": "/host"}])
    says(fake_cluster, "up")
    expected = 'Nothing is mounted at /host: fakecp gives programs no hostPath volume ("h")'
    assert events(fake_cluster, "FailedMount") == [expected]


def test_without_bubblewrap_an_event_says_what_is_missing_and_a_second_replica_is_refused(tmp_path, monkeypatch):
    (tmp_path / "sleep").symlink_to(shutil.which("sleep"))
    programs = {"op": f"{shutil.which('sh')} -c"}
    monkeypatch.setenv("PATH", f"{tmp_path}:{Path(sys.executable).parent}")
    with fakecp.Cluster(nodes=1, programs=programs) as cluster:
        script = f'test -e "$FAKECP_ROOT{ACCOUNT}/token" && echo "host=$KUBERNETES_SERVICE_HOST."'
        start(cluster, script, ports=[{"containerPort": 8081}])
        says(cluster, "host=.")
        assert "because bubblewrap (bwrap) is not installed" in events(cluster, "NoPrivateMounts")[0]
        start(cluster, script, name="second", pod={"restartPolicy": "Never"}, ports=[{"containerPort": 8081}])
        assert status(cluster, "second")["state"]["terminated"]["exitCode"] == 128
        assert "port 8081 is held by pod default/op, and it can have no network of its own" in log(cluster, "second")


@pytest.mark.needs("kubectl", "fakecp")
def test_the_example_in_the_docs(tmp_path):
    page = (Path(__file__).parents[2] / "docs/programs.md").read_text()
    code = re.search(r"```sh\n(.*?)```", page, re.S)[1]
    done = subprocess.run(["sh", "-ec", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.endswith("debugdefault\n")
