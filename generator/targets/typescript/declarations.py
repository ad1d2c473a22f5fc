"""TypeScript: one module of types for every frame, and the registries.

The module names no global type, so a shape may be called `Array`, `Error` or `Object`.
"""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import assert_never

from jinja2 import Environment

from ...markdown import passages, printable
from ...model import constraints as c
from ...model.exchanges import MALFORMATIONS, Refusal, Replies
from ...model.spec import DIRECTIONS, Direction, Message, Page, Shape, Spec, opposite
from ...model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    Json,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    constraints_of,
    parts,
)
from ..classes import envelope_class, frame_class
from ..rendering import environment
from ..target import Files
from .names import INHERITED, class_name

_WIDTH = 100
_INDENT = "  "
_IDENTIFIER = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*")
_TAG_START = re.compile(r'(?<![\w`"])@')
# The compiler has no type for "any tag but these", and `string` would keep a union from narrowing.
# So a value that no real tag has stands for all the others.
_OTHER_TEXT_TAG = '"(other)"'
_OTHER_INTEGER_TAG = "0.5"
_OTHER_KEYS = "[key: string]: unknown"


def _phrase(constraint: c.Constraint) -> str:
    return constraint.formula("`{}`".format)


def literal(value: Json) -> str:
    return printable(json.dumps(value, ensure_ascii=False))


def key(name: str | int) -> str:
    if isinstance(name, int):
        # Past 2**53 a number would be rounded, and so name another key.
        return f"[{name}]" if abs(name) < 2**53 else f'"{name}"'
    if name == "__proto__":
        # Written any other way in an object literal, it sets the prototype.
        return '["__proto__"]'
    return name if _IDENTIFIER.fullmatch(name) else literal(name)


def inert(text: str) -> str:
    """Text that neither ends its comment nor starts a tag in it."""
    return _TAG_START.sub(r"\\@", printable(text)).replace("*/", r"*\/")


def _wrapped(text: str, tag: str = "") -> list[str]:
    width = _WIDTH - len(f"{_INDENT}/**  */")
    lines: list[str] = []
    for passage, flows in passages(text.strip()) if text.strip() else ():
        if not flows:
            lines += [tag] if tag and not lines else []
            lines += (inert(line.expandtabs(4).rstrip()) for line in passage.split("\n"))
            continue
        for source in f"{passage}\n".splitlines():
            line = inert(" ".join(source.split()))
            line = f"{tag} {line}" if tag and not lines else line
            if len(line) > width:
                lines += textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
            else:
                lines.append(line)
    return lines


def _comment(*paragraphs: list[str], indent: str = "") -> str:
    """A doc comment and its line break, or nothing."""
    lines = [line for paragraph in paragraphs if paragraph for line in ("", *paragraph)][1:]
    if len(lines) < 2:
        return "".join(f"{indent}/** {line} */\n" for line in lines)
    body = "".join(f"{indent} * {line}".rstrip() + "\n" for line in lines)
    return f"{indent}/**\n{body}{indent} */\n"


def comment(text: str, indent: str) -> str:
    return _comment(_wrapped(text), indent=indent)


def _unchecked(type_: Type) -> Iterator[str]:
    """What the wire demands of a type, and the compiler cannot check."""
    if isinstance(type_, NumberType) and type_.integer:
        yield "integer"
    yield from map(_phrase, constraints_of(type_))
    if not isinstance(type_, ObjectType):
        for part in parts(type_):
            yield from _unchecked(part)


def documentation(part: Field | Shape | Message, indent: str = "") -> str:
    values, facts, tags = [], [], _wrapped(part.deprecated, "@deprecated")
    if part.unstable:
        tags.insert(0, "@experimental")
    if not isinstance(part, Message):
        for each in part.type.values if isinstance(part.type, EnumType) else ():
            values += _wrapped(each.doc, f"- `{inert(literal(each.value))}`:")
        if demands := ", ".join(dict.fromkeys(_unchecked(part.type))):
            facts.append(inert(f"Limits: {demands}."))
    if isinstance(part, Field):
        if part.unit:
            facts += _wrapped(f"Unit: {part.unit}.")
        if part.formerly:
            facts.append(inert(f"Formerly {', '.join(map(literal, part.formerly))}."))
        if part.default:
            tags.insert(0, f"@defaultValue `{inert(literal(part.default.value))}`")
    return _comment(_wrapped(part.doc), values, facts, tags, indent=indent)


