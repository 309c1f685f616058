"""The tutorial, followed in an empty folder."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs/tutorial.md"


def test_it_ends_in_a_passing_test(tmp_path):
    for name, content in re.findall(r"Save this as `(.+?)`:.*?```\w+\n(.*?)```", PAGE.read_text(), re.S):
        (tmp_path / name).write_text(content)
    done = subprocess.run([Path(sys.executable).with_name("pytest")], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout
