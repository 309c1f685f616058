from collections.abc import Iterable

from fakecp.api import conditions, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import KUBE_DESCHEDULERS, NAMESPACES
from fakecp.controllers.descheduler_operator import NAMESPACE, operands
from fakecp.controllers.runtime.controller import Controller, Watch

SINGLETON = ObjectKey(NAMESPACE, "cluster")
PLUGINS = (
    "RemovePodsViolatingInterPodAntiAffinity",
    "RemovePodsViolatingNodeTaints",
    "RemovePodsViolatingNodeAffinity",
)


class Operator(Controller[ObjectKey]):
    def watches(self) -> Iterable[Watch[ObjectKey]]:
        return [Watch(resource, lambda old, new: [SINGLETON]) for resource in (KUBE_DESCHEDULERS, NAMESPACES)]

    async def reconcile(self, key: ObjectKey) -> None:
        config = self.client.find(KUBE_DESCHEDULERS, key)
        if config is None:
            return
        problem = None
        if "deschedulingIntervalSeconds" not in config["spec"]:
            problem = "descheduler should have an interval set and it should be greater than 0"
        elif config["spec"].get("profiles") != ["AffinityAndTaints"]:
            problem = "fakecp implements the profile AffinityAndTaints only"
        else:
            await self._deploy(config)
        degraded = {"type": "TargetConfigControllerDegraded", "status": str(bool(problem)), "reason": problem}
        status = {"conditions": conditions.updated(conditions.of(config), degraded, self.clock.timestamp())}
        await self.client.patch(KUBE_DESCHEDULERS, key, {"status": status}, subresource="status")

    async def _deploy(self, config: Object) -> None:
        from fakecp.api import yaml_text

        arguments = [f"--descheduling-interval={config['spec']['deschedulingIntervalSeconds']}s"]
        arguments += ["--dry-run=true"] if config["spec"]["mode"] == "Predictive" else []
        for resource, name, content in operands.objects(yaml_text.dump(self._policy()), arguments):
            key = ObjectKey(NAMESPACE if resource.namespaced else "", name)
            metadata = key._asdict() | {"ownerReferences": [meta.owner_reference(config, controller=False)]}
            if self.client.find(resource, key):
                await self.client.patch(resource, key, content | {"metadata": metadata})
            else:
                await self.client.create(resource, content | {"metadata": metadata})

    def _policy(self) -> Object:
        existing = [meta.name(namespace) for namespace in self.client.list(NAMESPACES)]
        protected = ["kube-system", "hypershift", "openshift"]
        protected += [name for name in existing if name.startswith(("openshift-", "kube-")) and name not in protected]
        profile = {
            "name": "AffinityAndTaints",
            "pluginConfig": [{"name": name, "args": {"namespaces": {"exclude": protected}}} for name in PLUGINS],
            "plugins": {"deschedule": {"enabled": PLUGINS}},
        }
        return {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [profile]}
