"""The JavaScript client and fabric8. The program in each one's folder takes the same steps, and prints what it sees."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from e2e import manifests
from e2e.reaching.backends import Backend

pytestmark = pytest.mark.long
CLIENTS = [
    pytest.param("javascript", marks=pytest.mark.needs("node", "npm")),
    pytest.param("fabric8", marks=pytest.mark.needs("java", "javac", "mvn")),
]
BRIEF_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def run(*command, cwd=None, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


def copied(tmp_path_factory, name):
    return shutil.copytree(Path(__file__).with_name(name), tmp_path_factory.mktemp(name), dirs_exist_ok=True)


@pytest.fixture(scope="module")
def javascript(tmp_path_factory):
    folder = copied(tmp_path_factory, "javascript")
    run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", cwd=folder)
    return ["node", folder / "steps.js"]


@pytest.fixture(scope="module")
def fabric8(tmp_path_factory):
    folder = copied(tmp_path_factory, "fabric8")
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    run("mvn", "-B", "-q", goal, "-Dmdep.outputFile=classpath", cwd=folder, MAVEN_OPTS=" ".join(BRIEF_JVM))
    libraries = (folder / "classpath").read_text()
    run("javac", *(f"-J{flag}" for flag in BRIEF_JVM), "-proc:none", "-cp", libraries, "Steps.java", cwd=folder)
    return ["java", *BRIEF_JVM, "-cp", f"{folder}{os.pathsep}{libraries}", "Steps"]


@pytest.mark.parametrize("server", ["fake_cluster", "reference_server"])
@pytest.mark.parametrize("client", CLIENTS)
def test_an_informer_follows_server_side_applies(request, client, server):
    kubeconfig = request.getfixturevalue(server).kubeconfig
    seen = run(*request.getfixturevalue(client), "apply", client, KUBECONFIG=str(kubeconfig))
    assert seen == ["add a=1,b=1", "update a=2", "refused 409", "update a=3", "delete a=3"]


@pytest.mark.parametrize("client", CLIENTS)
def test_exec_with_input_and_port_forward(request, client, fake_cluster):
    fake_cluster.apply(manifests.pod("web"))
    fake_cluster.exec.answer(lambda call: call.stdin.readline().upper(), command="shout")
    with Backend() as backend:
        backend.pages["/page"] = 200, {}, b"hello"
        fake_cluster.ports.map("pod/web", port=80, to=backend.server_port)
        seen = run(*request.getfixturevalue(client), "reach", "web", KUBECONFIG=str(fake_cluster.kubeconfig))
    assert seen == ["exec TYPED Success", "forward hello"]
