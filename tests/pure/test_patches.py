import pytest

from fakecp.schema import builtin, equality, patches, strategic

POD = builtin.struct("io.k8s.api.core.v1.Pod")
A, B = {"name": "a", "image": "a"}, {"name": "b", "image": "b"}


@pytest.mark.parametrize(
    ("patch", "result"),
    [
        ({"a": {"b": None}}, {"a": {}, "l": [1]}),
        ({"l": [2]}, {"a": {"b": 1}, "l": [2]}),
        ({"a": 1, "l": {"x": None}}, {"a": 1, "l": {}}),
    ],
)
def test_a_merge_patch(patch, result):
    assert patches.merge({"a": {"b": 1}, "l": [1]}, patch) == result


@pytest.mark.parametrize(
    ("operation", "result"),
    [
        ({"op": "add", "path": "/l/-", "value": 3}, {"l": [1, 2, 3]}),
        ({"op": "add", "path": "/a~1b", "value": 3}, {"l": [1, 2], "a/b": 3}),
        ({"op": "remove", "path": "/l/0"}, {"l": [2]}),
        ({"op": "move", "from": "/l/0", "path": "/m"}, {"l": [2], "m": 1}),
        ({"op": "copy", "from": "/l/1", "path": "/l/0"}, {"l": [2, 1, 2]}),
    ],
)
def test_a_json_patch_leaves_its_target_alone(operation, result):
    target = {"l": [1, 2]}
    assert (patches.json_patch(target, [operation]), target) == (result, {"l": [1, 2]})


@pytest.mark.parametrize("operation", [{"op": "test", "path": "/a", "value": True}, {"op": "remove", "path": "/b"}])
def test_a_json_patch_that_does_not_apply(operation):
    with pytest.raises(patches.Inapplicable):
        patches.json_patch({"a": 1}, [operation])


@pytest.mark.parametrize(
    ("patch", "containers"),
    [
        ({"containers": [{"name": "b", "image": "new"}]}, [A, B | {"image": "new"}]),
        ({"containers": [{"name": "a", "$patch": "delete"}]}, [B]),
        ({"containers": [B, {"$patch": "replace"}]}, [B]),
        ({"$setElementOrder/containers": [{"name": "b"}, {"name": "a"}]}, [B, A]),
    ],
)
def test_a_strategic_patch_merges_containers_by_name(patch, containers):
    assert strategic.merge(POD, {"spec": {"containers": [A, B]}}, {"spec": patch}) == {
        "spec": {"containers": containers}
    }


@pytest.mark.parametrize(("field", "equal"), [("overhead", True), ("nodeSelector", False)])
def test_only_quantities_are_compared_as_numbers(field, equal):
    assert equality.same(POD, {"spec": {field: {"cpu": "1k"}}}, {"spec": {field: {"cpu": "1e3"}}}) is equal
