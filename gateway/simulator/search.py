"""A document search whose results a test scripts."""

import pinecall_wire as wire


class Chunk(wire.WireModel):
    """A passage, as the SDK's `search` gets it."""

    path: str
    heading: str | None = None
    text: str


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
