"""Which webhooks are called, in which order, and with what."""

import threading

import pytest

from e2e import manifests
from e2e.webhooks.hook_server import add, allow, deny, patch
from e2e.webhooks.stage import ADMISSION, FREE, MAPS, POD, PODS, rule, widget, widgets


def conditions(*expressions):
    return [{"name": f"c{index}", "expression": text} for index, text in enumerate(expressions)]


def exercise(api):
    """One request of each sort that admission sees."""
    deployments = "/apis/apps/v1/namespaces/$ns/deployments"
    api.create_map("a", "?fieldManager=me&fieldValidation=Strict")
    api.create_map("b", "?dryRun=All")
    api(post=MAPS, body={"metadata": {"generateName": "g-"}})
    api(merge=f"{MAPS}/a", body={"data": {"k": "w"}})
    api(put=f"{MAPS}/a", body={"metadata": {"name": "a"}})
    api(apply=f"{MAPS}/c?fieldManager=me", body={"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}})
    api(delete=f"{MAPS}/a", body={"gracePeriodSeconds": 3})
    api(delete=f"{MAPS}?fieldSelector=metadata.name=c")
    api(post=PODS, body=POD)
    api(merge=f"{PODS}/a/status", body={"status": {"message": "hello"}})
    api(post=f"{PODS}/a/binding", body={"metadata": {"name": "a"}, "target": {"name": "n"}})
    api(post=f"{PODS}/a/eviction", body={"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "a"}})
    api(post=deployments, body=manifests.deployment("d"))
    api(merge=f"{deployments}/d/scale", body={"spec": {"replicas": 3}})
    api(merge="/api/v1/namespaces/$ns", body={"metadata": {"annotations": {"a": "b"}}})


@pytest.mark.parametrize("kind", ["Mutating", "Validating"])
def test_reviews_are_those_of_the_real_server(ours, real, hooks, kind):
    def reviews(api):
        api.install(kind, api.hook("all", allow, rule("*/*", group="*")))
        hooks.calls.clear()
        exercise(api)
        return [without_identities(api.masked(request)) for request in hooks.seen("all")]

    def without_identities(value):
        if isinstance(value, dict):
            hidden = ("uid", "resourceVersion", "userInfo", *(["name"] if "generateName" in value else []))
            return {key: bool(item) if key in hidden else without_identities(item) for key, item in value.items()}
        return "g-" if isinstance(value, str) and value.startswith("g-") else value

    expected = reviews(real)
    assert len(expected) == 15
    assert reviews(ours) == expected


def test_rules_choose_by_operation_subresource_and_scope(api, hooks):
    rules = {
        "deletes": rule("*", "DELETE"),
        "plain": rule("pods"),
        "below": rule("pods/*"),
        "status": rule("*/status"),
        "cluster": rule("*/*") | {"scope": "Cluster"},
        "apps": rule("*/scale", group="apps", version="*") | {"scope": "Namespaced"},
    }
    api.install("Validating", *(api.hook(name, allow, each) for name, each in rules.items()))
    exercise(api)
    assert {name: [r.get("subResource", r["kind"]["kind"]) for r in hooks.seen(name)] for name in rules} == {
        "deletes": ["ConfigMap", "ConfigMap"],
        "plain": ["Pod"],
        "below": ["Pod", "status", "binding", "eviction"],
        "status": ["status"],
        "cluster": ["Namespace"],
        "apps": ["scale"],
    }


def test_an_object_selector_sees_the_old_labels_and_the_new(api, hooks):
    api.install("Validating", api.hook("check", allow, objectSelector={"matchLabels": {"in": "yes"}}))
    api.create_map()
    for value in ("yes", None, "no"):
        api(merge=f"{MAPS}/a", body={"metadata": {"labels": {"in": value}}})
    assert [request["object"]["metadata"].get("labels") for request in hooks.seen("check")] == [{"in": "yes"}, None]


def test_a_namespace_is_selected_by_the_labels_that_it_is_about_to_have(api):
    api.install("Validating", api.hook("check", deny, rule("namespaces", "CREATE")))
    made = [{"name": "$ns-in", "labels": {"stage": "$ns"}}, {"name": "$ns-out"}]
    assert [api(post="/api/v1/namespaces", body={"metadata": each})["code"] for each in made] == [400, 201]


def test_webhook_configurations_are_beyond_the_reach_of_webhooks(api):
    group = "admissionregistration.k8s.io"
    api.install("Validating", api.hook("check", deny, rule("*", group=group)))
    assert api(merge=f"{ADMISSION}/validatingwebhookconfigurations/$ns", body={"webhooks": None})["code"] == 200


@pytest.mark.parametrize(
    ("expressions", "policy", "outcome"),
    [
        (["object.data.k == 'v'", "oldObject == null", "request.name == 'a'"], "Fail", "denied the request"),
        (["authorizer.requestResource.check('delete').allowed()"], "Fail", "denied the request"),
        (["object.missing == 1", "false"], "Fail", "created"),
        (["object.missing == 1"], "Ignore", "created"),
        (["object.missing == 1"], "Fail", "forbidden: expression 'object.missing == 1' resulted in error: no such key"),
    ],
)
def test_match_conditions_decide_last(api, expressions, policy, outcome):
    api.install("Mutating", api.hook("check", deny, matchConditions=conditions(*expressions), failurePolicy=policy))
    assert outcome in api.create_map()["body"].get("message", "created")


def test_an_equivalent_version_is_converted_there_and_back(api, hooks):
    api.define_widgets({"v1": FREE, "v2": FREE})
    in_v1 = rule("widgets", group="$ns.example.com")
    api.install(
        "Mutating",
        api.hook("exact", deny, in_v1, matchPolicy="Exact"),
        api.hook("check", lambda _: patch(add("/spec/b", 2)), in_v1),
    )
    made = api.made(widgets("v2"), widget("v2", a=1))
    assert (made["apiVersion"][-2:], made["spec"]) == ("v2", {"a": 1, "b": 2})
    (seen,) = hooks.seen("check")
    assert [seen[name]["version"] for name in ("kind", "resource", "requestKind")] == ["v1", "v1", "v2"]
    assert seen["object"]["apiVersion"].endswith("/v1")


def test_events_of_one_group_are_shown_in_the_other(api, hooks):
    api.install(
        "Mutating", api.hook("check", lambda _: patch(add("/note", "new")), rule("events", group="events.k8s.io"))
    )
    event = {"metadata": {"name": "e"}, "involvedObject": {"namespace": "$ns"}, "message": "old"}
    assert api.made("/api/v1/namespaces/$ns/events", event)["message"] == "new"
    assert hooks.seen("check")[0]["object"]["note"] == "old"


def test_a_later_change_has_a_webhook_called_once_more_if_it_asks(api, hooks):
    def stamp(name):
        def answer(request):
            return patch(add("/data/k", request["object"]["data"]["k"] + name))

        return answer

    policies = {"a": "IfNeeded", "b": "Never", "c": "IfNeeded", "d": "IfNeeded"}
    api.install("Mutating", *(api.hook(name, stamp(name), reinvocationPolicy=how) for name, how in policies.items()))
    assert api.create_map()["body"]["data"]["k"] == "vabcdacd"


def test_a_patch_that_changes_nothing_causes_no_second_round(ours, hooks):
    same = ours.hook("same", lambda _: patch(add("/data/k", "v")))
    ours.install("Mutating", ours.hook("first", allow, reinvocationPolicy="IfNeeded"), same)
    ours.create_map()
    assert len(hooks.seen("first")) == 1


def test_built_in_plugins_see_what_a_webhook_has_added(api, hooks):
    limits = {"limits": [{"type": "Container", "default": {"cpu": "1"}}]}
    api.made("/api/v1/namespaces/$ns/limitranges", {"metadata": {"name": "l"}, "spec": limits})
    api.wait(post=f"{PODS}?dryRun=All", body=POD, until="limit-ranger")

    def inject(request):
        if len(request["object"]["spec"]["containers"]) > 1:
            return patch(add("/spec/hostname", "again"))
        return patch(add("/spec/containers/-", {"name": "proxy", "image": "proxy"}))

    api.install("Mutating", api.hook("inject", inject, rule("pods"), reinvocationPolicy="IfNeeded"))
    spec = api.made(PODS, POD)["spec"]
    assert (spec["containers"][1]["resources"]["limits"], spec["hostname"]) == ({"cpu": "1"}, "again")


def test_validating_webhooks_are_called_at_once(api):
    together = threading.Barrier(2, timeout=5)

    def meet(request):
        together.wait()
        return allow(request)

    api.install("Validating", api.hook("one", meet), api.hook("two", meet))
    assert api.create_map()["code"] == 201


def test_a_write_that_is_overtaken_during_a_call_starts_over(api, hooks):
    def interfere(request):
        if len(hooks.seen("check")) == 1:
            api(merge=f"{MAPS}/a", body={"data": {"inner": "1"}})
        return allow(request)

    api.create_map()
    api.install("Validating", api.hook("check", interfere))
    assert api(merge=f"{MAPS}/a", body={"data": {"outer": "1"}})["body"]["data"].keys() == {"k", "inner", "outer"}
