"""Every command and example in the docs is run, unless a comment before it names the test that does, or a reason."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")])
BLOCK = re.compile(r"^(?:<!-- (?P<remark>.*?) -->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S)


def blocks(language):
    for page in PAGES:
        text = page.read_text()
        for found in BLOCK.finditer(text):
            if found["language"] == language and not found["remark"]:
                line = text.count("\n", 0, found.start()) + 1
                yield pytest.param(found["code"], id=f"{page.relative_to(ROOT)}:{line}")


@pytest.fixture
def checkout(tmp_path):
    """Stands for the repository's root, so that what an example writes stays out of the real one."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


def succeeds(*command, **how):
    """Whatever it leaves running is ended."""
    log = how["cwd"] / "output"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True, **how
        )
    try:
        assert process.wait(timeout=120) == 0, log.read_text()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)


@pytest.mark.needs("kubectl", "fakecp")
@pytest.mark.parametrize("code", list(blocks("sh")))
def test_the_commands_work(fake_cluster, checkout, code):
    own = {"KUBECONFIG": str(fake_cluster.kubeconfig), "KUBECACHEDIR": str(checkout / "cache")}
    succeeds("bash", "-eu", "-c", code, cwd=checkout, env=os.environ | own)


@pytest.mark.parametrize("code", list(blocks("python")))
def test_the_examples_work(checkout, code):
    (checkout / "test_example.py").write_text(code)
    runner = ["-m", "pytest", "-p", "fakecp", "--disable-plugin-autoload"] if "def test_" in code else []
    succeeds(sys.executable, *runner, "test_example.py", cwd=checkout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_remarks_name_files_that_exist(page):
    text = page.read_text()
    linked = [page.parent / target for target in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    runners = [ROOT / target for target in re.findall(r"<!-- run by (\S+) -->", text)]
    assert [path for path in linked + runners if not path.exists()] == []
    assert all(re.match("run by |not run: ", found["remark"] or "run by ") for found in BLOCK.finditer(text))
