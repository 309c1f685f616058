"""Read an operator bundle: a folder with `manifests/` and `metadata/`, as operator-sdk writes it."""

from dataclasses import dataclass
from pathlib import Path

from fakecp.api import meta
from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.files import manifests, models, yaml_text
from fakecp.openshift import olm
from fakecp.openshift.models.olm import ClusterServiceVersion

CLUSTER_SCOPED = {
    *("CustomResourceDefinition", "ClusterRole", "ClusterRoleBinding", "PriorityClass", "ConsoleYAMLSample"),
    *("ConsoleQuickStart", "ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin"),
}
NAMESPACED = {
    *(olm.CSVS.kind, "Secret", "ConfigMap", "ServiceAccount", "Service", "Role", "RoleBinding", "PrometheusRule"),
    *("ServiceMonitor", "PodMonitor", "PodDisruptionBudget", "VerticalPodAutoscaler", "NetworkPolicy"),
}
"""With the cluster-scoped ones, these are all the kinds that OLM takes in a bundle."""
NO_CATALOGS = "fakecp does not implement catalogs"


@dataclass(frozen=True)
class Bundle:
    package: str
    csv: Object
    others: list[Object]
    dependencies: list[str]


def read(folder: Path) -> Bundle:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Give an unpacked bundle: images are not pulled")
    source = folder / "manifests" if (folder / "manifests").is_dir() else folder
    if any(_is_of_catalog(file) for file in source.iterdir() if file.suffix in manifests.SUFFIXES):
        raise UsageError(f"{folder} is a catalog, and {NO_CATALOGS}. Give the folder of one bundle")
    objects = manifests.load(source)
    csvs = [obj for obj in objects if obj["kind"] == olm.CSVS.kind]
    if len(csvs) != 1:
        raise UsageError(f"a bundle has one {olm.CSVS.kind}, and {source} has {len(csvs)}")
    for obj in objects:
        if obj["kind"] not in CLUSTER_SCOPED | NAMESPACED:
            raise UsageError(f"{source} has a {obj['kind']}, which OLM does not take in a bundle")
        if not isinstance(meta.dig(obj, "metadata", "name"), str):
            raise UsageError(f"{source} has a {obj['kind']} without a name")
    csv = csvs[0]
    try:
        models.parse(ClusterServiceVersion, csv)
    except UsageError as error:
        raise UsageError(f"{olm.CSVS.kind} {meta.name(csv)}: {error}") from None
    about = meta.dig(_document(folder / "metadata/annotations.yaml"), "annotations")
    package = meta.dig(about, "operators.operatorframework.io.bundle.package.v1") or meta.name(csv).partition(".")[0]
    needed = meta.dig(_document(folder / "metadata/dependencies.yaml"), "dependencies")
    dependencies = [_described(each) for each in (needed if isinstance(needed, list) else ())]
    return Bundle(str(package), csv, manifests.in_order([obj for obj in objects if obj is not csv]), dependencies)


def _is_of_catalog(file: Path) -> bool:
    """A file-based catalog may be a stream of JSON values, which is no YAML."""
    start = manifests.read_file(file)[:4096].replace(b'"', b"").splitlines()
    return file.name.endswith("package.yaml") or any(
        b"schema: olm." in line or b"schema:olm." in line for line in start
    )


def _document(file: Path) -> object:
    try:
        return next(iter(yaml_text.documents(manifests.read_file(file))), None) if file.exists() else None
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from None


def _described(dependency: object) -> str:
    value = meta.dig(dependency, "value")
    return str(meta.dig(value, "packageName") or meta.dig(value, "kind") or meta.dig(dependency, "type"))
