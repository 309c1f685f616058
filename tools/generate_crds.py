"""Write fakecp/openshift/crds from the models in fakecp.openshift.models: `python -m tools.generate_crds`."""

import importlib
import json
import pkgutil
from pathlib import Path
from typing import Any

from fakecp.files.models import Model
from fakecp.openshift import models as openshift
from fakecp.openshift.models.definition import Definition

Json = dict[str, Any]

FOLDER = Path(__file__).parent.parent / "fakecp/openshift/crds"


def structural(schema: Json, named: Json) -> Json:
    """A CRD's schema has no references, and says that a field is optional by not requiring it."""
    schema = {key: value for key, value in schema.items() if key not in ("title", "description", "$defs")}
    if schema.get("default", "") is None:
        del schema["default"]
    if "$ref" in schema:
        return structural(named[schema.pop("$ref").rpartition("/")[2]] | schema, named)
    if "anyOf" in schema:
        options = [option for option in schema.pop("anyOf") if option.get("type") != "null"]
        either = {"x-kubernetes-int-or-string": True}
        return structural((options[0] if len(options) == 1 else either) | schema, named)
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if schema.get("additionalProperties") is True:
        schema["x-kubernetes-preserve-unknown-fields"] = schema.pop("additionalProperties")
    for key in schema.keys() & {"items", "additionalProperties"}:
        schema[key] = structural(schema[key], named)
    if properties := schema.pop("properties", None):
        schema["properties"] = {name: structural(inner, named) for name, inner in properties.items()}
    return schema


def version(definition: Definition, name: str, model: type[Model]) -> Json:
    published = model.model_json_schema()
    schema = structural(published, published.get("$defs", {}))
    common = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}
    schema["properties"] = common | schema.get("properties", {})
    entry = {"name": name, "served": True, "storage": name == definition.resource.version}
    subresources = {"subresources": {"status": {}}} if "status" in model.model_fields else {}
    return entry | subresources | definition.each_version | {"schema": {"openAPIV3Schema": schema}}


def crd(definition: Definition) -> Json:
    resource = definition.resource
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": resource.name},
        "spec": {
            "group": resource.group,
            "scope": "Namespaced" if resource.namespaced else "Cluster",
            "names": {"plural": resource.plural, "kind": resource.kind} | definition.names,
            "versions": [version(definition, name, model) for name, model in definition.versions.items()],
        },
    }


def files() -> dict[str, str]:
    modules = [
        importlib.import_module(f"{openshift.__name__}.{m.name}") for m in pkgutil.iter_modules(openshift.__path__)
    ]
    definitions = [definition for module in modules for definition in getattr(module, "DEFINITIONS", ())]
    return {
        f"{each.resource.name}.json": json.dumps(crd(each), indent=1, sort_keys=True) + "\n" for each in definitions
    }


if __name__ == "__main__":
    for file_name, text in files().items():
        (FOLDER / file_name).write_text(text)
