from fakecp.admission.kubernetes.resource_quota import ResourceQuota
from fakecp.admission.openshift import run_level
from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.domain import resource_lists
from fakecp.openshift import cluster_quotas
from fakecp.openshift.cluster_quotas import CLUSTER_QUOTAS


class ClusterResourceQuota(ResourceQuota):
    """Charge an object to the cluster quotas that select its namespace. Each is judged as a quota of its total."""

    subjects = (CLUSTER_QUOTAS,)

    def quotas(self, namespace: str) -> list[Object]:
        everyone = self._client.list(CLUSTER_QUOTAS)
        home = run_level.ordinary_namespace(self._client, namespace) if everyone else None
        return [
            {"metadata": each["metadata"], "spec": each["spec"]["quota"], "status": each["status"]["total"], "of": each}
            for each in everyone
            if home and cluster_quotas.selects(each, home)
        ]

    async def save(self, charged: Object, namespace: str) -> None:
        quota = meta.clone(charged["of"])
        status = quota["status"]
        before = {
            name: old._replace(nanos=-old.nanos) for name, old in resource_lists.read(status["total"]["used"]).items()
        }
        growth = resource_lists.add(resource_lists.read(charged["status"]["used"]), before)
        shares = {each["namespace"]: each["status"] for each in status["namespaces"] or ()}
        share = shares.setdefault(namespace, {})
        share["used"] = resource_lists.write(resource_lists.add(resource_lists.read(share.get("used")), growth))
        quota["status"] = cluster_quotas.status(charged["status"], shares)
        await self._client.update(CLUSTER_QUOTAS, quota, "status")
