"""Make docs/page.png: python -m tools.screenshot"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import fakecp
from e2e import manifests

PICTURE = Path(__file__).parent.parent / "docs" / "page.png"


def stage(cluster: fakecp.Cluster) -> str:
    """A busy cluster, and the name of a pod that memory pressure has just evicted."""
    for name, replicas, cpu, memory in (("web", 30, "200m", "512Mi"), ("cache", 8, "500m", "3Gi")):
        cluster.apply(manifests.deployment(name, replicas, containers=[manifests.container(cpu=cpu, memory=memory)]))
    cluster.apply(manifests.pod("trainer", containers=[manifests.container(cpu="16")]))
    greedy = cluster.list("pods", selector="app=cache")[0]["metadata"]["name"]
    cluster.clock.advance(minutes=5)
    cluster.set_usage(f"pod/{greedy}", memory="15Gi")
    cluster.clock.advance(seconds=30)
    return greedy


def main() -> None:
    with fakecp.Cluster(nodes=6, seed=1) as cluster, tempfile.TemporaryDirectory() as folder, sync_playwright() as play:
        greedy, report = stage(cluster), Path(folder, "report.html")
        cluster.report(report)
        browser = play.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 760})
        page.goto(report.as_uri())
        page.locator(f'#nodes .tile[title^="default/{greedy}:"]').click()
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