def _union(head: str, members: Iterable[str], indent: str = "") -> str:
    """A declaration on one line if it fits, and else with a line for each member."""
    members = list(members) or ["never"]
    line = f"{indent}{head} {' | '.join(members)};"
    if len(line) <= _WIDTH or len(members) == 1:
        return line
    return indent + head + "".join(f"\n{indent}{_INDENT}| {each}" for each in members) + ";"


@dataclass(frozen=True)
class _Types:
    spec: Spec

    def members(self, type_: Type) -> list[str]:
        """The type, as the members of a union."""
        match type_:
            case StringType():
                return ["string"]
            case NumberType():
                return ["number"]
            case BooleanType():
                return ["boolean"]
            case NullType():
                return ["null"]
            case AnyType():
                return ["unknown"]
            case ConstType(value=value):
                return [literal(value)]
            case EnumType(values=values, open=is_open):
                # A bare `string` would absorb the known values, and editors could not offer them.
                others = [f"({base} & {{}})" for base in self.members(type_.base) if is_open]
                return [literal(each.value) for each in values] + others
            case OtherTag(base=base):
                return [_OTHER_INTEGER_TAG if isinstance(base, NumberType) else _OTHER_TEXT_TAG]
            case ListType(item=item):
                items = self.members(item)
                return [f"{items[0]}[]" if len(items) == 1 else f"({' | '.join(items)})[]"]
            case TupleType(items=items, rest=rest):
                others = [f"...{self.text(ListType(rest))}"] if rest else []
                return [f"[{', '.join([*map(self.text, items), *others])}]"]
            case MapType(value=inner):
                # Unlike `Record`, this form may hold the alias that it defines.
                return [f"{{ [key: string]: {self.text(inner)} }}"]
            case UnionType(members=members):
                return list(dict.fromkeys(text for each in members for text in self.members(each)))
            case Ref(name=name):
                return [class_name(name)]
            case ObjectType():
                return [self._object(type_)]
            case _:
                assert_never(type_)

    def text(self, type_: Type) -> str:
        return " | ".join(self.members(type_))

    def declaration(self, shape: Shape) -> str:
        type_ = shape.type
        if isinstance(type_, ObjectType) and not type_.exactly_one_of:
            return f"export interface {class_name(shape.name)} {self._object(type_)}"
        return _union(f"export type {class_name(shape.name)} =", self.members(type_))

    def frame(self, message: Message) -> str:
        name, type_ = frame_class(self.spec, message), self.spec.frame_type(message)
        if not isinstance(type_, ObjectType):
            return f"export type {name} = {self.text(type_)}{self._no_tag(message)};"
        envelope = envelope_class(message.direction)
        shared = {field.name for field in self.spec.envelopes[message.direction]}
        own = replace(type_, fields=tuple(f for f in type_.fields if f.name not in shared))
        if own.exactly_one_of:
            return f"export type {name} = {envelope} & {self._object(own)};"
        return f"export interface {name} extends {envelope} {self._object(own)}"

    def body(self, fields: Iterable[Field], is_open: bool = False) -> str:
        lines = [*map(self._property, fields), *[f"{_INDENT}{_OTHER_KEYS};"] * is_open]
        return "\n".join(["{", *lines, "}"]) if lines else "{}"

    def _no_tag(self, message: Message) -> str:
        """Says that a whole frame lacks the tag, so that the tag can be read on any frame."""
        tag = self.spec.framings[message.direction].tag
        lacks_it = all(
            isinstance(each, ObjectType) and all(field.name != tag for field in each.fields)
            for each in self.spec.alternatives(self.spec.frame_type(message))
        )
        if lacks_it and self.spec.tagged(message.direction):
            return f" & {{ {key(tag)}?: WhenAbsent<{literal(tag)}> }}"
        return ""

    def _object(self, type_: ObjectType) -> str:
        match type_.fields:
            case (Field(name=tag, type=OtherTag() as other),):
                return f"{{ {key(tag)}: {self.text(other)}; {_OTHER_KEYS} }}"
        if not type_.fields and not type_.open:
            # `{}` would take any value but null.
            return f"{{\n{_INDENT}[key: string]: never;\n}}"
        chosen = set(type_.exactly_one_of)
        plain = [field for field in type_.fields if field.name not in chosen]
        pieces = [self.body(plain, type_.open)] if plain or type_.open else []
        if rivals := [field for field in type_.fields if field.name in chosen]:
            present = self.body(replace(f, optional=False, null_is_absent=False) for f in rivals)
            nullable = " | ".join(literal(field.name) for field in rivals if field.null_is_absent)
            pieces.append(f"ExactlyOneOf<{', '.join(filter(None, [present, nullable]))}>")
        return " & ".join(pieces)

    def _property(self, field: Field) -> str:
        members = self.members(field.wire_type)
        # Every object has these, so to the compiler such a field is never absent.
        if field.optional and field.name in INHERITED:
            members.append(f"WhenAbsent<{literal(field.name)}>")
        head = f"{key(field.name)}{'?' * field.optional}:"
        return documentation(field, _INDENT) + _union(head, members, _INDENT)


