from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from fakecp.admission.changes import Tracker
from fakecp.api import meta

values = st.recursive(
    st.sampled_from(["x", "y", 2]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=6,
)


@given(st.lists(values, min_size=2, max_size=5))
def test_a_plugin_is_credited_if_and_only_if_it_changed_something(specs):
    request = SimpleNamespace(object={"metadata": {}, "spec": meta.clone(specs[0])}, changes={})
    tracker = Tracker(request)
    for number, spec in enumerate(specs[1:]):
        request.object["spec"] = meta.clone(spec)
        tracker.credit(number)
        tracker.credit("idle")
    changed = [number for number in range(len(specs) - 1) if specs[number] != specs[number + 1]]
    assert [author for author, changes in request.changes.items() if changes] == list(request.changes) == changed


def test_what_one_plugin_added_and_the_next_changed_in_place_is_credited_to_each():
    request = SimpleNamespace(object={"metadata": {}, "spec": {"gone": 1}}, changes={})
    tracker = Tracker(request)
    request.object["spec"] = {"added": [{"a": 1}]}
    tracker.credit("first")
    request.object["spec"]["added"][0]["a"] = 2
    tracker.credit("second")
    assert request.changes == {
        "first": [{"path": "spec.added"}, {"path": "spec.gone", "from": 1}],
        "second": [{"path": "spec.added[0].a", "from": 1, "to": 2}],
    }
