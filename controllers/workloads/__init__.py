"""The controllers that make pods."""

from fakecp.controllers.runtime.controller import Registration, system_account

CONTROLLERS = (
    Registration(
        "deployment-controller",
        "workloads.deployment:DeploymentController",
        system_account("deployment-controller"),
        aliases=("deployment",),
    ),
    Registration(
        "replicaset-controller",
        "workloads.replica_set:ReplicaSetController",
        system_account("replicaset-controller"),
        aliases=("replicaset",),
    ),
)
