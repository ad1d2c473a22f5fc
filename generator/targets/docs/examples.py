"""A message's example frames. A request's stand beside what answers them."""

import json
import textwrap
from functools import cache

from ... import markdown
from ...model.exchanges import FollowUp, value_at, with_value
from ...model.spec import Direction, Message, Spec, opposite
from ...model.types import Json, Ref, Type
from ...values.samples import MAX_SHOWN_SIZE, NoSample, Samples
from ..target import Package
from .links import Links

# An answer is repeated under each command that leads to it, so only a few short ones are.
_MOST_ANSWERS = 3
_LONGEST_ANSWER = 1200


class Examples:
    def __init__(self, spec: Spec, for_site: bool, python: Package) -> None:
        self._spec = spec
        self._samples = Samples(spec, MAX_SHOWN_SIZE)
        self._first_frames = cache(lambda d, type_: self.frames(spec.messages[d][type_])[:1])
        self._result = cache(self._result_block)
        self._snippets = None
        if for_site:
            # It loads the clients' emitters, which plain pages need not wait for.
            from .snippets import Snippets

            self._snippets = Snippets(spec, python)

    def frames(self, message: Message) -> list[Json]:
        return self._samples.frames(message)

    def of(self, message: Message, frames: list[Json], links: Links) -> str:
        label = f"Example{'s' * (len(frames) > 1)}:"
        own = "\n\n".join([label, *(self._shown(message, frame) for frame in frames)])
        answers = "\n\n".join(self._answers(message, frames[0], links))
        if not (self._snippets and answers):
            return f"{own}\n\n{answers}"
        columns = "".join(f"<div markdown>\n\n{each}\n\n</div>\n" for each in (own, answers))
        return f'<div class="grid example" markdown>\n{columns}</div>'

    def _shown(self, message: Message, frame: Json) -> str:
        block = markdown.json_block(frame)
        if not self._snippets or message.direction == "event":
            return block
        # As in JSON, no line of these starts with a backtick.
        tabs = {
            "JSON": block,
            "Python": f"```python\n{self._snippets.python(message, frame)}\n```",
            "TypeScript": f"```typescript\n{self._snippets.typescript(message, frame)}\n```",
        }
        indented = (textwrap.indent(text, "    ") for text in tabs.values())
        return "\n\n".join(f'=== "{n}"\n\n{text}' for n, text in zip(tabs, indented, strict=True))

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
