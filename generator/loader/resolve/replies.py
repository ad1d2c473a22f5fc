"""`protocol.replies`, and each request's `returns`, `refusals`, `answered_by` and `stream`."""

from collections.abc import Mapping
from dataclasses import replace

from ...errors import Problem, quoted
from ...model.exchanges import (
    MALFORMATIONS,
    Code,
    FollowUp,
    KeyPath,
    Refusal,
    Replies,
    Result,
    Stream,
)
from ...model.spec import DIRECTIONS, Direction, Message, Spec, opposite
from ...model.types import AnyType, ObjectType, Type
from ..define.definitions import Definitions
from ..define.expressions import union_of
from ..define.protocol import by_direction
from ..define.scalars import is_integer, prose, spells_integer
from ..read.nodes import Node
from .paths import Paths

_SHARED_KEYS = ("id", "result", "refusal", "cancel")
_A = {"event": "an event", "command": "a command"}


def with_replies(spec: Spec, protocol: Node, types: Definitions) -> Spec:
    nodes = by_direction(protocol["replies"], _SHARED_KEYS, ["command"], "replies", types.report)
    readers = {each: _Reader(spec, each, protocol, nodes, types) for each in DIRECTIONS}
    if not protocol["replies"].is_whole:
        return spec
    replies = {each: found for each, reader in readers.items() if (found := reader.replies())}
    return replace(
        spec.with_messages(lambda message: readers[message.direction].request(message)),
        protocol=replace(spec.protocol, replies=replies),
    )


