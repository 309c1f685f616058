"""One pass over the KubeDescheduler: plan, apply, and report in its status."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.errors import Conflict, NotFound, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import API_SERVER_CONFIGS, DEPLOYMENTS, KUBE_DESCHEDULERS, NAMESPACES, PROMETHEUS_RULES
from fakecp.controllers.descheduler import VERSION, VERSION_VARIABLE, flags, system_namespaces
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler.plugins.utilization import KUBERNETES_METRICS
from fakecp.controllers.descheduler_operator import (
    MONITORING_LABEL,
    NAMESPACE,
    objects,
    profiles,
    rbac,
    soft_tainter,
    tls_profile,
)
from fakecp.controllers.descheduler_operator.applying import Applier, Wanted
from fakecp.controllers.descheduler_operator.planning import Plan, Planner
from fakecp.controllers.descheduler_operator.rejection import Rejection, Stop
from fakecp.sdk.controller import Context

DEGRADED, UNSUPPORTED = "TargetConfigControllerDegraded", "OperandFeaturesUnsupported"
ALWAYS_WELL = ("ConfigObservationDegraded", "ResourceSyncControllerDegraded")
VERBOSITY = {"Debug": 4, "Trace": 6, "TraceAll": 8}
OPERAND_IMAGE = "openshift/origin-descheduler:latest"
SOFT_TAINTER_IMAGE = "openshift/origin-cluster-kube-descheduler-operator:latest"


def verbosity(level: str) -> int:
    return VERBOSITY.get(level, 2)


def everything() -> list[Wanted]:
    """In the order of deletion, so that no program outlives its rights."""
    return [objects.DEPLOYMENT, soft_tainter.DEPLOYMENT, *objects.supporting(), *soft_tainter.supporting()]


async def remove_leftovers(context: Context) -> None:
    """Garbage collection ignores a namespaced owner of what is cluster-scoped."""
    client = context.client
    for wanted in (each for each in everything() if not each.resource.namespaced):
        with contextlib.suppress(NotFound):
            existing = await client.get(wanted.resource, wanted.key)
            if any(owner["kind"] == KUBE_DESCHEDULERS.kind for owner in meta.owners(existing)):
                await client.delete(wanted.resource, wanted.key, uid=meta.uid(existing))


@dataclass
class TargetConfig:
    context: Context
    env: Mapping[str, str]
    log: Log
    config: Object

    @property
    def _applier(self) -> Applier:
        return Applier(self.context.client, self.context.events, self.log, self.config)

    async def reconcile(self) -> None:
        try:
            await self._carry_out()
        except Conflict:
            raise
        except StatusError as error:
            with contextlib.suppress(StatusError):
                await self._report(str(error))
            raise

    async def _carry_out(self) -> None:
        if self.config["spec"].get("managementState") == "Removed":
            for wanted in everything():
                await self._applier.delete(wanted)
            await self._report(None, [], generations=None, version=None)
            return
        await self._observe_tls()
        await self._label_namespace()
        try:
            plan = await Planner(self.context.client, self.env, self.log).plan(self.config["spec"])
        except Rejection as rejection:
            self.log.error(rejection, "The KubeDescheduler cannot be carried out")
            if isinstance(rejection, Stop) and await self._applier.find(objects.DEPLOYMENT):
                await self.context.client.patch(DEPLOYMENTS, objects.DEPLOYMENT.key, {"spec": {"replicas": 0}})
            await self._report(str(rejection))
            return
        generations = list(map(_generation, await self._deploy(plan)))
        unsupported = plan.policy.unsupported + ([soft_tainter.UNSUPPORTED] if plan.needs_soft_tainter else [])
        await self._report(None, unsupported, generations=generations, version=self._version)

    @property
    def _version(self) -> str:
        return self.env.get(VERSION_VARIABLE) or VERSION

    async def _observe_tls(self) -> None:
        client = self.context.client
        serving = tls_profile.serving_info(client.find(API_SERVER_CONFIGS, ObjectKey("", "cluster")))
        if meta.dig(self.config["spec"], "observedConfig", "servingInfo") != serving:
            spec = self.config["spec"]
            observed = (spec.get("observedConfig") or {}) | {"servingInfo": serving}
            self.config = await client.update(
                KUBE_DESCHEDULERS, self.config | {"spec": spec | {"observedConfig": observed}}
            )

    async def _label_namespace(self) -> None:
        client, key = self.context.client, ObjectKey("", NAMESPACE)
        if meta.dig(client.find(NAMESPACES, key), "metadata", "labels", MONITORING_LABEL) != "true":
            try:
                await client.patch(NAMESPACES, key, {"metadata": {"labels": {MONITORING_LABEL: "true"}}})
            except StatusError as error:
                self.log.error(error, "Unable to label the namespace", label=MONITORING_LABEL)

    async def _deploy(self, plan: Plan) -> list[Object]:
        applier = self._applier
        annotations = {f"{KUBE_DESCHEDULERS.name}/cluster": str(self.config["metadata"]["generation"])}
        supporting = list(
            objects.supporting(plan.text, reads_metrics=KUBERNETES_METRICS in plan.policy.settings.sources)
        )
        if plan.needs_soft_tainter:
            supporting += soft_tainter.supporting()
        else:
            for wanted in (soft_tainter.DEPLOYMENT, *soft_tainter.supporting()):
                await applier.delete(wanted)
        for wanted in supporting:
            applied = await applier.apply(wanted)
            if applied and wanted.resource.group != PROMETHEUS_RULES.group:
                annotations[f"{wanted.resource.plural}/{wanted.name}"] = _version(applied)
        deployments = [objects.deployment(objects.DEPLOYMENT.name, rbac.OPERAND, self._container(plan), annotations)]
        if plan.needs_soft_tainter:
            image = self.env.get("RELATED_IMAGE_SOFTTAINTER_IMAGE") or SOFT_TAINTER_IMAGE
            deployments.append(soft_tainter.deployment(image, annotations))
        return [applied for wanted in deployments if (applied := await applier.apply(wanted))]

    def _container(self, plan: Plan) -> Object:
        spec, env = plan.spec, {system_namespaces.GUARD_VARIABLE: "true", VERSION_VARIABLE: self._version}
        resources = spec.resources.model_dump(exclude_none=True) if spec.resources else objects.DEFAULT_RESOURCES
        return {
            "name": "openshift-descheduler",
            "image": spec.image
            or self.env.get("RELATED_IMAGE_OPERAND_IMAGE")
            or self.env.get("IMAGE")
            or OPERAND_IMAGE,
            "command": ["/bin/descheduler"],
            "args": _arguments(plan),
            "env": [{"name": name, "value": value} for name, value in env.items()],
            "resources": resources,
        }

    async def _report(self, problem: str | None, unsupported: list[str] | None = None, **members: object) -> None:
        """`unsupported` is None where the operand, and so what it cannot do, stays as it was."""
        now, current = self.context.environment.clock.timestamp(), conditions.of(self.config)
        for name in ALWAYS_WELL:
            current = conditions.updated(current, {"type": name, "status": "False"}, now)
        outcome: Condition = {"type": DEGRADED, "status": str(bool(problem))}
        if problem:
            outcome["reason"] = outcome["message"] = problem
        current = conditions.updated(current, outcome, now)
        if unsupported:
            limited: Condition = {"type": UNSUPPORTED, "status": "True", "reason": "NotImplemented"}
            current = conditions.updated(current, {**limited, "message": "; ".join(unsupported)}, now)
        elif unsupported is not None:
            current = [condition for condition in current if condition["type"] != UNSUPPORTED]
        before = self.config.get("status") or {}
        status = before | members | {"conditions": current, "observedGeneration": self.config["metadata"]["generation"]}
        if (status := {name: value for name, value in status.items() if value is not None}) != before:
            await self.context.client.update(KUBE_DESCHEDULERS, self.config | {"status": status}, "status")


def _arguments(plan: Plan) -> list[str]:
    spec = plan.spec
    serving = meta.dig(spec.observed_config, "servingInfo") or {}
    in_background = spec.custom.dev_enable_evictions_in_background or profiles.uses_kubevirt(spec)
    optional = {
        "feature-gates": in_background and f"{flags.BACKGROUND_GATE}=true",
        "tls-cipher-suites": ",".join(serving.get("cipherSuites") or ()),
        "tls-min-version": serving.get("minTLSVersion"),
        "dry-run": spec.mode == "Predictive" and "true",
    }
    return [
        objects.POLICY_FLAG,
        "--logging-format=text",
        "--tls-cert-file=/certs-dir/tls.crt",
        "--tls-private-key-file=/certs-dir/tls.key",
        f"--descheduling-interval={spec.descheduling_interval_seconds}s",
        *(f"--{name}={value}" for name, value in optional.items() if value),
        f"-v={verbosity(spec.log_level)}",
        *(spec.flags or ()),
    ]


def _generation(deployment: Object) -> Object:
    where = {"group": DEPLOYMENTS.group, "resource": DEPLOYMENTS.plural} | meta.key(deployment)._asdict()
    return where | {"lastGeneration": deployment["metadata"]["generation"]}


def _version(applied: Object) -> str:
    """What rolls the operand. OpenShift's controllers annotate a Service and an account just after their creation, and
    a roll for that would run the first cycle twice."""
    return str(applied["metadata"]["uid" if applied["kind"] in ("Service", "ServiceAccount") else "resourceVersion"])
