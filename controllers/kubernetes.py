"""What kube-controller-manager and kube-scheduler do, and the storage class of our provisioner."""

from fakecp.api import meta
from fakecp.controllers import autoscaling, batch, core, devices, network, policy, scheduler, volumes, workloads
from fakecp.sdk.extension import Extension, Seeder

_FOLDERS = (core, policy, workloads, batch, autoscaling, network, volumes, devices, scheduler)


async def _plant_default_class(seeder: Seeder) -> None:
    seeder.plant([meta.clone(volumes.DEFAULT_CLASS)])


CONTROLLERS = Extension("controllers", controllers=[each for folder in _FOLDERS for each in folder.CONTROLLERS])
LOCAL_PATH = Extension("local-path", seed=_plant_default_class, needs=volumes.PROVISIONER.name)
