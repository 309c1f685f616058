"""Dynamic resource allocation, beside the real scheduler and controller manager."""

import re
import time

import pytest

import fakecp
from e2e import manifests
from fakecp.testing.connection import Connection
from tools import reference

pytestmark = pytest.mark.needs("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd")
DRA, DRIVER = "/apis/resource.k8s.io/v1", "gpu.example.com"
MERGE = "application/merge-patch+json"


def selecting(expression):
    return {"selectors": [{"cel": {"expression": expression.replace("DRIVER", repr(DRIVER))}}]}


def gpu(name, memory, socket):
    attributes = {"socket": {"int": socket}, "firmware": {"version": f"1.{socket}.0"}}
    return {"name": name, "attributes": attributes, "capacity": {"memory": {"value": memory}}}


def opaque(**parameters):
    return {"opaque": {"driver": DRIVER, "parameters": parameters}}


def exactly(name="gpu", **more):
    return {"name": name, "exactly": {"deviceClassName": "gpu"} | more}


def asking(*requests, **more):
    return {"devices": {"requests": requests} | more}


LARGE = selecting("device.capacity[DRIVER].memory.isGreaterThan(quantity('10Gi'))")
SAME_SOCKET = [{"matchAttribute": f"{DRIVER}/socket"}]
PREFERENCES = [
    {"name": "many", "deviceClassName": "gpu", "count": 4},
    {"name": "large", "deviceClassName": "gpu"} | LARGE,
]
CASES = {
    "one": asking(exactly()),
    "by capacity": asking(exactly(**LARGE)),
    "by version": asking(exactly(**selecting("device.attributes[DRIVER].firmware == semver('1.1.0')"))),
    "an unknown domain": asking(exactly(**selecting("!has(device.attributes['other.example.com'].a)"))),
    "a failing selector": asking(exactly(**selecting("device.attributes[DRIVER].absent"))),
    "too many": asking(exactly(count=4)),
    "all": asking(exactly(allocationMode="All")),
    "backtracking": asking(exactly("a"), exactly("b"), constraints=SAME_SOCKET),
    "an impossible constraint": asking(exactly(count=3), constraints=SAME_SOCKET),
    "the second choice": asking(
        {"name": "gpu", "firstAvailable": PREFERENCES},
        config=[{"requests": ["gpu/many"]} | opaque(a=1), {"requests": ["gpu/large"]} | opaque(b=1), opaque(c=1)],
    ),
    "a class with a configuration": asking(*(exactly(name, deviceClassName="tuned") for name in "ab")),
    "an unknown class": asking(exactly(deviceClassName="absent")),
    "on the network": asking(exactly(deviceClassName="licence")),
}


def furnish(api):
    of_driver = selecting("device.driver == DRIVER")
    classes = {"gpu": of_driver, "tuned": of_driver | {"config": [opaque(d=1)]}}
    for name, spec in (classes | {"licence": selecting("device.driver != DRIVER")}).items():
        api.request("POST", f"{DRA}/deviceclasses", {"metadata": {"name": name}, "spec": spec})
    on_a = {"nodeSelectorTerms": [{"matchExpressions": [{"key": "name", "operator": "In", "values": ["a"]}]}]}
    offers = {
        DRIVER: {"nodeName": "a", "devices": [gpu("x", "8Gi", 0), gpu("y", "16Gi", 1), gpu("z", "8Gi", 1)]},
        "licence.example.com": {"nodeSelector": on_a, "devices": [{"name": "seat"}]},
    }
    for driver, offer in offers.items():
        spec = {"driver": driver, "pool": {"name": "a", "resourceSliceCount": 1}} | offer
        api.request("POST", f"{DRA}/resourceslices", {"metadata": {"name": driver}, "spec": spec})
    for name in "ab":
        node = {"metadata": {"name": name, "labels": {"name": name}}, "status": {"capacity": {"cpu": "4", "pods": "9"}}}
        api.request("POST", "/api/v1/nodes", node)
        api.request("PATCH", f"/api/v1/nodes/{name}", {"spec": {"taints": None}}, content_type=MERGE)


