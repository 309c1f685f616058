"""The CRDs, configuration objects, SCCs and roles, in the order in which they can be stored."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.apiextensions import establishing
from fakecp.openshift.seeds import feature_sets, policy, sccs, singletons
from fakecp.sdk.extension import Seeder
from fakecp.sdk.plugin import OpenShiftRules

CRDS = Path(__file__).parent.with_name("crds")
ENFORCING_GROUPS = (".authorization.openshift.io", ".operators.coreos.com")
"""Other presets would not heed the first. `fakecp bundle install` brings the second where it is missing."""
INGRESS_CLASS = {
    "apiVersion": "networking.k8s.io/v1",
    "kind": "IngressClass",
    "metadata": {"name": "openshift-default", "generation": 1},
    "spec": {"controller": "openshift.io/ingress-to-route"},
}


async def seed(seeder: Seeder, *, enforcing: bool, single_node: bool) -> None:
    now = seeder.clock.timestamp()
    seeder.plant(establishing.established(crd, now) for crd in _definitions(seeder.openshift_rules, enforcing))
    configuration = singletons.objects(seeder.entropy.uid(), now, seeder.service_range, single_node=single_node)
    seeder.plant([*configuration, *sccs.objects(), *policy.objects()])
    if enforcing:
        seeder.plant([*singletons.cluster_operators(), INGRESS_CLASS])


def _definitions(rules: OpenShiftRules, enforcing: bool) -> Iterator[Object]:
    for file in sorted(CRDS.glob("*.json")):
        if file.stem.endswith(ENFORCING_GROUPS) and not enforcing:
            continue
        crd = orjson.loads(file.read_bytes())
        if meta.name(crd) == feature_sets.CRD_NAME and rules == "current":
            feature_sets.tighten(crd)
        yield crd
