"""Names that any language can use."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from ...casing import ascii_words, snake_case


def identifiers(names: Sequence[str | int], kind: str) -> list[str]:
    """In ASCII snake case. They stay distinct without their underscores, and so in any case."""
    wanted = [_identifier(name, kind) for name in names]
    chosen, taken, rivals = list(wanted), set[str](), Counter[str]()
    # A name that is an identifier already keeps it, wherever a rival is written.
    for index in sorted(range(len(names)), key=lambda index: wanted[index] != names[index]):
        while (letters := chosen[index].replace("_", "")) in taken:
            rivals[wanted[index]] += 1
            chosen[index] = f"{wanted[index]}_{rivals[wanted[index]] + 1}"
        taken.add(letters)
    return chosen


def _identifier(name: str | int, kind: str) -> str:
    text = name if isinstance(name, str) else str(name).replace("-", "minus ")
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = ascii_words(snake_case(plain), "_")
    return words if words[:1].isalpha() else f"{kind}_{words}".rstrip("_")


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in snake_case(name).split("_"))
