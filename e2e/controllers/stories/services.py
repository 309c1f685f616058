from e2e import manifests
from e2e.controllers.objects import of_kind, steering, template, with_metadata, workload

WEB = {"app": "web"}


def _service(name, **spec):
    return of_kind("Service", name, spec={"selector": WEB, "ports": [{"name": "http", "port": 80}]} | spec)


def _web_pod(name, annotations=None, **spec):
    return with_metadata(manifests.pod(name, annotations, **spec), labels=WEB)


def endpoints_follow_readiness_and_deletion(ns):
    ns.create(with_metadata(_service("web"), labels={"team": "a"}))
    ns.create(_service("eager", publishNotReadyAddresses=True))
    yield
    ns.create(_web_pod("slow", steering(stop_after="24h"), terminationGracePeriodSeconds=3600))
    ns.create(_web_pod("cold", steering(ready="false")))
    yield
    ns.delete("Pod", "slow")
    yield
    ns.delete("Service", "web")
    yield


def named_ports_split_the_endpoints(ns):
    for name, port in (("old", 8080), ("new", 9090)):
        ns.create(
            _web_pod(name, containers=[manifests.container() | {"ports": [{"name": "http", "containerPort": port}]}])
        )
    yield
    ns.create(_service("web", ports=[{"port": 80, "targetPort": "http"}]))
    yield


def headless_service_names_a_stateful_sets_pods(ns):
    ns.create(_service("web", clusterIP="None", ports=[]))
    ns.create(workload("StatefulSet", "web", template("web"), replicas=2, serviceName="web"))
    yield


def endpoints_made_by_hand_are_mirrored(ns):
    ns.create(_service("outside", selector=None))
    subset = {"addresses": [{"ip": "192.0.2.7"}], "ports": [{"name": "http", "port": 80}]}
    ns.create(of_kind("Endpoints", "outside", subsets=[subset]))
    yield
    ns.delete("Endpoints", "outside")
    yield


def endpoints_follow_a_services_ports_and_type(ns):
    ns.create(_web_pod("web"))
    yield
    ports = [{"name": protocol.lower(), "port": 53, "protocol": protocol} for protocol in ("TCP", "UDP")]
    ns.create(_service("web", type="ExternalName", externalName="example.com", ports=ports))
    yield
    ns.patch("Service", "web", {"spec": {"type": "NodePort", "externalName": None}})
    yield
    ns.patch("Service", "web", {"spec": {"ports": ports[1:]}})
    yield
    ns.patch("Service", "web", {"spec": {"type": "ExternalName", "externalName": "example.com"}})
    yield


def mirror_follows_its_endpoints_until_it_is_told_to_skip_them(ns):
    ns.create(_service("outside", selector=None))
    ports = [{"name": "http", "port": 80}]
    ns.create(of_kind("Endpoints", "outside", subsets=[{"addresses": [{"ip": "192.0.2.7"}], "ports": ports}]))
    yield
    subset = {"addresses": [{"ip": "2001:db8::1"}], "notReadyAddresses": [{"ip": "192.0.2.8"}], "ports": ports}
    ns.patch("Endpoints", "outside", {"subsets": [subset], "metadata": {"labels": {"team": "a"}}})
    yield
    ns.patch("Endpoints", "outside", {"metadata": {"labels": {"endpointslice.kubernetes.io/skip-mirror": "true"}}})
    yield


def deleted_endpoints_come_back(ns):
    ns.create(_web_pod("web"))
    yield
    ns.create(_service("web"))
    yield
    ns.delete("Endpoints", "web")
    ns.delete("EndpointSlice", *ns.names("EndpointSlice"))
    yield 1
