import sys
from dataclasses import dataclass

import pytest
import yaml

from e2e.descheduler import staging
from e2e.descheduler.operating import Operator
from fakecp.cli.main import main


@dataclass
class Run:
    code: int
    log: str

    @property
    def evicted(self):
        assert self.code == 0, self.log
        return staging.evicted_in(self.log)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `fakecp descheduler` in this process, which spares each test the start of an interpreter."""

    def run(kubeconfig, policy, *flags):
        file = tmp_path / "policy.yaml"
        file.write_bytes(policy if isinstance(policy, bytes) else yaml.safe_dump(policy).encode())
        arguments = ["descheduler", f"--kubeconfig={kubeconfig}", f"--policy-config-file={file}", *flags]
        monkeypatch.setattr(sys, "argv", ["fakecp", *arguments])
        return Run(main(), capsys.readouterr().err)

    return run


@pytest.fixture
def deschedule(fake_cluster, command):
    """Loads the objects and runs one cycle. Every eviction that it logs must have happened, and no other."""

    def present():
        listed = fake_cluster.request("GET", "/api/v1/pods")["items"]
        staying = (pod["metadata"] for pod in listed if "deletionTimestamp" not in pod["metadata"])
        return {f"{each['namespace']}/{each['name']}".removeprefix("default/") for each in staying}

    def run(objects, policy, *flags):
        if objects:
            fake_cluster.load(objects)
        before = present()
        done = command(fake_cluster.kubeconfig, policy, "-v=4", *flags)
        logged = set() if "--dry-run" in flags else set(staging.evicted_in(done.log))
        assert before - present() == before & logged
        return done

    return run


@pytest.fixture
def operator(fake_cluster):
    fake_cluster.clock.freeze()
    return Operator(fake_cluster)
