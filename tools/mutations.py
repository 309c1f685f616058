"""Send mutations of real manifests to the real kube-apiserver and to fakecp, and report where the answers differ.

Each manifest of tools/manifests is stored on both servers. Seeded mutations of it, valid and invalid, are then sent as
dry runs: as a create, as an update, and to its subresources. Some valid updates are kept, so that the object and its
table row wander. Every difference is counted by its cause, and an example is shown for each kind without a known one.
"""

import argparse
import copy
import http.client
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import yaml

from fakecp.schema import builtin
from tools import conformance
from tools.conformance import Json, Play, Server
from tools.mutator import Mutator

MANIFESTS = Path(__file__).with_name("manifests")
TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"
NEVER_STORED = ("admissionregistration", "apiextensions", "flowcontrol", "servicecidrs", "ipaddresses")
"""Storing these would change how the server treats its other clients."""
HUNG_UP = 0
"""In place of a status code. The real server hangs up when its validation panics, which fakecp does not copy."""
ASKS = 200
"""Go walks maps in random order. Our answer is equal only if the real server gives that very one in so many asks."""
PANIC = "the real server hangs up"
EMPTY = "an empty list or map, which fakecp takes for an absent one"
ORDER = "the same causes, in an order that the real server's varying answers did not have"
NOT_SENT = "not sent, because the two stored objects had come to differ"
OTHER = "other"


class _Link(http.client.HTTPSConnection):
    def close(self) -> None:
        """Stay open: a handshake costs more than a trial."""


class Connected(Server):
    """A server that is asked over one connection."""

    def __init__(self, kubeconfig: Path) -> None:
        super().__init__(kubeconfig)
        self._link = _Link(self.url.netloc, timeout=60, context=self.tls)

    def send(self, method: str, path: str, headers: Json, body: bytes | None) -> http.client.HTTPConnection:
        self._link.request(method, path, body, {"User-Agent": "conformance"} | self.auth | headers)
        return self._link

    def close(self) -> None:
        http.client.HTTPSConnection.close(self._link)


class Side:
    """One server, with a namespace of its own for one manifest."""

    def __init__(self, server: Connected) -> None:
        self.server, self.play = server, Play(server, {}, {"managedFields": True})
        self.stored: Json = {}
        self.play.request({"post": "/api/v1/namespaces", "body": {"metadata": {"name": "$ns"}}})

    def ask(self, step: Json) -> Json:
        self.play.seen.clear()
        self.play.allocated.clear()
        self.play.mask(self.stored)  # Learns the address and the ports that this server gave it.
        try:
            answer = self.play.step(step)
        except http.client.RemoteDisconnected:
            self.server.close()
            return {"code": HUNG_UP, "body": {}}
        return answer

    def close(self, path: str) -> None:
        self.play.request({"merge": path, "body": {"metadata": {"finalizers": None}}})
        self.play.request({"delete": f"{path}?gracePeriodSeconds=0&propagationPolicy=Background"})


@dataclass
class Difference:
    trial: str
    lines: list[str]
    cause: str = OTHER
    same_code: bool = True

    @property
    def kind(self) -> str:
        """What stays of the first line once values and positions are taken out."""
        first = next((line for line in self.lines if "message" in line or "warnings" in line), self.lines[0])
        return re.sub(r'\\".*?\\"|\d+|spec\.(jobTemplate\.spec\.)?template\.', "", first)[:160]


