"""What is written by hand in one place must agree with what lies in another."""

import importlib.metadata
import os
import re
import sys
from pathlib import Path

from fakecp.cluster.presets import PRESETS
from fakecp.registry import lookup
from fakecp.registry.catalog import Catalog
from fakecp.storage import tables
from tools import generate_crds

ROOT = Path(__file__).parent.parent


def test_the_declared_dependencies_are_those_that_are_imported():
    sources = (Path(folder, name) for folder, _, names in os.walk(ROOT / "fakecp", followlinks=True) for name in names)
    code = "".join(file.read_text() for file in sources if file.suffix == ".py")
    roots = set(re.findall(r"^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)[\w.]* import )", code, re.M))
    owners = importlib.metadata.packages_distributions()
    foreign = {"".join(root) for root in roots} - {"fakecp", *sys.stdlib_module_names}
    imported = {owners[root][0].lower().replace("_", "-") for root in foreign}
    listing = re.search(r"^dependencies = \[\n(.*?)\]", (ROOT / "pyproject.toml").read_text(), re.M | re.S)[1]
    # zoneinfo and uvicorn import these for us.
    indirect = {"tzdata", "httptools", "websockets"}
    assert {name.lower() for name in re.findall(r'"([\w-]+)', listing)} == imported | indirect


def test_every_kind_has_its_rules_and_every_handler_is_in_use():
    catalog = Catalog()
    for kinds in (kinds for extension in PRESETS["openshift"].extensions() for kinds in extension.kinds):
        catalog.add_builtin(kinds)
    every = [
        each for group, versions in catalog.groups().items() for v in versions for each in catalog.in_version(group, v)
    ]
    assert {
        each.resource.kind for each in every if type(each.strategy) is lookup.TypeChecksOnly
    } == lookup.WITHOUT_RULES
    routes = {
        f"{each.handlers}.{each.resource.plural}{sub and '_'}{sub}"
        for each in every
        for sub in ("", *each.subresources)
    }
    files = (
        file
        for file in (ROOT / "fakecp").rglob("*.py")
        if "\nHANDLER = " in file.read_text() or "import HANDLER" in file.read_text()
    )
    assert {".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files} <= routes


def test_committed_crds_are_what_the_models_generate():
    assert {file.name: file.read_text() for file in generate_crds.FOLDER.iterdir()} == generate_crds.files()


def test_committed_statements_are_what_the_tables_compile_to():
    assert tables.COMPILED.read_text() == tables.compiled()
