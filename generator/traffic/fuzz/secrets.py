"""The values that must never be shown: those of headers, of the URL's login and query, and of
the setup.

A server may echo one with escapes of its own choice, even nested ones. So both the secrets and a
text are brought to one plain form, and compared there.

A number of one or two characters cannot be told from a count or a limit by its looks. It is known
by its position: under the key that it had in the setup, in JSON or after a fault's path.
"""

import html
import re
from base64 import b64decode, b64encode, urlsafe_b64encode
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, unquote

from ...model.spec import Spec
from ...model.types import ConstType, EnumType, Json, ObjectType, Type, parts
from .paths import name_of, places

HIDDEN = "[hidden]"
# A message may cut a value short, so any run of this many of a secret's bytes is hidden.
_RUN = 8
_MAX_ENCODED = 4096
_UNIT = re.compile(
    r"\\{1,16}u(?P<utf16>d[89ab][0-9a-f]{2}\\{1,16}u[0-9a-f]{4}|[0-9a-f]{4})"
    r"|(?:\\{1,16}x|%(?:25)*)(?P<byte>[0-9a-f]{2})"
    r"|\\{1,16}(?P<control>[bfnrt])|(?P<entity>&#?\w{2,8};)|.",
    re.IGNORECASE | re.DOTALL,
)
_CONTROLS = dict(zip("bfnrt", "\b\f\n\r\t", strict=True))
# The token after a scheme, each value of a cookie or a query, and the login in a URL.
_PARTS = re.compile(r'(?i)^(?:basic|bearer) +(\S+)|="?([^;,&="\s]+)|//([^/:@]*):([^/@]*)@')
_TOKEN = re.compile(
    r'"(?P<quoted>(?:[^"\\]|\\.)*+)(?:"\s*+(?P<is_key>:)|"?)'
    r"|(?:\['(?P<odd>[^']*+)'\]|(?<!\w)(?P<plain>\w*+))(?:\[\d++\]){0,8}+:"
    r"|(?P<brace>[{}])|(?<![\w.-])(?P<number>-?\d++)(?!\w|\.\d)"
)


class Secrets:
    def __init__(self) -> None:
        self._credentials: set[str] = set()
        self._values: set[str] = set()
        self._public: set[str] = set()
        self._runs: set[bytes] = set()
        self._short: set[bytes] = set()
        self._starts: set[bytes] = set()
        self._placed: set[tuple[str | None, str]] = set()
        """Short numbers, each after its nearest key."""

    def allow(self, spec: Spec) -> None:
        """What the spec itself holds is no secret: types, keys, constants and enum values."""
        messages = [each for side in spec.messages.values() for each in side.values()]
        self._public.update(each.type for each in messages)
        for type_ in (*spec.types.values(), *map(spec.frame_type, messages)):
            self._public.update(_words(type_))

    def add_credential(self, value: str) -> None:
        for each in filter(None, (value, *_inner(value))):
            self._credentials.add(each)
            self._add(each)

    def add_frame(self, frame: Json, id_key: str | None) -> None:
        """`id_key` holds the number that a reply repeats."""
        for place, value in places(frame, 2**32):
            texts = [key for key in place[-1:] if isinstance(key, str)]
            if isinstance(value, str):
                texts += [value, *_inner(value)] if value not in self._public else []
            elif type(value) in (int, float) and place != (id_key,):
                if len(number := str(value)) > 2:
                    texts.append(number)
                elif number not in self._public:
                    self._placed.add((name_of(place), number))
            for text in set(texts) - self._public - self._values - {""}:
                self._values.add(text)
                quoted = [f'"{text}"', f"'{text}'"]
                # Bare, a value such as "a" or "1" cannot be told from the report's own words.
                for each in [text] if len(text.encode(errors="replace")) > 2 else quoted:
                    self._add(each)

    def holds(self, key: str, text: str) -> bool:
        if (key, text) in self._placed:
            return True
        return text in self._values or any(
            each in text if len(each) >= _RUN else each == text for each in self._credentials
        )

    def hide(self, text: str) -> str:
        pieces, end = [], -1
        for start, stop in sorted([*self._by_looks(text), *self._by_position(text)]):
            pieces += [text[max(end, 0) : start], HIDDEN] if start > end else []
            end = max(end, stop)
        return "".join([*pieces, text[max(end, 0) :]])

    def _by_position(self, text: str) -> Iterator[tuple[int, int]]:
        # The nearest key in each object that is open. The items of a whole frame have "".
        keys: list[str | None] = ["" if text.startswith("[") else None]
        for token in _TOKEN.finditer(text) if self._placed else ():
            if token["number"]:
                if (keys[-1], token["number"]) in self._placed:
                    yield token.span()
            elif token["brace"] == "{":
                keys.append(None)
            elif token["brace"]:
                del keys[max(len(keys) - 1, 1) :]
            elif token["is_key"] or token["quoted"] is None:
                keys[-1] = token["quoted"] or token["odd"] or token["plain"]

    def _by_looks(self, text: str) -> Iterator[tuple[int, int]]:
        if not (self._runs or self._short):
            return
        plain, origins = _plain(text)
        found = [(at, at + _RUN) for at in range(len(plain)) if plain[at : at + _RUN] in self._runs]
        for secret in self._short:
            # A value such as 1 would otherwise be found inside every other number.
            edges = rb"(?<!\d)%b(?!\d)" if secret.isdigit() else b"%b"
            edges = edges if len(secret) > 3 else rb"(?<!\w)%b(?!\w)"
            if secret in plain:
                found += (each.span() for each in re.finditer(edges % re.escape(secret), plain))
        for cut in re.finditer(rb"\.\.\.|\xe2\x80\xa6", plain):
            end = cut.start()
            starts = range(max(end - _RUN, 0), end)
            found += ((at, end) for at in starts if plain[at:end] in self._starts)
        public = {
            at
            for pattern in (r"\w+", r"[\w$]+(?:[./-]\w+)*")
            for word in re.finditer(pattern, text)
            if word[0] in self._public and word[0] not in self._credentials
            for at in range(*word.span())
        }
        spans = ((origins[at][0], origins[to - 1][1]) for at, to in found)
        yield from (span for span in spans if not public.issuperset(range(*span)))

    def _add(self, secret: str) -> None:
        self._starts.update(_plain(secret[:_RUN])[0][:length] for length in range(2, _RUN))
        for form in {secret, *_encodings(secret[:_MAX_ENCODED])}:
            plain = _plain(form)[0]
            self._runs.update(plain[at : at + _RUN] for at in range(len(plain) - _RUN + 1))
            if plain.strip() and len(plain) < _RUN:
                self._short.add(plain)


