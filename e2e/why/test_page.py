"""The live page and the report, in headless Chromium."""

import contextlib
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

import fakecp
from e2e import manifests

pytestmark = pytest.mark.needs("chromium")
MARKUP = "</script><img src=x onerror=\"document.title='run'\"><b>bold</b>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def serving(kubeconfig, *options):
    """The cluster of a `fakecp up`, and the link that it prints."""
    command = [sys.executable, "-m", "fakecp", "up", "--exit-with-stdin", f"--kubeconfig={kubeconfig}", *options]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as server:
        link = next(line.split()[-1] for line in server.stderr if line.startswith("watch it at"))
        with fakecp.Cluster.connect(kubeconfig) as cluster:
            yield cluster, link
        server.communicate()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page") / "kubeconfig") as running:
        yield running


@pytest.fixture
def cluster(served):
    served[0].reset()
    return served[0]


@pytest.fixture
def link(served):
    return served[1]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(browser):
    with contextlib.closing(browser.new_context(ignore_https_errors=True)) as context:
        opened, errors = context.new_page(), []
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
        assert not errors


def tile(page, name):
    return page.locator(f'#nodes .tile[title^="default/{name}:"]')


def test_an_eviction_appears_live_and_a_click_tells_its_story(cluster, link, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    cluster.apply(manifests.pod("greedy", nodeName="worker-1"))
    page.goto(link)
    expect(tile(page, "greedy")).to_have_class("tile ready")

    cluster.set_usage("pod/greedy", memory="16Gi")
    cluster.clock.advance(seconds=30)
    expect(tile(page, "greedy")).to_have_class("tile failed")
    expect(page.locator('[data-node="worker-1"]')).to_contain_text("MemoryPressure")
    expect(page.locator("#timeline")).to_contain_text("The node was low on resource: memory")
    tile(page, "greedy").click()
    expect(page.locator("#story")).to_contain_text("ranking 1: pod default/greedy")
    assert all(url.startswith(link.partition("#")[0]) for url in asked)


@pytest.mark.parametrize("saved", [False, True])
def test_markup_stays_text_and_no_secret_is_shown(cluster, link, page, tmp_path, saved):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"key": "hush-hush"}}
    reader = manifests.container() | {"envFrom": [{"secretRef": {"name": "s"}}]}
    cluster.apply([secret, manifests.pod("a", {"note": MARKUP}, containers=[reader])])
    report = tmp_path / "report.html"
    cluster.report(report)
    page.goto(report.as_uri() if saved else link)
    tile(page, "a").click()
    expect(page.locator("#story")).to_contain_text(f"note: {MARKUP}")
    assert (page.locator("img").count(), page.title()) == (0, "fakecp")
    private = ("hush-hush", cluster.get("secret/s")["data"]["key"], link.partition("#")[2])
    assert not [text for text in private if text in report.read_text() + page.content()]


@pytest.mark.parametrize("credential", ["", "#" + "0" * 32])
def test_no_credential_no_data(cluster, link, page, credential):
    page.goto(link.partition("#")[0] + credential)
    expect(page.locator("#notice")).to_contain_text("needs the whole link")
    assert "worker-0" not in page.content()


@pytest.mark.parametrize("path", ["/api/v1/secrets", "/fakecp/v1/report", "/fakecp/v1/export"])
def test_the_pages_credential_opens_nothing_else(link, page, path):
    server, credential = re.fullmatch(r"(https://[^/]+).*#(\w+)", link).groups()
    assert page.request.get(server + path, headers={"X-Fakecp-Viewer": credential}).status in (401, 403)
    assert page.request.get(server + path, headers={"Authorization": f"Bearer {credential}"}).status == 401


def test_it_works_with_200_nodes_and_5000_pods(page, tmp_path):
    with serving(tmp_path / "kubeconfig", "--preset=kubernetes", "--nodes=200") as (cluster, link):
        cluster.apply(manifests.deployment("web", 5000))
        page.goto(link)
        expect(page.locator("#legend")).to_contain_text("5000 ready")
        page.locator("#filter").fill("worker-199")
        expect(page.locator(".node")).to_have_count(1)
        page.locator("#nodes .tile").first.click()
        expect(page.locator("#story")).to_contain_text("chose worker-199")
