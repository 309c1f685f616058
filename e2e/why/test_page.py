"""The live page and the report, in headless Chromium."""

import contextlib
import re
import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from e2e import manifests
from e2e.why import failures
from e2e.why.failures import FAILURES
from e2e.why.serving import QUIET, serving

pytestmark = pytest.mark.needs("chromium")
MARKUP = "</script><img src=x onerror=\"document.title='run'\"><b>bold</b>"
LIVE_AND_SAVED = pytest.mark.parametrize("saved", [False, True], ids=["live", "saved"])
expect.set_options(timeout=60_000)


@pytest.fixture
def link(served):
    return served.link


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


@pytest.fixture
def visit(page, link, tmp_path):
    def visit(cluster, saved, link=link, **test):
        if saved:
            cluster.report(tmp_path / "report.html", **test)
        page.goto((tmp_path / "report.html").as_uri() if saved else link)

    return visit


def tile(page, name):
    return page.locator(f'#nodes .tile[title^="default/{name}:"]')


def button(page, within, name):
    return page.locator(within).get_by_role("button", name=name, exact=True).first


def read_each_cause_after_one_click(page):
    for failure in FAILURES:
        name = f"{failure.namespace}/{failure.name}"
        button(page, "#workloads", name).click()
        expect(page.locator("#story .cause")).to_contain_text(f"{name} {failure.complaint}: ")
        expect(page.locator("#story .cause")).to_contain_text(failure.cause)
        expect(page.locator("#story .cause")).to_be_in_viewport()


def test_ten_failures_are_each_read_one_click_from_their_top_object(cluster, page, visit):
    visit(cluster, saved=False)
    expect(page.locator("#unhealthy")).to_contain_text("There is no unhealthy object.")
    for failure in FAILURES:
        failure.stage(cluster)
    read_each_cause_after_one_click(page)
    visit(cluster, saved=True)
    read_each_cause_after_one_click(page)


@pytest.mark.long
def test_the_ten_failures_are_found_among_1000_pods_on_100_nodes(page, visit, tmp_path):
    with serving(tmp_path / "kubeconfig", "--preset=kubernetes", "--nodes=100") as (cluster, link, _):
        cluster.apply(manifests.deployment("web", 1000))
        for failure in FAILURES:
            failure.stage(cluster)
        for saved in (False, True):
            visit(cluster, saved, link)
            expect(page.locator("#legend")).to_contain_text("1002 ready")
            assert page.locator(".node h3").all_text_contents()[1:] == [f"worker-{number}" for number in range(100)]
            read_each_cause_after_one_click(page)
            page.locator("#filter").fill("worker-9 web")
            expect(page.locator(".node")).to_have_count(1)
            page.locator("#nodes .tile").first.click()
            expect(page.locator("#story")).to_contain_text("chose worker-9,")


