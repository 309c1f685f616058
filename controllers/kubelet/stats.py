"""The kubelet's /stats/summary: the numbers that eviction acts on."""

from fakecp.api import quantity
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import linux, sampling, thresholds
from fakecp.controllers.kubelet.containers import Container
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.pressure import Level
from fakecp.domain import pods
from fakecp.gocompat import times

NANO_PER_MILLI = quantity.NANO // 1000


class Summary:
    def __init__(self, node: NodeState, now: float) -> None:
        self._node, self._now, self._time, self._sample = node, now, times.timestamp(now), sampling.take(node)

    def build(self) -> Object:
        node, sample, levels = self._node, self._sample, self._sample.levels
        started = times.timestamp(node.started_at)
        all_pods = {
            "name": "pods",
            "startTime": started,
            "cpu": self._cpu(sample.pods_cpu, node.pods_cpu.read(self._now)),
            "memory": self._memory(levels[thresholds.ALLOCATABLE_MEMORY]),
        }
        own = {
            "nodeName": node.name,
            "systemContainers": [all_pods],
            "startTime": started,
            "cpu": self._cpu(sample.cpu, node.cpu.read(self._now)),
            "memory": self._memory(levels[thresholds.MEMORY]),
            "fs": self._disk("nodefs", levels["nodefs.available"].used, levels["nodefs.inodesFree"].used),
            "runtime": {
                "imageFs": self._disk("imagefs", levels["imagefs.available"].used, levels["imagefs.inodesFree"].used)
            },
            "rlimit": {"time": self._time, "maxpid": node.config.max_pids, "curproc": levels["pid.available"].used},
        }
        return {
            "node": own,
            "pods": [self._pod(node.pods[key]) for key in sorted(node.pods) if node.pods[key].has_sandbox],
        }

    def _pod(self, state: PodState) -> Object:
        use, members = state.use, state.containers.values()
        limit = linux.pod_limits(state).get("memory", 0)
        stated = {volume["name"]: used for volume, used in state.volume_use()}
        volumes = [volume["name"] for volume in state.pod["spec"].get("volumes", ())]
        return {
            "podRef": {"name": state.key.name, "namespace": state.key.namespace, "uid": state.uid},
            "startTime": times.timestamp(state.started_at),
            "containers": [self._container(state, each) for each in members if each.is_running],
            "cpu": self._cpu(use.cpu, sum(each.run.cpu.read(self._now) for each in members if each.run)),
            "memory": self._memory(Level(limit, use.memory)),
            "volume": [{"name": name} | self._disk("nodefs", stated.get(name, 0), 0) for name in volumes],
            "ephemeral-storage": self._disk("nodefs", use.layer + use.logs + state.local_volume_bytes, use.inodes),
            "process_stats": {"process_count": use.pids},
        }

    def _container(self, state: PodState, container: Container) -> Object:
        assert container.run is not None
        use = state.use_of(container)
        return {
            "name": container.name,
            "startTime": times.timestamp(container.run.started_at),
            "cpu": self._cpu(use.cpu, container.run.cpu.read(self._now)),
            "memory": self._memory(Level(pods.declared(container.spec, "limits").get("memory", 0), use.memory)),
            "rootfs": self._disk("imagefs", use.layer, use.inodes),
            "logs": self._disk("nodefs", use.logs, 0),
        }

    def _cpu(self, millicores: int, nanoseconds: int) -> Object:
        rate = millicores * NANO_PER_MILLI
        return {"time": self._time, "usageNanoCores": _counter(rate), "usageCoreNanoSeconds": _counter(nanoseconds)}

    def _memory(self, level: Level) -> Object:
        available = {"availableBytes": _counter(level.available)} if level.capacity else {}
        used = dict.fromkeys(("usageBytes", "workingSetBytes", "rssBytes"), _counter(level.used))
        return {"time": self._time, **available, **used}

    def _disk(self, filesystem: str, used: int, inodes_used: int) -> Object:
        space, inodes = (self._sample.levels[f"{filesystem}.{name}"] for name in ("available", "inodesFree"))
        return {
            "time": self._time,
            "availableBytes": space.available,
            "capacityBytes": space.capacity,
            "usedBytes": _counter(used),
            "inodesFree": inodes.available,
            "inodes": inodes.capacity,
            "inodesUsed": _counter(inodes_used),
        }


def _counter(value: int) -> int:
    """JSON encoders and clients stop at 64 bits."""
    return min(value, quantity.MAX_INT64)
