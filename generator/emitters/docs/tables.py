"""The docs' tables, and the words for a type and its limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import assert_never

from ...markdown import cell, code, first_sentence, inline, literal, table
from ...model import constraints as c
from ...model.spec import Message, Spec
from ...model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    Type,
    UnionType,
    constraints_of,
    parts,
)
from .links import Links


@dataclass(frozen=True)
class Tables:
    spec: Spec
    links: Links

    def pages(self) -> str:
        pages = self.spec.reading_order
        rows = ((self.links.page(page), cell(first_sentence(page.doc))) for page in pages)
        return table(("Page", "Summary"), rows)

    def commands(self) -> str:
        by_scope = sorted(self.spec.messages["command"].values(), key=lambda each: each.scope or "")
        rows = (
            (
                self.links.messages([command]),
                inline(command.scope or ""),
                self.links.lands_as(command),
                self._summary(command),
            )
            for command in by_scope
        )
        return table(("Command", "Scope", "Lands as", "Summary"), rows)

    def events(self) -> str:
        rows = (
            (
                self.links.messages([event]),
                "yes" if event.ephemeral else "",
                self.links.messages(self.spec.written_by[type_]),
                self._summary(event),
            )
            for type_, event in self.spec.messages["event"].items()
        )
        return table(("Event", "Ephemeral", "Written by", "Summary"), rows)

    def fields(self, fields: tuple[Field, ...], exactly_one_of: tuple[str, ...] = ()) -> str:
        choices = set(exactly_one_of)
        rows = (
            (
                code(field.name),
                self.type(field.wire_type),
                "one of" if field.name in choices else "no" if field.optional else "yes",
                "<br>".join(filter(None, self._description(field))),
            )
            for field in fields
        )
        return table(("Field", "Type", "Required", "Description"), rows)

    def refusals(self, command: Message) -> str:
        rows = ((code(str(name)), cell(doc)) for name, doc in command.refusals.items())
        return table(("Refusal", "When"), rows)

    def states(self) -> str:
        lifecycle = self.spec.protocol.lifecycle
        assert lifecycle is not None
        events = self.spec.messages["event"].values()
        rows = (
            (code(state), cell(doc), self.links.messages(e for e in events if e.enters == state))
            for state, doc in lifecycle.states.items()
        )
        return table(("State", "Meaning", "Entered by"), rows)

    def values(self, enum: EnumType) -> str:
        return table(("Value", "Meaning"), ((literal(v.value), cell(v.doc)) for v in enum.values))

    def members(self, union: UnionType) -> str:
        """A tagged union's members, by the value of the tag."""
        rows = []
        for member in union.known_members:
            resolved = self.spec.resolve(member)
            assert isinstance(member, Ref) and isinstance(resolved, ObjectType)
            tag = next(field for field in resolved.fields if field.name == union.tag)
            summary = cell(first_sentence(self.spec.shapes[member.name].doc))
            rows.append((self.type(tag.type), self.type(member), summary))
        return table(("Tag", "Shape", "Summary"), rows)

    def type(self, type_: Type, nested: bool = False) -> str:
        match type_:
            case StringType():
                return "`string`"
            case NumberType(integer=integer):
                return "`integer`" if integer else "`number`"
            case BooleanType():
                return "`boolean`"
            case NullType():
                return "`null`"
            case AnyType():
                return "`any`"
            case ConstType(value=value):
                return literal(value)
            case EnumType(values=values, open=is_open):
                words = [literal(each.value) for each in values]
                other = f"any other {self.type(type_.base)}"
                return _either([*words, other] if is_open else words, nested)
            case OtherTag(base=base):
                return f"any other {self.type(base)}"
            case ObjectType(fields=(Field(name=tag, type=OtherTag()),)):
                return f"an `object` with any other {code(tag)}"
            case ListType(item=item):
                return f"list of {self.type(item, nested=True)}"
            case MapType(value=AnyType()) | ObjectType():
                return "`object`"
            case MapType(value=inner):
                return f"map of {self.type(inner, nested=True)}"
            case UnionType(members=members):
                words = [self.type(each) for each in members]
                # "list of A or B" could be read in two ways.
                leading = [f"({w})" if w.startswith(("list", "map")) else w for w in words[:-1]]
                return _either([*leading, words[-1]], nested)
            case Ref(name=name):
                return self.links.shape(name)
            case _:
                assert_never(type_)

    def notes(self, type_: Type) -> list[str]:
        """What the words for a type leave out: its values' docs, then its limits."""
        phrases = "; ".join(_limits(type_))
        return [*_value_docs(type_), *([f"Limits: {phrases}."] if phrases else [])]

    def _description(self, field: Field) -> Iterator[str]:
        if field.deprecated:
            yield f"**Deprecated.** {cell(field.deprecated)}"
        if field.unstable:
            yield "**Unstable.**"
        yield cell(field.doc)
        yield from self.notes(field.type)
        if field.unit:
            yield f"Unit: {inline(field.unit)}."
        if field.default:
            yield f"Default: {literal(field.default.value)}."
        if field.example:
            yield f"Example: {literal(field.example.value)}."
        if field.formerly:
            yield f"Formerly: {', '.join(map(code, field.formerly))}."

    def _summary(self, message: Message) -> str:
        summary = cell(first_sentence(message.doc))
        marks = "**Deprecated.** " * bool(message.deprecated) + "**Unstable.** " * message.unstable
        return f"{marks}{summary}".strip()


def _either(words: list[str], nested: bool) -> str:
    if len(words) == 1:
        return words[0]
    listed = f"{', '.join(words[:-1])} or {words[-1]}"
    return f"({listed})" if nested else listed


def _phrase(constraint: c.Constraint) -> str:
    plural = "" if constraint.value == 1 else "s"
    match constraint:
        case c.Pattern(pattern):
            return f"matches {code(pattern)}"
        case c.MinLength(length):
            return f"at least {length} character{plural}"
        case c.MaxLength(length):
            return f"at most {length} character{plural}"
        case c.Minimum(bound):
            return f"at least {bound}"
        case c.Maximum(bound):
            return f"at most {bound}"
        case c.ExclusiveMinimum(bound):
            return f"greater than {bound}"
        case c.ExclusiveMaximum(bound):
            return f"less than {bound}"
        case c.MinItems(count):
            return f"at least {count} item{plural}"
        case c.MaxItems(count):
            return f"at most {count} item{plural}"
        case c.Format(value=name):
            return f"format {code(name)}"
        case _:
            assert_never(constraint)


def _limits(type_: Type, subject: str = "") -> Iterator[str]:
    yield from (subject + _phrase(each) for each in constraints_of(type_))
    if isinstance(type_, ListType | MapType):
        subject += "each item: " if isinstance(type_, ListType) else "each value: "
    for part in parts(type_):
        yield from _limits(part, subject)


def _value_docs(type_: Type) -> Iterator[str]:
    if isinstance(type_, EnumType):
        yield from (f"{literal(each.value)}: {cell(each.doc)}" for each in type_.values if each.doc)
        if type_.reserved:
            yield f"Reserved: {', '.join(map(literal, type_.reserved))}."
    for part in parts(type_):
        yield from _value_docs(part)
