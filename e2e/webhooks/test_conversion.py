"""A CRD whose versions a webhook converts: `size` in v1 is `length` in v2."""

import pytest

from e2e.webhooks.stage import widget, widgets

NAMES = {"v1": "size", "v2": "length"}
SCHEMAS = {version: {"type": "object", "properties": {name: {"type": "integer"}}} for version, name in NAMES.items()}


def convert(request, **metadata):
    target = request["desiredAPIVersion"]
    converted = [
        obj
        | {"apiVersion": target, "metadata": obj["metadata"] | metadata}
        | (
            {"spec": {NAMES[target[-2:]]: value for value in obj["spec"].values()} | {"junk": 1}}
            if "spec" in obj
            else {}
        )
        for obj in request["objects"]
    ]
    return {"result": {"status": "Success"}, "convertedObjects": converted}


def define(api, hooks, answer=convert, review="v1"):
    webhook = {"clientConfig": hooks.serve("convert", answer), "conversionReviewVersions": [review]}
    api.define_widgets(SCHEMAS, conversion={"strategy": "Webhook", "webhook": webhook})


@pytest.mark.parametrize("review", ["v1", "v1beta1"])
def test_every_verb_works_in_the_version_that_is_not_stored(api, hooks, review):
    define(api, hooks, review=review)
    assert api.made(widgets("v2"), widget("v2", length=1))["spec"] == {"length": 1}
    assert api(get=f"{widgets('v1')}/a")["body"]["spec"] == {"size": 1}
    assert api(merge=f"{widgets('v2')}/a", body={"spec": {"length": 2}})["body"]["spec"] == {"length": 2}
    assert api(merge=f"{widgets('v2')}/a/status", body={"status": {"ok": True}})["body"]["status"] == {"ok": True}
    before = api(get=f"{widgets('v2')}/a")["body"]["metadata"]["resourceVersion"]
    api.made(widgets("v1"), widget("v1", "b", size=3))
    assert [item["spec"] for item in api(get=widgets("v2"))["body"]["items"]] == [{"length": 2}, {"length": 3}]
    # Without a version, the real server may answer 504 while its cache is behind.
    (event,) = api(watch=f"{widgets('v2')}?resourceVersion={before}", events=1)["body"]
    assert event["object"]["spec"] == {"length": 3}
    assert api(delete=f"{widgets('v2')}/a")["code"] == 200
    assert {sent["apiVersion"] for _, sent in hooks.calls if api.namespace in str(sent)} == {
        f"apiextensions.k8s.io/{review}"
    }


def test_a_conversion_may_change_labels_but_no_other_metadata(api, hooks):
    define(api, hooks, lambda request: convert(request, labels={"via": "hook"}, finalizers=["example.com/x"]))
    api.made(widgets("v1"), widget("v1", size=1))
    metadata = api(get=f"{widgets('v2')}/a")["body"]["metadata"]
    assert (metadata["labels"], metadata.get("finalizers")) == ({"via": "hook"}, None)


FAILURES = {
    "failed: too old": lambda _: {"result": {"status": "Failure", "message": "too old"}},
    "failed: response.result.status was '', not 'Success'": lambda _: {"result": {}},
    "Kind=ConversionReview, got /, Kind=": lambda _: (200, {}),
    "returned 0 objects, expected 1": lambda request: convert(request) | {"convertedObjects": []},
    "must have the same name: a != z": lambda request: convert(request, name="z"),
    ".example.com/v1)": lambda request: convert(request) | {"convertedObjects": request["objects"]},
}


def test_a_failed_conversion_spares_the_stored_version(api, hooks):
    define(api, hooks)
    api.made(widgets("v1"), widget("v1", size=1))
    for ending, answer in FAILURES.items():
        hooks.serve("convert", answer)
        failed = api(get=f"{widgets('v2')}/a")["body"]
        assert failed["code"] == 500
        assert failed["message"].startswith(f"conversion webhook for {api.namespace}.example.com/v1, Kind=Widget")
        assert failed["message"].endswith(ending)
        assert api(get=f"{widgets('v1')}/a")["code"] == 200
