"""The scheduler."""

from fakecp.api.users import User
from fakecp.controllers.runtime.controller import Registration

CONTROLLERS = (
    Registration(
        "scheduler",
        "scheduler.scheduler:Scheduler",
        User("system:kube-scheduler"),
        manager="kube-scheduler",
        component="default-scheduler",
    ),
)
