"""What admission sees of exec, attach, port-forward and proxy, and how they are refused before anything is dialled."""

import pytest

from e2e.webhooks.hook_server import deny
from e2e.webhooks.stage import POD, PODS, rule

SERVICES = "/api/v1/namespaces/$ns/services"
OPTIONS = {
    "pods/a/exec?command=ls&command=-l&stdout=1&container=app": (
        "PodExecOptions",
        {"command": ["ls", "-l"], "stdout": True, "container": "app"},
    ),
    "pods/a/attach?stdin=true&tty=true": ("PodAttachOptions", {"stdin": True, "tty": True}),
    "pods/a/portforward?ports=80,81": ("PodPortForwardOptions", {"ports": [80, 81]}),
    "pods/a/portforward": ("PodPortForwardOptions", {}),
    "pods/https:a:80/proxy/x/y": ("PodProxyOptions", {"path": "/x/y"}),
    "services/a/proxy/x": ("ServiceProxyOptions", {"path": "/x"}),
}
REFUSALS = {
    "pods/a/attach?stdout=true": (400, "pod a does not have a host assigned"),
    "pods/a/attach?stdout=true&container=x": (400, "container x is not valid for pod a"),
    "pods/a/portforward?ports=80": (400, "pod a does not have a host assigned"),
    "pods/a/portforward?ports=x": (400, 'cannot convert to []int32: strconv.ParseUint: parsing "x": invalid syntax'),
    "pods/gone/portforward": (404, 'pods "gone" not found'),
    "pods/a/proxy/x": (400, "address not allowed"),
    "pods/gone:80/proxy/x": (404, 'pods "gone" not found'),
    "pods/ftp:a:21/proxy/x": (400, 'invalid pod request "ftp:a:21"'),
    "services/a:b:c:d/proxy/x": (400, 'invalid service request "a:b:c:d"'),
    "services/gone:80/proxy/x": (404, 'services "gone" not found'),
    "services/gone/proxy/x": (404, 'services "gone" not found'),
    "services/bare:80/proxy/x": (404, 'services "bare" not found'),
    "services/a:81/proxy/x": (503, 'no service port 81 found for service "a"'),
    "services/a:80/proxy/x": (503, 'no endpoints available for service "a"'),
    "services/b:http/proxy/x": (503, 'no endpoints available for service "b:http"'),
}


def test_each_passes_admission_as_a_connect(api, hooks):
    rules = [rule(name, "CONNECT") for name in ("pods/*", "services/proxy")]
    api.install("Validating", api.hook("check", deny, *rules))
    seen = {}
    for route in OPTIONS:
        assert api(get=f"/api/v1/namespaces/$ns/{route}")["body"]["message"].endswith("denied the request: no")
        given = hooks.seen("check")[-1]["object"]
        seen[route] = given.pop("kind"), {name: value for name, value in given.items() if name != "apiVersion"}
    assert seen == OPTIONS


@pytest.fixture
def targets(api):
    api.made(PODS, POD)
    ports = [{"name": "http", "port": 80}]
    for name, subsets in (("a", []), ("b", [{"notReadyAddresses": [{"ip": "192.0.2.9"}], "ports": ports}])):
        api.made(SERVICES, {"metadata": {"name": name}, "spec": {"ports": ports}})
        api.made("/api/v1/namespaces/$ns/endpoints", {"metadata": {"name": name}, "subsets": subsets})
    api.made(SERVICES, {"metadata": {"name": "bare"}, "spec": {"ports": ports}})
    return api


def test_what_leads_to_no_pod_is_refused(targets):
    answers = {route: targets(get=f"/api/v1/namespaces/$ns/{route}") for route in REFUSALS}
    assert {route: (each["code"], each["body"]["message"]) for route, each in answers.items()} == REFUSALS