def test_an_eviction_appears_live_and_a_click_tells_its_story(cluster, link, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    cluster.apply(manifests.pod("greedy", nodeName="worker-1"))
    page.goto(link)
    expect(tile(page, "greedy").locator(".ready")).to_be_visible()

    cluster.set_usage("pod/greedy", memory="16Gi")
    cluster.clock.advance(seconds=30)
    expect(tile(page, "greedy").locator(".failed")).to_be_visible()
    expect(page.locator('[data-node="worker-1"]')).to_contain_text("MemoryPressure")
    expect(page.locator("#timeline")).to_contain_text("The node was low on resource: memory")
    tile(page, "greedy").click()
    expect(page.locator("#story")).to_contain_text("1. default/greedy: 16Gi over its request")
    assert all(url.startswith(link.partition("#")[0]) for url in asked)


@LIVE_AND_SAVED
def test_a_search_finds_what_happened_on_a_node_or_says_that_nothing_matches(cluster, page, visit, saved):
    cluster.add_node("worker-10")
    for name, node in (("greedy", "worker-1"), ("other", "worker-10")):
        cluster.apply(manifests.pod(name, {"fakecp.test/memory-usage": "16Gi"}, nodeName=node))
    cluster.clock.advance(seconds=30)
    visit(cluster, saved)
    timeline = page.locator("#timeline")
    expect(timeline).to_contain_text("default/other")
    page.locator("#filter").fill("worker-1")
    expect(timeline).not_to_contain_text("default/other")
    for text in ("MemoryPressure is True", "memory-pressure:NoSchedule", "default/greedy"):
        expect(timeline).to_contain_text(text)
    page.locator("#filter").fill("evicted")
    expect(timeline).to_contain_text("default/other")
    expect(page.locator("#nodes .tile")).to_have_count(2)
    page.locator("#filter").fill("zebra")
    for pane in ("#timeline", "#nodes", "#workloads"):
        expect(page.locator(pane)).to_contain_text("matches “zebra”")


@LIVE_AND_SAVED
def test_each_refused_pod_has_its_own_story_even_after_a_namesake_is_made(cluster, page, visit, saved):
    cluster.apply(
        [manifests.deployment("a", priorityClassName="gold"), manifests.deployment("b", runtimeClassName="kata")]
    )
    with pytest.raises(Exception, match="silver"):
        cluster.apply(manifests.pod("c", priorityClassName="silver"))
    cluster.apply(manifests.pod("c"))
    visit(cluster, saved)
    for name, reason in (("a-", "gold"), ("b-", "kata"), ("c", "silver")):
        page.locator("#timeline .alarming").get_by_role("button", name=f"default/{name}").click()
        expect(page.locator("#story .cause")).to_contain_text(
            re.compile(f"pod default/{name}.* was refused .*{reason}")
        )


def test_each_move_of_the_descheduler_is_one_entry_behind_any_number_of_others(cluster, page, visit):
    for name in ("worker-1", "worker-2"):
        cluster.patch(f"node/{name}", {"spec": {"unschedulable": True}})
    cluster.apply(manifests.deployment("web", 105, containers=[manifests.container(cpu="35m")]))
    for name in ("worker-1", "worker-2"):
        cluster.patch(f"node/{name}", {"spec": {"unschedulable": False}})
    cluster.apply(manifests.kube_descheduler(profiles=["LifecycleAndUtilization"]))
    cluster.clock.advance(hours=1)
    moves = sum(event["reason"] == "LowNodeUtilization" for event in cluster.list("events"))
    assert 50 <= moves <= 100
    cluster.apply(manifests.deployment("noise", 120))
    for saved in (False, True):
        visit(cluster, saved)
        expect(page.locator("#timeline")).to_contain_text(re.compile(r"100 of \d+\. Show more"))
        page.locator("#filter").fill("moved")
        entries = page.locator("#timeline .entry")
        expect(entries).to_have_count(moves)
        told = r"moved.*From worker-0 to worker-\d\. .*pods at \d+%, target 50%"
        assert all(re.search(told, text, re.S) for text in entries.all_inner_texts())
        entries.first.get_by_role("button").last.click()
        expect(page.locator("#story .cause")).to_contain_text("Running on worker-")
        page.locator("#story .related", has_text="replaces").first.get_by_role("button").click()
        expect(page.locator("#story .cause")).to_contain_text("is gone, evicted by descheduler")


def test_a_failed_tests_report_opens_on_what_was_unhealthy_and_has_all_of_its_parts(cluster, page, visit):
    failures.rbac(cluster)
    failures.operator(cluster)
    cluster.clock.advance(days=3)
    finding = {"title": "killed after its first write", "text": "data.size differs", "objects": ["Shop/locked/rbac"]}
    log = "\n".join(f"line {number} {'x' * 2000}" for number in range(2500))
    visit(cluster, True, test="test_shop.py::test_it", failure=MARKUP, logs={"shops": log}, findings=[finding])
    story = page.locator("#story")
    expect(story.locator(".cause")).to_contain_text("shop default/operator is not Ready")
    expect(story).to_contain_text("Ready: False")
    expect(story.locator(".alarming", has_text="giving it another try")).to_contain_text(
        re.compile(r"^\d{4}-\d\d-\d\d .*×4")
    )
    expect(page.locator("#failure pre")).to_have_text(MARKUP)
    expect(page.locator("#log-0")).to_contain_text("500 earlier lines left out.line 500 ")
    page.locator("#requests summary").click()
    expect(page.locator("#requests .alarming")).to_contain_text("403create deployments locked")
    button(page, "#findings", "locked/rbac").click()
    expect(story.locator(".cause")).to_contain_text("RBAC does not let")


def test_pods_are_counted_and_labelled_by_what_they_are(cluster, page, visit):
    cluster.apply([manifests.deployment(name, nodeName="worker-0") for name in ("web", "cache")])
    cluster.apply(manifests.pod("slow", {"fakecp.test/ready": "false"}, nodeName="worker-0"))
    page.set_viewport_size({"width": 360, "height": 700})
    visit(cluster, saved=False)
    expect(page.locator("#legend li")).to_contain_text(["2 ready", "1 not ready", "0 pending"])
    expect(page.locator('[data-node="worker-0"] .pods')).to_have_text(["cache", "slow", "web"])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(each.bounding_box()["height"] < 25 for each in page.locator("#legend li").all())


def test_an_open_story_outlasts_writes_and_a_reload_and_tells_of_a_reset(cluster, page, visit):
    cluster.apply(manifests.deployment("web"))
    visit(cluster, saved=False)
    story, opener = page.locator("#story"), button(page, "#workloads", "default/web")
    opener.click()
    expect(story).to_be_focused()
    for place, replicas in ((story.locator(".tree button").first, 2), (page.locator("#timeline button").first, 3)):
        place.focus()
        focused = page.evaluate_handle("document.activeElement")
        cluster.apply(manifests.deployment("web", replicas))
        expect(story.locator(".cause")).to_contain_text(f"{replicas}/{replicas} ready")
        assert focused.evaluate("element => element === document.activeElement")
    page.keyboard.press("Escape")
    expect(story).to_be_hidden()
    expect(opener).to_be_focused()

    page.keyboard.press("Enter")
    expect(story).to_be_visible()
    page.reload()
    expect(story.locator(".cause")).to_contain_text("3/3 ready")
    cluster.reset()
    expect(story).to_contain_text("may have been reset")
    cluster.apply(manifests.deployment("web", 4))
    button(page, "#story", "Follow the name instead.").click()
    expect(story.locator(".cause")).to_contain_text("4/4 ready")


def test_a_server_that_stands_still_gets_a_notice_and_then_prompt_updates(cluster, served, page, visit):
    page.clock.install()
    visit(cluster, saved=False)
    expect(page.locator("#summary")).to_contain_text("0 pods")
    served.process.send_signal(signal.SIGSTOP)
    try:
        expect(page.locator("#notice")).to_contain_text("does not answer")
        # An hour's silence. A rest in proportion to it would outlast this test.
        page.clock.fast_forward("01:00:00")
    finally:
        served.process.send_signal(signal.SIGCONT)
    expect(page.locator("#notice")).to_be_hidden()
    cluster.apply(manifests.pod("a"))
    expect(page.locator("#summary")).to_contain_text("1 pod")


@LIVE_AND_SAVED
def test_markup_stays_text_and_the_report_holds_no_credential(cluster, link, page, visit, saved):
    cluster.apply(manifests.pod("a", {"note": MARKUP}))
    visit(cluster, saved)
    tile(page, "a").click()
    expect(page.locator("#story")).to_contain_text(f"note: {MARKUP}")
    assert (page.locator("img").count(), page.title()) == (0, "fakecp")
    assert link.partition("#")[2] not in page.content()


@pytest.mark.parametrize(("credential", "notice"), [("", "needs the whole link"), ("#" + "0" * 32, "from another run")])
def test_no_credential_no_data(cluster, link, page, credential, notice):
    page.goto(link.partition("#")[0] + credential)
    expect(page.locator("#notice")).to_contain_text(notice)
    assert "worker-0" not in page.content()


@pytest.mark.parametrize("path", ["/api/v1/secrets", "/fakecp/v1/report", "/fakecp/v1/export", "/fakecp/v1/diff"])
def test_the_pages_credential_opens_nothing_else(link, page, path):
    server, credential = re.fullmatch(r"(https://[^/]+).*#(\w+)", link).groups()
    assert page.request.get(server + path, headers={"X-Fakecp-Viewer": credential}).status in (401, 403)
    assert page.request.get(server + path, headers={"Authorization": f"Bearer {credential}"}).status == 401
