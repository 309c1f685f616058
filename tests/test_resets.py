"""What no client can see of a reset."""

import asyncio

import pytest

from e2e import manifests
from fakecp.api.resources import DEPLOYMENTS
from fakecp.cluster import lifecycle
from fakecp.cluster.config import Config


@pytest.mark.parametrize("preset", ["default", "openshift"])
def test_a_reset_leaves_no_controller_behind(preset):
    async def workers_before_and_after():
        async with lifecycle.running(Config(preset=preset)) as cluster:
            plane, web = cluster.plane, manifests.deployment("web")
            before = sorted(worker.name for worker in plane.manager.workers)
            for _ in range(2):
                await plane.client.create(DEPLOYMENTS, web | {"metadata": {"name": "web", "namespace": "default"}})
                await plane.manager.settle(60)
                await plane.reset(60)
            return before, sorted(worker.name for worker in plane.manager.workers)

    before, after = asyncio.run(workers_before_and_after())
    assert after == before
