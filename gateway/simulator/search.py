"""A document search whose results a test scripts."""

from collections.abc import Mapping
from typing import Any

import pinecall_wire as wire


class Chunk(wire.WireModel):
    """A passage, as the SDK's `search` gets it."""

    path: str
    heading: str | None = None
    text: str


class Search:
    def __init__(self) -> None:
        self._results: dict[str | None, list[Chunk]] = {}

    def script(self, chunks: list[Mapping[str, Any]], query: str | None) -> None:
        self._results[query] = [Chunk(**chunk) for chunk in chunks]

    def find(self, query: str, k: int | None) -> list[Chunk]:
        return self._results.get(query, self._results.get(None, []))[:k]


def sources(query: str, chunks: list[Chunk], speech_id: str | None) -> wire.DocsSources:
    """The event to log for a search. Scores fall with the rank."""
    found = [
        wire.DocSource(
            id=f"chunk_{rank}",
            path=chunk.path,
            heading=chunk.heading,
            score=1 / rank,
            excerpt=chunk.text,
        )
        for rank, chunk in enumerate(chunks, 1)
    ]
    return wire.DocsSources(query=query, sources=found, took_ms=0, speech_id=speech_id)
