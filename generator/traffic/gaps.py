"""What a spec may describe that the mock and the fuzzer do not do."""

from collections.abc import Collection, Iterator, Mapping

from ..errors import printable
from ..model.spec import Spec


def left_out(spec: Spec, more: Mapping[str, Collection[str]] | None = None) -> Iterator[str]:
    """A sentence for each such part that this spec has. `more` are the caller's own gaps."""
    messages = [each for page in spec.pages for each in page.messages]
    parts = {
        "binary messages": [each.type for each in spec.binary.values()],
        "topics": dict.fromkeys(topic for each in messages for topic in each.topics),
        **(more or {}),
    }
    for part, names in parts.items():
        if names:
            yield f"left out: {part} ({printable(', '.join(names))})"
