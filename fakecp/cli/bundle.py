import argparse
import sys
import time
from pathlib import Path

from fakecp.api import conditions, meta
from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.cli import connecting
from fakecp.openshift import bundles, olm
from fakecp.openshift.bundles import Bundle
from fakecp.openshift.seeds import installation
from fakecp.testing.cluster import Cluster

MODES = "AllNamespaces, OwnNamespace, SingleNamespace=NAME or MultiNamespace=NAME,NAME"
SUGGESTED_NAMESPACE = "operatorframework.io/suggested-namespace"
POLL_SECONDS = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    summary = "make what OLM makes of a bundle, and wait for its ClusterServiceVersion"
    install = parser.add_subparsers(required=True).add_parser("install", help=summary)
    option = install.add_argument
    option("folder", type=Path, metavar="DIR", help="it holds manifests/ and metadata/")
    option("-n", "--namespace", help="default: the bundle's suggestion, else openshift-operators or the package's name")
    option("--install-mode", metavar="MODE", help=f"{MODES} (default: the first of the first two that is supported)")
    option("--without-dependencies", action="store_true", help="go on though the bundle needs other operators")
    option("--timeout", type=float, default=60, metavar="SECONDS", help="of real time (default: 60)")
    connecting.add_option(install)


def run(arguments: argparse.Namespace) -> int:
    bundle = bundles.read(arguments.folder)
    if bundle.dependencies and not arguments.without_dependencies:
        needs = f"the bundle depends on {', '.join(bundle.dependencies)}, and {bundles.NO_CATALOGS}"
        raise UsageError(f"{needs}. Install what it needs yourself, and add --without-dependencies")
    mode = arguments.install_mode or (
        "AllNamespaces" if "AllNamespaces" in olm.supported_modes(bundle.csv) else "OwnNamespace"
    )
    usual = "openshift-operators" if mode == "AllNamespaces" else bundle.package
    namespace = arguments.namespace or meta.annotations(bundle.csv).get(SUGGESTED_NAMESPACE) or usual
    csv, targets = meta.with_metadata(bundle.csv, namespace=namespace), _targets(mode, namespace)
    if why := olm.unsupported_targets(csv, targets):
        raise UsageError(f"{why}. The bundle supports: {', '.join(olm.supported_modes(csv)) or 'no install mode'}")
    with connecting.connected(arguments) as cluster:
        if not cluster.steerable:
            raise UsageError("bundles are installed only into a cluster of fakecp, by its admin")
        _prepare(cluster, bundle.package, namespace, targets)
        _refuse_upgrade(cluster, bundle.package, csv)
        _apply(cluster, bundle, csv)
        phase, details = _outcome(cluster, csv, time.monotonic() + arguments.timeout)
    print(f"{meta.name(csv)} in {namespace}: {phase}")
    print(*(f"{line}\n" for line in details), sep="", end="", file=sys.stderr)
    return int(phase != "Succeeded")


def _targets(mode: str, namespace: str) -> list[str]:
    name, _, listed = mode.partition("=")
    given = sorted(set(filter(None, listed.split(","))))
    if (name, min(len(given), 2)) in (("SingleNamespace", 1), ("MultiNamespace", 2)):
        return given
    if mode not in ("AllNamespaces", "OwnNamespace"):
        raise UsageError(f"--install-mode {mode!r} is none of {MODES}")
    return olm.ALL_NAMESPACES if mode == "AllNamespaces" else [namespace]


