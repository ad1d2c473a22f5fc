"""A strict reader that knows only `model.json`, as a generator in another language would."""

import json
import operator

from support.oracle import ecma_regex
from wiresmith.targets.model import emit

CLASSES = {
    "any": object,
    "null": type(None),
    "boolean": bool,
    "string": str,
    "integer": int | float,
    "number": int | float,
    "list": list,
    "tuple": list,
    "map": dict,
    "object": dict,
}
LIMITS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusive_minimum": operator.gt,
    "exclusive_maximum": operator.lt,
    "min_length": lambda value, limit: len(value) >= limit,
    "max_length": lambda value, limit: len(value) <= limit,
    "min_items": lambda value, limit: len(value) >= limit,
    "max_items": lambda value, limit: len(value) <= limit,
    "pattern": lambda value, pattern: ecma_regex(pattern).find(value) is not None,
}


def model_of(spec):
    return json.loads(emit(spec)["model.json"])


class Misfit(Exception):
    pass


def need(condition):
    if not condition:
        raise Misfit


def is_a(kind, value):
    if kind in ("integer", "number") and isinstance(value, bool):
        return False
    return isinstance(value, CLASSES[kind]) and (kind != "integer" or value % 1 == 0)


class Reader:
    """Gives a value back without the nulls that stand for absence, or raises `Misfit`."""

    def __init__(self, model):
        self.model = model
        self.types = {shape["name"]: shape["type"] for shape in model["shapes"]}

    def frame(self, direction, value):
        """The message's type, and the frame."""
        messages, key = self.model[f"{direction}s"], self.model["directions"][direction]["tag"]
        tag = value.get(key) if isinstance(value, dict) else None
        named = [each for each in messages if tag is not None and each["tag"] == tag]
        for message in named or [each for each in messages if each["tag"] is None]:
            try:
                return message["type"], self.read(message["frame"], value)
            except Misfit:
                continue
        raise Misfit

    def read(self, type_, value):
        kind = type_.get("base", type_["kind"])
        need(kind not in CLASSES or is_a(kind, value))
        need(
            all(type_.get(key) is None or holds(value, type_[key]) for key, holds in LIMITS.items())
        )
        match type_["kind"]:
            case "const":
                need(value == type_["value"])
            case "enum":
                need(type_["open"] or value in [each["value"] for each in type_["choices"]])
            case "ref":
                return self.read(self.types[type_["name"]], value)
            case "nullable" if value is not None:
                return self.read(type_["of"], value)
            case "list":
                return [self.read(type_["of"], each) for each in value]
            case "map":
                return {key: self.read(type_["of"], each) for key, each in value.items()}
            case "tuple":
                more = len(value) - len(type_["elements"])
                need(more == 0 or (more > 0 and type_["rest"]))
                return list(map(self.read, type_["elements"] + [type_["rest"]] * more, value))
            case "union":
                return self.union(type_, value)
            case "object":
                return self.object(type_, value)
        return value

    def union(self, type_, value):
        for member in type_["members"]:
            try:
                return self.read(member["type"], value)
            except Misfit:
                continue
        need(type_["open"] and isinstance(value, dict))
        tag, known = value.get(type_["tag"]), [each["tag"] for each in type_["members"]]
        need(is_a("string" if isinstance(known[0], str) else "integer", tag) and tag not in known)
        return value

    def object(self, type_, value):
        others, present = dict(value), {}
        for field in type_["fields"]:
            name = field["name"]
            need(
                value.keys().isdisjoint(field["formerly"]) and (name in value or field["optional"])
            )
            if name in value and (others.pop(name) is not None or not field["null_is_absent"]):
                present[name] = self.read(field["type"], value[name])
        need(type_["open"] or not others)
        need(not type_["exactly_one_of"] or len(present.keys() & type_["exactly_one_of"]) == 1)
        return present | others
