"""Write fakecp/schema/tables from the real kube-apiserver of each release: `python -m tools.generate_tables`.

The tables hold facts (names, types, merge keys, field numbers, bootstrap objects) and none of upstream's prose.
docs/architecture.md describes their format.
"""

import json
import re
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fakecp.schema import differences, releases
from tools import go_types, reference
from tools.go_types import GoType

Json = dict[str, Any]

TABLES = releases.TABLES
AS_TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"
# Structs with a JSON form of their own.
OPAQUE = {
    "Quantity",
    "Time",
    "MicroTime",
    "IntOrString",
    "RawExtension",
    "FieldsV1",
    "JSON",
    "JSONSchemaPropsOrArray",
    "JSONSchemaPropsOrBool",
    "JSONSchemaPropsOrStringArray",
}
EXTENSIONS = {
    "x-kubernetes-list-type": "listType",
    "x-kubernetes-list-map-keys": "listMapKeys",
    "x-kubernetes-map-type": "mapType",
    "x-kubernetes-patch-merge-key": "mergeKey",
    "x-kubernetes-patch-strategy": "patchStrategy",
    "enum": "enum",
    "default": "default",
}
BOOTSTRAP_PATHS = [
    "/api/v1/namespaces",
    "/api/v1/services",
    "/apis/scheduling.k8s.io/v1/priorityclasses",
    "/apis/rbac.authorization.k8s.io/v1/clusterroles",
    "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
    "/apis/rbac.authorization.k8s.io/v1/roles",
    "/apis/rbac.authorization.k8s.io/v1/rolebindings",
    "/apis/networking.k8s.io/v1/servicecidrs",
    "/apis/networking.k8s.io/v1/ipaddresses",
    "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas",
    "/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations",
    "/apis/apiregistration.k8s.io/v1/apiservices",
]


def openapi_name(struct: GoType) -> str:
    host, *path = struct.package.split("/")
    return ".".join([*reversed(host.split(".")), *path, struct.name])


def type_expression(go_type: GoType, package: str) -> str:
    if go_type.kind == go_types.POINTER:
        return type_expression(go_type.element, package)
    if go_type.kind in (go_types.SLICE, go_types.MAP):
        element = type_expression(go_type.element, package)
        return "bytes" if element == "byte" else ("[]" if go_type.kind == go_types.SLICE else "{}") + element
    if go_type.kind == go_types.STRUCT:
        return go_type.name if go_type.name in OPAQUE else openapi_name(go_type).removeprefix(package + ".")
    return go_types.SCALARS[go_type.kind]


def struct_fields(struct: GoType, package: str, numbers: list[int]) -> Iterator[tuple[str, Json]]:
    """Inlined structs are flattened as JSON does; `proto` keeps the way down to each field."""
    for go_type, tags in struct.fields():
        name, *options = tags["json"].split(",")
        path = [*numbers, int(tags["protobuf"].split(",")[1])] if "protobuf" in tags else None
        if not name:
            for inner_name, facts in struct_fields(go_type, package, path or []):
                yield inner_name, facts if path else {"type": facts["type"]}
            continue
        facts = {"type": type_expression(go_type, package)}
        if go_type.kind == go_types.POINTER:
            facts["pointer"] = True
        if "omitzero" not in options and ("omitempty" not in options or go_type.kind == go_types.STRUCT):
            facts["always"] = True
        yield name, facts | ({"proto": path} if path else {})


def describe(struct: GoType, schema: Json) -> Json:
    fields = dict(struct_fields(struct, openapi_name(struct).rpartition(".")[0], []))
    for name, facts in fields.items():
        published = schema["properties"].get(name, {})
        facts |= {ours: published[theirs] for theirs, ours in EXTENSIONS.items() if theirs in published}
    facts = {
        "required": schema.get("required"),
        "mapType": schema.get("x-kubernetes-map-type"),
        "kinds": schema.get("x-kubernetes-group-version-kind"),
    }
    return {key: value for key, value in facts.items() if value} | {"fields": fields}


def group_version_paths(real: reference.Reference) -> dict[str, str]:
    versions = [version["groupVersion"] for group in real.get("/apis")["groups"] for version in group["versions"]]
    return {"v1": "/api/v1"} | {version: f"/apis/{version}" for version in versions}


