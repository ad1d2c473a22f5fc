"""A message's example frames. A request's stand beside what answers them."""

import json
from functools import cache
from typing import TYPE_CHECKING

from ... import markdown
from ...model.exchanges import FollowUp, value_at, with_value
from ...model.spec import Direction, Message, Spec, opposite
from ...model.types import Json, Ref, Type
from ...values.samples import MAX_SHOWN_SIZE, NoSample, Samples
from .links import Links

if TYPE_CHECKING:
    from .snippets import Snippets

# An answer is repeated under each command that leads to it, so only a few short ones are.
_MOST_ANSWERS = 3
_LONGEST_ANSWER = 1200


class Examples:
    def __init__(self, spec: Spec, snippets: "Snippets | None") -> None:
        self._spec, self._snippets = spec, snippets
        self._samples = Samples(spec, MAX_SHOWN_SIZE)
        self._first_frames = cache(lambda d, type_: self.frames(spec.messages[d][type_])[:1])
        self._result = cache(self._result_block)

    def frames(self, message: Message) -> list[Json]:
        return self._samples.frames(message)

    def of(self, message: Message, frames: list[Json], links: Links) -> str:
        label = f"Example{'s' * (len(frames) > 1)}:"
        shown = (self.with_calls(markdown.json_block(f), message, f, links) for f in frames)
        own = "\n\n".join([label, *shown])
        answers = "\n\n".join(self._answers(message, frames[0], links))
        if not (self._snippets and answers):
            return f"{own}\n\n{answers}"
        columns = "".join(f"<div markdown>\n\n{each}\n\n</div>\n" for each in (own, answers))
        return f'<div class="grid example" markdown>\n{columns}</div>'

    def with_calls(self, block: str, message: Message, frame: Json, links: Links) -> str:
        """On the site, a command's block of JSON gains a tab for each client's call."""
        if not self._snippets or message.direction == "event":
            return block
        setup = f"{links.clients('How to get a `client`')}\n{{ data-search-exclude }}"
        # As in JSON, no line of these starts with a backtick.
        python = f"```python\n{self._snippets.python(message, frame)}\n```\n\n{setup}"
        typescript = f"```typescript\n{self._snippets.typescript(message, frame)}\n```\n\n{setup}"
        return markdown.tabs({"JSON": block, "Python": python, "TypeScript": typescript})

    def _answers(self, request: Message, frame: Json, links: Links) -> list[str]:
        answers, answering = [], opposite(request.direction)
        following = {type_: FollowUp(type_) for type_ in request.lands_as[:_MOST_ANSWERS]}
        if exchange := self._spec.exchanges[request.direction].get(request.type):
            if exchange.returns and (block := self._result(exchange.returns)):
                answers.append(f"Example result:\n\n{block}")
            shared = self._spec.reply_types[answering]
            following |= {f.message: f for f in exchange.answers if f.message not in shared}
        for type_, follow_up in following.items():
            if block := self._follow_up_block(answering, follow_up, frame):
                label = f"Example {links.message(answering, type_)} {answering}"
                answers.append(f"{label}:\n\n{block}")
        return answers

    def _follow_up_block(self, direction: Direction, follow_up: FollowUp, request: Json) -> str:
        for frame in self._first_frames(direction, follow_up.message):
            id_ = value_at(request, follow_up.request_id) if follow_up.request_id else None
            if follow_up.id and id_ is not None:
                return _if_short(with_value(frame, follow_up.id, id_))
            return _if_short(frame)
        return ""

    def _result_block(self, type_: Type) -> str:
        given = self._spec.shapes[type_.name].examples if isinstance(type_, Ref) else ()
        try:
            return _if_short(given[0] if given else self._samples.smallest(type_))
        except NoSample:
            return ""


def _if_short(value: Json) -> str:
    return markdown.json_block(value) if len(json.dumps(value)) <= _LONGEST_ANSWER else ""
