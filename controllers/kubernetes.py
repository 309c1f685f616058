"""What kube-controller-manager and kube-scheduler do, and the storage class of our provisioner."""

import dataclasses

from fakecp.api import meta, resources
from fakecp.controllers import autoscaling, batch, core, devices, network, policy, scheduler, volumes, workloads
from fakecp.controllers.volumes.csi import ATTACHMENTS
from fakecp.sdk.extension import Extension, Seeder

_FOLDERS = (core, policy, workloads, batch, autoscaling, network, volumes, devices, scheduler)
_STORAGE = (resources.PERSISTENT_VOLUME_CLAIMS, resources.PERSISTENT_VOLUMES)
_SUBJECTS = {
    "resourcequota-controller": (resources.RESOURCE_QUOTAS,),
    "disruption-controller": (resources.POD_DISRUPTION_BUDGETS,),
    "serviceaccount-token-controller": (resources.SECRETS,),
    "deployment-controller": (resources.DEPLOYMENTS,),
    "replicaset-controller": (resources.REPLICA_SETS,),
    "replicationcontroller-controller": (resources.REPLICATION_CONTROLLERS,),
    "statefulset-controller": (resources.STATEFUL_SETS,),
    "daemonset-controller": (resources.DAEMON_SETS,),
    "cronjob-controller": (resources.CRON_JOBS,),
    "ttl-after-finished-controller": (resources.JOBS,),
    "horizontal-pod-autoscaler-controller": (resources.HORIZONTAL_POD_AUTOSCALERS,),
    "persistentvolume-binder-controller": _STORAGE,
    "volume-provisioner": _STORAGE,
    "persistentvolume-attach-detach-controller": (*_STORAGE, ATTACHMENTS),
    "volume-attacher": (*_STORAGE, ATTACHMENTS),
    "persistentvolume-expander-controller": _STORAGE,
    "persistentvolumeclaim-protection-controller": _STORAGE,
    "persistentvolume-protection-controller": _STORAGE,
}
_ENTRIES = [each for folder in _FOLDERS for each in folder.CONTROLLERS]


async def _plant_default_class(seeder: Seeder) -> None:
    seeder.plant([meta.clone(volumes.DEFAULT_CLASS)])


CONTROLLERS = Extension(
    "controllers", controllers=[dataclasses.replace(each, subjects=_SUBJECTS.get(each.name, ())) for each in _ENTRIES]
)
LOCAL_PATH = Extension("local-path", seed=_plant_default_class, needs=volumes.PROVISIONER.name)
