"""Secrets' values and environments stay out of stories, diffs, the page and the report."""

import base64
import contextlib
import json
import ssl
import string
import urllib.parse
import urllib.request

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from kubernetes.client import ApiException, AppsV1Api, CoreV1Api

import fakecp
from e2e import manifests
from e2e.why import failures
from fakecp.domain import differences

MARK = "Zq9"
"""In every confidential value, and in nothing else."""
VALUES = st.text(string.ascii_lowercase + "\"\\'<>&{}é ", min_size=1, max_size=400).map(
    lambda text: f"{MARK}{text}{MARK}"
)
LAST_APPLIED = differences.LAST_APPLIED


def encoded(value):
    return base64.b64encode(value.encode()).decode()


def secret(value):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"key": encoded(value)}}


def container(value):
    return manifests.container() | {"env": [{"name": "KEY", "value": value}]}


def as_kubectl_applies(obj):
    return obj | {
        "metadata": obj["metadata"] | {"annotations": {LAST_APPLIED: json.dumps(obj), "copy": json.dumps(obj)}}
    }


def refuse_a_patch(cluster, value):
    """The refusal quotes the whole object, with a value that was never stored."""
    cluster.apply(manifests.deployment("a", containers=[container("plain")]))
    patch = [
        {"op": "replace", "path": "/spec/template/spec/containers/0/env/0/value", "value": value},
        {"op": "replace", "path": "/spec/replicas", "value": "many"},
    ]
    with pytest.raises(ApiException, match=MARK):
        AppsV1Api(cluster.api_client).patch_namespaced_deployment("a", "default", patch)


def change_a_pods_environment(cluster, value):
    """The refusal holds a diff of the two specs."""
    (pod,) = cluster.apply(manifests.pod("fixed", containers=[container("plain")]))
    pod["spec"]["containers"][0]["env"][0]["value"] = value
    del pod["metadata"]["resourceVersion"]
    with pytest.raises(ApiException):
        CoreV1Api(cluster.api_client).replace_namespaced_pod("fixed", "default", pod)


def quote_a_secret(cluster, value):
    """As a careless operator does."""
    _, _, top = cluster.apply([secret(value), failures.SHOPS, failures.shop("a")])
    noted = manifests.config_map("a", url=f"db://{value}@db")
    noted["metadata"]["annotations"] = {"id": value}
    failures.report_unready(cluster, top, "LoginFailed", f"the password {value} is wrong")
    cluster.apply([failures.warning(top, "Oops", f"sent {encoded(value)}"), noted])
    return f"connecting with {value!r} and {json.dumps(value, ensure_ascii=False)}"


def delete_a_secret(cluster, value):
    cluster.apply(secret(value))
    cluster.delete("secret/a")
    return f"it was {value}"


def applying(make):
    return lambda cluster, value: cluster.apply(make(value)) and None


DOINGS = {
    "secret": applying(lambda value: as_kubectl_applies(secret(value))),
    "deployment": applying(lambda value: as_kubectl_applies(manifests.deployment("a", containers=[container(value)]))),
    "custom": applying(
        lambda value: [failures.SHOPS, failures.shop("a", extraEnv={"KEY": value}, embedded=[secret(value)])]
    ),
    "patch": refuse_a_patch,
    "pod": change_a_pods_environment,
    "quote": quote_a_secret,
    "delete": delete_a_secret,
}
REFERENCES = ("secret/a", "deployment/a", "shop/a", "configmap/a", "pod/fixed")


def page_view(cluster, link, opened):
    address, _, credential = link.partition("#")
    query = urllib.parse.urlencode({"limit": 1000, "open": opened})
    request = urllib.request.Request(f"{address}/view?{query}", headers={"X-Fakecp-Viewer": credential})
    authority = json.loads(cluster.kubeconfig.read_text())["clusters"][0]["cluster"]["certificate-authority-data"]
    tls = ssl.create_default_context(cadata=base64.b64decode(authority).decode())
    with urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)).open(
        request
    ) as answer:
        return answer.read().decode()


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from(list(DOINGS)), VALUES), min_size=2, max_size=5), st.booleans())
@example([(name, f"{MARK}-{name}-{MARK}") for name in DOINGS], False)
def test_no_doings_bring_a_value_into_anything_that_is_shown(served, tmp_path_factory, doings, restores):
    cluster, link, _ = served
    cluster.reset()
    said = []
    for name, value in doings:
        said.append(DOINGS[name](cluster, value) or "")
        if len(said) == 1:
            cluster.snapshots.save("first")
    if restores:
        cluster.snapshots.restore("first")
    text, report = "\n".join(said), tmp_path_factory.getbasetemp() / "discreet.html"
    cluster.report(report, failure=text, logs={"operator": text}, findings=[{"title": text, "text": text}])
    shown = [report.read_text(), cluster.diff(), cluster.diff("first"), cluster.request("GET", "/fakecp/v1/unhealthy")]
    for reference in REFERENCES:
        with contextlib.suppress(fakecp.ClusterError):
            shown += [story := cluster.why(reference), page_view(cluster, link, story["id"])]
    assert len(shown) > 4
    hidden = [MARK, *(encoded(value)[:8] for _, value in doings)]
    assert [(text, str(each).partition(text)[0][-200:]) for each in shown for text in hidden if text in str(each)] == []


def test_a_change_of_a_value_shows_without_the_value_however_short(fake_cluster):
    for value in ("1", "2"):
        fake_cluster.apply([secret(value), manifests.deployment("a", 0, containers=[container(value)])])
    assert fake_cluster.why("secret/a")["writes"][-1]["lines"] == ["~ data.key: (hidden) -> (hidden)"]
    changed = "~ spec.template.spec.containers[app].env[KEY].value: (hidden) -> (hidden)"
    assert changed in fake_cluster.why("deploy/a")["text"]


def test_a_name_or_an_image_that_a_variable_holds_is_still_shown(fake_cluster):
    holder = manifests.container() | {
        "env": [{"name": "SPACE", "value": "default"}, {"name": "IMAGE", "value": "shop:1"}]
    }
    fake_cluster.apply(
        manifests.pod("a", {"fakecp.test/image-pull-error": "no"}, containers=[holder | {"image": "shop:1"}])
    )
    assert fake_cluster.why("a")["cause"].startswith("pod default/a has not started: its image shop:1 cannot be pulled")
