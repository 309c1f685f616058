"""The controllers that make pods."""

from fakecp.controllers.core import upstream

CONTROLLERS = (
    upstream("deployment-controller", "workloads.deployment:DeploymentController", alias="deployment"),
    upstream("replicaset-controller", "workloads.replica_set:ReplicaSetController", alias="replicaset"),
    upstream(
        "replicationcontroller-controller",
        "workloads.replica_set:ReplicationController",
        account="replication-controller",
        alias="replicationcontroller",
        component="replication-controller",
    ),
    upstream("statefulset-controller", "workloads.stateful_set:StatefulSetController", alias="statefulset"),
    upstream(
        "daemonset-controller",
        "workloads.daemon_set:DaemonSetController",
        account="daemon-set-controller",
        alias="daemonset",
    ),
)
