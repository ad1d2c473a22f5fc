"""The plan of a client or a server, as the source of the runtime's `Role`."""

from collections.abc import Mapping

from ...casing import ascii_words, snake_case
from ...model.exchanges import FollowUp, Refusal, Result
from ...model.spec import Direction, Spec, opposite
from ...model.types import AnyType
from ..clients import Handler, Method, Role
from ..skeletons import Skeleton, cancel_answer


class RoleWriter:
    def __init__(self, spec: Spec, plan: Role) -> None:
        self._spec, self._plan = spec, plan
        self.name = "Client" if plan.sends == "command" else "Server"
        self.shared: dict[str, str] = {}
        """What many messages have in common: the source of each constant, by its name."""

    def arguments(
        self, keywords: Mapping[str, str], handlers: Mapping[str, str]
    ) -> dict[str, str | dict[str, str]]:
        """`keywords` are the envelope's, by wire name, and `handlers` are by message type."""
        spec, plan = self._spec, self._plan
        needed = [each for each in plan.envelope if not each.optional]
        nulls = {each.name: None for each in needed if spec.allows_null(each.type)}
        asked = [each for each in plan.handlers.values() if each.exchange]
        cancels = [h.exchange.cancel.message for h in asked if h.exchange and h.exchange.cancel]
        received, connection = spec.messages[opposite(plan.sends)], spec.protocol.connection
        refusal = plan.refusal.follow_up if plan.refusal else None
        return {
            "name": ascii(self.name),
            "sent": self._layout(plan.sends),
            "received": self._layout(opposite(plan.sends)),
            "filled": ascii(plan.constants | nulls),
            "required": ascii({f.name: keywords[f.name] for f in needed if f.name not in nulls}),
            "ours": {ascii(type_): self._ours(each) for type_, each in plan.methods.items()},
            "theirs": {ascii(each.message.type): self._theirs(each) for each in asked},
            "handlers": {ascii(name): ascii(type_) for type_, name in handlers.items()},
            "cancels": ascii({type_: cancel_answer(spec, received[type_]) for type_ in cancels}),
            "subprotocol": ascii(connection.subprotocol if connection else ""),
            "refusal": self._follow_up(plan.refusal),
            "malformed": ascii(dict(refusal.malformed) if isinstance(refusal, Refusal) else {}),
            "failure_code": ascii(plan.failure_code),
        }

    def _layout(self, direction: Direction) -> str:
        framing, replies = (
            self._spec.framings[direction],
            self._spec.protocol.replies.get(direction),
        )
        keys = ([f.name for f in each] for each in (framing.envelope, framing.request_envelope))
        return f"_runtime.Layout{(framing.tag, framing.payload, *keys, replies and replies.id)!a}"

    def _ours(self, method: Method) -> str:
        parts = {"ids": method.ids and self._share("IDS", ascii(method.ids))}
        if method.answer in ("result", "reply", "stream") and (exchange := method.exchange):
            lands_as = method.message.lands_as
            echoed = [each.message for each in exchange.answers if each.message in lands_as]
            parts |= {
                "result": self._follow_up(exchange.result),
                "item": self._follow_up(exchange.item),
                "end": self._follow_up(exchange.end),
                "refusal": self._follow_up(exchange.refusal),
                "cancel": self._follow_up(method.cancel),
                "echoed": ascii(echoed) if echoed else None,
            }
        return self._exchange(parts)

    def _theirs(self, handler: Handler) -> str:
        assert handler.exchange
        parts = {
            "result": handler.result,
            "item": handler.item,
            "end": handler.end,
            "refusal": handler.exchange.refusal and self._plan.refusal,
            "cancel": handler.exchange.cancel,
        }
        return self._exchange({name: self._follow_up(each) for name, each in parts.items()})

    def _exchange(self, parts: Mapping[str, object]) -> str:
        given = (f"{name}={each}" for name, each in parts.items() if each not in (None, "None"))
        return f"Exchange({', '.join(given)})"

    def _follow_up(self, given: FollowUp | Skeleton | None) -> str:
        if given is None:
            return "None"
        part = given.follow_up if isinstance(given, Skeleton) else given
        values: dict[str, object] = {"id": part.id, "request_id": part.request_id}
        if isinstance(part, Refusal):
            values |= {"code": part.code, "text": part.text}
        # By identity, since `answered_by` may name the shared result's message.
        if isinstance(part, Result) and self._is_shared(part):
            values["value"] = part.value
        if isinstance(given, Skeleton):
            values |= {"skeleton": given.frame, "copied": given.copied or None}
            values["gaps"] = given.gaps or None
            if isinstance(part, Result) and part.value:
                frame = self._spec.frame_type(self._spec.messages[self._plan.sends][part.message])
                values["takes_any"] = self._spec.types_at(frame, part.value) == [AnyType()]
        listed = "".join(f", {name}={each!a}" for name, each in values.items() if each is not None)
        side = "sent" if isinstance(given, Skeleton) else "received"
        return self._share(f"{side} {part.message}", f"FollowUp({part.message!a}{listed})")

    def _is_shared(self, result: Result) -> bool:
        return any(result is each.result for each in self._spec.protocol.replies.values())

    def _share(self, what: str, source: str) -> str:
        """A constant named after `what`. Should another have that name, this stays in place."""
        name = f"_{ascii_words(snake_case(what), '_').upper()}"
        return name if self.shared.setdefault(name, source) == source else source
