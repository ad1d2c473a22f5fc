"""A side's plan as the data that `runtime/role.ts` describes."""

from collections.abc import Mapping

from ...model.exchanges import FollowUp, Refusal, Result
from ...model.spec import Spec, opposite
from ...model.types import Json
from ..clients import Handler, Method, Role
from ..ids import MAX_INTEGER, Ids
from ..skeletons import Skeleton, cancel_answer
from .declarations import key, literal


class _Name(str):
    """A constant's name, which is written without quotes."""


def source(value: object) -> str:
    """As an expression. JSON text would not do, since `"__proto__":` sets the prototype."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{key(name)}: {source(each)}" for name, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(source, value))}]"
    return value if isinstance(value, _Name) else literal(value)  # type: ignore[arg-type]


def _stated(row: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in row.items() if value is not None and value is not False}


def _ids(ids: Ids) -> dict[str, Json]:
    if isinstance(ids, tuple):
        return {"values": list(ids)}
    count = min(len(ids), MAX_INTEGER)
    if isinstance(ids, range):
        return {"first": ids.start, "count": count}
    return {"prefix": ids.prefix, "digits": ids.alphabet, "width": ids.shortest, "count": count}


class Tables:
    def __init__(self, spec: Spec, role: Role, handler_names: Mapping[str, str]) -> None:
        self._spec, self._role, self._names = spec, role, handler_names
        theirs = spec.exchanges[opposite(role.sends)].values()
        self._cancels = {each.cancel.message for each in theirs if each.cancel}
        self.follow_ups: dict[str, _Name] = {}
        """The name of each, by its source. Most requests share theirs."""
        self.methods = {type_: source(self._method(m)) for type_, m in role.methods.items()}
        self.handlers = {type_: source(self._handler(h)) for type_, h in role.handlers.items()}
        if role.binary_sent:
            self.methods[role.binary_sent.type] = source({"bare": True, "binary": True})
        if binary := role.binary_received:
            self.handlers[binary.type] = source({"name": handler_names[binary.type]})
        self.facts = {name: source(value) for name, value in self._facts().items()}

    def _facts(self) -> dict[str, object]:
        role, receives = self._role, opposite(self._role.sends)
        ours, theirs = map(self._spec.protocol.replies.get, (role.sends, receives))
        framing = self._spec.framings[receives]
        keys = [field.name for field in (*framing.envelope, *framing.request_envelope)]
        malformed = theirs.refusal.malformed if theirs and theirs.refusal else {}
        result, refusal = (ours.result, ours.refusal) if ours else (None, None)
        bodies = (result.value if result else None, refusal.mark if refusal else None)
        facts = {
            "id": ours.id if ours else None,
            "peer": {
                "tag": framing.tag,
                "framing": keys,
                "replyKeys": [path[0] for path in bodies if path],
                "hasResults": bool(theirs and theirs.result),
            },
            "binary": role.binary_received and role.binary_received.type,
            "refusal": self._sent(role.refusal),
            "codes": _stated(dict([*malformed.items(), ("failure", role.failure_code)])),
        }
        return _stated(facts)

    def _method(self, method: Method) -> dict[str, object]:
        message, exchange, whole = method.message, method.exchange, method.message.whole_frame
        lacks = () if message.returns else self._role.request_only
        envelope = [field.name for field in self._role.envelope if field.name not in lacks]
        row: dict[str, object] = {
            "fixed": method.constants or None,
            "under": method.payload_key,
            "bare": whole and not method.constants and not method.ids,
            "envelope": None if whole else envelope or None,
            "optional": method.payload_optional,
            "ids": _ids(method.ids) if method.ids else None,
        }
        if exchange and method.answer in ("result", "reply", "stream"):
            row |= {
                "result": self._awaited(exchange.result, method.answer == "reply"),
                "refusal": self._follow_up(exchange.refusal),
                "item": self._follow_up(exchange.item),
                "end": self._follow_up(exchange.end),
                "cancel": self._sent(method.cancel),
                "returns": bool(message.returns),
                "lands": bool(exchange.result and exchange.result.message in message.lands_as),
            }
        return _stated(row)

    def _handler(self, handler: Handler) -> dict[str, object]:
        exchange = handler.exchange
        row: dict[str, object] = {
            "name": self._names[handler.message.type],
            "result": self._sent(handler.result, given=handler.answer == "reply"),
            "refusal": self._sent(self._role.refusal) if exchange and exchange.refusal else None,
            "item": self._sent(handler.item, given=True),
            "end": self._sent(handler.end),
            "cancel": self._follow_up(exchange.cancel) if exchange else None,
            "returns": bool(handler.message.returns),
        }
        if handler.result and handler.message.type in self._cancels:
            row["unhandled"] = cancel_answer(self._spec, handler.message)
        return _stated(row)

    def _awaited(self, result: Result | None, is_reply: bool) -> _Name | None:
        """A call that is `answered_by` a message resolves to that message's payload."""
        if not (result and is_reply):
            return self._follow_up(result)
        receives = opposite(self._role.sends)
        framing = self._spec.framings[receives]
        if self._spec.messages[receives][result.message].whole_frame:
            return self._follow_up(result)
        if framing.payload:
            return self._follow_up(result, value=[framing.payload])
        return self._follow_up(result, omits=[framing.tag, *(f.name for f in framing.envelope)])

    def _sent(self, skeleton: Skeleton | None, given: bool = False) -> _Name | None:
        """`given` says that a handler gives the payload."""
        if not skeleton:
            return None
        part, frame = skeleton.follow_up, skeleton.frame
        row: dict[str, object] = {"copied": skeleton.copied or None}
        row["gaps"] = skeleton.gaps or None
        if given or (isinstance(part, Result) and not part.value):
            row["value"] = skeleton.payload
            if isinstance(frame, dict):
                # A field that the handler forgot must be a fault, and not a sample's value.
                method = self._role.methods[part.message]
                envelope = (field.name for field in self._spec.envelope_of(method.message))
                kept = {*method.constants, *envelope}
                frame = {name: value for name, value in frame.items() if name in kept}
        return self._follow_up(part, frame=frame, **row)

    def _follow_up(self, part: FollowUp | None, **more: object) -> _Name | None:
        if not part:
            return None
        row: dict[str, object] = {"message": part.message, "id": part.id}
        row["requestId"] = part.request_id
        if isinstance(part, Result):
            row["value"] = part.value
        if isinstance(part, Refusal):
            row |= {"code": part.code, "text": part.text}
        name = _Name(f"FOLLOW_UP_{len(self.follow_ups) + 1}")
        return self.follow_ups.setdefault(source(_stated(row | more)), name)
