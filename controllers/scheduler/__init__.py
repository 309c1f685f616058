"""The scheduler."""

from fakecp.api.users import User
from fakecp.sdk.controller import ControllerEntry

CONTROLLERS = (
    ControllerEntry(
        "scheduler",
        "fakecp.controllers.scheduler.scheduler:Scheduler",
        User("system:kube-scheduler"),
        manager="kube-scheduler",
        component="default-scheduler",
    ),
)
