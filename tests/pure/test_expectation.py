"""What exploring forgives between runs, and what it does not."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fakecp.api.meta import ObjectKey
from fakecp.control.exploring import pictures
from fakecp.control.exploring.perturbations import Place
from fakecp.control.exploring.reference import END, Reference, Trace


def trace(seed, spoil=lambda objects: None, workers=3):
    """Two steps of an operator that generates names and a password. The second can be spoilt."""
    rng = random.Random(seed)

    def token():
        return f"{rng.getrandbits(64):016x}"

    password, names = token(), [f"w-{token()}" for _ in range(workers)]

    def state(change):
        conditions = rng.sample(
            [{"type": kind, "since": f"2026-01-01T00:00:{rng.randrange(10, 60)}Z"} for kind in "AB"], 2
        )
        generation = rng.randrange(1, 9)
        status = {
            "workers": sorted(names),
            "conditions": conditions,
            "observedGeneration": generation,
            "ages": {token(): 1},
        }
        objects = {
            "owner": {"kind": "Widget", "metadata": {"generation": generation}, "status": status},
            "secret": {"kind": "Secret", "metadata": {}, "data": {"password": password}},
            "copy": {"kind": "ConfigMap", "metadata": {}, "data": {"password": password, "size": "1"}},
        } | {name: {"kind": "Pod", "metadata": {}, "spec": {"index": index}} for index, name in enumerate(names)}
        change(objects)
        for name, obj in objects.items():
            obj["metadata"] |= {"name": name, "resourceVersion": token()}
        return {(obj["kind"], ObjectKey("", name)): obj for name, obj in objects.items()}

    states = [state(lambda objects: None), state(spoil)]
    written = {pictures.family(key[0], obj) for each in states for key, obj in each.items()}
    return Trace([Place("patch", "widgets", 1)], states, written=written)


def differences(run, seed=0, ignored=(), workers=3):
    reference = Reference(ignored)
    reference.traces += [trace(f"{seed}/{each}", workers=workers) for each in range(3)]
    assert reference.disagreements() == []
    last = run.states.pop()
    found = reference.differences(END, run, last)
    return {(each["object"].split()[0], each["change"], *(field["path"] for field in each["fields"])) for each in found}


@given(st.integers(), st.integers(0, 4))
def test_random_names_passwords_times_and_orders_raise_no_alarm(seed, workers):
    assert differences(trace(seed, workers=workers), seed, workers=workers) == set()


def new_password(*holders):
    return lambda objects: [objects[each]["data"].update(password="0123456789") for each in holders]


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda o: o["copy"]["data"].update(size="2"), {("ConfigMap", "changed", "data.size")}),
        (lambda o: o["copy"]["data"].update(more="2"), {("ConfigMap", "changed", "data.more")}),
        (lambda o: o["secret"]["data"].clear(), {("Secret", "changed", "data.password")}),
        (lambda o: o.pop("secret"), {("Secret", "missing")}),
        (lambda o: o.update(twin={"kind": "Pod", "metadata": {}, "spec": {"index": 0}}), {("Pod", "extra")}),
        (new_password("secret"), {("Secret", "changed", "data.password")}),
        (new_password("secret", "copy"), {(kind, "changed", "data.password") for kind in ("Secret", "ConfigMap")}),
        (
            lambda o: o["owner"]["status"].update(observedGeneration=0),
            {("Widget", "changed", "status.observedGeneration")},
        ),
        (
            lambda o: o["owner"]["status"]["workers"].__setitem__(0, "w-gone"),
            {("Widget", "changed", "status.workers[0]")},
        ),
    ],
)
def test_what_held_in_every_undisturbed_run_has_to_hold(spoil, expected):
    assert differences(trace("perturbed", spoil)) == expected


@pytest.mark.parametrize(
    ("ignored", "count"), [("configmap", 0), ("*:data", 0), ("ConfigMap:data.si", 1), ("Config", 1)]
)
def test_ignoring_covers_whole_kinds_and_paths(ignored, count):
    run = trace("perturbed", lambda objects: objects["copy"]["data"].update(size="2"))
    assert len(differences(run, ignored=[ignored])) == count
