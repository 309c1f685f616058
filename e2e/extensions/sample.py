"""An extension with one part of each kind."""

from fakecp import sdk

PODS = sdk.Resource("", "v1", "pods", "Pod")
CONFIG_MAPS = sdk.Resource("", "v1", "configmaps", "ConfigMap")


class Label(sdk.Plugin):
    rule = sdk.Rule({"pods"}, {sdk.Operation.CREATE})

    def mutate(self, request):
        request.object["metadata"].setdefault("labels", {})["team"] = "blue"


class PodCounter(sdk.Controller):
    def start(self):
        self.seen = set()

    def watches(self):
        yield sdk.Watch(PODS, sdk.itself)

    async def reconcile(self, key):
        if key.name == "poison" and self.client.find(PODS, key):
            raise RuntimeError("poisoned")
        if (pod := self.client.find(PODS, key)) and key not in self.seen:
            self.seen.add(key)
            self.journal.record("counter", "counted", pod, f"It is pod number {len(self.seen)}.")
            await self.client.patch(CONFIG_MAPS, sdk.ObjectKey("tally", "pods"), {"data": {"n": str(len(self.seen))}})


class Echo(sdk.Controller):
    def __init__(self, context, process):
        super().__init__(context)
        process.log(" ".join(process.arguments))


SAMPLE = sdk.Extension(
    "sample",
    plugins=[Label],
    controllers=[PodCounter],
    programs=[sdk.Program.by_image("echo", Echo)],
    objects=[
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: pods, namespace: tally}}",
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tally"}},
    ],
)
