"""Cuts names into words, and joins them again."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# `As`, `Is` and `Ms` are words too, as in `RTTMs`. Only the usual acronyms are plural with them.
_PLURAL_ACRONYM = re.compile(r"([A-Z](?![AIM])[A-Z]|API|KPI|URI|LLM|VM|SLA)s(?![a-z])")
# Windows opens a device for these, whatever follows the first dot, and git cannot check them out.
_DEVICE = re.compile(r"(?<![^/])(con|prn|aux|nul|(com|lpt)[0-9¹²³])(?![^./])", re.IGNORECASE)


def words(name: str) -> list[str]:
    """Runs of characters that an identifier may hold, normalised as Python does to its source."""
    normal = unicodedata.normalize("NFKC", name)
    return "".join(c if c != "_" and f"a{c}".isidentifier() else " " for c in normal).split()


def composed(file: str) -> str:
    """A file's name in NFC, since macOS may store a letter and its accent separately."""
    return unicodedata.normalize("NFC", file)


def portable(path: str) -> str:
    """With `_` after each file or folder name that Windows keeps for a device: `aux_.md`."""
    return _DEVICE.sub(r"\g<0>_", path)


@lru_cache(maxsize=2**16)
def pascal_case(name: str) -> str:
    """`call.started` becomes `CallStarted`."""
    joined = "".join(word[0].upper() + word[1:] for word in words(name))
    return joined if joined[:1].isupper() and joined.isidentifier() else f"Message{joined}"


def readable_case(name: str) -> str:
    """Like `pascal_case`, but a name all in capitals loses them: `ON_AIR` gives `OnAir`."""
    return pascal_case(name.lower() if name.isupper() else name)


@lru_cache(maxsize=2**16)
def snake_case(name: str) -> str:
    """`LLMMetrics` becomes `llm_metrics`, and `userIDs` becomes `user_ids`."""
    spaced = _WORD_START.sub(" ", _PLURAL_ACRONYM.sub(r"\1S ", name))
    return "_".join(words(spaced)).lower()


def ascii_words(text: str, between: str) -> str:
    """Its ASCII letters and digits in lower case, as the names and versions of packages need."""
    return between.join(re.findall("[a-z0-9]+", text.lower()))


def free_name(name: str, taken: Container[str]) -> str:
    """Adds underscores to a name that we chose, until it clashes with none of the spec's."""
    while name in taken:
        name += "_"
    return name
