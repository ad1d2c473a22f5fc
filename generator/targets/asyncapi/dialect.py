"""Schemas and descriptions as AsyncAPI's tools read them."""

from typing import Any

from ... import markdown
from ...casing import pascal_case
from ...model.spec import Message, Shape, Spec
from ...model.types import Field, Json, Type
from ...values.lowering import Schema
from ..classes import frame_class
from ..extensions import KEY, SOURCE, AnnotatedSchemas, filled

# AsyncAPI's tools act on these keys wherever they stand, even in an example, and would fetch what
# a `$ref` names. JSON has no way to escape them.
_LIVE_KEYS = frozenset({"$ref", "$id", "__proto__"})
_MODELS = frozenset({"properties", "enum", "const", "anyOf", "oneOf"})


class Draft7Schemas(AnnotatedSchemas):
    """AsyncAPI's own dialect, which extends draft-07."""

    misread_names = _LIVE_KEYS

    def annotated(self, schema: Schema, facts: dict[str, Any]) -> Schema:
        return {**schema, KEY: schema.get(KEY, {}) | facts} if facts else schema

    def of_type(self, type_: Type) -> Schema:
        schema = super().of_type(type_)
        if "prefixItems" not in schema:
            return schema
        older = {"prefixItems": "items", "items": "additionalItems"}
        return {older.get(keyword, keyword): each for keyword, each in schema.items()}

    def of_shape(self, shape: Shape) -> Schema:
        return _titled(_adapted(super().of_shape(shape)), shape.name, self.spec)

    def of_frame(self, message: Message) -> Schema:
        title = frame_class(self.spec, message)
        return _titled(_adapted({**super().of_frame(message), "title": title}), title, self.spec)

    def of_result(self, type_: Type) -> Schema:
        return _adapted(self.of_type(type_))

    def _of_field(self, field: Field) -> Schema:
        return _adapted(super()._of_field(field))


def described(doc: str, last: str = "") -> dict[str, str]:
    """A description that is safe to render. Where that changed the doc, `import` needs both."""
    written = markdown.prose(doc)
    description = "\n\n".join(filter(None, [written, last]))
    return filled(description=description, **{SOURCE: written != doc.strip() and doc.strip()})


def _adapted(schema: Schema) -> Schema:
    """Changes a 2020-12 schema, in place, to one that AsyncAPI's tools read rightly."""
    default = ""
    if not is_inert(schema.get("default")):
        default = f"Default: {markdown.literal(schema.pop('default'))}."
    schema |= described(schema.get("description", ""), default)
    if examples := [each for each in schema.pop("examples", ()) if is_inert(each)]:
        schema["examples"] = examples
    # Draft-07 ignores whatever stands beside a reference.
    if "$ref" in schema and len(schema) > 1:
        schema["allOf"] = [{"$ref": schema.pop("$ref")}]
    return schema


def _titled(schema: Schema, name: str, spec: Spec) -> Schema:
    """Code generators make a model of each object, enum and union, and name it after its title."""
    if "allOf" in schema:
        # A wrapped reference is that shape, and must not become a second model.
        schema.setdefault("title", schema["allOf"][0]["$ref"].rpartition("/")[2])
    elif not _MODELS.isdisjoint(schema):
        while "title" not in schema and name in spec.shapes:
            name += "Value"
        schema.setdefault("title", name)
    inner = [(pascal_case(key), each) for key, each in schema.get("properties", {}).items()]
    if isinstance(items := schema.get("items"), list):
        inner += [(f"Item{number}", each) for number, each in enumerate(items, 1)]
    inner += [("Item", schema.get("additionalItems", items))]
    inner += [("Value", schema.get("additionalProperties"))]
    members = schema.get("anyOf") or ("properties" not in schema and schema.get("oneOf")) or []
    inner += [(f"Option{number}", each) for number, each in enumerate(members, 1)]
    for suffix, each in inner:
        if isinstance(each, dict):
            _titled(each, name + suffix, spec)
    return schema


def is_inert(value: Json) -> bool:
    """Whether the value holds no key that AsyncAPI's tools would act on."""
    if isinstance(value, dict):
        return _LIVE_KEYS.isdisjoint(value) and all(map(is_inert, value.values()))
    return not isinstance(value, list) or all(map(is_inert, value))
