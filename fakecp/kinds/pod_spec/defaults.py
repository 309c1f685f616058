"""Defaults of a PodSpec."""

from fakecp.api import meta, quantity
from fakecp.api.meta import Object

_SPEC = {
    "dnsPolicy": "ClusterFirst",
    "restartPolicy": "Always",
    "terminationGracePeriodSeconds": 30,
    "schedulerName": "default-scheduler",
}
_PROBE = {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}


def fill(target: Object, defaults: Object) -> None:
    for name, value in defaults.items():
        target.setdefault(name, value)


def default_spec(spec: Object) -> None:
    fill(spec, _SPEC)
    spec.setdefault("securityContext", {})
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account
    for group in ("initContainers", "containers", "ephemeralContainers"):
        for container in spec.get(group) or ():
            _default_container(container)
    for volume in spec.get("volumes", ()):
        if len(volume) == 1:
            volume["emptyDir"] = {}
        for source in volume.keys() & {"secret", "configMap", "downwardAPI", "projected"}:
            volume[source].setdefault("defaultMode", 0o644)


def round_up(resource_list: dict[str, str] | None) -> None:
    """Nothing is finer than a thousandth."""
    for name, text in (resource_list or {}).items():
        amount = quantity.parse(text)
        if resource_list and amount.nanos % 10**6:
            resource_list[name] = str(amount._replace(nanos=amount.milli * 10**6))


def _default_container(container: Object) -> None:
    name, _, digest = container.get("image", "").partition("@")
    tag = name.rpartition("/")[2].partition(":")[2]
    latest = tag == "latest" or (name and not tag and not digest)
    container.setdefault("imagePullPolicy", "Always" if latest else "IfNotPresent")
    container.setdefault("terminationMessagePath", "/dev/termination-log")
    container.setdefault("terminationMessagePolicy", "File")
    round_up(container["resources"].get("limits"))
    round_up(container["resources"].get("requests"))
    for variable in container.get("env", ()):
        if (reference := meta.dig(variable, "valueFrom", "fieldRef")) is not None:
            reference.setdefault("apiVersion", "v1")
    for kind in container.keys() & {"livenessProbe", "readinessProbe", "startupProbe"}:
        fill(container[kind], _PROBE)
        if "httpGet" in container[kind]:
            fill(container[kind]["httpGet"], {"path": "/", "scheme": "HTTP"})
