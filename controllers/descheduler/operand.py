from fakecp.api import conditions, meta, pods, times, yaml_text
from fakecp.api.meta import Object
from fakecp.api.resources import NODES, PODS
from fakecp.controllers.descheduler.strategies import STRATEGIES
from fakecp.controllers.runtime.controller import Context, Controller, Requeue
from fakecp.controllers.runtime.programs import Process

PROTECTING_VOLUMES = {"emptyDir", "hostPath", "persistentVolumeClaim"}


class Operand(Controller[str]):
    def __init__(self, context: Context, process: Process) -> None:
        super().__init__(context)
        self._process = process
        self._flags = {name: value for name, _, value in (each.partition("=") for each in process.arguments)}

    def start(self) -> None:
        self.context.worker.enqueue("cycle")

    async def reconcile(self, key: str) -> Requeue | None:
        started = self.clock.now()
        try:
            policy = yaml_text.load(self._process.files[self._flags["--policy-config-file"]])
            interval = times.parse_duration(self._flags["--descheduling-interval"])
        except (KeyError, ValueError) as error:
            self._process.log(f"failed decoding descheduler's policy config: {error}")
            self._process.exit(1)
            return None
        nodes = [node for node in self.client.list(NODES) if conditions.is_true(node, "Ready")]
        for profile in policy["profiles"] if len(nodes) > 1 else ():
            for plugin in profile["pluginConfig"]:
                if plugin["name"] in profile["plugins"]["deschedule"]["enabled"]:
                    await self._run(profile["name"], plugin, nodes)
        return Requeue(at=started + interval)

    async def _run(self, profile: str, plugin: Object, nodes: list[Object]) -> None:
        excluded = plugin["args"]["namespaces"]["exclude"]
        live = [pod for pod in self.client.list(PODS) if pods.is_active(pod) and meta.namespace(pod) not in excluded]
        for node in nodes:
            for pod in [pod for pod in live if pods.node_name(pod) == meta.name(node)]:
                if _evictable(pod) and STRATEGIES[plugin["name"]](pod, node, nodes, live):
                    await self._evict(pod, profile, plugin["name"])
                    live.remove(pod)

    async def _evict(self, pod: Object, profile: str, strategy: str) -> None:
        dry_run = self._flags.get("--dry-run") == "true"
        if not dry_run:
            await self.client.create(PODS, {"metadata": meta.key(pod)._asdict()}, "eviction")
        what = "Evicted pod in dry run mode" if dry_run else "Evicted pod"
        where = f'node="{pods.node_name(pod)}" profile="{profile}"'
        self._process.log(f'"{what}" pod="{meta.key(pod)}" reason="" strategy="{strategy}" {where}')


def _evictable(pod: Object) -> bool:
    return (
        bool(meta.owners(pod))
        and not pods.is_critical(pod)
        and all(owner["kind"] != "DaemonSet" for owner in meta.owners(pod))
        and not any(PROTECTING_VOLUMES & volume.keys() for volume in pod["spec"].get("volumes", ()))
    )
