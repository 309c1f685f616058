"""No input makes one of our parsers raise anything but its own refusal.

The run is seeded and short. FUZZ_ROUNDS=200000 makes it a long one.
"""

import contextlib
import os
import random

import pytest

from e2e import manifests
from e2e.descheduler import staging
from fakecp.api import field_selectors, labels, meta, quantity
from fakecp.api.errors import StatusError
from fakecp.cel import types
from fakecp.cel.evaluator import CostLimitExceeded
from fakecp.cel.program import Budget, Program
from fakecp.cel.syntax import CompileError
from fakecp.cel.values import EvalError
from fakecp.controllers.descheduler import policy
from fakecp.controllers.descheduler.decoding import DecodingError, PolicyError
from fakecp.files import yaml_text
from fakecp.gocompat import cron, times
from fakecp.schema import builtin, decode, json_path, patches, strategic
from fakecp.server import documents, protobuf

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3000"))
POD = builtin.struct("io.k8s.api.core.v1.Pod")
STORED_POD = decode.decode(POD, manifests.pod("a", {"k": "v"}) | {"status": {"conditions": [{"type": "Ready"}]}})[0]
ODD_TEXT = [*"-+.,:=!()[]{}<>*/?@$&|'\"\\ \n\0eE09", "٣", "²", "é", "1e999", "9" * 5000, "(" * 300, "in", "..", "%"]
ODD_VALUES = [None, True, 0, -1, 2**63, 1.5, 1e300, "", "a", "-", "/", "~", "1%", [], {}, [None], [[]], [{}], {"": {}}]
DIRECTIVES = ["$patch", "$retainKeys", "$setElementOrder/containers", "$deleteFromPrimitiveList/finalizers", "name"]
SELF = {"n": 1, "s": "text", "l": [1, 2], "m": {"a": 1.5}}


def run_rule(text):
    with contextlib.suppress(CompileError, EvalError, CostLimitExceeded):
        Program(text, {"self": types.DYN}).run({"self": SELF}, Budget())


TEXT_PARSERS = {
    "label selector": (lambda text: labels.parse(text).matches({"a": "1"}), ["a=b,c!=d", "a in (b,c),!d", "a>1,b"]),
    "field selector": (field_selectors.parse, ["metadata.name=a,spec.x!=b\\,c"]),
    "quantity": (quantity.canonical, ["1.5Gi", "100m", "-1e3"]),
    "duration": (times.parse_duration, ["1h30m", "-1.5µs"]),
    "timestamp": (lambda text: times.timestamp(times.parse_timestamp(text)), ["2001-02-03T04:05:06.5+01:00"]),
    "schedule": (lambda text: cron.parse(text).after(1e9), ["*/5 1-3 ? JAN,2 mon", "@every 1h", "TZ=UTC @daily"]),
    "json path": (lambda text: json_path.JsonPath(text).find(SELF), [".l[0:1]", '..m[?(@.a=="b")].c', ".l[*]"]),
    "json": (lambda text: documents.read_json(text.encode()), ['{"a":[1,2.5e3,"\\ud800"],"a":{"b":null}}']),
    "yaml": (yaml_text.documents, ["a: &x {b: 0x1F, c: [1_0, !!binary YQ==]}\nd: {<<: *x}\n---\n- !!int 1\n- 1e3"]),
    "cel": (
        run_rule,
        [
            "self.l.all(x, x / self.n > 0 ? self.m['a'] < 2.0 : has(self.s))",
            "'%d %s'.format([self.n, self.s.substring(1, 3)]).matches('^a')",
            "timestamp(self.n) + duration('1h') > timestamp('2001-02-03T04:05:06Z') || int(self.m.a) % 2 == 1",
            "quantity('1Gi').add(self.n).asInteger() == 1 && ip('::1').family() in self.?l.orValue([6u])",
        ],
    ),
}


def garbled(chance, text, pieces):
    for _ in range(chance.randint(1, 3)):
        start, other = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
        insert = chance.choice([text[:0], chance.choice(pieces), text[other : other + chance.randrange(9)]])
        text = text[:start] + insert + text[start + chance.randrange(3) :]
    return text


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


