"""The operator that turns a KubeDescheduler into a policy and a running operand."""

from fakecp.api import users
from fakecp.controllers.runtime.controller import Registration
from fakecp.controllers.runtime.programs import Program

NAMESPACE = "openshift-kube-descheduler-operator"
ACCOUNT = "openshift-descheduler"

CONTROLLERS = (
    Registration(
        "descheduler-operator",
        "descheduler_operator.operator:Operator",
        users.service_account(NAMESPACE, ACCOUNT),
        manager="cluster-kube-descheduler-operator",
    ),
)
PROGRAMS: tuple[Program, ...] = ()
