from e2e import manifests
from e2e.controllers.objects import HOLD, node, of_kind, steering, template, with_metadata, workload
from e2e.controllers.stories.nodes import RESERVED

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


def mirror_merges_subsets_and_follows_annotations(ns):
    def subset(port, *hosts):
        return {
            "addresses": [{"ip": f"192.0.2.{host}"} for host in hosts],
            "ports": [{"name": f"p{port}", "port": port}],
        }

    ns.create(_service("outside", selector=None))
    ns.create(of_kind("Endpoints", "outside", subsets=[subset(80, 1), subset(90, 1)]))
    yield
    for annotations in ({"team": "a"}, {"team": None}):
        ns.patch("Endpoints", "outside", {"metadata": {"annotations": annotations}})
        yield
    ns.patch("Endpoints", "outside", {"subsets": [subset(80, 1, 2), subset(90, 2), subset(80, 2, 3)]})
    yield
    ns.patch("Endpoints", "outside", {"metadata": {"annotations": {"control-plane.alpha.kubernetes.io/leader": "me"}}})
    yield


def service_gains_and_loses_its_selector(ns):
    ns.create(_web_pod("web"))
    ns.create(_service("web", selector=None))
    subset = {"addresses": [{"ip": "192.0.2.7"}], "ports": [{"name": "http", "port": 80}]}
    ns.create(
        with_metadata(of_kind("Endpoints", "web", subsets=[subset]), labels={"by": "hand"}, annotations={"a": "b"})
    )
    yield
    for selector in (WEB, None):
        ns.patch("Service", "web", {"spec": {"selector": selector}})
        yield


def hints_follow_the_traffic_distribution(ns):
    ns.create(node(ns.name, taints=[RESERVED]))
    ns.patch("Node", ns.name, {"metadata": {"labels": {"topology.kubernetes.io/zone": "east"}}})
    yield
    ns.create(_web_pod("zoned", nodeName=ns.name))
    ns.create(_web_pod("cold", steering(ready="false"), nodeName=ns.name))
    ns.create(_web_pod("plain", nodeName="a"))
    yield
    ns.create(_service("web", trafficDistribution="PreferClose"))
    yield
    for distribution in ("PreferSameNode", None, "PreferSameZone"):
        ns.patch("Service", "web", {"spec": {"trafficDistribution": distribution}})
        yield


def endpoints_take_the_address_of_their_family(ns):
    addresses = {"dual": ["2001:db8::1", "192.0.2.1"], "six": ["2001:db8::2"], "four": ["192.0.2.3"]}
    for name, each in addresses.items():
        ns.create(with_metadata(manifests.pod(name, nodeName=ns.name), labels=WEB | {"name": name}))
        ns.report(name, ready=True, podIP=each[0], podIPs=[{"ip": ip} for ip in each])
    ns.create(_service("eager", publishNotReadyAddresses=True))
    # Their node does not exist, which keeps them out of this one's slice.
    ns.create(_service("web", selector={"name": "four"}))
    yield


def services_without_a_selector_or_a_matching_port(ns):
    ns.create(_web_pod("web"))
    yield
    ns.create(_service("bare", selector=None, clusterIP="None"))
    ns.create(_service("unnamed", ports=[{"port": 80, "targetPort": "absent", "appProtocol": "h2c"}]))
    ns.create(
        _service("both", clusterIP="None", ipFamilyPolicy="PreferDualStack", ports=[{"port": 80, "appProtocol": "h2c"}])
    )
    yield


def service_that_a_finalizer_holds_keeps_its_endpoints(ns):
    ns.create(with_metadata(_service("web"), finalizers=HOLD))
    yield
    ns.delete("Service", "web")
    yield
    ns.create(_web_pod("web"))
    yield


def edited_slice_is_put_right(ns):
    ns.create(_web_pod("web"))
    yield
    ns.create(_service("web"))
    yield
    ns.patch("EndpointSlice", ns.names("EndpointSlice")[-1], {"endpoints": [], "metadata": {"annotations": {"a": "b"}}})
    yield 1
    ns.patch("Service", "web", {"metadata": {"labels": {"team": "a", "kubernetes.io/service-name": "other"}}})
    yield
