"""`client.ts`: a method for each command, and the table from which `connection.ts` makes frames."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from ...casing import free_name, snake_case
from ...model.spec import Message, Spec
from ...model.types import ConstType, Field, Json, ObjectType, Ref, Type
from ...values.samples import Samples
from ..classes import class_name, frame_class
from ..rendering import environment
from ..replies import Ids, TextIds, choose_ids, refusal_codes
from .declarations import documentation, key, literal

_MAX_SAFE_INTEGER = 2**53 - 1
# The client's own members and those of every object. With `then`, `await` would call the client.
_TAKEN = frozenset(
    """
    close send using then toJSON constructor hasOwnProperty isPrototypeOf propertyIsEnumerable
    toLocaleString toString valueOf
    """.split()
)


@dataclass(frozen=True)
class _Method:
    command: Message
    name: str
    data: str
    """The type of its argument."""
    filled: list[Json]
    """The payload's fields that the client fills in."""
    may_be_empty: bool
    answer: str
    """The type that it resolves to."""
    row: dict[str, Json]
    """A `Command` of `connection.ts`."""


def _source(value: Json) -> str:
    """As an expression. JSON text would not do, since `"__proto__":` sets the prototype."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{key(name)}: {_source(each)}" for name, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return literal(value)


def _any_of(values: list[Json]) -> str:
    return " | ".join(dict.fromkeys(map(literal, values))) or "never"


def _shared_fields(spec: Spec, type_: Type) -> list[Field]:
    """The fields that every value of the type may have, with the same type."""
    first, *others = (
        each.fields if isinstance(each, ObjectType) else () for each in spec.alternatives(type_)
    )
    types = [{field.name: field.type for field in fields} for fields in others]
    return [field for field in first if all(each.get(field.name) == field.type for each in types)]


def _constants(spec: Spec, fields: list[Field]) -> dict[str, Json]:
    required = {field.name: spec.resolve(field.type) for field in fields if not field.optional}
    return {name: each.value for name, each in required.items() if isinstance(each, ConstType)}


def _documented(command: Message) -> str:
    """Its comment, with the events that it leads to and its refusals."""
    lines = [command.doc.strip()]
    if command.lands_as:
        lines += ["", f"Leads to {', '.join(f'`{each}`' for each in command.lands_as)}."]
    if command.refusals:
        lines += ["", "Refusals:", *(f"- `{c}`: {when}" for c, when in command.refusals.items())]
    return documentation(replace(command, doc="\n".join(lines)), "  ")


def _may_be_empty(spec: Spec, type_: Type, filled: list[Json]) -> bool:
    return any(
        isinstance(each, ObjectType)
        and not each.exactly_one_of
        and all(field.optional or field.name in filled for field in each.fields)
        for each in spec.alternatives(type_)
    )


def _method_name(spec: Spec, command: Message, taken: set[str]) -> str:
    first, *rest = snake_case(frame_class(spec, command).removesuffix("CommandFrame")).split("_")
    name = free_name(first + "".join(word.capitalize() for word in rest), taken)
    taken.add(name)
    return name


def methods(spec: Spec) -> Iterator[_Method]:
    framing, replies, taken = spec.framings["command"], spec.protocol.replies, set(_TAKEN)
    ids_of = cache(partial(_ids, spec))
    for command in spec.messages["command"].values():
        frame, payload = spec.frame_type(command), Ref(command.payload)
        under = None if command.whole_frame else framing.payload
        fields = _shared_fields(spec, frame)
        optional = any(field.name == under and field.optional for field in fields)
        fields = [field for field in fields if field.name != under]
        fixed = _constants(spec, fields)
        id_field = next((f for f in fields if replies and f.name == replies.id), None)
        ids = ids_of(id_field.type) if id_field else None
        made = [*fixed, *([id_field.name] if id_field and ids else [])]
        own = [] if under else _shared_fields(spec, payload)
        filled: list[Json] = [field.name for field in own if field.name in made]

        data = f"wire.{class_name(command.payload)}"
        if not ids:
            answer = "void"
        elif not (replies and replies.result and replies.result.id):
            answer = _id_type(ids)
        elif command.returns:
            answer = f"wire.ResultsByCommand[{literal(command.type)}]"
        else:
            answer = "unknown"
        row: dict[str, Json] = {
            "fixed": fixed,
            "under": under,
            "bare": command.whole_frame and not made,
            "enveloped": not command.whole_frame,
            "optional": optional,
            "ids": _ids_row(ids) if ids else None,
        }
        yield _Method(
            command,
            _method_name(spec, command, taken),
            f"Without<{data}, {_any_of(filled)}>" if filled else data,
            filled,
            optional or _may_be_empty(spec, payload, filled),
            answer,
            {name: value for name, value in row.items() if value},
        )


def _ids(spec: Spec, type_: Type) -> Ids | None:
    return choose_ids(spec.alternatives(type_), Samples(spec))


def _ids_row(ids: Ids) -> dict[str, Json]:
    """As `Ids` of `connection.ts`."""
    if isinstance(ids, tuple):
        return {"values": list(ids)}
    count = min(len(ids), _MAX_SAFE_INTEGER)
    if isinstance(ids, range):
        return {"first": ids.start, "count": count}
    return {"prefix": ids.prefix, "digits": ids.alphabet, "width": ids.shortest, "count": count}


def _id_type(ids: Ids) -> str:
    if isinstance(ids, tuple):
        return _any_of(list(ids))
    return "string" if isinstance(ids, TextIds) else "number"


def _envelope(spec: Spec) -> dict[str, Json]:
    """The fields whose values a program gives, and whether it must."""
    fields, replies = list(spec.envelopes["command"]), spec.protocol.replies
    fixed = _constants(spec, fields)
    return {
        field.name: "optional"
        if field.optional
        else ("nullable" if spec.allows_null(field.type) else "required")
        for field in fields
        if field.name not in fixed
        and not (replies and field.name == replies.id and _ids(spec, field.type))
    }


def _code_type(spec: Spec) -> str:
    if not (spec.protocol.replies and (refusal := spec.protocol.replies.refusal)):
        return "never"
    codes = refusal_codes(spec)
    if set(codes) <= {refusal.malformed}:
        return "string | number"
    # As in an open union, a value that no real code has stands for all the others.
    return _any_of([*codes, *("(other)" if isinstance(code, str) else 0.5 for code in codes)])


def emit(spec: Spec) -> dict[str, str]:
    templates = environment(
        "typescript",
        any_of=_any_of,
        documented=_documented,
        key=key,
        literal=literal,
        source=_source,
    )
    client = templates.get_template("client.ts.jinja").render(
        spec=spec,
        methods=list(methods(spec)),
        envelope=_envelope(spec),
        code_type=_code_type(spec),
        replies=spec.protocol.replies,
        payload=None if spec.untagged("command") else spec.framings["command"].payload,
    )
    return {"client.ts": client}
