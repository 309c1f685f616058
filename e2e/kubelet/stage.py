"""One node, its pods and a clock that stands still."""

import json

from e2e import manifests

NODE = "node"
MI, GI = 2**20, 2**30
CRITICAL = {"priorityClassName": "system-cluster-critical"}
STATIC = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}


def container(name="app", limits=None, **requests):
    requests = {key.replace("_", "-"): amount for key, amount in requests.items()}
    return manifests.container(name) | {"resources": {"requests": requests, "limits": limits or {}}}


def mounting(volume):
    return container() | {"volumeMounts": [{"name": volume, "mountPath": "/data"}]}


def sidecar(name="side", **resources):
    return container(name, **resources) | {"restartPolicy": "Always"}


def guaranteed(cpu, name="app", memory="1Gi"):
    return container(name, limits={"cpu": cpu, "memory": memory})


def steering(settings):
    """Annotations, from names without their prefix. None removes one."""
    as_text = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in settings.items()}
    return {f"fakecp.test/{name}": text for name, text in as_text.items()}


def condition(obj, kind):
    """Its status, reason and message, as far as it has them."""
    found = next((each for each in obj["status"].get("conditions", ()) if each["type"] == kind), {})
    return tuple(found[name] for name in ("status", "reason", "message") if name in found)


def container_status(pod, name="app"):
    groups = ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")
    return next(each for group in groups for each in pod["status"].get(group, ()) if each["name"] == name)


def state(pod, name="app"):
    """`running`, why it waits, or how it ended."""
    ((kind, details),) = container_status(pod, name)["state"].items()
    return (details["exitCode"], details["reason"]) if kind == "terminated" else details.get("reason", kind)


class Stage:
    def __init__(self, cluster):
        self.cluster = cluster
        cluster.clock.freeze()
        # Timestamps are whole seconds, so deadlines are exact only from a whole second.
        cluster.clock.advance(seconds=1.000001 - cluster.clock.now().microsecond / 10**6)
        self.wait = cluster.clock.advance

    def add_node(self, config=None, labels=None, **capacity):
        capacity = {"cpu": "4", "memory": "8Gi", "pods": "110", "ephemeral-storage": "100Gi"} | capacity
        annotations = steering({} if config is None else {"kubelet-config": config})
        metadata = {"name": NODE, "labels": labels or {}, "annotations": annotations}
        self.cluster.apply({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": {"capacity": capacity}})
        return self.node()

    def run(self, name, *containers, steer=None, labels=None, priority=None, **spec):
        if priority is not None:
            spec["priorityClassName"] = self._priority_class(priority)
        spec = {"nodeName": NODE, "containers": list(containers) or [container()]} | spec
        pod = manifests.pod(name, steering(steer or {}), **spec)
        pod["metadata"]["labels"] = labels or {}
        self.cluster.apply(pod)
        return self.pod(name)

    def overhead(self, **amounts):
        """The part of a pod's spec that gives it this overhead."""
        head = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "heavy"}}
        self.cluster.apply(head | {"handler": "heavy", "overhead": {"podFixed": amounts}})
        return {"runtimeClassName": "heavy"}

    def steer(self, name, settings):
        self.cluster.patch(f"pod/{name}", {"metadata": {"annotations": steering(settings)}})
        return self.pod(name)

    def steer_node(self, settings):
        self.cluster.patch(f"node/{NODE}", {"metadata": {"annotations": steering(settings)}})
        return self.node()

    def node(self):
        return self.cluster.get(f"node/{NODE}")

    def pod(self, name):
        return self.cluster.get(f"pod/{name}")

    def names(self):
        return [pod["metadata"]["name"] for pod in self.cluster.list("pods")]

    def taints(self):
        return {f"{taint['key']}:{taint['effect']}" for taint in self.node()["spec"].get("taints", ())}

    def events(self, name, reason=None):
        """Oldest first."""
        found = sorted(self.cluster.list("events"), key=lambda event: int(event["metadata"]["resourceVersion"]))
        return [e for e in found if name in (None, e["involvedObject"]["name"]) and reason in (None, e["reason"])]

    def told(self, name, reason):
        return [(event["type"], event["message"]) for event in self.events(name, reason)]

    def evicted(self):
        """In the order of their eviction."""
        return [event["involvedObject"]["name"] for event in self.events(None, "Evicted")]

    def runtime(self, name):
        return self.cluster.request("GET", f"/fakecp/v1/namespaces/default/pods/{name}/runtime")

    def summary(self):
        return self.cluster.request("GET", f"/api/v1/nodes/{NODE}/proxy/stats/summary")

    def _priority_class(self, value):
        head = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}
        self.cluster.apply(head | {"metadata": {"name": f"p{value}"}, "value": value})
        return f"p{value}"
