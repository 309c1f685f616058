"""What keeps a ClusterServiceVersion from being installed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fakecp.api import conditions, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CRDS, SERVICE_ACCOUNTS
from fakecp.controllers.openshift.olm import listed, permissions
from fakecp.openshift import olm
from fakecp.sdk.protocols import Client

TARGETS = "olm.targetNamespaces"


class Phase(NamedTuple):
    phase: str
    reason: str
    message: str
    missing: Sequence[Object] = ()
    """The requirements that are not met."""


def of_group(csv: Object, groups: Sequence[Object], targets: list[str]) -> Iterator[Phase]:
    if not groups:
        yield Phase("Failed", "NoOperatorGroup", "csv in namespace with no operatorgroups")
    if len(groups) > 1:
        why = "csv created in namespace with multiple operatorgroups, can't pick one automatically"
        yield Phase("Failed", "TooManyOperatorGroups", why)
    if not targets:
        why = "no targetNamespaces are matched operatorgroups namespace selection"
        yield Phase("Failed", "NoTargetNamespaces", why)
    if unsupported := olm.unsupported_targets(csv, targets):
        yield Phase("Failed", "UnsupportedOperatorGroup", unsupported)


def of_content(client: Client, csv: Object, targets: list[str], version: str) -> Iterator[Phase]:
    if (strategy := csv["spec"]["install"]["strategy"]) != "deployment":
        why = f"install strategy invalid: unrecognized install strategy {strategy}"
        yield Phase("Failed", "InvalidInstallStrategy", why)
    if listed(csv, "apiservicedefinitions", "owned"):
        yield Phase("Failed", "APIServiceInstallFailed", "fakecp does not implement owned apiservicedefinitions")
    if client.find(olm.CSVS, ObjectKey(meta.namespace(csv), csv["spec"].get("replaces", ""))):
        why = f"fakecp does not implement upgrades: delete {csv['spec']['replaces']} first"
        yield Phase("Failed", "OwnerConflict", why)
    yield from _rivals(client, csv, targets)
    if missing := list(_missing(client, csv, version)):
        yield Phase("Pending", "RequirementsNotMet", "one or more requirements couldn't be found", missing)
    yield from (Phase("Failed", "InvalidWebhookDescription", why) for why in _of_webhooks(csv))
    yield from (
        Phase("Failed", "InstallComponentFailed", f"install strategy failed: {why}") for why in _of_conversion(csv)
    )


def _owned(csv: Object) -> set[str]:
    return {each["name"] for each in listed(csv, "customresourcedefinitions", "owned")}


def _rivals(client: Client, csv: Object, targets: list[str]) -> Iterator[Phase]:
    """Of two operators for one kind in one namespace, the one that is installed stays."""
    for other in () if _is_installed(csv) else client.list(olm.CSVS):
        if not _is_installed(other) or _owned(csv).isdisjoint(_owned(other)):
            continue
        ours = {meta.namespace(csv), *targets}
        theirs = {meta.namespace(other), *meta.annotations(other).get(TARGETS, "").split(",")}
        if meta.namespace(other) == meta.namespace(csv):
            yield Phase("Failed", "OwnerConflict", "conflicting CRD owner in namespace")
        elif "" in ours | theirs or ours & theirs:
            why = "intersecting operatorgroups provide the same apis"
            yield Phase("Failed", "InterOperatorGroupOwnerConflict", why)


def _is_installed(csv: Object) -> bool:
    return meta.dig(csv, "status", "phase") in ("Installing", "Succeeded")


def _missing(client: Client, csv: Object, version: str) -> Iterator[Object]:
    def unmet(kind: str, name: str, message: str, status: str = "NotPresent") -> Object:
        return {"kind": kind, "name": name, "status": status, "message": message}

    if _numbers(minimum := csv["spec"].get("minKubeVersion", "")) > _numbers(version):
        why = f"CSV version requirement not met: minKubeVersion ({minimum}) > server version ({version})"
        yield unmet(olm.CSVS.kind, meta.name(csv), why, "PresentNotSatisfied")
    for each in (each for side in ("owned", "required") for each in listed(csv, "customresourcedefinitions", side)):
        crd = client.find(CRDS, ObjectKey("", each["name"]))
        if crd is None or not conditions.is_true(crd, "Established"):
            yield unmet(CRDS.kind, each["name"], "CRD is not present")
        elif not any(one["name"] == each["version"] and one["served"] for one in crd["spec"]["versions"]):
            yield unmet(CRDS.kind, each["name"], "CRD version not served")
    served = {(each.group, each.kind) for each in client.served()}
    for api in (*listed(csv, "nativeAPIs"), *listed(csv, "apiservicedefinitions", "required")):
        if (api.get("group", ""), api["kind"]) not in served:
            yield unmet(api["kind"], f"{api['version']}.{api.get('group', '')}", "Native API does not exist")
    for account in {permissions.account_of(each) for each in listed(csv, "install", "spec", "deployments")}:
        exists = client.find(SERVICE_ACCOUNTS, ObjectKey(meta.namespace(csv), account))
        if not exists and account not in permissions.accounts(csv):
            yield unmet(SERVICE_ACCOUNTS.kind, account, "Service account does not exist")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"[0-9]{1,9}", version)[:3]]


def _of_webhooks(csv: Object) -> Iterator[str]:
    webhooks = listed(csv, "webhookdefinitions")
    if len({(each["type"], each["generateName"]) for each in webhooks}) < len(webhooks):
        yield "CSV contains repeated WebhookDescription name"
    for rule in (rule for each in webhooks for rule in each.get("rules", ())):
        groups, kinds = rule.get("apiGroups", ()), ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
        if "*" in groups:
            yield "webhook rules cannot include all groups"
        if olm.GROUP in groups:
            yield "webhook rules cannot include the OLM group"
        if "admissionregistration.k8s.io" in groups and {"*", *kinds}.intersection(rule.get("resources", ())):
            yield f"webhook rules cannot include {' or '.join(kinds)} resources"
    deployed = [each["name"] for each in listed(csv, "install", "spec", "deployments")]
    for each in (each for each in webhooks if each.get("deploymentName") not in deployed):
        yield f"webhook {each['generateName']} names no deployment of the CSV"


def _of_conversion(csv: Object) -> Iterator[str]:
    for webhook in (each for each in listed(csv, "webhookdefinitions") if each["type"] == "ConversionWebhook"):
        if olm.supported_modes(csv) != ["AllNamespaces"]:
            yield "unable to manage conversion webhook: CSVs with conversion webhooks must support only AllNamespaces"
        if not webhook.get("conversionCRDs"):
            yield "unable to manager conversion webhook: conversion webhook must have at least one CRD specified"
        for name in sorted(set(webhook["conversionCRDs"]) - _owned(csv)):
            yield f"csv {meta.name(csv)} does not own CRD {name}"