class _Reader:
    """Reads what follows the requests of one direction."""

    def __init__(
        self,
        spec: Spec,
        direction: Direction,
        protocol: Node,
        nodes: Mapping[Direction, Node],
        types: Definitions,
    ) -> None:
        node, theirs = nodes[direction], nodes[opposite(direction)]
        replies = {theirs[key][direction].text for key in ("result", "refusal")}
        self._requests = [m for m in spec.messages[direction].values() if m.type not in replies]
        self._spec, self._node, self._types, self._report = spec, node, types, types.report
        self._asks, self._answers = direction, opposite(direction)
        self._paths = Paths(spec, types)
        self._written = {each.key: each.node for each in types.entries if each.kind == direction}
        self._protocol_is_whole = protocol.is_whole
        self._id: KeyPath | None = (node["id"].text,) if "id" in node else None
        self._id_types: list[Type] = []
        self._code_type: Type = AnyType()

    def replies(self) -> Replies | None:
        node = self._node
        if node.entries is None:
            return None
        in_use = any("answered_by" in each or "stream" in each for each in self._written.values())
        if not ("result" in node or "refusal" in node or in_use):
            self._report.add(node.position, "'replies' needs 'result', 'refusal' or both")
        key = self._id_key() if "id" in node else None
        result, refusal = self._result(), self._refusal()
        if result and refusal and result.message == refusal.message and not refusal.mark:
            problem = f"{quoted(result.message)} carries results too, so a refusal needs a mark"
            self._report.add(node.key("refusal"), f"{problem}; add 'code' or 'message'")
        cancel = self._cancel(node["cancel"], None, None) if "cancel" in node else None
        return Replies(node.position, key, result, refusal, cancel)

    def request(self, message: Message) -> Message:
        node = self._written[message.type]
        if "returns" in node and "answered_by" in node:
            problem = "'answered_by' names the reply, so 'returns' cannot be set; keep only one"
            self._report.add(node.key("answered_by"), problem)
        elif "returns" in node and "result" not in self._node:
            self._needs(node, "returns", "result", "value")
        elif "returns" in node and "id" in self._node["result"]:
            self._check_has_id(message, node)
        if message.refusals:
            message = replace(message, refusals=self._refusals(message, node))
        if "answered_by" in node:
            message = replace(message, answered_by=self._answer(message, node["answered_by"]))
        if "stream" in node:
            message = replace(message, stream=self._stream(message, node["stream"]))
        return message

    def _check_has_id(self, request: Message, node: Node) -> None:
        paths = self._paths
        if self._id and paths.is_complete(request) and not paths.types_at(request, self._id):
            problem = f"a result repeats {quoted(self._id[0])}, which this frame lacks; add it"
            self._report.notices.append(Problem(node.key("returns"), problem))

    def _needs(self, request: Node, key: str, reply: str, path: str) -> None:
        form = f"{{id: FIELD, {reply}: {{{self._answers}: TYPE, id: PATH, {path}: PATH}}}}"
        form = form if self._asks == "command" else f"{{event: {form}}}"
        if self._protocol_is_whole:
            self._report.add(
                request.key(key),
                f"'{key}' needs {_A[self._answers]} that carries {reply}s; "
                f"name it in 'protocol' with replies: {form}",
            )

    def _id_key(self) -> str:
        node, framing = self._node["id"], self._spec.framings[self._asks]
        frames: list[Type] = [ObjectType(framing.envelope + framing.request_envelope)]
        for message in self._requests:
            frames += self._paths.types_at(message, ())
        keys = [key for key in self._paths.keys(frames) if key not in framing.keys]
        if node.text not in keys and not self._types.incomplete:
            hint = self._report.suggestion(node.text, keys)
            hint = hint or f"; add it to 'envelopes.{self._asks}'"
            problem = f"no {self._asks}'s frame has {quoted(node.text)}{hint}"
            self._report.add(node.position, problem)
        found = (each for frame in frames for each in self._spec.types_at(frame, (node.text,)))
        self._id_types = list(dict.fromkeys(found))
        return node.text

    def _result(self) -> Result | None:
        node = self._node["result"]
        if not (carrier := self._carrier("result")):
            return None
        value = self._paths.read(carrier, node["value"]) if "value" in node else ()
        return Result(carrier.type, *self._carried_id(carrier, node), value)

    def _refusal(self) -> Refusal | None:
        node = self._node["refusal"]
        if not (carrier := self._carrier("refusal")):
            return None
        code, text = (
            self._paths.read(carrier, node[key]) if key in node else None
            for key in ("code", "message")
        )
        if code and (found := self._paths.types_at(carrier, code)):
            self._code_type = union_of(found)
        found = self._paths.types_at(carrier, text) if text else []
        if found and str not in self._paths.kinds(found):
            problem = f"{quoted(node['message'].text)} holds no text; name a 'string' field"
            self._report.add(node["message"].position, problem)
        for key in filter(node.__contains__, ("malformed", "always")):
            self._need_code(node, key)
        stated = node["malformed"]
        malformed = {kind: self._code(stated[kind]) for kind in MALFORMATIONS if kind in stated}
        if "malformed" in node and stated.is_scalar:
            malformed = dict.fromkeys(MALFORMATIONS, self._code(stated))
        ids = self._carried_id(carrier, node)
        return Refusal(carrier.type, *ids, code, text, malformed, self._codes(node["always"]))

    def _refusals(self, message: Message, node: Node) -> dict[Code, str]:
        if "refusal" in self._node:
            self._need_code(node, "refusals")
            return self._codes(node["refusals"])
        # A command's codes may serve the docs alone. An event's would make no exchange.
        if self._asks == "event":
            self._needs(node, "refusals", "refusal", "code")
        return dict(message.refusals)

    def _need_code(self, holder: Node, key: str) -> None:
        if "code" not in self._node["refusal"]:
            problem = f"'{key}' lists codes; say where a refusal has one, with 'code: PATH'"
            self._report.add(holder.key(key), f"{problem} under 'refusal' in 'replies'")

    def _codes(self, node: Node) -> dict[Code, str]:
        keys = node.keys or {}
        return {self._code(keys[key]): prose(doc, self._report) for key, _, doc in node.pairs()}

    def _code(self, node: Node) -> Code:
        """A code of digits takes the type of the refusal's field, or if it allows both, YAML's."""
        kinds = self._paths.kinds([self._code_type])
        is_number = is_integer(node) if str in kinds else spells_integer(node)
        code: Code = int(node.text) if is_number and int in kinds else node.text
        self._types.value("refusal code", self._code_type, replace(node, scalar=code, comment=""))
        return code

    def _carrier(self, key: str) -> Message | None:
        """The message that carries the results, or the refusals."""
        node = self._node[key]
        if self._asks in node:
            problem = f"{_A[self._asks]} is answered by {_A[self._answers]}"
            self._report.add(node.key(self._asks), f"{problem}; write '{self._answers}: TYPE'")
        elif self._answers in node:
            return self._message(self._answers, node[self._answers])
        elif key in self._node:
            self._report.add(node.position, f"'{key}' needs '{self._answers}'")
        return None

    def _carried_id(self, carrier: Message, node: Node) -> tuple[KeyPath | None, KeyPath | None]:
        if "id" not in node:
            return None, None
        if not self._id:
            problem = f"say which field of {_A[self._asks]} this repeats"
            self._report.add(node.key("id"), f"{problem}, with 'id' directly under 'replies'")
        path = self._paths.read(carrier, node["id"])
        # Stored specs may have this fault, and they must still load.
        if misfit := self._paths.misfit(self._id_types, carrier, path):
            self._report.notices.append(Problem(node["id"].position, misfit))
        return path, self._id

    def _answer(self, request: Message, node: Node) -> Result | None:
        found = self._follow_up(request, self._answers, _name_in(node), node, self._id)
        return Result(found.message, found.id, found.request_id) if found else None

    def _stream(self, request: Message, node: Node) -> Stream | None:
        item = self._follow_up(request, self._answers, node["item"], node, self._id)
        if not item:
            return None
        end = self._follow_up(request, self._answers, node["end"], node, self._id)
        if end and end.message == item.message:
            problem = "an item cannot also be the end; name another message, or remove 'end'"
            self._report.add(node["end"].position, problem)
        elif end and end.id != item.id:
            lacking = node["end"] if item.id else node["item"]
            problem = f"{quoted(lacking.text)} lacks the id that the rest of the stream repeats"
            self._report.add(lacking.position, f"{problem}; add it, or name a shared one as 'id'")
        elif not item.id and self._id and self._paths.types_at(request, self._id):
            problem = (
                f"{quoted(item.message)} does not repeat the request's {quoted(self._id[0])}, so "
                "only one such stream can be open; if it has that id elsewhere, "
                f"add 'id: PATH' and 'request_id: {self._id[0]}'"
            )
            self._report.notices.append(Problem(node["item"].position, problem))
        cancel = self._cancel(node["cancel"], request, item) if "cancel" in node else None
        return Stream(item, end, cancel)

    def _cancel(
        self, node: Node, request: Message | None, item: FollowUp | None
    ) -> FollowUp | None:
        named = _name_in(node)
        if request and named.text == request.type:
            self._report.add(named.position, "a request cannot cancel itself; name another message")
            return None
        matched = item if item and item.id else FollowUp("", self._id, self._id)
        return self._follow_up(request, self._asks, named, node, matched.id, matched.request_id)

    def _follow_up(
        self,
        request: Message | None,
        direction: Direction,
        named: Node,
        node: Node,
        usual_id: KeyPath | None,
        usual_request_id: KeyPath | None = None,
    ) -> FollowUp | None:
        """`node` may state the paths of the id. With no `request`, it follows any of them."""
        if not (named.text and (follower := self._message(direction, named))) or node.damaged:
            return None
        paths, stated = self._paths, [key for key in ("request_id", "id") if key in node]
        path, asked_path = usual_id, usual_request_id or usual_id
        if "id" in node:
            path = paths.read(follower, node["id"], f"the frame of {quoted(follower.type)}")
            asked_path = usual_request_id
        # An answer's `id` is a path in both frames. A cancel's is only its own.
        in_both = "id" in node and direction == self._answers
        if request and ("request_id" in node or in_both):
            asked_path = paths.read(
                request, node[stated[0]], f"the frame of {quoted(request.type)}"
            )
        elif "request_id" in node:
            asked_path = tuple(node["request_id"].text.split("."))
        asked = self._types_in_requests(request, asked_path) if asked_path else []
        if path and asked and paths.types_at(follower, path):
            if misfit := paths.misfit(asked, follower, path):
                self._report.add(node["id"].position if stated else named.position, misfit)
            return FollowUp(follower.type, path, asked_path)
        # Of several requests that have ids, a cancel must say which it withdraws.
        if (stated or (asked and not request)) and not self._report.problems:
            key, where = ("id", quoted(follower.type)) if asked else ("request_id", "the request")
            problem = f"say where {where} has the id, with '{key}: PATH'"
            self._report.add(node.key(stated[0]) if stated else named.position, problem)
        return FollowUp(follower.type)

    def _types_in_requests(self, request: Message | None, path: KeyPath) -> list[Type]:
        if not request and path == self._id:
            return self._id_types
        requests = [request] if request else self._requests
        return [type_ for each in requests for type_ in self._paths.types_at(each, path)]

    def _message(self, direction: Direction, named: Node) -> Message | None:
        spec, name = self._spec, named.text
        if message := spec.messages[direction].get(name):
            return message
        if direction in spec.binary and spec.binary[direction].type == name:
            problem = f"{quoted(name)} is binary, so nothing in it says which request it follows"
            self._report.add(named.position, f"{problem}; name a message of JSON")
        elif name in spec.messages[opposite(direction)] and not self._report.was_dropped(name):
            rule = "a cancel goes the same way as its request"
            rule = rule if direction == self._asks else "an answer comes from the other side"
            problem = f"{quoted(name)} is {_A[opposite(direction)]}, but {rule}"
            self._report.add(named.position, f"{problem}; name {_A[direction]}")
        else:
            self._report.unknown(named.position, direction, name, spec.messages[direction])
        return None


def _name_in(node: Node) -> Node:
    """`pong` is short for `{message: pong}`."""
    return node if node.is_scalar else node["message"]