def warped(chance, value, keys=(), words=()):
    value = meta.clone(value)
    for _ in range(chance.randint(1, 3)):
        target, odd = chance.choice(list(containers(value))), meta.clone(chance.choice([*ODD_VALUES, *words]))
        if isinstance(target, list):
            target[(at := chance.randrange(len(target) + 1)) : at + chance.randrange(2)] = [odd]
        else:
            target[chance.choice([*target, *keys, "a"])] = odd
    return value


def survives(parse, make_input, *refusals):
    chance, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        given = make_input(chance)
        try:
            parse(given)
        except refusals:
            refused += 1
        except Exception as error:
            raise AssertionError(f"{given!r:.1000}") from error
    assert refused < ROUNDS, "no input got past the first check"


@pytest.mark.parametrize(("parse", "samples"), TEXT_PARSERS.values(), ids=TEXT_PARSERS)
def test_text(parse, samples):
    survives(parse, lambda chance: garbled(chance, chance.choice(samples), ODD_TEXT), ValueError, StatusError)


def test_protobuf():
    def part(number, *inner):
        return bytes([number << 3 | 2, sum(map(len, inner))]) + b"".join(inner)

    limits = part(8, part(1, part(1, b"cpu"), part(2, part(1, b"1"))))
    metadata = part(1, part(1, b"a"), part(8, b"\x08\x01"), part(11, part(1, b"k"), part(2, b"v")))
    sample = part(1, part(1, b"v1"), part(2, b"Pod")) + part(2, metadata, part(2, part(2, limits), b"\x20\x1e"))
    pieces = [*(bytes([byte]) for byte in range(256)), b"\xff" * 9 + b"\x01"]

    def read(body):
        decode.decode(POD, protobuf.decode(POD, protobuf.MAGIC + body))

    read(sample)
    survives(read, lambda chance: garbled(chance, sample, pieces), ValueError)


def test_json_patch():
    paths = ["", "/spec", "/spec/containers/0", "/spec/containers/-", "/spec/containers/-9", "/kind/0", "a", "/~", "/٣"]
    paths += ["/spec/containers/²", "/spec/containers/" + "9" * 5000]

    def operations(chance):
        verbs = ["add", "remove", "replace", "move", "copy", "test", "other"]
        choices = {"op": verbs, "path": paths, "from": paths, "value": ODD_VALUES}
        return [{key: chance.choice(each) for key, each in choices.items() if chance.random() < 0.9} for _ in range(2)]

    survives(lambda patch: patches.json_patch(STORED_POD, patch), operations, StatusError)


def test_strategic_merge_patch_leaves_the_stored_object_alone():
    patch = {
        "metadata": {"finalizers": ["a"]},
        "spec": {"containers": [{"name": "app", "ports": [{"containerPort": 1}]}]},
    }
    before, words = meta.clone(STORED_POD), ["delete", "replace", "merge", ["name"], [{"name": "app"}]]
    survives(
        lambda given: strategic.merge(POD, STORED_POD, given),
        lambda chance: warped(chance, patch, DIRECTIVES, words),
        StatusError,
    )
    assert before == STORED_POD


def test_descheduler_policies():
    arguments = {
        "LowNodeUtilization": {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}},
        "PodLifeTime": {
            "maxPodLifeTimeSeconds": 1,
            "states": ["Running"],
            "labelSelector": {"matchLabels": {"a": "b"}},
        },
    }
    current = staging.policy_of(
        *(staging.profile(name, given, {"minPodAge": "1h"}) for name, given in arguments.items())
    )
    params = {"nodeResourceUtilizationThresholds": arguments["LowNodeUtilization"], "thresholdPriority": 1}
    strategies = {"LowNodeUtilization": {"enabled": True, "params": params}}
    older = {"apiVersion": "descheduler/v1alpha1", "kind": "DeschedulerPolicy", "strategies": strategies}
    keys = ["namespaces", "labelSelector", "priorityThreshold", "nodeSelector", "podLifeTime", "PodLifeTime"]
    survives(policy.build, lambda c: warped(c, c.choice([current, older]), keys), DecodingError, PolicyError)
