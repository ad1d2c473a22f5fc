"""`client.ts`: a method for each command, and the table from which `connection.ts` makes frames."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from ...model.exchanges import Replies
from ...model.spec import Message, Spec
from ...model.types import Field, Json
from ..clients import Method, plan_role
from ..ids import MAX_INTEGER, Ids, TextIds
from ..rendering import environment
from .declarations import documentation, key, literal
from .names import class_name, method_names


def _source(value: Json) -> str:
    """As an expression. JSON text would not do, since `"__proto__":` sets the prototype."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{key(name)}: {_source(each)}" for name, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return literal(value)


def _any_of(values: Iterable[Json]) -> str:
    return " | ".join(dict.fromkeys(map(literal, values))) or "never"


def _documented(command: Message) -> str:
    """Its comment, with the events that it leads to and its refusals."""
    lines = [command.doc.strip()]
    if command.lands_as:
        lines += ["", f"Leads to {', '.join(f'`{each}`' for each in command.lands_as)}."]
    if command.refusals:
        lines += ["", "Refusals:", *(f"- `{c}`: {when}" for c, when in command.refusals.items())]
    return documentation(replace(command, doc="\n".join(lines)), "  ")


def _data(method: Method) -> str:
    """The type of its argument."""
    data = f"wire.{class_name(method.message.payload)}"
    return f"Without<{data}, {_any_of(method.filled)}>" if method.filled else data


def _answer(method: Method) -> str:
    """The type that it resolves to."""
    if method.ids is None:
        return "void"
    if method.answer == "result":
        command = method.message
        return f"wire.ResultsByCommand[{literal(command.type)}]" if command.returns else "unknown"
    if isinstance(method.ids, tuple):
        return _any_of(method.ids)
    return "string" if isinstance(method.ids, TextIds) else "number"


def _row(request_only: list[str], method: Method) -> str:
    """As `Command` of `connection.ts`."""
    whole = method.message.whole_frame
    row: dict[str, Json] = {
        "fixed": {**method.constants},
        "under": method.payload_key,
        "bare": whole and not method.constants and not method.ids,
        "enveloped": not whole,
        "omits": None if whole or method.message.returns else [*request_only],
        "optional": method.payload_optional,
        "ids": _ids_row(method.ids) if method.ids else None,
        "waits": method.answer == "result",
    }
    return _source({name: value for name, value in row.items() if value})


def _ids_row(ids: Ids) -> dict[str, Json]:
    """As `Ids` of `connection.ts`."""
    if isinstance(ids, tuple):
        return {"values": list(ids)}
    count = min(len(ids), MAX_INTEGER)
    if isinstance(ids, range):
        return {"first": ids.start, "count": count}
    return {"prefix": ids.prefix, "digits": ids.alphabet, "width": ids.shortest, "count": count}


def _need(spec: Spec, field: Field) -> str:
    """Whether a program must give the envelope's field."""
    if field.optional:
        return "optional"
    return "nullable" if spec.allows_null(field.type) else "required"


def _code_type(spec: Spec, replies: Replies | None) -> str:
    if not (replies and (refusal := replies.refusal)):
        return "never"
    if not refusal.code:
        return "undefined"
    codes = spec.refusal_codes("command")
    if set(codes) <= set(refusal.malformed.values()):
        return "string | number"
    # As in an open union, a value that no real code has stands for all the others.
    return _any_of([*codes, *("(other)" if isinstance(code, str) else 0.5 for code in codes)])


def emit(spec: Spec) -> dict[str, str]:
    plan, replies = plan_role(spec, "command"), spec.protocol.replies.get("command")
    request = next((each for each in spec.tagged("command").values() if each.returns), None)
    envelope = [each for each in plan.envelope if request or each.name not in plan.request_only]
    templates = environment(
        "typescript",
        answer=_answer,
        any_of=_any_of,
        data=_data,
        documented=_documented,
        key=key,
        literal=literal,
        row=partial(_row, plan.request_only),
        source=_source,
    )
    client = templates.get_template("client.ts.jinja").render(
        spec=spec,
        methods=plan.methods.values(),
        names=method_names(spec),
        envelope={field.name: _need(spec, field) for field in envelope},
        request=request if plan.request_only else None,
        code_type=_code_type(spec, replies),
        replies=replies,
        payload=None if spec.untagged("command") else spec.framings["command"].payload,
    )
    return {"client.ts": client}
