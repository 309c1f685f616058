"""Stands in for a cloud: a Service of the type LoadBalancer gets an address after half a minute."""

from fakecp import sdk

SERVICES = sdk.Resource("", "v1", "services", "Service")
PROVISIONING_SECONDS = 30


class LoadBalancer(sdk.Controller):
    def __init__(self, context):
        super().__init__(context)
        # A reset makes a new controller, so nothing here reaches the next test.
        self.ready_at, self.given = {}, 0

    def watches(self):
        yield sdk.Watch(SERVICES, sdk.itself)

    async def reconcile(self, key):
        service = self.client.find(SERVICES, key)
        if not service or service["spec"]["type"] != "LoadBalancer" or service["status"]["loadBalancer"]:
            return None
        ready_at = self.ready_at.setdefault(service["metadata"]["uid"], self.clock.now() + PROVISIONING_SECONDS)
        if self.clock.now() < ready_at:
            return sdk.Requeue(at=ready_at)
        self.given += 1
        status = {"loadBalancer": {"ingress": [{"ip": f"203.0.113.{self.given}"}]}}
        await self.client.patch(SERVICES, key, {"status": status}, subresource="status")
        await self.events.normal(service, "EnsuredLoadBalancer", "Ensured load balancer")
        return None


class TcpOnly(sdk.Plugin):
    rule = sdk.Rule({"services"}, {sdk.Operation.CREATE, sdk.Operation.UPDATE})

    def validate(self, request):
        spec = request.object["spec"]
        if spec["type"] == "LoadBalancer" and any(port["protocol"] != "TCP" for port in spec["ports"]):
            raise request.forbidden("this cloud balances TCP only")


CLOUD = sdk.Extension("cloud", plugins=[TcpOnly], controllers=[LoadBalancer])
