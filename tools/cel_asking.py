"""Ask a Kubernetes server what it makes of CEL expressions, through the rules of a CRD."""

import re
from collections.abc import Sequence

from tools.conformance import Json, Play, Server

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
BATCH = 100


def verdicts(server: Server, expressions: Sequence[str]) -> list[str]:
    """For each one: why it is refused, why it fails, or its value as `format` prints it."""
    batches = (expressions[start : start + BATCH] for start in range(0, len(expressions), BATCH))
    return [verdict for batch in batches for verdict in _verdicts(Play(server, {}, {}), dict(enumerate(batch)))]


def _verdicts(play: Play, expressions: dict[int, str]) -> list[str]:
    trial = play.request({"post": f"{DEFINITIONS}?dryRun=All", "body": _definition(expressions)})
    found = {index: f"refused: {text}" for index, text in _causes(trial, ".rule").items()}
    found = {index: f"cannot be shown: {text}" for index, text in _causes(trial, ".messageExpression").items()} | found
    left = {index: text for index, text in expressions.items() if index not in found}
    made = play.request({"post": DEFINITIONS, "body": _definition(left)})
    assert made["code"] == 201, str(made)[:2000]
    try:
        probe = {"apiVersion": "$ns.example.com/v1", "kind": "Probe", "metadata": {"name": "a"}}
        probe |= {f"e{index}": True for index in left}
        place = "/apis/$ns.example.com/v1/probes"
        play.step({"get": place, "until": 200})
        found |= _causes(play.request({"post": f"{place}?dryRun=All", "body": probe}), "")
    finally:
        play.request({"delete": f"{DEFINITIONS}/probes.$ns.example.com"})
    return [found[index] for index in expressions]


def _definition(expressions: dict[int, str]) -> Json:
    """Each rule fails once its expression has a value, and its message shows that value."""

    def rule(text: str) -> Json:
        return {
            "message": "cannot be shown",
            "rule": f"[\n{text}\n].size() == 0",
            "messageExpression": f"'is %s'.format([[dyn(\n{text}\n)]])",
        }

    members = {
        f"e{i}": {"type": "boolean", "x-kubernetes-validations": [rule(text)]} for i, text in expressions.items()
    }
    schema = {"openAPIV3Schema": {"type": "object", "properties": members}}
    spec = {"group": "$ns.example.com", "scope": "Cluster", "names": {"plural": "probes", "kind": "Probe"}}
    spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    return {"metadata": {"name": "probes.$ns.example.com"}, "spec": spec}


def _causes(answer: Json, ending: str) -> dict[int, str]:
    """Without the rule that a message repeats."""
    return {
        int(place[1]): re.sub(
            r"^Invalid value: (\{.*?\}: (?=compil|message|estim|program|cel )|)", "", cause["message"], flags=re.S
        )
        for cause in answer["body"].get("details", {}).get("causes", ())
        if (place := re.search(r"\be(\d+)\b", cause["field"])) and cause["field"].endswith(ending)
    }
