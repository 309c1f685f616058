"""The Go operator's suite, through the real envtest."""

import os
import shutil

import pytest

from e2e.envtest import go

pytestmark = pytest.mark.needs("go")


def test_the_suite_passes_on_fakecp(assets):
    assert len(go.passed("./...", KUBEBUILDER_ASSETS=assets())) == 4


@pytest.mark.needs("kube-apiserver", "etcd")
def test_the_suite_passes_on_the_real_binaries():
    assert len(go.passed("./...", KUBEBUILDER_ASSETS=os.path.dirname(shutil.which("kube-apiserver")))) == 4


def test_a_preset_gives_a_suite_pods_and_the_controls(assets):
    assert len(go.passed("-tags=fakecp", "./...", KUBEBUILDER_ASSETS=assets("--preset", "kubernetes"))) == 3
