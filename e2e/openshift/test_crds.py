"""Our CRDs beside upstream's, where a copy of those lies next to the checkout."""

import json
from pathlib import Path

import pytest
import yaml

from fakecp.openshift.seeds import installation

UPSTREAM = sorted((Path(__file__).parents[3] / "shared/data/openshift-crds").glob("*.yaml"))
each_upstream_crd = pytest.mark.parametrize("file", UPSTREAM, ids=[file.stem for file in UPSTREAM])
DELIBERATE = {".spec.featureSet"}


def facts(schema, path=""):
    yield path, {key: schema.get(key) for key in ("type", "default")} | {"enum": sorted(schema.get("enum", ()))}
    for name, inner in schema.get("properties", {}).items():
        yield from facts(inner, f"{path}.{name}")
    if "items" in schema:
        yield from facts(schema["items"], f"{path}[]")


@each_upstream_crd
def test_names_scopes_types_enums_and_defaults_are_upstreams(file):
    theirs = yaml.load(file.read_bytes(), yaml.CSafeLoader)
    ours = json.loads((installation.CRDS / f"{theirs['metadata']['name']}.json").read_bytes())["spec"]
    assert (ours["scope"], ours["names"]["kind"]) == (theirs["spec"]["scope"], theirs["spec"]["names"]["kind"])
    assert set(ours["names"].get("shortNames", ())) >= set(theirs["spec"]["names"].get("shortNames", ()))
    (our_version,), (their_version,) = ours["versions"], theirs["spec"]["versions"]
    for key in ("name", "subresources"):
        assert our_version.get(key) == their_version.get(key)
    modelled, upstream = (dict(facts(each["schema"]["openAPIV3Schema"])) for each in (our_version, their_version))
    compared = modelled.keys() - DELIBERATE
    assert {path: modelled[path] for path in compared} == {path: upstream.get(path) for path in compared}


@each_upstream_crd
def test_upstreams_crd_can_be_applied_over_ours_and_takes_our_objects(fake_cluster, file):
    (crd,) = fake_cluster.apply(file)
    path = f"/apis/{crd['spec']['group']}/{crd['spec']['versions'][0]['name']}/{crd['spec']['names']['plural']}"
    for item in fake_cluster.request("GET", path)["items"]:
        assert fake_cluster.request("PUT", f"{path}/{item['metadata']['name']}", item).get("spec") == item.get("spec")
