from fakecp.api import resources
from fakecp.cluster import bootstrap
from fakecp.cluster.feature import Feature
from fakecp.controllers.descheduler_operator import ACCOUNT, NAMESPACE
from fakecp.controllers.descheduler_operator.operands import OPERAND_RULES

MANAGED = (
    resources.CONFIG_MAPS,
    resources.SERVICE_ACCOUNTS,
    resources.CLUSTER_ROLES,
    resources.CLUSTER_ROLE_BINDINGS,
    resources.DEPLOYMENTS,
    resources.KUBE_DESCHEDULERS,
)


class Descheduler(Feature):
    """What installing the descheduler operator leaves in a cluster."""

    async def populate(self) -> None:
        if not self.plane.preset.openshift:
            return
        rules = [
            {"apiGroups": [r.group], "resources": [r.plural, f"{r.plural}/status"], "verbs": ["*"]} for r in MANAGED
        ]
        account = {"name": ACCOUNT, "namespace": NAMESPACE}
        objects = [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}},
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account},
            bootstrap.cluster_role(ACCOUNT, rules + OPERAND_RULES),
            bootstrap.cluster_role_binding(ACCOUNT, ACCOUNT, account | {"kind": "ServiceAccount"}),
        ]
        await bootstrap.apply(self.plane, objects)
