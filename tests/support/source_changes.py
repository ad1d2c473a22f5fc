"""The proof that `breaking` is right about two documents, with `jsonschema` as the judge.

A witness is a frame that the writer's document accepts and the reader's refuses. Apps write
commands from the old document, and the server writes events from the new one.

The gate passes these on purpose, so they are no witnesses:

- A key that the writer's document does not declare. That lets a command gain an optional field.
- A new event, which tolerant readers pass over.
- A frame that only a mistake in the document allows, where a notice says how it was mended: one
  without its tag, or a value of another kind where a schema has no `type`. Making that mistake
  is `undecided`, which `test_unchecked.py` shows.
"""

import json
import re
from dataclasses import dataclass
from difflib import unified_diff

from support.import_proof import mend
from support.mutations import is_json, mutated
from support.source_edits import schemas_in
from support.source_samples import guess
from support.source_schemas import SourceSchemas
from wiresmith.breaking import compare
from wiresmith.errors import WiresmithError
from wiresmith.importer import import_document
from wiresmith.importer.unchecked import with_unchecked


class Version:
    """One side of a comparison."""

    def __init__(self, document, options):
        self.document, self.options = document, options
        self.source = SourceSchemas(document)

    def roots(self):
        """Each `(direction, schema)` of a frame."""
        pointed = [
            (direction, self.source.at(pointer))
            for direction in ("event", "command")
            for pointer in self.options.get(f"{direction}s", ())
        ]
        return pointed or list(self.source.payloads(self.options.get("channel")))

    def takes(self, schemas, frame):
        return any(self.source.accepts(each, frame) for each in schemas)

    def parts(self):
        """What an edit may be given."""
        return schemas_in(self.source, [schema for _, schema in self.roots()])

    def is_valid(self, part):
        return self.source.is_schema(part)

    def edited(self, edit, random):
        """The next version, and the edit's name. None, if it is the same or breaks its draft."""
        draft = type(self)(self.document, self.options)
        part = random.choice(draft.parts())
        name = edit(part, random)
        document = {**self.document, **draft.source.document}
        if json.dumps(document) == json.dumps(self.document) or not draft.is_valid(part):
            return None, name
        return type(self)(document, self.options), name

    @property
    def text(self):
        return json.dumps(self.document, indent=1)

    def spec(self, mark):
        """Imports it. From then on it is judged with the mistakes that notices name mended."""
        done = import_document("api.json", lambda _: self.text.encode(), **self.options)
        mend([(each.text, self._steps(each.place.pointer)) for each in done.found])
        return mark(done)

    def _steps(self, pointer):
        steps, value = [(None, None)], self.source.document
        for key in pointer.split("/")[1:]:
            key = key.replace("~1", "/").replace("~0", "~")
            key = int(key) if isinstance(value, list) else key
            steps.append((value, key))
            value = value[key] if isinstance(value, list) else value.get(key, {})
        return steps


@dataclass
class Change:
    name: str
    old: Version
    new: Version
    findings: list

    @property
    def passes(self):
        return not any(each.breaks for each in self.findings)

    def __str__(self):
        lines = unified_diff(self.old.text.splitlines(), self.new.text.splitlines(), n=4)
        diff = " ".join(each[0].strip() + each[1:].strip() for each in list(lines)[3:])
        return f"{self.name}: {diff} gave {[(each.rule.id, each.path) for each in self.findings]}"


def changes(old, edit, random, rounds, mark=with_unchecked, may_be_refused=True):
    """Each edit, made and then undone."""
    old_spec = old.spec(mark)
    for _ in range(rounds):
        new, name = old.edited(edit, random)
        if new is None:
            continue
        try:
            new_spec = new.spec(mark)
        except WiresmithError:
            # `breaking` exits 2 here, which is right only for an edit that changes the wire.
            if may_be_refused:
                continue
            raise
        yield Change(name, old, new, compare(old_spec, new_spec))
        yield Change(name, new, old, compare(new_spec, old_spec))


def witnesses(change, random, tries=12):
    """Each `(direction, frame)`. A writer sends only the keys that its document declares."""
    old, new = change.old, change.new
    texts = sorted(set(re.findall(r'"([^"\\]{1,12})"', json.dumps(new.document))))[:40]
    for direction, writer, reader in (("command", old, new), ("event", new, old)):
        readable = [schema for way, schema in reader.roots() if way == direction]
        for schema in (schema for way, schema in writer.roots() if way == direction):
            tried = [guess(writer.source, schema, random, texts) for _ in range(tries)]
            tried += [mutated(frame, random) for frame in tried * 2]
            for frame in filter(is_json, tried):
                if (
                    writer.source.accepts(schema, frame)
                    and not reader.takes(readable, frame)
                    and writer.source.declares(schema, frame)
                ):
                    yield direction, frame


def on_purpose(change, direction, frame):
    """The name of the reason for which the gate passes this witness, if it has one."""
    rules = {each.rule.id for each in change.findings}
    if direction == "event" and "message-added" in rules and "message-removed" not in rules:
        return "a new event, which tolerant readers pass over"
    return None
