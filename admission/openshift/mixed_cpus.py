from fakecp.admission.openshift import management_cpus_override
from fakecp.api import meta, quantity
from fakecp.api.field import quote
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

NAME = "autoscaling.openshift.io/MixedCPUs"
RESOURCE, ALLOWED = "workload.openshift.io/enable-shared-cpus", "workload.mixedcpus.openshift.io/allowed"


class MixedCPUs(Plugin):
    """Mark the containers of a Guaranteed pod that ask for shared CPUs beside their own."""

    rule = Rule({"pods"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        pod, containers = request.object, request.object["spec"]["containers"] or ()
        for container in containers:
            if (amount := meta.dig(container, "resources", "requests", RESOURCE)) is None:
                continue
            namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
            who, what = f"{NAME} {meta.name(pod)}/{container['name']}", f"{quote(RESOURCE)} resource"
            if meta.dig(namespace, "metadata", "annotations", ALLOWED) is None:
                where = f"pod {meta.name(pod)} namespace {request.namespace}"
                raise request.forbidden(f"{NAME} {where} is not allowed for {RESOURCE} resource request")
            if management_cpus_override.qos_class({"spec": {"containers": containers}}) != "Guaranteed":
                raise request.forbidden(f"{who} requests for {what} but pod is not Guaranteed QoS class")
            if quantity.parse(amount).value > 1:
                advice = "please set the request to 1 or remove it"
                raise request.forbidden(f"{who} more than a single {what} is forbiden, {advice}")
            pod["metadata"].setdefault("annotations", {})[f"cpu-shared.crio.io/{container['name']}"] = "enable"