def _prepare(cluster: Cluster, package: str, namespace: str, targets: list[str]) -> None:
    """What an administrator sets up before subscribing: the namespaces and the OperatorGroup."""
    defined = set(map(meta.name, cluster.list("crd")))
    for file in sorted(installation.CRDS.glob(f"*.{olm.GROUP}.json")):
        if file.stem not in defined:
            cluster.apply(file)
    absent = {namespace, *targets} - {"", *map(meta.name, cluster.list("namespaces"))}
    cluster.apply([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in sorted(absent)])
    if not cluster.list(olm.OPERATOR_GROUPS.name, namespace=namespace):
        name = "global-operators" if namespace == "openshift-operators" else package
        group = {"apiVersion": olm.OPERATOR_GROUPS.api_version, "kind": olm.OPERATOR_GROUPS.kind}
        spec = {} if targets == olm.ALL_NAMESPACES else {"targetNamespaces": targets}
        cluster.apply(group | {"metadata": {"name": name}, "spec": spec}, namespace=namespace)
    for group in cluster.list(olm.OPERATOR_GROUPS.name, namespace=namespace):
        if (watched := meta.dig(group, "status", "namespaces")) is None:
            raise UsageError("the controller olm does not run in this cluster: start it with --controllers '*,olm'")
        if watched != targets:
            what = f"{', '.join(watched) or 'all namespaces'}. Choose that install mode, or another namespace"
            raise UsageError(f"the OperatorGroup {meta.key(group)} is for {what}")


def _package_label(package: str, csv: Object) -> str:
    return f"{olm.GROUP}/{f'{package}.{meta.namespace(csv)}'[:63].rstrip('.-_')}"


def _refuse_upgrade(cluster: Cluster, package: str, csv: Object) -> None:
    for other in cluster.list(olm.CSVS.name, namespace=meta.namespace(csv)):
        is_related = _package_label(package, csv) in meta.labels(other) or meta.name(other) == csv["spec"].get(
            "replaces"
        )
        if is_related and meta.name(other) != meta.name(csv):
            raise UsageError(f"fakecp does not implement upgrades: delete the {olm.CSVS.kind} {meta.key(other)} first")


def _apply(cluster: Cluster, bundle: Bundle, csv: Object) -> None:
    """The CSV goes last, so that the operator starts with all the rest in place. Only then can it own that."""

    def placed(obj: Object, **labels: str) -> Object:
        namespace = meta.namespace(csv) if obj["kind"] in bundles.NAMESPACED else None
        labels = meta.labels(obj) | labels | {_package_label(bundle.package, csv): "", "olm.managed": "true"}
        without_status = {name: value for name, value in obj.items() if name != "status"}
        return meta.with_metadata(without_status, namespace=namespace, labels=labels, creationTimestamp=None)

    outside = [obj for obj in bundle.others if obj["kind"] in bundles.CLUSTER_SCOPED - {"CustomResourceDefinition"}]
    inside = [placed(obj) for obj in bundle.others if obj["kind"] in bundles.NAMESPACED]
    cluster.apply([placed(obj) for obj in bundle.others])
    (stored,) = cluster.apply(placed(csv))
    owned = [meta.with_metadata(obj, ownerReferences=[olm.owner_reference(stored)]) for obj in inside]
    cluster.apply([*owned, *(placed(obj, **olm.owner_labels(csv)) for obj in outside)])


def _outcome(cluster: Cluster, csv: Object, deadline: float) -> tuple[str, list[str]]:
    """The phase, and what went wrong. Only an operator that is starting is waited for."""
    namespace = meta.namespace(csv)
    while True:
        cluster.settle()
        status = cluster.get(f"{olm.CSVS.name}/{meta.name(csv)}", namespace=namespace).get("status", {})
        if status.get("phase") == "Succeeded":
            return "Succeeded", []
        made = cluster.list("deployments", namespace=namespace, selector=f"{olm.OWNER}={meta.name(csv)}")
        refusals = list(filter(None, (conditions.named(each, "ReplicaFailure").get("message") for each in made)))
        if status.get("phase") != "Installing" or refusals or time.monotonic() >= deadline:
            unmet = [
                f"{each['kind']} {each['name']}: {each['message']}" for each in status.get("requirementStatus", ())
            ]
            return status.get("phase", "Pending"), [
                f"{status.get('reason')}: {status.get('message')}",
                *unmet,
                *refusals,
            ]
        time.sleep(POLL_SECONDS)
