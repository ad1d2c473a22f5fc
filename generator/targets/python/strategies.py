"""Hypothesis strategies: the spec's plan, printed as a table of `strategies/rules/`."""

import hashlib
from collections.abc import Iterable, Iterator
from textwrap import indent
from typing import assert_never

from ... import patterns
from ...model.spec import DIRECTIONS, Direction, Message, Spec
from ...model.types import NullType, ObjectType
from ...strategies.plan import Call, Named, Planner, if_set
from ..classes import envelope_class, frame_class
from ..rendering import environment
from .layout import lay_out
from .names import attributes, strategy_name
from .runtime import HEADER

# The modules of rules, with the names that the table may take from each.
_MODULES = {
    "_containers": ("Anything", "Either", "ListOf", "MapOf", "Ref", "TooLarge", "TupleOf"),
    "_conversations": ("Conversations",),
    "_entry_points": ("FrameRules", "Shape"),
    "_language": ("Chars", "Choice", "Repeat", "Sequence"),
    "_records": ("Field", "Record"),
    "_rules": ("ABSENT as ABSENT",),
    "_scalars": ("Integer", "Listed", "Number", "Tag", "Unlisted"),
    "_text": ("Matching", "Text"),
}
# Python and black both refuse brackets that nest far.
_MAX_NESTING = 8


def emit(spec: Spec) -> dict[str, str]:
    table = _Table(spec)
    # The table is data, and black would take as long on it as on all the models.
    sections = [f"{source}\n" for source in table.sections() if source]
    imports = {module: [n for n in names if n in table.used] for module, names in _MODULES.items()}
    template = environment("python/package").get_template("strategies.py.jinja")
    head = template.render(imports={module: names for module, names in imports.items() if names})
    return {"strategies/__init__.py": HEADER + "\n".join([head, "# fmt: off", *sections])}


def _column(items: Iterable[str]) -> str:
    """A line for each, so that a change to one item is a change to one line."""
    return "\n" + indent("".join(f"{each},\n" for each in items), "    ")


def _keyword(value: object) -> str:
    if isinstance(value, dict) and len(value) > 1:
        return f"{{{_column(f'{key!a}: {each!a}' for key, each in value.items())}}}"
    return ascii(value)


class _Source(str):
    """An argument that is already source, and must not be quoted."""