def render_module(templates: Environment, template: str, name: str, **context: object) -> Files:
    """A module's JavaScript and its declarations."""
    return {
        f"{name}.{suffix}": templates.get_template(f"{template}.{suffix}.jinja").render(context)
        for suffix in ("js", "d.ts")
    }


def emit(spec: Spec) -> dict[str, str]:
    types = _Types(spec)
    templates = environment(
        "typescript",
        body=types.body,
        key=key,
        text=types.text,
        frame_class=partial(frame_class, spec),
        literal=literal,
        one_line=lambda text: inert(" ".join(text.split())),
    )

    def declarations(page: Page) -> str:
        declared = [documentation(each) + types.frame(each) for each in page.messages]
        declared += [documentation(each) + types.declaration(each) for each in page.shapes]
        return "\n\n".join(declared)

    return render_module(
        templates,
        "index",
        "index",
        declared=False,
        spec=spec,
        directions=DIRECTIONS,
        declarations=declarations,
        stated={way: _stated(spec.messages[way].values()) for way in DIRECTIONS},
        replies={way: _replies(each, opposite(way)) for way, each in spec.protocol.replies.items()},
    )


def _stated(messages: Iterable[Message]) -> set[str]:
    """The facts for the registries that any of these messages has."""
    facts = ("stated_tag", "topics", "returns", "refusals")
    return {fact for m in messages for fact in facts if getattr(m, fact) not in (None, (), {})}


def _replies(replies: Replies, answers: Direction) -> dict[str, object]:
    result, refusal, cancel = replies.result, replies.refusal, replies.cancel
    return {
        "id": replies.id,
        "result": result and {answers: result.message, "id": result.id, "value": result.value},
        "refusal": refusal and {answers: refusal.message, **_refusal(refusal)},
        **({"cancel": {"message": cancel.message, "id": cancel.id}} if cancel else {}),
    }


def _refusal(refusal: Refusal) -> dict[str, object]:
    by_kind = {kind: refusal.malformed.get(kind) for kind in MALFORMATIONS}
    if_stated = {
        "malformed_by_kind": len(set(by_kind.values())) > 1 and by_kind,
        "text": refusal.text,
        "always": [{"code": code, "when": when} for code, when in refusal.always.items()],
    }
    stated = {name: value for name, value in if_stated.items() if value}
    return {"id": refusal.id, "code": refusal.code, "malformed": by_kind["payload"], **stated}
