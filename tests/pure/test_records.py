import copy
import json
import uuid
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from fakecp.api import meta
from fakecp.sdk import entropy
from fakecp.storage import thrift
from fakecp.storage.log import RevisionLog
from fakecp.storage.record import Record, share
from fakecp.storage.store import Store, Write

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


def _object(kind, name, version):
    metadata = {"namespace": "default", "name": name}
    return {"kind": kind, "apiVersion": "v1", "metadata": metadata, "status": {"phase": "Running"}, "at": version}


@given(st.lists(st.tuples(st.sampled_from(["pods", "events"]), KEYS, st.booleans(), st.booleans()), max_size=40))
def test_what_the_store_sheds_comes_back_the_same_even_after_compaction(steps):
    with mock.patch.object(thrift, "RECENT", 1):
        store, held = Store(RevisionLog(None)), []
        for version, (collection, name, deletes, compacts) in enumerate(steps):
            obj = _object(collection, name, version)
            current = store.collection(collection).get(meta.key(obj))
            (change,) = store.commit([Write(collection, obj, deleted=bool(current) and deletes)])
            held += filter(None, (change.record, current))
            if compacts:
                store.compact(store.revision)
    for record in (*held, *store.collection("pods").list(), *store.collection("events").list()):
        collection, name, *_ = steps[record.revision - 1]
        wanted = meta.with_metadata(
            _object(collection, name, record.revision - 1), resourceVersion=str(record.revision)
        )
        assert json.loads(record.raw) == record.object == wanted


@given(st.integers(0, 2**128 - 1))
def test_uids_are_the_standard_library_s(bits):
    assert entropy.uuid_of(bits) == str(uuid.UUID(int=bits, version=4))