def type_tables(real: reference.Reference) -> dict[str, Json]:
    binary = go_types.Binary(Path(real.binary("kube-apiserver")))
    structs = {openapi_name(struct): struct for struct in binary.structs()}
    packages: dict[str, Json] = defaultdict(dict)
    for path in group_version_paths(real).values():
        for name, schema in real.get(f"/openapi/v3{path}")["components"]["schemas"].items():
            package, _, short_name = name.rpartition(".")
            if "properties" in schema and short_name != "WatchEvent":
                packages[package][short_name] = describe(structs[name], schema)
    return packages


def resource_table(real: reference.Reference, packages: dict[str, Json]) -> Json:
    type_names = {
        (kind["group"], kind["version"], kind["kind"]): f"{package}.{name}"
        for package, types in packages.items()
        for name, facts in types.items()
        for kind in facts.get("kinds", [])
    }
    table = {}
    for group_version, path in group_version_paths(real).items():
        group, _, version = group_version.rpartition("/")
        table[group_version] = real.get(path)["resources"]
        for entry in table[group_version]:
            kind = (entry.get("group", group), entry.get("version", version), entry["kind"])
            if kind in type_names:
                entry["type"] = type_names[kind]
            if "list" in entry["verbs"]:
                columns = real.get(f"{path}/{entry['name']}", AS_TABLE)["columnDefinitions"]
                entry["columns"] = [[c["name"], c["type"], c["format"], c["priority"]] for c in columns]
    return table


def bootstrap_objects(real: reference.Reference) -> Json:
    table = {}
    for path in BOOTSTRAP_PATHS:
        listing = real.get(path)
        header = {"kind": listing["kind"].removesuffix("List"), "apiVersion": listing["apiVersion"]}
        for item in listing["items"]:
            kept = ("name", "namespace", "labels", "annotations", "generation", "managedFields")
            item["metadata"] = {key: value for key, value in item["metadata"].items() if key in kept}
            for entry in item["metadata"].get("managedFields", []):
                entry["time"] = None
            if header["kind"] == "Service":
                item["spec"]["ports"][0]["targetPort"] = 0  # The reference's is another in each run.
            for condition in item.get("status", {}).get("conditions", []):
                condition["lastTransitionTime"] = None
        table[header["kind"]] = [header | item for item in listing["items"]]
    return table


def gate_table(real: reference.Reference) -> Json:
    series = r'^kubernetes_feature_enabled{name="(\w+)",stage="(\w*)"} (\d)'
    found = re.findall(series, real.read("/metrics", "*/*").decode(), re.M)
    return {name: {"default": value == "1", "stage": stage} for name, stage, value in found}


def health_table(real: reference.Reference) -> Json:
    listings = {probe: real.read(f"/{probe}?verbose").decode() for probe in ("healthz", "livez", "readyz")}
    return {probe: re.findall(r"^\[\+\](\S+) ok", text, re.M) for probe, text in listings.items()}


def tables_of(release: releases.Release) -> dict[str, Json]:
    with tempfile.TemporaryDirectory() as home, reference.running(Path(home), release=release) as real:
        packages = type_tables(real)
        tables = {package: dict(sorted(types.items())) for package, types in packages.items()}
        tables |= {"resources": resource_table(real, packages), "version": real.get("/version")}
        if tables["version"]["gitVersion"] != release.version:
            raise SystemExit(f"this kube-apiserver is {tables['version']['gitVersion']}, not {release.version}")
        time.sleep(3)  # Some bootstrap objects get their status shortly after the server is ready.
        return tables | {"bootstrap": bootstrap_objects(real), "gates": gate_table(real), "health": health_table(real)}


def write(name: str, table: Json) -> None:
    """One entry a line, so that a new Kubernetes version diffs well."""

    def compact(value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))

    def entry(value: Any) -> str:
        return "[\n" + ",\n".join(map(compact, value)) + "]" if isinstance(value, list) else compact(value)

    lines = [f"{compact(key)}:{entry(value)}" for key, value in table.items()]
    (TABLES / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    tables = {release: tables_of(release) for release in releases.RELEASES.values()}
    base = tables.pop(releases.DEFAULT)
    # The metrics API is not kube-apiserver's, so its table is written by hand.
    for stale in set(TABLES.glob("io.k8s.*.json")) - set(TABLES.glob("io.k8s.metrics.*")):
        stale.unlink()
    for folder in filter(Path.is_dir, TABLES.iterdir()):
        shutil.rmtree(folder)
    for name, table in base.items():
        write(name, table)
    for release, own in tables.items():
        (TABLES / release.minor).mkdir()
        for name, table in own.items():
            if difference := differences.between(base.get(name, {}), table):
                write(f"{release.minor}/{name}", difference)


if __name__ == "__main__":
    main()
