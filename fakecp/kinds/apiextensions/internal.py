"""Parts of a CRD as upstream shows them in a field error: its internal Go structs, with every field present."""

from typing import Any

from fakecp.api.meta import Object
from fakecp.gocompat import go_values

# A field's zero value follows its name: `$` is text, `?` false, `#` zero, and nothing is null.
_SCHEMA = """id$ $schema$ $ref description$ type$ nullable? format$ title$ default maximum exclusiveMaximum? minimum
    exclusiveMinimum? maxLength minLength pattern$ maxItems minItems uniqueItems? multipleOf enum maxProperties
    minProperties required items allOf oneOf anyOf not properties additionalProperties patternProperties dependencies
    additionalItems definitions externalDocs example x-kubernetes-preserve-unknown-fields
    x-kubernetes-embedded-resource? x-kubernetes-int-or-string? x-kubernetes-list-map-keys x-kubernetes-list-type
    x-kubernetes-map-type x-kubernetes-validations"""
_VERSION = """name$ served? storage? deprecated? deprecationWarning schema subresources additionalPrinterColumns
    selectableFields"""
_ZEROS = {"$": "", "?": False, "#": 0}
_GO_NAMES = {"id": "ID", "jsonPath": "JSONPath", "url": "URL"}


def go_name(name: str) -> str:
    words = name.lstrip("$").replace("x-kubernetes", "x").split("-")
    return _GO_NAMES.get(name) or "".join(word[0].upper() + word[1:] for word in words)


def _struct(fields: str, value: Object, **inner: Any) -> Object:
    shown = {}
    for entry in fields.split():
        name = entry.rstrip("$?#")
        convert = inner.get(go_name(name), go_values.sorted_keys)
        shown[go_name(name)] = convert(value[name]) if name in value else _ZEROS.get(entry[-1])
    return shown


def rule(value: Object) -> Object:
    return _struct("rule$ message$ messageExpression$ reason fieldPath$ optionalOldSelf", value)


def _schemas(values: list[Object]) -> list[Object]:
    return [schema(value) for value in values]


def items(value: Any) -> Object:
    several = isinstance(value, list)
    return {"Schema": None if several else schema(value), "JSONSchemas": _schemas(value) if several else None}


def schema(value: Object) -> Object:
    return _struct(
        _SCHEMA,
        value,
        **dict.fromkeys(("AllOf", "OneOf", "AnyOf"), _schemas),
        Not=schema,
        Items=items,
        Properties=lambda found: {name: schema(found[name]) for name in sorted(found)},
        AdditionalProperties=lambda x: {"Allows": x is not False, "Schema": schema(x) if isinstance(x, dict) else None},
        ExternalDocs=lambda found: _struct("description$ url$", found),
        XValidations=lambda found: [rule(each) for each in found],
    )


def version(value: Object) -> Object:
    def scale(found: Object) -> Object:
        return _struct("specReplicasPath$ statusReplicasPath$ labelSelectorPath", found)

    column = "name$ type$ format$ description$ priority# jsonPath$"
    return _struct(
        _VERSION,
        value,
        Schema=lambda found: _struct("openAPIV3Schema", found, OpenAPIV3Schema=schema),
        Subresources=lambda found: _struct("status scale", found, Scale=scale),
        AdditionalPrinterColumns=lambda found: [_struct(column, each) for each in found],
        SelectableFields=lambda found: [_struct("jsonPath$", each) for each in found],
    )
