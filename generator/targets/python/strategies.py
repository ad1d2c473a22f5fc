"""Hypothesis strategies: a fixed runtime, and the spec as a table of its rules."""

from collections.abc import Mapping
from importlib.resources import files
from textwrap import indent

from ... import patterns
from ...model.spec import DIRECTIONS, Direction, Message, Page, Spec
from ...model.types import NullType, ObjectType
from ..classes import envelope_class, frame_class
from ..rendering import environment
from .layout import lay_out
from .names import own_fields, strategy_name
from .runtime import HEADER, runtime_module
from .strategies_rules import RuleWriter

# The runtime's modules, with the names that the table may take from each. They are the same for
# every spec, and are copied.
RUNTIME = {
    "_containers": ("Anything", "Either", "ListOf", "MapOf", "Ref", "TooLarge"),
    "_conversations": ("Conversations",),
    "_entry_points": ("Frames", "Shape"),
    "_language": ("Chars", "Choice", "Repeat", "Sequence"),
    "_records": ("Field", "Record"),
    "_rules": ("ABSENT as ABSENT",),
    "_scalars": ("Integer", "Listed", "Number", "Tag", "Unlisted"),
    "_text": ("Matching", "Text"),
}


def emit(spec: Spec) -> dict[str, str]:
    templates = environment("python/package")
    writer = RuleWriter(spec)
    # The table is data, and black would take as long on it as on all the models.
    sections = [f"{source}\n" for source in _sections(spec, writer) if source]
    used = {*writer.used, "ABSENT as ABSENT"}
    imports = {module: [n for n in names if n in used] for module, names in RUNTIME.items()}
    head = templates.get_template("strategies.py.jinja").render(
        imports={module: names for module, names in imports.items() if names}
    )
    language = files(patterns).joinpath("language.py").read_text(encoding="utf-8")
    sources = {
        "strategies/__init__.py": HEADER + "\n".join([head, "# fmt: off", *sections]),
        "strategies/_language.py": HEADER + language,
    }
    paths = (f"strategies/{module}.py" for module in RUNTIME)
    return sources | {path: runtime_module(path) for path in paths if path not in sources}


def _sections(spec: Spec, writer: RuleWriter) -> list[str]:
    sections = []
    # A keyword that pins a field is named as the attribute in the frame's class.
    modules = lay_out(spec).values()
    pins = {each.name: each.attributes for module in modules for each in module.definitions}
    for direction in DIRECTIONS:
        table = f"_{direction.upper()}S"
        lines = [
            f"{table} = {_frames(spec, direction, writer, pins)}",
            f"{direction}s = {table}.valid",
            f"invalid_{direction}s = {table}.invalid",
        ]
        if direction == "event":
            lines.append(f"conversations = {_conversations(spec, table, writer)}.legal")
        sections.append("\n".join([*writer.take_definitions(), *lines]))
    for page in spec.pages:
        lines = _shapes(page, writer)
        sections.append("\n\n".join([*writer.take_definitions(), *lines]))
    return sections


def _shapes(page: Page, writer: RuleWriter) -> list[str]:
    return [
        f"{strategy_name(each.name)} = "
        + writer.call("Shape", ascii(each.name), writer.rule(each.type))
        for each in page.shapes
    ]


def _conversations(spec: Spec, frames: str, writer: RuleWriter) -> str:
    if not (lifecycle := spec.protocol.lifecycle):
        return writer.call("Conversations", frames)
    keys = (field.type for field in spec.envelopes["event"] if field.name == lifecycle.per)
    types = [each for key in keys for each in spec.alternatives(key)]
    ids = [writer.rule(each) for each in types if not isinstance(each, NullType)]
    events = spec.messages["event"].values()
    return writer.call(
        "Conversations",
        frames,
        f"[{', '.join(ids)}]",
        per=lifecycle.per,
        states=tuple(lifecycle.states),
        during={each.type: each.during for each in events if each.during},
        enters={each.type: each.enters for each in events if each.enters},
    )


def _frames(
    spec: Spec, direction: Direction, writer: RuleWriter, pins: Mapping[str, Mapping[str, str]]
) -> str:
    framing = spec.framings[direction]
    envelope = []
    if framing.envelope and spec.tagged(direction):
        # Written once, though every frame that has a tag holds it.
        fields = writer.fields(framing.envelope, pins[envelope_class(direction)])
        envelope = ["*" + writer.define(f"_{direction.upper()}_ENVELOPE", f"[{', '.join(fields)}]")]

    def cost(message: Message) -> float:
        return writer.cost(spec.frame_type(message))

    def entry(message: Message, names: Mapping[str, str]) -> str:
        frame = spec.frame_type(message)
        if isinstance(frame, ObjectType):
            tag = writer.call("Field", ascii(framing.tag), writer.call("Tag", ascii(message.type)))
            own = tuple(field for field in own_fields(spec, message) if field.name != framing.tag)
            rule = writer.record(frame, [tag, *envelope, *writer.fields(own, names)])
        else:
            rule = writer.rule(frame)
        return indent(f"{message.type!a}: {rule},\n", "    ")

    rules = []
    # Hypothesis shrinks towards the first, so the cheapest frames come first.
    for message in sorted(spec.messages[direction].values(), key=cost):
        rules.append(entry(message, pins[frame_class(spec, message)]))
    untagged = tuple(each.type for each in spec.untagged(direction))
    extra = {"untagged": untagged} if untagged else {}
    table = "{\n" + "".join(rules) + "}"
    return writer.call("Frames", repr(direction), table, tag=framing.tag, **extra)
