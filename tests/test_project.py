"""What is written by hand in one place must agree with what lies in another."""

import os
import re
from pathlib import Path

from tools import generate_crds

ROOT = Path(__file__).parent.parent


def test_every_package_is_listed_for_installation():
    walked = os.walk(ROOT / "fakecp", followlinks=True)
    found = {".".join(Path(folder).relative_to(ROOT).parts) for folder, _, files in walked if "__init__.py" in files}
    listing = re.search(r"^packages = \[\n(.*?)\]", (ROOT / "pyproject.toml").read_text(), re.M | re.S)[1]
    assert set(re.findall(r'"(.+?)"', listing)) == found


def test_committed_crds_are_what_the_models_generate():
    assert {file.name: file.read_text() for file in generate_crds.FOLDER.iterdir()} == generate_crds.files()
