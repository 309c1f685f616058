from typing import Literal

from fakecp.files.models import Model
from fakecp.openshift import BINDING_RESTRICTIONS
from fakecp.openshift.models.common import nullable
from fakecp.openshift.models.definition import Definition


class Requirement(Model):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: list[str] | None = None


class Selector(Model):
    match_labels: dict[str, str] | None = None
    match_expressions: list[Requirement] | None = None


class Groups(Model):
    groups: list[str] | None = nullable()
    labels: list[Selector] | None = nullable()


class Users(Groups):
    users: list[str] | None = nullable()


class Account(Model):
    name: str | None = None
    namespace: str | None = None


class Accounts(Model):
    namespaces: list[str] | None = None
    serviceaccounts: list[Account] | None = None


class Spec(Model):
    userrestriction: Users | None = nullable()
    grouprestriction: Groups | None = nullable()
    serviceaccountrestriction: Accounts | None = nullable()


class RoleBindingRestriction(Model):
    spec: Spec | None = None


DEFINITIONS = [Definition(BINDING_RESTRICTIONS, {"v1": RoleBindingRestriction})]
