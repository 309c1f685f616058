"""The page's main test, in a stock Firefox."""

import pytest

from e2e.why import firefox
from e2e.why.failures import FAILURES


@pytest.mark.needs("firefox")
def test_ten_failures_are_each_read_one_click_from_their_top_object(cluster, served, tmp_path):
    with firefox.tab(tmp_path / "profile") as tab:
        tab.goto(served.link)
        tab.find("#unhealthy", "There is no unhealthy object.")
        for failure in FAILURES:
            failure.stage(cluster)
        cluster.report(tmp_path / "report.html")
        tab.find("#unhealthy", FAILURES[-1].cause)
        for is_report in (False, True):
            if is_report:
                tab.goto((tmp_path / "report.html").as_uri())
            for failure in FAILURES:
                tab.click("#workloads button", f"{failure.namespace}/{failure.name}")
                tab.find("#story .cause", f"{failure.name} {failure.complaint}: ")
                tab.find("#story .cause", failure.cause)
        assert tab.errors == []