def _plain(text: str) -> tuple[bytes, list[tuple[int, int]]]:
    """UTF-8 in lower case with no escapes, and for each byte the span that it came from."""
    plain = bytearray()
    origins: list[tuple[int, int]] = []
    for unit in _UNIT.finditer(text):
        if unit["byte"]:
            data = bytes.fromhex(unit["byte"])
        elif unit["utf16"]:
            halves = bytes.fromhex(re.sub(r"\\+[uU]", "", unit["utf16"]))
            data = halves.decode("utf-16-be", "replace").encode()
        elif unit["control"]:
            data = _CONTROLS[unit["control"].lower()].encode()
        else:
            data = html.unescape(unit[0]).encode(errors="replace")
        data = data.replace(b"\\", b"").replace(b"+", b" ").lower()
        plain += data
        origins += [unit.span()] * len(data)
    return bytes(plain), origins


def _encodings(secret: str) -> Iterator[str]:
    data = secret.encode(errors="replace")
    # Escaped, a secret's own `%41` or `\n` is no longer read as an escape.
    yield from (quote(data, safe=""), "".join(f"\\x{byte:02x}" for byte in data))
    if len(data) > 3:
        yield data.hex()
    for encode in (b64encode, urlsafe_b64encode) if len(data) > 2 else ():
        yield encode(data).decode().rstrip("=")
        # Inside a longer text, it may start at any of three offsets.
        for offset in range(3):
            whole = encode(bytes(offset) + data).decode()
            if len(own := whole[(offset * 4 + 2) // 3 : (offset + len(data)) * 4 // 3]) > 3:
                yield own


def _inner(value: str) -> Iterator[str]:
    """What a server may take out of a value, such as the password of a Basic login."""
    inner = [unquote(each) for found in _PARTS.findall(value[:_MAX_ENCODED]) for each in found]
    yield from inner
    for each in (*inner, *value[:_MAX_ENCODED].split(".")):
        with suppress(ValueError):
            data = b64decode(each.rstrip("=") + "=" * (-len(each.rstrip("=")) % 4), b"-_", True)
            is_login = value.lower().startswith("basic ")
            for decoded in {data.decode(errors="replace"), data.decode("latin-1")}:
                if is_login or (len(data) > 3 and data.isascii() and decoded.isprintable()):
                    yield from (decoded, *decoded.split(":", 1))


def _words(type_: Type) -> Iterator[str]:
    match type_:
        case ConstType(value=value):
            yield str(value)
        case EnumType(values=values):
            yield from (str(each.value) for each in values)
        case ObjectType(fields=fields):
            yield from (each.name for each in fields)
    for part in parts(type_):
        yield from _words(part)
