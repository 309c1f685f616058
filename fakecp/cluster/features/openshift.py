from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.auth.oauth_tokens import OAuthTokens
from fakecp.cluster import bootstrap
from fakecp.cluster.feature import Feature
from fakecp.cluster.openshift import feature_sets, policy, resources, sccs, singletons
from fakecp.kinds.apiextensions import establishing
from fakecp.registry.reader import StoreReader

if TYPE_CHECKING:
    from fakecp.cluster.plane import ControlPlane

CRDS = Path(bootstrap.__file__).with_name("crds")


class OpenShift(Feature):
    """The OpenShift kinds, their roles, and the singletons that operators read."""

    def __init__(self, plane: ControlPlane) -> None:
        super().__init__(plane)
        self._tokens = OAuthTokens(StoreReader(plane.store), plane.clock)
        if plane.preset.openshift:
            plane.authenticator.sources.append(self._tokens.user_of)
            for group_version, entries in resources.BY_GROUP_VERSION.items():
                plane.catalog.add_builtin(group_version, entries)

    async def populate(self) -> None:
        plane = self.plane
        if plane.preset.openshift:
            bootstrap.plant(plane, (establishing.established(c, plane.clock.timestamp()) for c in self._definitions()))
            configuration = singletons.objects(plane.preset, plane.entropy.uid(), plane.clock.timestamp())
            bootstrap.plant(plane, [*configuration, *sccs.objects(), *policy.objects()])

    def resync(self) -> None:
        self._tokens.resync()

    def _definitions(self) -> Iterator[Object]:
        for file in sorted(CRDS.glob("*.json")):
            crd = orjson.loads(file.read_bytes())
            if meta.name(crd) == feature_sets.CRD_NAME and self.plane.config.openshift_rules == "current":
                feature_sets.tighten(crd)
            yield crd
