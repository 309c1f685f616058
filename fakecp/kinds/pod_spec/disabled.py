"""The fields behind feature gates that are off, which the API server drops silently."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.pod_spec import defaults
from fakecp.schema import releases

NO_RESTART_POLICY = "a container has no restart policy"


def drop(holder: Object, field: str, gate: str) -> bool:
    """Whether there was something to drop."""
    return field in holder and not releases.enabled(gate) and holder.pop(field) is not None


def drop_from_spec(spec: Object) -> None:
    drop(spec, "hostnameOverride", "HostnameOverride")
    drop(spec, "resources", "PodLevelResources")
    drop(spec, "resourceClaims", "DynamicResourceAllocation")
    volumes = () if releases.enabled("ImageVolume") else spec.get("volumes", ())
    if images := {volume["name"] for volume in volumes if "image" in volume}:
        meta.put(spec, "volumes", [volume for volume in spec["volumes"] if "image" not in volume])
    for volume in spec.get("volumes", ()):
        for source in meta.dig(volume, "projected", "sources") or ():
            drop(source, "clusterTrustBundle", "ClusterTrustBundleProjection")
            drop(source, "podCertificate", "PodCertificateRequest")
    drops_policies = not releases.has(NO_RESTART_POLICY)
    for group in defaults.CONTAINER_GROUPS:
        for container in spec.get(group) or ():
            drop(container, "restartPolicyRules", "ContainerRestartRules")
            drop(container["resources"], "claims", "DynamicResourceAllocation")
            if (group, container.get("restartPolicy")) != ("initContainers", "Always") and drops_policies:
                drop(container, "restartPolicy", "ContainerRestartRules")
            if images:
                mounts = [mount for mount in container.get("volumeMounts", ()) if mount["name"] not in images]
                meta.put(container, "volumeMounts", mounts)
            if (
                drop(container.get("lifecycle", {}), "stopSignal", "ContainerStopSignals")
                and not container["lifecycle"]
            ):
                del container["lifecycle"]
            for variable in container.get("env", ()):
                drop(variable.get("valueFrom", {}), "fileKeyRef", "EnvFiles")


def drop_from_status(status: Object) -> None:
    drop(status, "resourceClaimStatuses", "DynamicResourceAllocation")
    for holder in (status, *status.get("conditions", ())):
        drop(holder, "observedGeneration", "PodObservedGenerationTracking")
    drop(status, "extendedResourceClaimStatus", "DRAExtendedResource")
    for group in ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses"):
        for container in status.get(group, ()):
            drop(container, "allocatedResourcesStatus", "ResourceHealthStatus")
