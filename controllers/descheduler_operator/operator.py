"""When the operator acts. What it then does is imported on first use, because most clusters have no KubeDescheduler."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fakecp.api import meta, resources
from fakecp.api.errors import Conflict, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import DEPLOYMENTS, KUBE_DESCHEDULERS
from fakecp.controllers import descheduler_operator as names
from fakecp.controllers.descheduler import system_namespaces
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler_operator import NAMESPACE, SINGLETON
from fakecp.domain import placement
from fakecp.sdk.controller import Context, Controller, Watch, itself
from fakecp.sdk.process import Process

logger = logging.getLogger(__name__)

View = Callable[[Object], object]
"""What the operator cares about in an object: it acts when that changes. None is nothing."""


class Operator(Controller[ObjectKey]):
    def __init__(self, context: Context, env: Mapping[str, str], write: Callable[[str], None]) -> None:
        super().__init__(context)
        self._env, self._log = env, Log(write, self.clock, verbosity=2)
        self._level = "Normal"
        self._policy_key: ObjectKey | None = None
        self._watching = False
        self._may_have_leftovers = False

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        def owned_binding(binding: Object) -> object:
            owned = any(owner["kind"] == KUBE_DESCHEDULERS.kind for owner in meta.owners(binding))
            self._may_have_leftovers |= owned
            return binding if owned else None

        return [Watch(KUBE_DESCHEDULERS, itself), Watch(resources.CLUSTER_ROLE_BINDINGS, _on_change(owned_binding))]

    def _watch_inputs(self) -> None:
        """From the first KubeDescheduler on. Any role may be the one that the operator lacked, or has lost."""
        from fakecp.controllers.descheduler_operator import soft_tainter

        whole = (
            *(resources.CLUSTER_ROLES, resources.CLUSTER_ROLE_BINDINGS, resources.CRDS),
            *(resources.SCHEDULER_CONFIGS, resources.API_SERVER_CONFIGS),
            *(soft_tainter.POLICIES, soft_tainter.POLICY_BINDINGS),
        )
        at_home = (
            *(resources.SERVICES, resources.SERVICE_ACCOUNTS, resources.ROLES, resources.ROLE_BINDINGS),
            *(resources.PROMETHEUS_RULES, resources.SERVICE_MONITORS),
        )
        views: dict[resources.Resource, View] = {
            **dict.fromkeys(whole, _version),
            **dict.fromkeys(at_home, lambda obj: _version(obj) if meta.namespace(obj) == NAMESPACE else None),
            resources.CONFIG_MAPS: lambda obj: obj if meta.key(obj) in (SINGLETON, self._policy_key) else None,
            resources.ROUTES: lambda route: route if meta.key(route) == names.PROMETHEUS_ROUTE else None,
            resources.NAMESPACES: lambda obj: obj if system_namespaces.is_system(meta.name(obj)) else None,
            resources.NODES: _node_view,
            DEPLOYMENTS: _deployment_view,
        }
        for resource, view in views.items():
            self.context.worker.watch(Watch(resource, _on_change(view)))
        self._watching = True

    async def reconcile(self, key: ObjectKey) -> None:
        try:
            config = self.client.find(KUBE_DESCHEDULERS, key)
            if config and not self._watching:
                self._watch_inputs()
            if (config or self._may_have_leftovers) and not self._stands_back():
                await (self._manage(config) if key == SINGLETON else self._warn(config))
        except StatusError as error:
            if not isinstance(error, Conflict):
                self._log.error(error, "Unable to reconcile", key=key)
            raise

    def _stands_back(self) -> bool:
        return False

    async def _warn(self, stray: Object | None) -> None:
        if stray:
            message = f"Ignored: the operator reads only the KubeDescheduler cluster in the namespace {NAMESPACE}"
            await self.events.warning(stray, "WrongNamespace", message)

    async def _manage(self, config: Object | None) -> None:
        from fakecp.controllers.descheduler_operator import target_config

        if config is None:
            self._log.info(2, "unable to get operator configuration", key=SINGLETON)
            await target_config.remove_leftovers(self.context)
            self._may_have_leftovers = False
        elif config["spec"].get("managementState") != "Unmanaged" and not meta.is_deleting(config):
            self._policy_key, self._may_have_leftovers = names.policy_key(config["spec"]), True
            if (level := config["spec"].get("operatorLogLevel") or "Normal") != self._level:
                message = f'Operator log level changed from "{self._level}" to "{level}"'
                self._level, self._log.verbosity = level, target_config.verbosity(level)
                await self.events.normal(config, "OperatorLogLevelChange", message)
            self._log.info(4, "Reconciling", generation=config["metadata"].get("generation"))
            await target_config.TargetConfig(self.context, self._env, self._log, config).reconcile()


class BuiltInOperator(Operator):
    def __init__(self, context: Context) -> None:
        # Not `IMAGE`, which in a shell or a CI job means something else.
        super().__init__(context, {name: value for name, value in os.environ.items() if name != "IMAGE"}, logger.info)

    def _stands_back(self) -> bool:
        return bool(self.client.indexed(DEPLOYMENTS, _by_operator_command, names.COMMAND))


def in_pod(context: Context, process: Process) -> Controller[Any]:
    return Operator(context, process.env, process.log)


def _by_operator_command(deployment: Object) -> list[str]:
    containers = deployment["spec"]["template"]["spec"]["containers"]
    return [names.COMMAND for each in containers if each.get("command", ())[:1] == [names.COMMAND]]


def _on_change(view: View) -> Callable[[Object | None, Object | None], Iterable[ObjectKey]]:
    return lambda old, new: [SINGLETON] if (old and view(old)) != (new and view(new)) else []


def _version(obj: Object) -> object:
    return obj["metadata"]["resourceVersion"]


def _node_view(node: Object) -> object:
    soft_tainted = any(taint["key"].startswith(names.SOFT_TAINT_PREFIX) for taint in placement.taints(node))
    facts = (
        meta.labels(node).get(names.KUBEVIRT_LABEL),
        meta.annotations(node).get(names.PSI_ANNOTATION),
        soft_tainted,
    )
    return facts if any(facts) else None


def _deployment_view(deployment: Object) -> object:
    if meta.namespace(deployment) != NAMESPACE and not _by_operator_command(deployment):
        return None
    return deployment["spec"], meta.labels(deployment), meta.owners(deployment)
