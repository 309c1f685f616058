from fakecp.api import field, meta, resources
from fakecp.api.meta import ObjectKey
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

LEVELS = ("privileged", "baseline", "restricted")
"""From loose to strict."""
MODES = ("enforce", "audit", "warn")
LABEL_PREFIX = "pod-security.kubernetes.io/"
DRIVER_LABEL = "security.openshift.io/csi-ephemeral-volume-profile"
NOT_A_LEVEL = f"must be one of {', '.join(LEVELS)}"
_TEMPLATED = ("replicationcontrollers", "replicasets.apps", "deployments.apps", "statefulsets.apps", "daemonsets.apps")
POD_SPECS = {
    "pods": ("spec",),
    "podtemplates": ("template", "spec"),
    "cronjobs.batch": ("spec", "jobTemplate", "spec", "template", "spec"),
    **dict.fromkeys((*_TEMPLATED, "jobs.batch"), ("spec", "template", "spec")),
}


class CSIInlineVolumeSecurity(Plugin):
    """A namespace may use a driver's inline volumes only if its pod security level is as loose as the driver's."""

    rule = Rule(POD_SPECS.keys(), {Operation.CREATE})

    def validate(self, request: AdmissionRequest) -> None:
        levels = self._namespace_levels(request)
        for volume in meta.dig(request.object, *POD_SPECS[request.resource.name], "volumes") or ():
            if "csi" in volume and set(levels.values()) != {"privileged"}:
                self._check_driver(request, volume["csi"]["driver"], levels)

    def _namespace_levels(self, request: AdmissionRequest) -> dict[str, str]:
        labels = self._labels_of(resources.NAMESPACES, request.namespace)
        levels = {mode: labels.get(LABEL_PREFIX + mode, "restricted") for mode in MODES}
        for mode, level in levels.items():
            if level not in LEVELS:
                problem = field.invalid(f"metadata.labels[{LABEL_PREFIX}{mode}]", level, NOT_A_LEVEL)
                raise request.forbidden(f"invalid policy found on namespace {request.namespace}: {problem}")
        return levels

    def _check_driver(self, request: AdmissionRequest, driver: str, levels: dict[str, str]) -> None:
        needed = self._labels_of(resources.CSI_DRIVERS, driver).get(DRIVER_LABEL, "privileged")
        if needed not in LEVELS:
            raise request.forbidden(f"invalid label {DRIVER_LABEL} for CSIDriver {driver}: {NOT_A_LEVEL}")
        for mode in (mode for mode in MODES if LEVELS.index(levels[mode]) > LEVELS.index(needed)):
            text = (
                f"{request.name} uses an inline volume provided by CSIDriver {driver} and namespace "
                f"{request.namespace} has a pod security {mode} level that is lower than {needed}"
            )
            if mode == "enforce":
                raise request.forbidden(text)
            if mode == "warn":
                request.warnings.append(text)
            else:
                self.context.journal.record("CSIInlineVolumeSecurity", "audited", request.object, text)

    def _labels_of(self, resource: resources.Resource, name: str) -> dict[str, str]:
        found = self.context.client.find(resource, ObjectKey("", name))
        return meta.labels(found) if found else {}