class _Table:
    def __init__(self, spec: Spec) -> None:
        self._spec, self._planner = spec, Planner(spec, attributes)
        # A keyword that pins a field is named as the attribute in the frame's class.
        modules = lay_out(spec).values()
        self._pins = {each.name: each.attributes for m in modules for each in m.definitions}
        self.used = {"ABSENT as ABSENT"}
        """The names that the source so far needs to import."""
        self._lines: list[str] = []
        self._defined: set[str] = set()

    def sections(self) -> Iterator[str]:
        for direction in DIRECTIONS:
            self._lines, table = [], f"_{direction.upper()}S"
            lines = [
                f"{table} = {self._frames(direction)}",
                f"{direction}s = {table}.valid",
                f"invalid_{direction}s = {table}.invalid",
            ]
            if direction == "event":
                lines.append(f"conversations = {self._source(self._conversations(table))}.legal")
            yield "\n".join([*self._lines, *lines])
        for page in self._spec.pages:
            self._lines = []
            shapes = {
                e.name: Call("Shape", e.name, self._planner.rule(e.type)) for e in page.shapes
            }
            lines = [f"{strategy_name(k)} = {self._source(call)}" for k, call in shapes.items()]
            yield "\n\n".join([*self._lines, *lines])

    def _conversations(self, table: str) -> Call:
        spec = self._spec
        if not (lifecycle := spec.protocol.lifecycle):
            return Call("Conversations", _Source(table))
        keys = (field.type for field in spec.envelopes["event"] if field.name == lifecycle.per)
        types = [each for key in keys for each in spec.alternatives(key)]
        events = spec.messages["event"].values()
        return Call(
            "Conversations",
            _Source(table),
            [self._planner.rule(each) for each in types if not isinstance(each, NullType)],
            per=lifecycle.per,
            states=tuple(lifecycle.states),
            during={each.type: each.during for each in events if each.during},
            enters={each.type: each.enters for each in events if each.enters},
        )

    def _frames(self, direction: Direction) -> str:
        spec, planner, framing = self._spec, self._planner, self._spec.framings[direction]
        envelope = []
        if framing.envelope and spec.tagged(direction):
            # Written once, though every frame that has a tag holds it.
            pins = self._pins[envelope_class(direction)]
            fields = [planner.field(each, pins) for each in framing.envelope]
            name = self._source(Named(f"_{direction.upper()}_ENVELOPE", fields))
            envelope = [_Source(f"*{name}")]

        shared = {framing.tag, *(each.name for each in framing.envelope)}

        def rule(message: Message) -> Call:
            if not isinstance(frame := spec.frame_type(message), ObjectType):
                return planner.rule(frame)
            tag = Call("Field", framing.tag, Call("Tag", message.tag))
            pins = self._pins[frame_class(spec, message)]
            own = (each for each in frame.fields if each.name not in shared)
            return planner.record(frame, tag, *envelope, *(planner.field(e, pins) for e in own))

        # Hypothesis shrinks towards the first, so the cheapest frames come first.
        messages = sorted(
            spec.messages[direction].values(), key=lambda each: planner.cost(spec.frame_type(each))
        )
        rows = _column(f"{each.type!a}: {self._source(rule(each))}" for each in messages)
        table = _Source(f"{{{rows}}}")
        untagged = tuple(each.type for each in spec.untagged(direction))
        stated = {e.type: tag for tag, e in spec.tagged(direction).items() if tag != e.type}
        extra = if_set(untagged=untagged, stated_tags=stated)
        return self._source(Call("FrameRules", direction, table, tag=framing.tag, **extra))

    def _source(self, plan: object) -> str:
        if isinstance(plan, Call):
            self.used.add(plan.name.partition(".")[0])
            parts = [*map(self._source, plan.arguments)]
            parts += (f"{key}={_keyword(value)}" for key, value in plan.keywords.items())
            if plan.name in ("Record", "Conversations") and len(parts) > 3:
                return f"{plan.name}({_column(parts)})"
            return f"{plan.name}({', '.join(parts)})"
        if isinstance(plan, Named):
            if plan.name not in self._defined:
                self._defined.add(plan.name)
                self._lines.append(f"{plan.name} = {self._source(plan.value)}")
            return plan.name
        if isinstance(plan, list):
            items = [*map(self._source, plan)]
            return f"[{_column(items) if items[1:] else ''.join(items)}]"
        if isinstance(plan, patterns.Node):
            return self._strings(plan, 1)
        return plan if isinstance(plan, _Source) else ascii(plan)

    def _strings(self, node: patterns.Node, depth: int) -> _Source:
        plan: Call | Named
        match node:
            case _ if depth > _MAX_NESTING:
                source = self._strings(node, 1)
                digest = hashlib.sha256(source.encode()).hexdigest()
                plan = Named(f"_SUBPATTERN_{digest[:12].upper()}", source)
            case patterns.Chars(ranges):
                plan = Call("Chars.of", *("-".join(map(chr, sorted(set(ends)))) for ends in ranges))
            case patterns.Sequence(inner) | patterns.Choice(inner):
                listed = ", ".join(self._strings(each, depth + 1) for each in inner)
                plan = Call(type(node).__name__, _Source(f"({listed}{',' * (len(inner) == 1)})"))
            case patterns.Repeat(item, low, high):
                plan = Call("Repeat", self._strings(item, depth + 1), low, high)
            case _:
                assert_never(node)
        return _Source(self._source(plan))