class Campaign:
    def __init__(self, manifest: Json, real: Connected, fake: Connected, seed: int) -> None:
        self.manifest, self.sides = manifest, (Side(real), Side(fake))
        version, entries = manifest["apiVersion"], builtin.table("resources")[manifest["apiVersion"]]
        entry = next(entry for entry in entries if entry["kind"] == manifest["kind"] and "/" not in entry["name"])
        scope = "namespaces/$ns/" if entry["namespaced"] else ""
        self.collection = f"/{'apis' if '/' in version else 'api'}/{version}/{scope}{entry['name']}"
        self.path = f"{self.collection}/{manifest['metadata']['name']}"
        own = (other["name"] for other in entries if other["kind"] == entry["kind"] and "update" in other["verbs"])
        self.routes = [name.removeprefix(entry["name"]) for name in own]
        # What is changed outside a namespace, such as a default class, could reach the server's other clients.
        self.wanders = entry["namespaced"] or entry["kind"] == "Node"
        self.current: list[Json] = []
        self.codes = (0, 0)
        self.rng = random.Random(f"{seed} {title(manifest)}")
        self.mutator = Mutator(self.rng, manifest, builtin.struct(entry["type"]))

    def run(self, count: int) -> Iterator[Difference]:
        stored = not any(word in self.collection for word in NEVER_STORED)
        for _ in range(count // 2 if stored else count):
            yield from self._trial("post", self.collection, [self.manifest] * 2)
        if not stored:
            return
        try:
            yield from self._compare("as written", [{"post": self.collection, "body": self.manifest}] * 2)
            if "/status" in self.routes and "status" in self.manifest:
                step = {"merge": f"{self.path}/status", "body": {"status": self.manifest["status"]}}
                yield from self._compare("status as written", [step] * 2)
            yield from self._compare_rows("as written")
            for _ in range(count - count // 2):
                if not self.current:
                    yield Difference("as written", ["the manifest was not stored"])
                    return
                yield from self._trial("put", self.path + self.rng.choice(["", *self.routes]), self.current)
        finally:
            for side in self.sides:
                side.close(self.path)

    def _compare_rows(self, trial: str) -> Iterator[Difference]:
        answers = [side.play.request({"get": self.path}) for side in self.sides]
        self.current = [answer["body"] for answer in answers] if all(one["code"] == 200 for one in answers) else []
        for side, answer in zip(self.sides, answers, strict=True):
            side.stored = answer["body"]
        step = {"get": self.path, "accept": TABLE, "pick": ["rows.*.cells", "rows.*.conditions"]}
        yield from self._compare(f"table after {trial}", [step] * 2)

    def _trial(self, verb: str, path: str, originals: list[Json]) -> Iterator[Difference]:
        parts = tuple(name for name in self.manifest if name not in ("apiVersion", "kind"))
        if "/status" in self.routes:
            parts = ("metadata", "status") if path.endswith("/status") else tuple(set(parts) - {"status"})
        bodies, changes, state = [], [], self.rng.getstate()
        for original in originals:
            # Both servers' copies take the same changes, and keep their own UIDs and versions.
            self.rng.setstate(state)
            bodies.append(body := copy.deepcopy(original))
            changes.append([self.mutator.mutate(body, parts) for _ in range(self.rng.choice((1, 1, 2, 3, 6)))])
        if changes[0] != changes[1]:
            yield Difference(f"{verb} {path}", ["the mutations differ", *map("; ".join, changes)], NOT_SENT)
            return
        trial = f"{verb} {path.removeprefix(self.path).removeprefix(self.collection)} {'; '.join(changes[0])}"
        steps = [{verb: f"{path}?dryRun=All", "body": body} for body in bodies]
        differences = list(self._compare(trial, steps))
        if differences and sum(map(self.mutator.drop_empty, bodies)) and not list(self._compare(trial, steps)):
            differences[0].cause = EMPTY
        yield from differences
        if self.wanders and not differences and self.codes == (200, 200) and self.rng.random() < 0.3:
            for side, body in zip(self.sides, bodies, strict=True):
                side.play.request({verb: path, "body": body})
            yield from self._compare_rows(trial)

    def _compare(self, trial: str, steps: list[Json]) -> Iterator[Difference]:
        wanted, got = (side.ask(step) for side, step in zip(self.sides, steps, strict=True))
        self.codes = (wanted["code"], got["code"])
        if wanted == got:
            return
        cause, varies = PANIC if wanted["code"] == HUNG_UP else OTHER, False
        # Only a dry run can be asked again.
        for _ in range(ASKS if cause == OTHER and "dryRun" in json.dumps(steps[0]) else 0):
            if (again := self.sides[0].ask(steps[0])) == got:
                return
            varies |= again != wanted
        if varies and wanted["code"] == got["code"] == 422 and sorted(_causes(wanted)) == sorted(_causes(got)):
            cause = ORDER
        yield Difference(trial, _shown(wanted, got), cause, wanted["code"] == got["code"])


def _causes(answer: Json) -> list[str]:
    causes = conformance.select(answer, ["body", "details", "causes"]) or ()
    return [f"{one.get('field')}: {one['message']}" for one in causes]


def _shown(wanted: Json, got: Json) -> list[str]:
    if wanted["code"] != got["code"]:
        said = [_causes(answer) or answer["body"].get("message", "") for answer in (wanted, got)]
        return [f"want code {wanted['code']}, got code {got['code']}, message {json.dumps(said)}"]
    if wanted["code"] != 422 or _causes(wanted) == _causes(got):
        return conformance.difference(wanted, got)
    real, fake = _causes(wanted), _causes(got)
    missing, extra = [one for one in real if one not in fake], [one for one in fake if one not in real]
    same = sum(takewhile(bool, map(str.__eq__, missing[0], extra[0]))) if missing and extra else 0
    if same > 200:
        missing[0], extra[0] = (f"{one[:40]}...{one[same - 60 :]}" for one in (missing[0], extra[0]))
    lines = [f"want message {json.dumps(one)}" for one in missing] + [
        f"got  message {json.dumps(one)}" for one in extra
    ]
    order = [[cause.partition(":")[0] for cause in causes] for causes in (real, fake)]
    return lines or ["the causes come in another order or number", f"want {order[0]}", f"got  {order[1]}"]


def title(manifest: Json) -> str:
    return f"{manifest['apiVersion']}/{manifest['kind']}/{manifest['metadata']['name']}"


def manifests() -> list[Json]:
    return [one for file in sorted(MANIFESTS.glob("*.yaml")) for one in yaml.safe_load_all(file.read_bytes())]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--real", required=True, type=Path, metavar="KUBECONFIG")
    parser.add_argument("--fake", required=True, type=Path, metavar="KUBECONFIG")
    parser.add_argument("--seed", default=0, type=int)
    parser.add_argument("-n", default=200, type=int, metavar="COUNT", help="mutations of each manifest (default 200)")
    parser.add_argument("-k", default="", metavar="REGEX", help="only where GROUP/VERSION/KIND/NAME matches")
    args = parser.parse_args()
    real, fake = Connected(args.real), Connected(args.fake)
    chosen = [manifest for manifest in manifests() if re.search(args.k, title(manifest))]
    kinds, counts, other_code = set(), Counter[str](), Counter[str]()
    for manifest in chosen:
        for difference in Campaign(manifest, real, fake, args.seed).run(args.n):
            counts[difference.cause] += 1
            other_code[difference.cause] += not difference.same_code
            if difference.cause == OTHER and (kind := (manifest["kind"], difference.kind)) not in kinds:
                kinds.add(kind)
                lines = [f"{title(manifest)}: {difference.trial[:500]}", *difference.lines[:6]]
                print("\n    ".join(line[:600] for line in lines), flush=True)
    print(f"{counts.total()} differences in {len(chosen) * args.n} mutations of {len(chosen)} manifests")
    for cause, count in counts.most_common():
        print(f"{count:6} {cause} ({other_code[cause]} with another status code)")
    return 1 if counts or not chosen else 0


if __name__ == "__main__":
    sys.exit(main())
