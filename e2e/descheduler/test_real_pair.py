"""OpenShift's real operator, installed from its own deploy/ folder, and the real descheduler as its operand."""

import os
import shlex

import pytest

import fakecp
from e2e import manifests
from e2e.descheduler.operating import CONFIG, NAMESPACE, Operator

VARIABLES = ("FAKECP_REAL_DESCHEDULER", "FAKECP_REAL_OPERATOR", "FAKECP_REAL_OPERATOR_DEPLOY")
OPERAND, OPERATOR, DEPLOY = map(os.environ.get, VARIABLES)
PATIENCE = 180

pytestmark = [
    pytest.mark.skipif(not (OPERAND and OPERATOR and DEPLOY), reason=f"set {', '.join(VARIABLES)}"),
    pytest.mark.needs("bwrap"),
]


@pytest.fixture
def real():
    programs = {
        "quay.io/openshift/origin-cluster-kube-descheduler-operator": shlex.quote(OPERATOR),
        "quay.io/openshift/origin-descheduler": shlex.quote(OPERAND),
    }
    # Both listen on all addresses.
    private = ["--program-network=private"]
    options = {"preset": "openshift", "controllers": "*,-descheduler-operator", "arguments": private}
    with fakecp.Cluster(programs=programs, **options) as cluster:
        cluster.apply(DEPLOY)
        yield Operator(cluster)


def wait(real, holds):
    real.cluster.wait_for(CONFIG, lambda _: holds(), namespace=NAMESPACE, timeout=PATIENCE)


def says(real, text):
    running = [pod for pod in real.pods() if pod["status"]["phase"] == "Running"]
    return len(running) == len(real.pods()) == 1 and text in real.log()


def test_a_kube_descheduler_becomes_an_operand_that_predicts_and_then_evicts(real):
    wait(real, lambda: says(real, "Number of evictions/requests"))
    real.crowd("worker-0", manifests.deployment("web", 2))
    real.taint("worker-0")
    real.change(deschedulingIntervalSeconds=1)
    wait(real, lambda: says(real, "Evicted pod in dry run mode"))
    assert real.placement() == {"worker-0": 2}

    real.change(mode="Automatic")
    wait(real, lambda: real.placement() == {"worker-1": 1, "worker-2": 1})
    assert real.condition("TargetConfigControllerDegraded")["status"] == "False"
    assert "descheduler.go:" in real.log()


def test_a_second_replica_stands_by_and_takes_over(real):
    def leader():
        leases = real.cluster.list("leases", namespace=NAMESPACE)
        return next((each["spec"].get("holderIdentity", "").partition("_")[0] for each in leases), "")

    wait(real, leader)
    first = leader()
    real.patch("deployment/descheduler-operator", {"spec": {"replicas": 2}})
    assert first in [pod["metadata"]["name"] for pod in real.pods("name=descheduler-operator")]
    real.cluster.delete(f"pod/{first}", namespace=NAMESPACE)
    wait(real, lambda: leader() not in ("", first))
    assert leader() in [pod["metadata"]["name"] for pod in real.pods("name=descheduler-operator")]
