import copy

from hypothesis import given
from hypothesis import strategies as st

from fakecp.storage.record import Record, share

KEYS = st.sampled_from("abc")
VALUES = st.recursive(KEYS | st.none(), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner))


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES))
def test_sharing_changes_neither_value_and_holds_equal_parts_once(fresh, like):
    before = copy.deepcopy((fresh, like))
    share(fresh, like)
    assert (fresh, like) == before
    assert all(fresh[key] is like[key] for key in fresh.keys() & like.keys() if fresh[key] == like[key])


def test_a_record_that_was_read_back_parses_its_object_once():
    record = Record.decode(b'{"a": 1}', 1)
    assert (record.object, record.object is record.object) == ({"a": 1}, True)
