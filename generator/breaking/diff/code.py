"""Changes that break code written on the generated package: a name in it is renamed or gone.

The names come from the Python emitter's own layout. Where a finding about the wire is the cause,
that finding is marked. Any other lost name gets a finding of its own.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from ...model.spec import DIRECTIONS, Message, Shape, Spec
from ...model.types import ObjectType, Ref
from ...targets.classes import envelope_class
from ...targets.python.layout import Definition, lay_out
from ...targets.python.names import class_name, strategy_name
from ..changes import Place, shape_path
from ..findings import Finding
from ..rules import Rule

_CAUSES = (
    *(Rule.FIELD_REMOVED, Rule.FIELD_RENAMED, Rule.MESSAGE_REMOVED),
    *(Rule.SHAPE_RENAMED, Rule.LAYOUT_CHANGED, Rule.MESSAGE_RENAMED),
    *(Rule.DEPRECATED_REMOVED, Rule.LIKELY_RENAMED),
)
_ENVELOPES = {envelope_class(each): f"envelopes.{each}" for each in DIRECTIONS}


def with_code_breaks(old: Spec, new: Spec, findings: Iterable[Finding]) -> Iterator[Finding]:
    lost = list(_lost_names(_package(old), _package(new)))
    places, explained = {each.identity.place for each in lost}, set()
    for finding in findings:
        if finding.rule in _CAUSES and finding.identity.place in places:
            explained.add(finding.identity.place)
            finding = replace(finding, breaks_code=True)
        yield finding
    yield from (each for each in lost if each.identity.place not in explained)


class _Package:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        modules = lay_out(spec).values()
        self.classes = {each.name: each for module in modules for each in module.definitions}
        self.strategies = {strategy_name(name) for name in spec.shapes}

    def attributes(self, name: str) -> dict[str, str]:
        """By wire name, with those that it inherits or is an alias for."""
        definition = self.classes.get(name)
        while definition and isinstance(definition.type, Ref):
            definition = self.classes[class_name(definition.type.name)]
        if definition is None:
            return {}
        inherited = self.attributes(definition.base) if definition.base in self.classes else {}
        return {**inherited, **definition.attributes}

    def origins(self, definition: Definition, key: str) -> Iterator[str]:
        """The other classes from which this one may have its field."""
        yield definition.base
        if isinstance(definition.source, Message):
            yield class_name(definition.source.payload)
        if isinstance(definition.type, ObjectType):
            fields = (each for each in definition.type.fields if each.name == key)
            yield from (class_name(each.inherited_from) for each in fields if each.inherited_from)


# A release is compared both with the spec and with its neighbours in the history.
_package = lru_cache(maxsize=64)(_Package)


def _lost_names(old: _Package, new: _Package) -> Iterator[Finding]:
    def finding(path: str, name: str, message: str, now: Definition | None = None) -> Finding:
        position = (now.source if now and now.source else new.spec.protocol).position
        found = Place.named(path, position).finding(Rule.CODE_NAME_GONE, message, name)
        return replace(found, breaks_code=True)

    lost = {
        name: _lost_attributes(old.attributes(name), new.attributes(name))
        for name in old.classes
        if name in new.classes
    }
    for name, was in old.classes.items():
        path, source = _path(was), was.source
        if name not in new.classes:
            gone = finding(path, name, f"no longer generates the class `{name}`")
            yield gone.of_deprecated(source and source.deprecated)
            continue
        now = new.classes[name]
        if isinstance(source, Shape) and (each := strategy_name(source.name)) not in new.strategies:
            yield finding(path, each, f"no longer generates the strategy `{each}`", now)
        for key, attribute in lost[name].items():
            if isinstance(was.type, Ref) and key in lost.get(class_name(was.type.name), ()):
                continue
            if any(key in lost.get(origin, ()) for origin in old.origins(was, key)):
                continue
            place = f"{path}.{key}"
            if isinstance(source, Message) and not source.whole_frame:
                keys = old.spec.framings[source.direction].keys
                place = "protocol.frames" if key in keys else place
            successor = new.attributes(name).get(key)
            fate = f"is now `{successor}`" if successor else "is gone"
            yield finding(place, attribute, f"had the attribute `{attribute}`, which {fate}", now)


def _lost_attributes(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """A field that is renamed on the wire may keep its attribute, with `python_name`."""
    kept = set(new.values())
    return {
        key: name for key, name in old.items() if name not in kept or new.get(key, name) != name
    }


def _path(definition: Definition) -> str:
    source = definition.source
    if source is None:
        return _ENVELOPES[definition.name]
    if isinstance(source, Shape):
        return shape_path(source)
    return f"{source.direction}s.{source.type}"
