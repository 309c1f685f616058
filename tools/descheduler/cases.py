"""A random cluster and policy for each seed. A change here makes the recorded verdicts void."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from fakecp.api.meta import Object
from fakecp.domain.placement import PREFERRED, REQUIRED
from fakecp.gocompat import times

BALANCING = (
    "RemoveDuplicates",
    "RemovePodsViolatingTopologySpreadConstraint",
    "LowNodeUtilization",
    "HighNodeUtilization",
)
STRATEGIES = (
    "PodLifeTime",
    "RemoveFailedPods",
    "RemovePodsHavingTooManyRestarts",
    "RemovePodsViolatingNodeTaints",
    "RemovePodsViolatingNodeAffinity",
    "RemovePodsViolatingInterPodAntiAffinity",
    *BALANCING,
)
LIMITS = ("maxNoOfPodsToEvictTotal", "maxNoOfPodsToEvictPerNode", "maxNoOfPodsToEvictPerNamespace")
NAMESPACES = ("one", "two")
HOST, GPU = "kubernetes.io/hostname", "example.com/gpu"
ZONES, APPS = ("a", "b", "c"), ("web", "db", "cache", "job", "log")
EFFECTS = ("NoSchedule", "NoSchedule", "PreferNoSchedule", "NoExecute")
PRIORITIES = (0, 0, 0, 0, 10, 100, 1000, 2_000_000_000)
AGE_STEP = 1000
"""Limits on age are multiples of this, and ages lie well between those, so the length of a run decides nothing."""


class Case(NamedTuple):
    nodes: list[Object]
    pods: list[Object]
    others: list[Object]
    policy: Object


def generate(seed: int, now: float) -> Case:
    """Its first strategy is chosen by the seed's last digit."""
    dice = _Dice(seed, now)
    strategies = [STRATEGIES[seed % len(STRATEGIES)]]
    if dice.chance(0.25):
        strategies += dice.some([each for each in STRATEGIES if each not in strategies], 2)
    nodes = [dice.node(f"n{number}", strategies) for number in range(dice.pick(2, 3, 3, 4, 4, 5, 5, 6))]
    pods = [pod for app in dice.some(APPS, 5, least=2) for pod in dice.workload(app, nodes, strategies)]
    pods.sort(key=lambda pod: (pod["metadata"]["namespace"], pod["metadata"]["name"]))
    return Case(nodes, pods, dice.surroundings(), dice.policy(strategies))


