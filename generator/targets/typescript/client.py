"""The client and the server: a typed method for each message sent, and a handler for the rest."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from ...casing import free_name
from ...model.connection import Connection
from ...model.exchanges import FollowUp
from ...model.spec import BinaryMessage, Direction, Message, Spec, opposite
from ...model.types import (
    BooleanType,
    ConstType,
    EnumType,
    Field,
    Json,
    NumberType,
    StringType,
    Type,
)
from ..clients import Handler, Method, Role, plan_role
from ..ids import TextIds
from ..rendering import environment
from .declarations import comment, documentation, key, literal, render_module
from .names import class_name, handler_names, method_names
from .tables import Tables, source

_SCALARS = {StringType: "string", NumberType: "number", BooleanType: "boolean"}


def _any_of(values: Iterable[Json]) -> str:
    return " | ".join(dict.fromkeys(map(literal, values))) or "never"


def _documented(message: Message) -> str:
    """Its comment, with the events that it leads to and its refusals."""
    lines = [message.doc.strip()]
    if message.lands_as:
        lines += ["", f"Leads to {', '.join(f'`{each}`' for each in message.lands_as)}."]
    if message.refusals:
        lines += ["", "Refusals:", *(f"- `{c}`: {when}" for c, when in message.refusals.items())]
    return documentation(replace(message, doc="\n".join(lines)), "  ")


def _described(message: BinaryMessage) -> str:
    return comment(message.doc, "  ")


def _data(method: Method, also_filled: Iterable[str] = ()) -> str:
    """The type of its argument."""
    data, filled = f"wire.{class_name(method.message.payload)}", [*method.filled, *also_filled]
    return f"Without<{data}, {_any_of(filled)}>" if filled else data


def _result(message: Message) -> str:
    table = f"wire.ResultsBy{message.direction.title()}"
    return f"{table}[{literal(message.type)}]" if message.returns else "unknown"


def _answer(spec: Spec, method: Method) -> str:
    """The type that it resolves to."""
    message, exchange, back = method.message, method.exchange, opposite(method.message.direction)
    if exchange and exchange.item:
        item = f"wire.{back.title()}sByType[{literal(exchange.item.message)}]"
        return f"runtime.Stream<{item}, {_result(message) if exchange.result else 'undefined'}>"
    if exchange and exchange.result and method.answer == "reply":
        reply = plan_role(spec, back).methods[exchange.result.message]
        absent = " | undefined" if reply.payload_optional else ""
        return f"wire.{class_name(reply.message.payload)}{absent}"
    if method.answer == "result":
        return _result(message)
    if method.ids is None:
        return "void"
    if isinstance(method.ids, tuple):
        return _any_of(method.ids)
    return "string" if isinstance(method.ids, TextIds) else "number"


def _payload(role: Role, part: FollowUp) -> str:
    """What a handler gives for a reply or an item: the payload, without the id."""
    method = role.methods[part.message]
    path = (part.id or ())[1 if method.payload_key else 0 :]
    data = _data(method, [key for key in path if len(path) == 1 and not key.isdecimal()])
    return f"{data} | void" if method.may_be_empty else data


def _reply(role: Role, handler: Handler) -> str:
    """The type that it returns."""
    if handler.item:
        first = f"{_result(handler.message)} | " if handler.result else ""
        return f"AsyncIterable<{first}{_payload(role, handler.item.follow_up)}>"
    if not handler.result:
        return "void | Promise<void>"
    is_reply = handler.answer == "reply"
    value = _payload(role, handler.result.follow_up) if is_reply else _result(handler.message)
    return f"{value} | Promise<{value}>"


def _need(spec: Spec, field: Field) -> str:
    """Whether a program must give the envelope's field."""
    if field.optional:
        return "optional"
    return "nullable" if spec.allows_null(field.type) else "required"


def _scalar(spec: Spec, type_: Type) -> str:
    """The type of a parameter, a header or a code."""

    def text(each: Type) -> str:
        if isinstance(each, EnumType):
            known = _any_of(value.value for value in each.values)
            return f"{known} | ({text(each.base)} & {{}})" if each.open else known
        if isinstance(each, ConstType):
            return literal(each.value)
        return _SCALARS.get(type(each), "null")

    return " | ".join(dict.fromkeys(map(text, spec.alternatives(type_))))


def _code_type(spec: Spec, sends: Direction) -> str:
    replies = spec.protocol.replies.get(sends)
    if not (replies and (refusal := replies.refusal)):
        return "never"
    if not refusal.code:
        return "undefined"
    codes = list(spec.refusal_codes(sends))
    kinds = {"string" if isinstance(code, str) else "number" for code in codes}
    # `& {}` keeps an editor offering the known codes, which the wider type would swallow.
    others = (f"({kind} & {{}})" for kind in sorted(kinds or {"string", "number"}))
    return " | ".join([*map(literal, codes), *others])


def _module(spec: Spec, side: str, sends: Direction) -> dict[str, str]:
    role, replies = plan_role(spec, sends), spec.protocol.replies.get(sends)
    request = next((each for each in spec.tagged(sends).values() if each.returns), None)
    fields = [each for each in role.envelope if request or each.name not in role.request_only]
    envelope = {field.name: _need(spec, field) for field in fields}
    names, handlers = method_names(spec, sends), handler_names(spec, sends)
    tables = Tables(spec, role, handlers)
    connection = spec.protocol.connection or Connection(spec.protocol.position)
    templates = environment(
        "typescript",
        answer=partial(_answer, spec),
        any_of=_any_of,
        data=_data,
        described=_described,
        documentation=documentation,
        documented=_documented,
        key=key,
        literal=literal,
        own=lambda name: free_name(name, set(names.values())),
        reply=partial(_reply, role),
        scalar=lambda field: _scalar(spec, field.type),
    )
    return render_module(
        templates,
        "role",
        side.lower(),
        Side=side,
        role=role,
        receives=opposite(sends),
        names=names,
        handler_names=handlers,
        envelope=envelope,
        request=request if role.request_only else None,
        payload=None if spec.untagged(sends) else spec.framings[sends].payload,
        refusal=replies and replies.refusal,
        code_type=_code_type(spec, sends),
        decoders={"command": "decodeResult", "event": "decodeEventResult"},
        connection=connection,
        # A URL that the program gives may stand in for the parameters in the address.
        needed=[each for each in (*connection.query, *connection.headers) if not each.optional],
        has_pipes=spec.protocol.may_use_stdio,
        framing="content-length" if connection.transport == "content-length" else "lines",
        method_rows=tables.methods,
        handler_rows=tables.handlers,
        follow_ups=tables.follow_ups,
        facts={"envelope": source(envelope), **tables.facts},
    )


def emit(spec: Spec) -> dict[str, str]:
    return _module(spec, "Client", "command") | _module(spec, "Server", "event")