def steady(value):
    text = re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "UID", repr(value))
    return re.sub(r"-gpu-\w{5}", "-gpu-NAME", text)


class Story:
    def __init__(self, api, name):
        self.api, namespace = api, name.replace(" ", "-")
        self.pods, self.dra = f"/api/v1/namespaces/{namespace}/pods", f"{DRA}/namespaces/{namespace}"
        api.request("POST", "/api/v1/namespaces", manifests.namespace(namespace))
        self.until(lambda: api.request("GET", f"/api/v1/namespaces/{namespace}/serviceaccounts")["items"])

    def until(self, found):
        deadline = time.monotonic() + 60
        while not (result := found()):
            assert time.monotonic() < deadline, self.claims()
            time.sleep(0.05)
        return result

    def claims(self):
        return self.api.request("GET", f"{self.dra}/resourceclaims")["items"]

    def picture(self):
        parts = ("generateName", "annotations", "finalizers", "ownerReferences")
        return [
            (steady(sort({p: c["metadata"].get(p) for p in parts})), steady(sort(c["status"]))) for c in self.claims()
        ]

    def run(self, name, **source):
        self.api.request("POST", self.pods, manifests.pod(name, resourceClaims=[{"name": "gpu"} | source]))
        return self.verdict(name)

    def verdict(self, name):
        (condition,) = self.until(lambda: self.api.request("GET", f"{self.pods}/{name}")["status"].get("conditions"))
        return condition["status"], condition.get("reason"), steady(condition.get("message"))

    def delete(self, name):
        self.api.request("DELETE", f"{self.pods}/{name}?gracePeriodSeconds=0")


def sort(value):
    if isinstance(value, dict):
        return {name: sort(value[name]) for name in sorted(value)}
    return [sort(each) for each in value] if isinstance(value, list) else value


def from_a_template(api, case):
    story = Story(api, case)
    api.request(
        "POST", f"{story.dra}/resourceclaimtemplates", {"metadata": {"name": "t"}, "spec": {"spec": CASES[case]}}
    )
    seen = story.run("p", resourceClaimTemplateName="t"), story.picture()
    story.delete("p")
    story.until(lambda: not story.claims())
    return seen


def shared(api):
    story = Story(api, "shared")
    for name in ("first", "second"):
        api.request("POST", f"{story.dra}/resourceclaims", {"metadata": {"name": name}, "spec": CASES["all"]})
    seen = [story.run(name, resourceClaimName="first") for name in ("p", "q")]
    seen += [story.run("r", resourceClaimName="second"), story.picture()]
    story.delete("p")
    api.request("PATCH", f"{story.pods}/q/status", {"status": {"phase": "Succeeded"}}, content_type=MERGE)
    story.until(lambda: story.verdict("r")[0] == "True" and "finalizers" not in story.claims()[0]["metadata"])
    seen.append(story.picture())
    story.delete("r")
    story.until(lambda: not story.claims()[1]["status"])
    return seen


@pytest.fixture(scope="module")
def ours():
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="*,-kubelet,-nodelifecycle") as cluster:
        furnish(cluster)
        yield cluster


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    with reference.running(tmp_path_factory.mktemp("reference")) as server:
        furnish(api := Connection.own(server.kubeconfig))
        server.start_scheduler()
        only = "--controllers=resourceclaim-controller,garbagecollector,serviceaccount"
        server.spawn("kube-controller-manager", f"--kubeconfig={server.kubeconfig}", "--secure-port=0", only)
        yield api


@pytest.mark.parametrize("case", CASES)
def test_a_claim_from_a_template_gets_the_same_devices(ours, real, case):
    assert from_a_template(ours, case) == from_a_template(real, case)


def test_a_shared_claim_is_freed_by_its_last_pod(ours, real):
    assert shared(ours) == shared(real)