class _Dice:
    """It uses only `random()`, whose sequence is the same in every version of Python."""

    def __init__(self, seed: int, now: float) -> None:
        self._random, self._now, self._pods = random.Random(seed).random, now, 0

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def pick(self, *choices: Any) -> Any:
        return choices[int(self._random() * len(choices))]

    def some(self, choices: Sequence[Any], most: int, least: int = 1) -> list[Any]:
        return sorted(choices, key=lambda _: self._random())[: self.pick(*range(least, most + 1))]

    def maybe(self, probability: float, **members: Any) -> Object:
        """Each member by itself."""
        return {name: value for name, value in members.items() if self.chance(probability)}

    def node(self, name: str, strategies: list[str]) -> Object:
        labels = {HOST: name} | self.maybe(0.9, zone=self.pick(*ZONES)) | self.maybe(0.6, disk="ssd")
        room = {"cpu": self.pick("2", "4", "8"), "memory": self.pick("4Gi", "8Gi", "16Gi")}
        room |= {"pods": self.pick("10", "20", "110")} | ({GPU: "4"} if self.chance(0.4) else {})
        taints = [
            {"key": key, "effect": self.pick(*EFFECTS)} | self.maybe(0.6, value=self.pick("x", "y"))
            for key in self.some(("gpu", "infra"), 2)
        ]
        tainted = self.chance(0.65 if "RemovePodsViolatingNodeTaints" in strategies else 0.15)
        ready = {"type": "Ready", "status": "True" if self.chance(0.94) else self.pick("False", "Unknown")}
        return {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name, "labels": labels},
            "spec": ({"taints": taints} if tainted else {}) | self.maybe(0.1, unschedulable=True),
            "status": {"allocatable": room, "capacity": room, "conditions": [ready]},
        }

    def workload(self, app: str, nodes: list[Object], strategies: list[str]) -> list[Object]:
        namespace, spec = self.pick("one", *NAMESPACES), self._spec(app, strategies)
        kind = self.pick(*["ReplicaSet"] * 6, "StatefulSet", "Job", "DaemonSet", None)
        owners = [{"apiVersion": "apps/v1", "kind": kind, "name": app, "uid": app}] if kind else []
        crowded = [*nodes, *self.some(nodes, 2) * self.pick(0, 2, 6)]
        pods = []
        for number in range(self.pick(1, 3, 4, 5, 6, 8, 10)):
            self._pods += 1
            born = times.timestamp(self._now - self.pick(0, 1, 2, 4, 8) * AGE_STEP - 200 - self._pods)
            notes = {f"descheduler.alpha.kubernetes.io/{name}": "" for name in ("evict", "prefer-no-eviction")}
            metadata = {"name": f"{app}-{number}", "namespace": namespace, "uid": f"{app}-{number}"}
            metadata |= {"creationTimestamp": born, "ownerReferences": owners, "annotations": self.maybe(0.06, **notes)}
            metadata["labels"] = {"app": app, "track": self.pick("old", "new", "new")}
            placed = spec | {"nodeName": self.pick(*crowded)["metadata"]["name"]}
            placed |= self.maybe(0.3, priority=self.pick(1, 2, 3, 4, 5))
            status = self._status(born, 0.6 if "RemoveFailedPods" in strategies else 0.1)
            pods.append({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": placed, "status": status})
        return pods

    def _spec(self, app: str, strategies: list[str]) -> Object:
        def likely(strategy: str) -> float:
            return 0.7 if f"RemovePodsViolating{strategy}" in strategies else 0.12

        def container(name: str) -> Object:
            requests = self.maybe(
                0.8, cpu=self.pick("100m", "250m", "500m", "1"), memory=self.pick("128Mi", "512Mi", "1Gi")
            )
            gpus = {GPU: "1"} if self.chance(0.08) else {}
            limits = (requests if self.chance(0.25) else {}) | gpus
            return {"name": name, "image": f"{name}:1", "resources": {"requests": requests | gpus, "limits": limits}}

        on_nodes = self.maybe(
            likely("NodeAffinity"),
            **{REQUIRED: {"nodeSelectorTerms": [self._node_term() for _ in range(self.pick(1, 1, 2))]}},
            **{PREFERRED: [{"weight": self.pick(1, 5, 50), "preference": self._node_term()} for _ in range(2)]},
        )
        repelled = {"labelSelector": {"matchLabels": {"app": self.pick(app, app, *APPS)}}}
        repelled |= {"topologyKey": self.pick(HOST, "zone")} | self.maybe(0.2, namespaces=self.some(NAMESPACES, 2))
        affinity = {"nodeAffinity": on_nodes} if on_nodes else {}
        affinity |= self.maybe(likely("InterPodAntiAffinity"), podAntiAffinity={REQUIRED: [repelled]})
        volume = self.pick({"emptyDir": {}}, {"persistentVolumeClaim": {"claimName": self.pick("fast", "slow", "no")}})
        spread = [self._constraint(app, key) for key in self.some((HOST, "zone"), self.pick(1, 1, 2))]
        return {
            "containers": [container("app")],
            "initContainers": [container("init") | self.maybe(0.3, restartPolicy="Always")] * self.chance(0.25),
            "priority": self.pick(*PRIORITIES),
            "terminationGracePeriodSeconds": 30,
            **({"affinity": affinity} if affinity else {}),
            **self.maybe(0.12, nodeSelector={"disk": "ssd"}, volumes=[{"name": "data"} | volume]),
            **self.maybe(0.35, tolerations=[self._toleration() for _ in range(self.pick(1, 2))]),
            **self.maybe(likely("TopologySpreadConstraint"), topologySpreadConstraints=spread),
        }

    def _node_term(self) -> Object:
        by_zone = {"key": "zone", "operator": self.pick("In", "In", "NotIn"), "values": self.some(ZONES, 2)}
        by_disk = {"key": "disk", "operator": self.pick("Exists", "DoesNotExist")}
        return {"matchExpressions": self.some((by_zone, by_disk), self.pick(1, 1, 2))}

    def _toleration(self) -> Object:
        how: Object = self.pick({"operator": "Exists"}, {"operator": "Equal", "value": self.pick("x", "y")})
        return {"key": self.pick("gpu", "infra")} | how | self.maybe(0.4, effect=self.pick(*EFFECTS))

    def _constraint(self, app: str, key: str) -> Object:
        return {
            "maxSkew": self.pick(1, 1, 1, 2),
            "topologyKey": key,
            "whenUnsatisfiable": self.pick("DoNotSchedule", "DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"),
            "labelSelector": {"matchLabels": {"app": app}},
        } | self.maybe(0.2, nodeAffinityPolicy="Ignore", nodeTaintsPolicy="Honor", matchLabelKeys=["track"])

    def _status(self, born: str, failing: float) -> Object:
        phase = "Failed" if self.chance(failing) else self.pick(*["Running"] * 10, "Pending", "Succeeded")

        def container(name: str) -> Object:
            ended = {"terminated": {"exitCode": self.pick(1, 2, 137), "reason": self.pick("Error", "OOMKilled")}}
            waiting = {"waiting": {"reason": self.pick("CrashLoopBackOff", "ImagePullBackOff")}}
            state = ended if phase == "Failed" else self.pick({"running": {}}, {"running": {}}, waiting)
            return {"name": name, "state": state, "restartCount": self.pick(0, 0, 1, 3, 5, 20)}

        ready = {"type": "Ready", "status": self.pick("True", "False"), "lastTransitionTime": born}
        status = {"phase": phase, "startTime": born, "conditions": [ready], "containerStatuses": [container("app")]}
        status |= self.maybe(0.3, initContainerStatuses=[container("init")])
        return status | self.maybe(0.3 * (phase == "Failed"), reason=self.pick("NodeAffinity", "Evicted"))

    def surroundings(self) -> list[Object]:
        objects: list[Object] = []
        for namespace in NAMESPACES:
            objects.append({"kind": "Namespace", "metadata": {"name": namespace, "labels": {"team": namespace}}})
            for name in ("fast", "slow"):
                spec = {"storageClassName": name, "accessModes": ["ReadWriteOnce"]}
                asked = {"spec": spec | {"resources": {"requests": {"storage": "1Gi"}}}}
                claim = {"kind": "PersistentVolumeClaim", "metadata": {"name": name, "namespace": namespace}}
                objects.append(claim | asked)
        return [{"apiVersion": "v1"} | each for each in objects]

    def policy(self, strategies: list[str]) -> Object:
        groups = [[each] for each in strategies] if self.chance(0.5) else [strategies]
        return {
            "apiVersion": "descheduler/v1alpha2",
            "kind": "DeschedulerPolicy",
            "profiles": [self._profile(f"p{number}", group) for number, group in enumerate(groups)],
            **self.maybe(0.08, **{name: self.pick(1, 2, 3) for name in LIMITS}),
            **self.maybe(0.08, nodeSelector=self.pick("disk=ssd", "zone!=a")),
        }

    def _profile(self, name: str, strategies: list[str]) -> Object:
        configs = [{"name": each, "args": self._arguments(each)} for each in strategies]
        points = {
            point: {"enabled": [each for each in strategies if (each in BALANCING) == (point == "balance")]}
            for point in ("deschedule", "balance")
        }
        evictor = {"name": "DefaultEvictor", "args": self._evictor()}
        return {"name": name, "pluginConfig": [*configs, evictor], "plugins": points}

    def _evictor(self) -> Object:
        switches = ("evictLocalStoragePods", "evictSystemCriticalPods", "evictFailedBarePods", "evictDaemonSetPods")
        older = self.maybe(0.3, **dict.fromkeys(switches, True))
        # PodsWithoutPDB is left out: v0.36 never starts its watch of budgets, and so protects every pod.
        older |= self.maybe(0.15, ignorePvcPods=True)
        protections = ("PodsWithLocalStorage", "SystemCriticalPods", "FailedBarePods", "DaemonSetPods")
        newer = {"defaultDisabled": self.some(protections, 4)} | self.pick(
            {},
            {"extraEnabled": ["PodsWithPVC"]},
            {
                "extraEnabled": ["PodsWithPVC"],
                "config": {"PodsWithPVC": {"protectedStorageClasses": [{"name": "fast"}]}},
            },
        )
        chosen: Object = self.pick(older, older, {"podProtections": newer})
        return (
            chosen
            | self.maybe(0.35, nodeFit=True)
            | self.maybe(
                0.06,
                nodeSelector="disk=ssd",
                priorityThreshold={"value": self.pick(3, 100, 1000)},
                minReplicas=self.pick(2, 3, 5),
                minPodAge=f"{AGE_STEP}s",
                noEvictionPolicy="Mandatory",
                labelSelector={"matchLabels": {"track": "new"}},
                namespaceLabelSelector={"matchLabels": {"team": "one"}},
            )
        )

    def _arguments(self, strategy: str) -> Object:
        if strategy.endswith("Utilization"):
            return self._utilization(strategy == "LowNodeUtilization")
        scope = self.maybe(0.15, namespaces=self.pick({"include": ["one"]}, {"exclude": ["two"]}, {"exclude": ["one"]}))
        if strategy == "RemoveDuplicates":
            return scope | self.maybe(0.2, excludeOwnerKinds=[self.pick("Job", "StatefulSet")])
        scope |= self.maybe(0.12, labelSelector={"matchLabels": {"track": "new"}})
        return scope | self._own_arguments()[strategy.removeprefix("RemovePods").removeprefix("Violating")]

    def _own_arguments(self) -> dict[str, Object]:
        init, age = self.maybe(0.4, includingInitContainers=True), self.pick(0, 1, 2, 4) * AGE_STEP
        codes, taints = self.some((1, 2, 137), 2), self.some(("gpu", "infra", "gpu=x", "infra=y"), 2)
        states = self.some(("Running", "Pending", "Failed", "Succeeded", "CrashLoopBackOff", "OOMKilled", "Evicted"), 3)
        condition = {"type": "Ready", "status": "False"} | self.maybe(0.5, minTimeSinceLastTransitionSeconds=age)
        owners = {self.pick("include", "exclude"): [self.pick("ReplicaSet", "Job")]}
        return {
            "PodLifeTime": init
            | self.pick({"maxPodLifeTimeSeconds": age}, {"maxPodLifeTimeSeconds": age}, {"states": states})
            | self.maybe(0.15, states=states, ownerKinds=owners, conditions=[condition], exitCodes=codes),
            "RemoveFailedPods": init
            | self.maybe(0.8, minPodLifetimeSeconds=age)
            | self.maybe(0.3, reasons=self.some(("Error", "OOMKilled", "Evicted"), 2), exitCodes=codes)
            | self.maybe(0.2, excludeOwnerKinds=["Job"]),
            "HavingTooManyRestarts": init
            | {"podRestartThreshold": self.pick(1, 3, 5, 6, 20)}
            | self.maybe(0.3, states=self.some(("Running", "CrashLoopBackOff"), 2)),
            "NodeTaints": self.maybe(0.4, includePreferNoSchedule=True)
            | self.pick({}, {}, {"excludedTaints": taints}, {"includedTaints": taints}),
            "NodeAffinity": {"nodeAffinityType": self.some((REQUIRED, PREFERRED), 2)},
            "InterPodAntiAffinity": {},
            "TopologySpreadConstraint": self.maybe(
                0.4, constraints=["DoNotSchedule", "ScheduleAnyway"], topologyBalanceNodeFit=False
            ),
        }

    def _utilization(self, low: bool) -> Object:
        resources = self.some(("cpu", "memory", "pods"), self.pick(1, 2, 3)) + [GPU] * self.chance(0.1)
        deviation, percents = low and self.chance(0.3), (20, 30, 40) if low else (30, 45, 60)
        thresholds = {name: self.pick(2, 5, 10) if deviation else self.pick(*percents) for name in resources}
        arguments: Object = {"thresholds": thresholds}
        arguments |= self.maybe(0.1, numberOfNodes=1, evictableNamespaces={"exclude": [self.pick(*NAMESPACES)]})
        if not low:
            return arguments | self.maybe(0.3, evictionModes=["OnlyThresholdingResources"])
        targets = {name: percent + self.pick(0, 5, 10, 25) for name, percent in thresholds.items()}
        arguments |= {"targetThresholds": targets, "useDeviationThresholds": deviation}
        return arguments | self.maybe(0.15, evictionLimits={"node": self.pick(1, 2)})
