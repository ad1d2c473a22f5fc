"""Lets `generate --watch` redo only the work that an edit reaches.

An emitter wraps each piece of its work in `reused`, and names the spec file that the piece comes
from. Outside `Memory.active`, that just does the work.

Inside it, results are kept by file until one of that file's inputs changes. Those are the file
itself, the protocol's file, and the file of each shape and message that it refers to, however
indirectly. Names that depend on the whole spec count too. A piece that reads anything else, such
as who refers to a shape, must pass that as `also`.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from ..model.spec import Message, Page, Spec
from ..model.types import ObjectType, references
from .classes import frame_class

T = TypeVar("T")
_Results: TypeAlias = dict[Hashable, tuple[object, Any]]

_results_by_file: ContextVar[Mapping[str, _Results] | None] = ContextVar("results", default=None)


def reused(file: str, key: Hashable, compute: Callable[[], T], also: object = None) -> T:
    """`key` names the piece among those of its file. The caller must not change the result."""
    if (by_file := _results_by_file.get()) is None:
        return compute()
    results = by_file[file]
    if key not in results or results[key][0] != also:
        results[key] = also, compute()
    result: T = results[key][1]
    return result


class Memory:
    """The emitters' results, from one version of a spec to the next."""

    def __init__(self) -> None:
        self._inputs: dict[str, object] = {}
        self._results: dict[str, _Results] = {}

    @contextmanager
    def active(self, spec: Spec, sources: Mapping[str, bytes]) -> Iterator[None]:
        """`sources` are the YAML files that `spec` was loaded from."""
        inputs = {page.file: _inputs(spec, page, sources) for page in spec.pages}
        self._results = {
            file: self._results[file] if now == self._inputs.get(file) else {}
            for file, now in inputs.items()
        }
        self._inputs = inputs
        token = _results_by_file.set(self._results)
        try:
            yield
        finally:
            _results_by_file.reset(token)


def _inputs(spec: Spec, page: Page, sources: Mapping[str, bytes]) -> object:
    messages = list(_messages_involved(spec, page))
    types = [*map(ObjectType, spec.envelopes.values()), *(m.returns for m in messages if m.returns)]
    names = [shape.name for shape in page.shapes] + [message.payload for message in messages]
    names += (name for type_ in types for name in references(type_))
    seen = set(names)
    for name in names:
        for used in (*spec.uses[name], *spec.shapes[name].extends):
            if used not in seen:
                seen.add(used)
                names.append(used)
    files = {page.file, spec.protocol.position.file}
    files.update(message.position.file for message in messages)
    files.update(spec.shapes[name].position.file for name in seen)
    classes = [frame_class(spec, message) for message in messages]
    return {file: sources[file] for file in files}, names, classes


def _messages_involved(spec: Spec, page: Page) -> Iterator[Message]:
    """The page's own, the events that answer them, and those in its conversations."""
    events = spec.messages["event"]
    for message in page.messages:
        yield message
        yield from (events[type_] for type_ in message.lands_as)
    if replies := spec.protocol.replies:
        yield from (events[reply.event] for reply in (replies.result, replies.refusal) if reply)
    for conversation in page.conversations:
        yield from (spec.messages[step.direction][step.type] for step in conversation.steps)
