from fakecp.admission.openshift import cluster_config
from fakecp.admission.openshift.workload_annotations import CORES
from fakecp.api import field
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

LACKING = "node does not contain resource information, this is required for clusters with workload partitioning enabled"


class ManagedNode(Plugin):
    """Keep nodes that cannot run partitioned workloads out of a partitioned cluster."""

    rule = Rule({"nodes"}, {Operation.CREATE, Operation.UPDATE})

    def validate(self, request: AdmissionRequest) -> None:
        if cluster_config.infrastructure_status(self.context.client, request).get("cpuPartitioning") != "AllNodes":
            return
        status = request.object["status"]
        lacking = [
            part for part in ("capacity", "allocatable") if not any(CORES in name for name in status.get(part, ()))
        ]
        if lacking:
            raise request.invalid(*(field.required(f"status.{part}.{CORES}", LACKING) for part in lacking))
