"""Three plugins that Kubernetes has off and OpenShift on, against the recorded answers of the real kube-apiserver."""

import pytest

from tests import test_conformance
from tools import conformance

ARGUMENTS = [
    "--disable-admission-plugins=ServiceAccount",
    "--enable-admission-plugins=NodeRestriction,PodNodeSelector,PodTolerationRestriction",
]
SCENARIOS = list(test_conformance.scenarios(test_conformance.FOLDER / "with-plugins"))


@pytest.mark.fake_cluster(preset="kubernetes", nodes=0, controllers="none", arguments=ARGUMENTS)
@pytest.mark.parametrize(("variables", "scenario", "expected"), SCENARIOS)
def test_answers_as_the_real_server(fake_cluster, variables, scenario, expected):
    _, report = conformance.Play(conformance.Server(fake_cluster.kubeconfig), variables, scenario).run(expected)
    assert not report, report
