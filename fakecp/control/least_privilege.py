"""Compare what a service account has asked for with what it is granted."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES
from fakecp.api.users import Access, Authorizer, User
from fakecp.sdk.protocols import Reader
from fakecp.server.traffic import Need


class Right(NamedTuple):
    """The namespace is empty for the whole cluster."""

    namespace: str
    group: str
    resource: str
    verb: str


def review(namespace: str, name: str, needs: Mapping[Need, bool], reader: Reader, authorizer: Authorizer) -> Object:
    anyone = User("")
    asked = [(_right(need), allowed) for need, allowed in needs.items() if not authorizer.allows(_access(anyone, need))]
    needed = {right for right, _ in asked}
    smallest = {right for right in needed if not right.namespace or right._replace(namespace="") not in needed}
    unused = [
        {"binding": binding, "role": role, "rules": _rules(spare)}
        for binding, role, rights in _grants(namespace, name, reader)
        if (spare := [right for right in rights if not any(_serves(right, each) for each in needed)])
    ]
    return {
        "serviceAccount": f"{namespace}/{name}",
        "roles": [
            _role(name, home, rights) for home, rights in itertools.groupby(sorted(smallest), lambda r: r.namespace)
        ],
        "denied": [right._asdict() for right in sorted({right for right, allowed in asked if not allowed})],
        "unused": unused,
    }


def _access(user: User, need: Need) -> Access:
    return Access(user, need.verb, need.group, need.resource, need.namespace, "", need.subresource)


def _right(need: Need) -> Right:
    # A request on a namespace counts as made within it, but the namespace's name is the test's and not the operator's.
    home = "" if (need.group, need.resource) == ("", "namespaces") else need.namespace
    return Right(home, need.group, "/".join(filter(None, (need.resource, need.subresource))), need.verb)


def _serves(granted: Right, used: Right) -> bool:
    """A wildcard serves nothing here: it always grants more than was used."""
    return granted.namespace in ("", used.namespace) and granted[1:] == used[1:]


def _rules(rights: Iterable[Right]) -> list[Object]:
    verbs: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for right in rights:
        verbs[right.group, right.resource].add(right.verb)
    alike: defaultdict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for (group, resource), found in sorted(verbs.items()):
        alike[group, tuple(sorted(found))].append(resource)
    return [{"apiGroups": [group], "resources": listed, "verbs": list(each)} for (group, each), listed in alike.items()]


def _role(name: str, namespace: str, rights: Iterable[Right]) -> Object:
    return {
        "apiVersion": ROLES.api_version,
        "kind": "Role" if namespace else "ClusterRole",
        "metadata": {"name": name, "namespace": namespace} if namespace else {"name": name},
        "rules": _rules(rights),
    }


def _grants(namespace: str, name: str, reader: Reader) -> Iterator[tuple[str, str, list[Right]]]:
    """Each binding that names the account itself, with its role and that role's rights."""
    for binding in (*reader.list(CLUSTER_ROLE_BINDINGS), *reader.list(ROLE_BINDINGS)):
        home, reference = meta.namespace(binding), binding["roleRef"]
        subjects = {(s["kind"], s.get("namespace", home), s["name"]) for s in binding.get("subjects", ())}
        if ("ServiceAccount", namespace, name) not in subjects:
            continue
        resource = ROLES if reference["kind"] == "Role" else CLUSTER_ROLES
        role = reader.find(resource, ObjectKey(home if resource.namespaced else "", reference["name"])) or {}
        rights = [
            Right(home, *each)
            for rule in role.get("rules") or ()
            for each in itertools.product(rule.get("apiGroups", ()), rule.get("resources", ()), rule["verbs"])
        ]
        yield f"{binding['kind']} {meta.key(binding)}", f"{reference['kind']} {reference['name']}", rights
