"""An audit policy: how much is written of which requests."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import pydantic

from fakecp.api.errors import UsageError
from fakecp.api.users import Access
from fakecp.files import manifests, models, yaml_text

Level = Literal["None", "Metadata", "Request", "RequestResponse"]
Stage = Literal["RequestReceived", "ResponseStarted", "ResponseComplete", "Panic"]


class Treatment(NamedTuple):
    level: Level = "Metadata"
    omitted_stages: tuple[Stage, ...] = ()
    omits_managed_fields: bool = False


class _Strict(models.Model, extra="forbid"):
    pass


class _Resources(_Strict):
    group: Annotated[str, pydantic.Field(pattern="^[-a-z0-9.]*$")] = ""
    resources: list[str] = []
    resource_names: list[str] = []

    @pydantic.model_validator(mode="after")
    def _names_need_resources(self) -> "_Resources":
        if self.resource_names and not self.resources:
            raise ValueError("using resourceNames requires at least one resource")
        return self

    def covers(self, access: Access) -> bool:
        resource, subresource = access.resource, access.subresource
        spellings = {
            "*",
            f"{resource}/*",
            *((f"{resource}/{subresource}", f"*/{subresource}") if subresource else (resource,)),
        }
        is_named = not self.resource_names or access.name in self.resource_names
        return self.group == access.group and is_named and (not self.resources or bool(spellings & {*self.resources}))


class _Rule(_Strict):
    level: Level
    users: list[str] = []
    user_groups: list[str] = []
    verbs: list[str] = []
    resources: list[_Resources] = []
    namespaces: list[str] = []
    urls: list[Annotated[str, pydantic.Field(pattern=r"^(\*|/[^*]*\*?)$")]] = pydantic.Field(
        [], alias="nonResourceURLs"
    )
    omit_stages: list[Stage] = []
    omit_managed_fields: bool | None = None

    @pydantic.model_validator(mode="after")
    def _has_one_kind_of_target(self) -> "_Rule":
        if self.urls and (self.resources or self.namespaces):
            raise ValueError("rules cannot apply to both regular resources and non-resource URLs")
        return self

    def covers(self, access: Access) -> bool:
        demands = (
            (self.users, [access.user.name]),
            (self.user_groups, access.user.groups),
            (self.verbs, [access.verb]),
            (self.namespaces, [access.namespace]),
        )
        if any(wanted and set(wanted).isdisjoint(actual) for wanted, actual in demands):
            return False
        if self.namespaces or self.resources:
            return not access.path and (not self.resources or any(each.covers(access) for each in self.resources))
        return not self.urls or any(_is_at(access.path, url) for url in self.urls)


def _is_at(path: str, url: str) -> bool:
    return bool(path) and (path.startswith(url[:-1]) if url.endswith("*") else path == url)


class Policy(_Strict):
    api_version: Literal["audit.k8s.io/v1"]
    kind: Literal["Policy"]
    metadata: dict[str, Any] | None = None
    rules: Annotated[list[_Rule], pydantic.Field(min_length=1)]
    omit_stages: list[Stage] = []
    omit_managed_fields: bool = False

    def treatment(self, access: Access) -> Treatment:
        """The first rule that covers the request decides."""
        rule = next((rule for rule in self.rules if rule.covers(access)), None)
        if rule is None:
            return Treatment("None")
        omits = self.omit_managed_fields if rule.omit_managed_fields is None else rule.omit_managed_fields
        return Treatment(rule.level, (*self.omit_stages, *rule.omit_stages), omits)


def read(path: Path | None) -> Policy:
    """Without a file, the metadata of every request is written."""
    if path is None:
        return models.parse(
            Policy, {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata"}]}
        )
    text = manifests.read_file(path)
    try:
        return models.parse(Policy, yaml_text.only_document(text) or {})
    except (UsageError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None
