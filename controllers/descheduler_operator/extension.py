"""The descheduler's operator as it is installed, and the programs of its pods."""

from fakecp.api import users
from fakecp.controllers import descheduler_operator as operator
from fakecp.controllers.descheduler_operator import rbac
from fakecp.controllers.openshift import service_ca
from fakecp.sdk.controller import ControllerEntry, Program
from fakecp.sdk.extension import Extension, Route, Seeder

_OPERAND = "fakecp.controllers.descheduler.operand"


async def _install(seeder: Seeder) -> None:
    monitored = {"name": operator.NAMESPACE, "labels": {operator.MONITORING_LABEL: "true"}}
    # The service CA would make its own at its first certificate, which would change the policy and roll the pod.
    homes = (monitored, {"name": operator.POLICY_NAMESPACE}, {"name": service_ca.NAMESPACE})
    await seeder.apply([{"apiVersion": "v1", "kind": "Namespace", "metadata": home} for home in homes])
    seeder.plant(rbac.installation())


DESCHEDULER = Extension(
    "descheduler",
    controllers=[
        ControllerEntry(
            "descheduler-operator",
            f"{__package__}.operator:BuiltInOperator",
            users.service_account(operator.NAMESPACE, operator.ACCOUNT),
            manager=operator.COMMAND,
        )
    ],
    programs=[
        Program.by_command("/bin/descheduler", f"{_OPERAND}:in_pod"),
        Program.by_command(operator.COMMAND, f"{__package__}.operator:in_pod"),
        Program.by_command(operator.SOFT_TAINTER_COMMAND, f"{__package__}.soft_tainter:in_pod"),
    ],
    seed=_install,
    routes=[
        Route("GET", "namespaces/{namespace}/pods/{name}/metrics", "fakecp.controllers.descheduler.scraping:scrape")
    ],
)
