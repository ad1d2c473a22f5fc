"""Reads `protocol.replies`, checks its paths, and gives refusal codes the type found there."""

from dataclasses import replace

from ...errors import quoted
from ...model.exchanges import MALFORMATIONS, Code, KeyPath, Refusal, Replies, Result
from ...model.spec import Message, Spec
from ...model.types import AnyType, ConstType, EnumType, NumberType, ObjectType, StringType, Type
from ..define.definitions import Definitions
from ..define.expressions import union_of
from ..define.scalars import is_integer, spells_integer
from ..read.nodes import Node


def with_replies(spec: Spec, protocol: Node, types: Definitions) -> Spec:
    commands = {each.key: each.node for each in types.entries if each.kind == "command"}
    node = protocol["replies"]
    if "result" not in node and protocol.is_whole:
        for command in commands.values():
            if "returns" in command:
                types.report.add(
                    command.key("returns"),
                    "'returns' needs an event that carries results; name it in 'protocol' with "
                    "replies: {id: FIELD, result: {event: TYPE, id: PATH, value: PATH}}",
                )
    if "replies" not in protocol or not node.is_whole:
        return spec
    reader = _Reader(spec, node, types)
    replies = Replies(node.position, reader.command_id(), reader.result(), reader.refusal())

    def with_codes(message: Message) -> Message:
        if not (message.refusals and replies.refusal):
            return message
        keys = commands[message.type]["refusals"].keys or {}
        codes = {
            reader.code(keys[key]): when for key, when in message.refusals.items() if key in keys
        }
        return replace(message, refusals=codes)

    return replace(
        spec.with_messages(with_codes),
        protocol=replace(spec.protocol, replies={"command": replies}),
    )


class _Reader:
    def __init__(self, spec: Spec, node: Node, types: Definitions) -> None:
        self._spec, self._node, self._types, self._report = spec, node, types, types.report
        self._code_type: Type = AnyType()

    def command_id(self) -> str | None:
        node, spec = self._node, self._spec
        if "result" not in node and "refusal" not in node:
            self._report.add(node.position, "'replies' needs 'result', 'refusal' or both")
        if "id" not in node:
            return None
        frames = [
            spec.frame_type(each)
            for each in spec.messages["command"].values()
            if each.payload in spec.shapes
        ]
        keys = self._keys([ObjectType(spec.envelopes["command"]), *frames])
        keys = [key for key in keys if key not in spec.framings["command"].keys]
        if (key := node["id"].text) not in keys and not self._types.incomplete:
            hint = self._report.suggestion(key, keys) or "; add it to 'envelopes.command'"
            self._report.add(node["id"].position, f"no command's frame has {quoted(key)}{hint}")
        return key

    def result(self) -> Result | None:
        node = self._node["result"]
        if "result" not in self._node or not (frame := self._frame(node)):
            return None
        value = self._path(frame, node["value"]) if "value" in node else ()
        return Result(node["event"].text, *self._id(frame, node), value)

    def refusal(self) -> Refusal | None:
        node = self._node["refusal"]
        if "refusal" not in self._node or not (frame := self._frame(node)):
            return None
        path = self._path(frame, node["code"])
        if found := self._spec.types_at(frame, path):
            self._code_type = union_of(found)
        malformed = (
            dict.fromkeys(MALFORMATIONS, self.code(node["malformed"]))
            if "malformed" in node
            else {}
        )
        return Refusal(node["event"].text, *self._id(frame, node), path, None, malformed)

    def code(self, node: Node) -> Code:
        """A code of digits takes the type of the refusal's field, or if it allows both, YAML's."""
        bases = {_base(each) for each in self._spec.alternatives(self._code_type)}
        is_number = is_integer(node) if str in bases or object in bases else spells_integer(node)
        code: Code = int(node.text) if is_number and bases & {int, object} else node.text
        self._types.value("refusal code", self._code_type, replace(node, scalar=code, comment=""))
        return code

    def _frame(self, node: Node) -> Type | None:
        events, name = self._spec.messages["event"], node["event"].text
        if name not in events:
            self._report.unknown(node["event"].position, "event", name, events)
            return None
        return (
            self._spec.frame_type(events[name])
            if events[name].payload in self._spec.shapes
            else None
        )

    def _id(self, frame: Type, node: Node) -> tuple[KeyPath | None, KeyPath | None]:
        if "id" not in node:
            return None, None
        if "id" not in self._node:
            message = (
                "say which field of a command this repeats, with 'id' directly under 'replies'"
            )
            self._report.add(node.key("id"), message)
        return self._path(frame, node["id"]), (self._node["id"].text,)

    def _path(self, frame: Type, node: Node) -> KeyPath:
        path = tuple(node.text.split("."))
        for length, key in enumerate(path):
            keys = self._keys(self._spec.types_at(frame, path[:length]))
            if key not in keys:
                holder = quoted(".".join(path[:length])) if length else "the event's frame"
                hint = f"; its fields are {', '.join(keys[:12])}" if keys else "; give it 'fields'"
                hint = self._report.suggestion(key, keys) or hint
                if self._types.incomplete.isdisjoint(self._spec.reached_from(frame)):
                    self._report.add(node.position, f"{holder} has no field {quoted(key)}{hint}")
                break
        return path

    def _keys(self, types: list[Type]) -> list[str]:
        holders = (each for type_ in types for each in self._spec.alternatives(type_))
        fields = (
            field for each in holders if isinstance(each, ObjectType) for field in each.fields
        )
        return list(dict.fromkeys(field.name for field in fields))


def _base(type_: Type) -> type | None:
    """The Python type of the codes that it can hold."""
    if isinstance(type_, ConstType):
        return type(type_.value)
    plain = type_.base if isinstance(type_, EnumType) else type_
    return {NumberType: int, StringType: str, AnyType: object}.get(type(plain))
