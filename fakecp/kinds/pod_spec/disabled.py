"""The fields behind feature gates that are off in a default kube-apiserver, which drops them silently."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.pod_spec import defaults


def drop_from_spec(spec: Object) -> None:
    spec.pop("hostnameOverride", None)
    if images := {volume["name"] for volume in spec.get("volumes", ()) if "image" in volume}:
        meta.put(spec, "volumes", [volume for volume in spec["volumes"] if "image" not in volume])
    for volume in spec.get("volumes", ()):
        for source in meta.dig(volume, "projected", "sources") or ():
            source.pop("clusterTrustBundle", None)
            source.pop("podCertificate", None)
    for group in defaults.CONTAINER_GROUPS:
        for container in spec.get(group) or ():
            container.pop("restartPolicyRules", None)
            if "restartPolicy" in container and (group, container["restartPolicy"]) != ("initContainers", "Always"):
                del container["restartPolicy"]
            if images:
                mounts = [mount for mount in container.get("volumeMounts", ()) if mount["name"] not in images]
                meta.put(container, "volumeMounts", mounts)
            if container.get("lifecycle", {}).pop("stopSignal", None) is not None and not container["lifecycle"]:
                del container["lifecycle"]
            for variable in container.get("env", ()):
                variable.get("valueFrom", {}).pop("fileKeyRef", None)


def drop_from_status(status: Object) -> None:
    status.pop("extendedResourceClaimStatus", None)
    for group in ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses"):
        for container in status.get(group, ()):
            container.pop("allocatedResourcesStatus", None)
