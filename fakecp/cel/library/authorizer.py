"""`authorizer.group('').resource('pods').check('create').allowed()`, for admission."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Any

from fakecp.api import names, users
from fakecp.api.users import Access
from fakecp.cel.library.overloads import Library
from fakecp.cel.values import EvalError, Opaque

LIBRARY = Library()
CHECK_COST = 350_000
"""Allows an expression two checks."""

_method = LIBRARY.method
_PREFIX = "kubernetes.authorization."


@dataclass(frozen=True)
class _Question(Opaque):
    judge: users.Authorizer
    access: Access


class Authorizer(_Question):
    type_name = f"{_PREFIX}Authorizer"


class PathCheck(_Question):
    type_name = f"{_PREFIX}PathCheck"


class GroupCheck(_Question):
    type_name = f"{_PREFIX}GroupCheck"


class ResourceCheck(_Question):
    type_name = f"{_PREFIX}ResourceCheck"


@dataclass(frozen=True)
class Decision(Opaque):
    type_name = f"{_PREFIX}Decision"
    allowed: bool


def _narrowed(kind: type[_Question], part: str, question: _Question, value: Any) -> _Question:
    if part in ("path", "resource") and not value.strip():
        raise EvalError(f"{part} must not be empty")
    return kind(question.judge, dataclasses.replace(question.access, **{part: value}))


def _as_account(question: _Question, namespace: str, name: str) -> _Question:
    if names.dns_subdomain(name) or names.dns_label(namespace):
        raise EvalError(f"Invalid service account {'name' if names.dns_subdomain(name) else 'namespace'}")
    return _narrowed(Authorizer, "user", question, users.service_account(namespace, name))


def _check(question: _Question, verb: str) -> Decision:
    return Decision(question.judge.allows(dataclasses.replace(question.access, verb=verb)))


_method("serviceAccount", "Authorizer, string, string -> Authorizer", _as_account)
for _from, _part, _to in (
    (Authorizer, "path", PathCheck),
    (Authorizer, "group", GroupCheck),
    (GroupCheck, "resource", ResourceCheck),
    *((ResourceCheck, _part, ResourceCheck) for _part in ("subresource", "namespace", "name")),
):
    _method(_part, f"{_from.__name__}, string -> {_to.__name__}", functools.partial(_narrowed, _to, _part))
for _name in ("fieldSelector", "labelSelector"):
    # RBAC, the only authorizer, takes no notice of selectors.
    _method(_name, "ResourceCheck, string -> ResourceCheck", lambda question, selector: question)
for _name in ("PathCheck", "ResourceCheck"):
    _method("check", f"{_name}, string -> Decision", _check, lambda *_: CHECK_COST)
_method("allowed", "Decision -> bool", lambda decision: decision.allowed)
_method("errored", "Decision -> bool", lambda decision: False)
for _name in ("reason", "error"):
    _method(_name, "Decision -> string", lambda decision: "")
