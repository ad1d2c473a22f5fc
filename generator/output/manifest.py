"""The file in each output folder that says what wiresmith wrote there, and for which protocol."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256

MANIFEST = ".wiresmith-files"
_HEADER = "# The files here that wiresmith generated, and may replace or delete. Commit it too."
_STEP = r"(?!\.\.?(?:/|\Z))[^/\\:\x00-\x1f]+"
INSIDE = re.compile(rf"{_STEP}(?:/{_STEP})*")
"""A path that stays inside its folder on every system, and is one line of a manifest."""
_FILE = re.compile(rf"(?:(?P<digest>[0-9a-f]{{12}}) )?\./(?P<path>{INSIDE.pattern})")
_PROTOCOL = "protocol: "


@dataclass
class Manifest:
    protocol: str = ""
    digests: dict[str, set[str]] = field(default_factory=dict)
    """By path. There are two during a write or in a merge conflict. "" stands for unknown."""

    @classmethod
    def of(cls, protocol: str, files: Mapping[str, bytes]) -> "Manifest":
        return cls(protocol, {path: {_digest(content)} for path, content in files.items()})

    @classmethod
    def parse(cls, content: bytes) -> "Manifest":
        """Ignores unknown lines, so a manifest with a merge conflict lists both sides' files."""
        manifest = cls()
        for line in re.split("\r?\n", content.decode("utf-8-sig", errors="replace")):
            if line.startswith(_PROTOCOL):
                manifest.protocol = line.removeprefix(_PROTOCOL)
            elif (found := _FILE.fullmatch(line)) and found["path"] != MANIFEST:
                manifest.digests.setdefault(found["path"], set()).add(found["digest"] or "")
        return manifest

    def encode(self) -> bytes:
        lines = [_HEADER, _PROTOCOL + self.protocol] if self.protocol else [_HEADER]
        for path, digests in sorted(self.digests.items()):
            lines += [f"{digest} ./{path}".lstrip() for digest in sorted(digests)]
        return "".join(f"{line}\n" for line in lines).encode()

    def including(self, older: "Manifest") -> "Manifest":
        digests = {
            path: self.digests.get(path, set()) | older.digests.get(path, set())
            for path in self.digests | older.digests
        }
        return Manifest(self.protocol, digests)

    def was_edited(self, path: str, content: bytes) -> bool:
        return self.digests[path].isdisjoint(("", _digest(content)))


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]
