"""README.md beside this file says how the verdicts were recorded."""

import copy
import hashlib
import json
import lzma
from pathlib import Path
from types import SimpleNamespace

import pytest

from e2e.openshift.upstream import cases
from fakecp.admission.openshift.management_cpus_override import ManagementCPUsOverride
from fakecp.admission.openshift.scc.plugin import SecurityContextConstraint
from fakecp.api.errors import StatusError
from fakecp.api.resources import INFRASTRUCTURES, NAMESPACES, NODES, PODS, SCCS
from fakecp.api.users import User
from fakecp.sdk.admission import AdmissionRequest, Operation


def context_of(case):
    stored = {SCCS: case.get("sccs"), NODES: case.get("nodes")}
    single = {NAMESPACES: case["namespace"], INFRASTRUCTURES: case.get("infrastructure")}

    def allows(access):
        return any(access.name in case["use"].get(subject, ()) for subject in (access.user.name, *access.user.groups))

    client = SimpleNamespace(list=stored.get, find=lambda resource, key: single[resource])
    return SimpleNamespace(client=client, authorizer=SimpleNamespace(allows=allows), openshift_rules="current")


def verdicts(plugin_class, case):
    """On the pod's creation and, if that passes and the case has one, on its update."""
    plugin, user = plugin_class(context_of(case)), User(case["user"], tuple(case["groups"]))

    def verdict(pod, old, subresource):
        operation = Operation.UPDATE if old else Operation.CREATE
        request = AdmissionRequest(operation, PODS, subresource, "shop", "p", user, pod, old)
        try:
            plugin.mutate(request)
            plugin.validate(request)
        except StatusError as error:
            return {"code": error.code, "message": str(error), "warnings": list(dict.fromkeys(request.warnings))}
        return {"pod": request.object, "warnings": request.warnings}

    found = [verdict(case["pod"], {}, "")]
    if (old := found[0].get("pod")) and (change := case.get("then")):
        new = copy.deepcopy(old)
        for name in change.keys() & {"labels", "annotations"}:
            new["metadata"][name] = new["metadata"].get(name, {}) | change[name]
        if "ephemeral" in change:
            new["spec"]["ephemeralContainers"] = change["ephemeral"]
        found.append(verdict(new, old, change.get("subresource", "")))
    return found


@pytest.mark.parametrize(
    ("plugin", "make"),
    [(SecurityContextConstraint, cases.constrained_pod), (ManagementCPUsOverride, cases.partitioned_pod)],
)
def test_the_plugin_says_what_upstream_said(plugin, make):
    recorded = lzma.decompress(Path(__file__).with_name(f"{make.__name__}.jsonl.xz").read_bytes()).splitlines()
    assert len(recorded) == cases.COUNT
    for seed, line in enumerate(recorded):
        case, (digest, expected) = make(seed), json.loads(line)
        asked = hashlib.sha256(json.dumps(case, sort_keys=True).encode()).hexdigest()[:4]
        assert asked == digest, f"case {seed} is no longer the one that upstream was asked"
        assert verdicts(plugin, case) == expected, f"case {seed}"
