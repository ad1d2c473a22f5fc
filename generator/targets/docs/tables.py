"""The docs' tables, and the words for a type and its limits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias, assert_never

from ...markdown import (
    cell,
    code,
    code_outside_table,
    first_sentence,
    inline,
    literal,
    prose,
    table,
)
from ...model import constraints as c
from ...model.spec import BinaryMessage, Direction, Message, Page, Spec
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
    TupleType,
    Type,
    UnionType,
    constraints_of,
    parts,
    references,
)
from .links import Links
from .refusals import Refusal

# An enum's values are repeated at each field of that type, so only a few short ones are.
_MOST_VALUES = 8
_LONGEST_VALUES = 200

_WORDS = {BooleanType: "boolean", NullType: "null", AnyType: "any"}

_Show: TypeAlias = Callable[[str], str]


@dataclass(frozen=True)
class Tables:
    spec: Spec
    links: Links

    def pages(self) -> str:
        links = self.links
        rows = [(links.page(page), cell(first_sentence(page.doc))) for page in links.site.pages]
        if links.site.refusals:
            summary = "When each is given, and to which requests."
            rows.append((links.refusals("Refusal codes"), summary))
        if links.site.has_clients:
            rows.append((links.clients("Using the clients"), "How to install one, and connect."))
        return table(("Page", "Summary"), rows)

    def within(self, kind: Direction | Literal["shape"], name: str) -> "Tables":
        return Tables(self.spec, self.links.within(kind, name))

    def prose(self, text: str, under: int = 3) -> str:
        return prose(text, self.links.named, under, with_tabs=self.links.site.for_site)

    def cell(self, text: str) -> str:
        return cell(text, link=self.links.named)

    def messages(self, page: Page) -> str:
        """The index's table of one page's messages."""
        listed: list[Message | BinaryMessage] = [*page.messages, *page.binary]
        rows = (
            (f"{self.links.messages([each])} {each.direction}", self._summary(each))
            for each in sorted(listed, key=lambda each: each.direction)
        )
        return table(("Message", "Summary"), rows)

    def fields(
        self, fields: tuple[Field, ...], exactly_one_of: tuple[str, ...] = (), section: str = ""
    ) -> str:
        """Two columns, so that a phone shows a name beside its description."""
        labels = self.links.site.field_labels(section or self.links.section, fields)
        choices, rows = set(exactly_one_of), []
        for field in fields:
            need = "optional" if field.optional else "required"
            name = f"{labels[field.name]}<br>*{'one of' if field.name in choices else need}*"
            rows.append((name, "<br>".join(filter(None, self._description(field)))))
        below = (
            f"The pattern of {code(field.name)}: {code_outside_table(pattern)}"
            for field in fields
            for pattern in dict.fromkeys(_patterns(field.type))
            if self._stands_below(pattern)
        )
        return "\n\n".join([table(("Field", "Description"), rows), *below])

    def _stands_below(self, pattern: str) -> bool:
        """In a cell, a pipe would turn the pattern into entities, which only the site hides."""
        return "|" in pattern and not self.links.site.for_site

    def _pattern_in_cell(self, pattern: str) -> str:
        return "its pattern, below the table" if self._stands_below(pattern) else code(pattern)

    def refusals(self, command: Message) -> str:
        rows = ((self.links.refusal(name), self.cell(d)) for name, d in command.refusals.items())
        return table(("Refusal", "When"), rows)

    def causes(self, refusal: Refusal) -> str:
        rows = (
            (
                self.within(first.direction, first.type).cell(when),
                self.links.messages([first, *more]),
            )
            for when, (first, *more) in refusal.causes.items()
        )
        return table(("When", "Requests"), rows)

    def states(self) -> str:
        lifecycle = self.spec.protocol.lifecycle
        assert lifecycle is not None
        events = self.spec.messages["event"].values()
        rows = (
            (
                code(state),
                self.cell(doc),
                self.links.messages(e for e in events if e.enters == state),
            )
            for state, doc in lifecycle.states.items()
        )
        return table(("State", "Meaning", "Entered by"), rows)

    def values(self, enum: EnumType) -> str:
        rows = ((literal(each.value), self.cell(each.doc)) for each in enum.values)
        return table(("Value", "Meaning"), rows)

    def members(self, union: UnionType) -> str:
        """A tagged union's members, by the value of the tag."""
        rows = []
        for member, tag in zip(union.known_members, self.spec.tag_fields(union), strict=True):
            assert isinstance(member, Ref)
            summary = cell(first_sentence(self.spec.shapes[member.name].doc))
            rows.append((self.type(tag.type), self.type(member), summary))
        return table(("Tag", "Shape", "Summary"), rows)

    def type(self, type_: Type, nested: bool = False) -> str:
        match type_:
            case StringType():
                return "`string`"
            case NumberType(integer=integer):
                return "`integer`" if integer else "`number`"
            case BooleanType() | NullType() | AnyType():
                return code(_WORDS[type(type_)])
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
            case TupleType(items=items, rest=rest):
                words = [self.type(each, nested=True) for each in items]
                words += [f"any number of {self.type(rest, nested=True)}"] if rest else []
                return f"tuple ({', '.join(words)})"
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

    def notes(self, type_: Type, show_pattern: _Show = code_outside_table) -> list[str]:
        """What the words for a type leave out: its values' docs, then its limits."""
        phrases = "; ".join(_limits(type_, show_pattern))
        return [*self._value_docs(type_), *([f"Limits: {phrases}."] if phrases else [])]

    def _description(self, field: Field) -> Iterator[str]:
        yield self._with_values(field.wire_type)
        if field.deprecated:
            yield f"**Deprecated.** {self.cell(field.deprecated)}"
        if field.unstable:
            yield "**Unstable.**"
        yield self.cell(field.doc)
        yield from self.notes(field.type, self._pattern_in_cell)
        if field.unit:
            yield f"Unit: {inline(field.unit)}."
        if field.default:
            yield f"Default: {literal(field.default.value)}."
        if field.example:
            yield f"Example: {literal(field.example.value)}."
        if field.formerly:
            yield f"Formerly: {', '.join(map(code, field.formerly))}."

    def _with_values(self, type_: Type) -> str:
        """The words for a type, with its values after the name of a small enum."""
        words = self.type(type_)
        for name in dict.fromkeys(references(type_)):
            enum = self.spec.resolve(Ref(name))
            small = isinstance(enum, EnumType) and len(enum.values) <= _MOST_VALUES
            if small and len(values := self.type(enum)) <= _LONGEST_VALUES:
                link = self.links.shape(name)
                words = words.replace(link, f"{link} ({values})")
        return words

    def _value_docs(self, type_: Type) -> Iterator[str]:
        if isinstance(type_, EnumType):
            yield from (f"{literal(v.value)}: {self.cell(v.doc)}" for v in type_.values if v.doc)
            if type_.reserved:
                yield f"Reserved: {', '.join(map(literal, type_.reserved))}."
        for part in parts(type_):
            yield from self._value_docs(part)

    def _summary(self, message: Message | BinaryMessage) -> str:
        summary = cell(first_sentence(message.doc))
        marks = "**Deprecated.** " * bool(message.deprecated) + "**Unstable.** " * message.unstable
        return f"{marks}{summary}".strip()


def _either(words: list[str], nested: bool) -> str:
    if len(words) == 1:
        return words[0]
    listed = f"{', '.join(words[:-1])} or {words[-1]}"
    return f"({listed})" if nested else listed


def _phrase(constraint: c.Constraint, show_pattern: _Show) -> str:
    return constraint.phrase(show_pattern if isinstance(constraint, c.Pattern) else code)


def _patterns(type_: Type) -> Iterator[str]:
    yield from (each.value for each in constraints_of(type_) if isinstance(each, c.Pattern))
    for part in parts(type_):
        yield from _patterns(part)


def _limits(type_: Type, show_pattern: _Show, subject: str = "") -> Iterator[str]:
    yield from (subject + _phrase(each, show_pattern) for each in constraints_of(type_))
    if isinstance(type_, ListType | MapType):
        subject += "each item: " if isinstance(type_, ListType) else "each value: "
    for part in parts(type_):
        yield from _limits(part, show_pattern, subject)
