"""Make docs/page.png: python -m tools.screenshot"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import fakecp
from e2e import manifests
from e2e.why import failures
from e2e.why.serving import QUIET

PICTURE = Path(__file__).parent.parent / "docs" / "page.png"


def stage(cluster: fakecp.Cluster) -> None:
    """A busy cluster, with a custom resource whose pods a quota refuses, and a pod that memory pressure evicts."""
    for name, replicas, cpu, memory in (("web", 18, "200m", "512Mi"), ("cache", 4, "500m", "3Gi")):
        cluster.apply(manifests.deployment(name, replicas, containers=[manifests.container(cpu=cpu, memory=memory)]))
    cluster.apply(manifests.deployment("trainer", containers=[manifests.container(cpu="6")]))
    cluster.clock.advance(minutes=5)

    compute = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "compute"}}
    setting = [failures.SHOPS, manifests.namespace("books"), compute | {"spec": {"hard": {"pods": "2"}}}]
    *_, shop = cluster.apply([*setting, failures.shop("books", tills=1)], namespace="books")
    till = failures.owned(manifests.deployment("till"), shop)
    cluster.apply([failures.owned(manifests.config_map("prices"), shop), till], namespace="books")
    cluster.clock.advance(minutes=2)
    cluster.apply([failures.shop("books", tills=4), till | {"spec": till["spec"] | {"replicas": 4}}], namespace="books")
    failures.report_unready(cluster, shop, "Progressing", "2 of 4 tills are ready")

    cluster.set_usage(f"pod/{cluster.list('pods', selector='app=cache')[0]['metadata']['name']}", memory="15Gi")
    cluster.clock.advance(seconds=30)


def main() -> None:
    with fakecp.Cluster(seed=1) as cluster, tempfile.TemporaryDirectory() as folder, sync_playwright() as play:
        stage(cluster)
        cluster.report(report := Path(folder, "report.html"))
        browser = play.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 800})
        page.goto(report.as_uri())
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
