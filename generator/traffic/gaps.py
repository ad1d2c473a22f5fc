"""What a spec may describe that the mock and the fuzzer do not do."""

from collections.abc import Iterator

from ..errors import printable
from ..model.spec import Spec


def left_out(spec: Spec) -> Iterator[str]:
    """A sentence for each such part that this spec has."""
    messages = [each for page in spec.pages for each in page.messages]
    parts = {
        "binary messages": [each.type for each in spec.binary.values()],
        "topics": list(dict.fromkeys(topic for each in messages for topic in each.topics)),
    }
    for part, names in parts.items():
        if names:
            yield f"left out: {part} ({printable(', '.join(names))})"
