"""What the tests in tests/ and e2e/ share."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tools import reference

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def require(*programs):
    for program in programs:
        if shutil.which(program) is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH: see `make tools`")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        require(*marker.args)


@pytest.fixture(scope="session")
def reference_server(tmp_path_factory):
    """The real kube-apiserver without controllers. It is never reset, so use names of your own."""
    require("kube-apiserver", "etcd")
    with reference.running(tmp_path_factory.mktemp("reference")) as real:
        yield real
