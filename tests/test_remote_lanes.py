"""Beside another API server, a controller reconciles keys of different lanes at the same time."""

import asyncio
import random

import pytest

from fakecp.controllers.runtime import hosting
from fakecp.controllers.runtime.worker import LANES
from fakecp.sdk.controller import Controller


def with_worker(cluster, controller, story):
    async def run():
        with hosting.manager_for(cluster.kubeconfig) as manager:
            await asyncio.wait_for(story(manager, manager.host("laned", controller, manager.client)), 30)
            assert not manager.failures

    asyncio.run(run())


def test_a_slow_key_holds_back_its_own_lane_only(fake_cluster):
    release, begun = asyncio.Event(), asyncio.Queue()

    class Laned(Controller):
        def lane(self, key):
            return key[0]

        async def reconcile(self, key):
            begun.put_nowait(key)
            if key == "a1":
                await release.wait()

    async def story(manager, worker):
        for key in ("a1", "a2", "b1", "b2"):
            worker.enqueue(key)
        assert [await begun.get() for _ in range(3)] == ["a1", "b1", "b2"]
        worker.enqueue("c1")
        assert await begun.get() == "c1"
        release.set()
        await manager.settle(30)
        assert begun.get_nowait() == "a2"

    with_worker(fake_cluster, Laned, story)


def test_stopping_cancels_what_runs(fake_cluster):
    heard = asyncio.Queue()

    class Endless(Controller):
        def lane(self, key):
            return key

        async def reconcile(self, key):
            heard.put_nowait("begun")
            try:
                await asyncio.Event().wait()
            finally:
                heard.put_nowait("ended")

    async def story(manager, worker):
        worker.enqueue(1)
        worker.enqueue(2)
        assert [await heard.get(), await heard.get()] == ["begun"] * 2
        worker.stop()
        assert [await heard.get(), await heard.get()] == ["ended"] * 2

    with_worker(fake_cluster, Endless, story)


@pytest.mark.parametrize("seed", range(5))
def test_no_key_or_lane_overlaps_itself_and_no_key_is_lost(fake_cluster, seed):
    rng, lanes, running, owed = random.Random(seed), {}, {}, set()

    class Laned(Controller):
        def lane(self, key):
            lanes[key] = rng.randrange(2 * LANES)
            return lanes[key]

        async def reconcile(self, key):
            assert key not in running
            assert lanes[key] not in running.values()
            assert len(running) < LANES
            running[key] = lanes[key]
            owed.discard(key)
            for _ in range(rng.randrange(40)):
                await asyncio.sleep(0)
            del running[key]

    async def story(manager, worker):
        for _ in range(1000):
            key = rng.randrange(4 * LANES)
            owed.add(key)
            worker.enqueue(key)
            await asyncio.sleep(0)
        await manager.settle(30)
        assert not owed
        assert not running

    with_worker(fake_cluster, Laned, story)
