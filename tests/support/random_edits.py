"""Edits of the specs that `random_specs` draws. One that the loader refuses is drawn again."""

import copy
import re

from hypothesis import strategies as st

from wiresmith.errors import WiresmithError

from .random_specs import ENUM_VALUES, PATTERNS, _Author, load_data, specs

_TYPE_KEYS = {
    *"type enum const open pattern min_length max_length minimum maximum".split(),
    *"exclusive_minimum exclusive_maximum min_items max_items".split(),
}
_SAME_PATTERNS = {"^[0-9]{2}$": r"^\d\d$", r"^\d+$": "^[0-9][0-9]*$", "b.d": "b.d.*"}


@st.composite
def edited_specs(draw):
    """The files of an old and a new spec. The old one has edits too, such as overlapping unions."""
    old = _edited(draw, draw(specs()), CHANGES + RESPELLINGS, draw(st.integers(0, 3)))
    new = _edited(draw, old, CHANGES + RESPELLINGS, draw(st.integers(1, 4)))
    return (new, old) if draw(st.booleans()) else (old, new)


@st.composite
def respelled_specs(draw):
    """The files of two specs with one wire."""
    old = _edited(draw, draw(specs()), CHANGES, draw(st.integers(0, 3)))
    new = _edited(draw, old, RESPELLINGS, draw(st.integers(1, 4)))
    return (new, old) if draw(st.booleans()) else (old, new)


class _NothingToEdit(Exception):
    pass


def _edited(draw, files, edits, count):
    for _ in range(count * 5):
        if not count:
            break
        editor = _Editor(draw, copy.deepcopy(files))
        try:
            editor.pick(edits)(editor)
            load_data(editor.files)
        except (_NothingToEdit, WiresmithError):
            continue
        files, count = editor.files, count - 1
    return files


class _Editor(_Author):
    def __init__(self, draw, files):
        self.draw, self.files = draw, files
        self.home = files["wire.yaml"]
        self.shapes = self.section("shapes")
        self.names = self.finished = list(self.shapes)
        self.messages = [*self.section("events").values(), *self.section("commands").values()]
        self.entries = [*self.messages, *self.shapes.values()]
        self.objects = [each for each in self.entries if "fields" in each]
        self.holders = [each["fields"] for each in self.objects]
        self.holders += self.home["protocol"].get("envelopes", {}).values()
        self.all_fields = [field for holder in self.holders for field in holder.values()]
        self.typed = [each for each in self.all_fields + self.entries if _TYPE_KEYS & each.keys()]

    def section(self, name):
        return {k: v for file in self.files.values() for k, v in file.get(name, {}).items()}

    def pick(self, options):
        if not (options := list(options)):
            raise _NothingToEdit
        return options[self.draw(st.integers(0, len(options) - 1))]

    def having(self, key):
        return self.pick(each for each in self.typed if key in each)

    def add_shape(self, shape):
        made = [int(name[4:]) for name in self.shapes if name.startswith("Made")]
        name = f"Made{max(made, default=0) + 1}"
        self.home.setdefault("shapes", {})[name] = shape
        return name

    def set_type(self, typed, keys):
        for key in [*_TYPE_KEYS, "default"]:
            typed.pop(key, None)
        typed.update(keys)

    def toggle(self, holder, key, value):
        if holder.pop(key, None) is None:
            holder[key] = value

    def mentions(self):
        """Every place where a shape may be named, as a holder and a key."""
        for each in self.all_fields + self.entries:
            yield from ((each, key) for key in ("type", "data") if key in each)
            yield from ((each["one_of"], index) for index in range(len(each.get("one_of", ()))))

    def repoint(self, mentions, old, new):
        for holder, key in mentions:
            holder[key] = re.sub(rf"\b{old}\b", new, holder[key])

    def mention_of(self, name):
        return self.pick(m for m in self.mentions() if re.search(rf"\b{name}\b", m[0][m[1]]))

    def retype(self):
        kinds = [self.string, self.number, self.enum, self.const, self.list, self.free]
        self.set_type(self.pick(self.typed), self.pick(kinds)()[0])

    def widen(self):
        typed = self.having("type")
        typed["type"] += " | " + self.pick(["null", "object", self.expression(self.names)])

    def overlap(self):
        name = self.pick(self.names)
        twin = self.add_shape(copy.deepcopy(self.shapes[name]))
        form = self.pick(["{} | {}", "{}[] | {}[]", "map<{} | {}>"])
        self.set_type(self.pick(self.all_fields), {"type": form.format(name, twin)})

    def swap_word(self):
        typed = self.having("type")
        word = self.pick(re.findall(r"\w+\b(?!<)", typed["type"]))
        self.repoint([(typed, "type")], word, f"({self.expression(self.names, 1)})")

    def limit(self):
        typed = self.having("type")
        if typed["type"].endswith("[]"):
            keys = ["min_items", "max_items"]
        elif "string" in typed["type"]:
            keys = ["min_length", "max_length"]
        else:
            keys = ["minimum", "maximum", "exclusive_minimum", "exclusive_maximum"]
        key = self.pick(keys)
        typed[key] = typed.get(key, 2) + self.pick([-1, 1])

    def pattern(self):
        typed = self.pick(each for each in self.typed if "string" in each.get("type", ""))
        typed["pattern"] = self.pick(PATTERNS)

    def enum_value(self):
        typed = self.having("enum")
        changed = {self.pick(ENUM_VALUES), *self.some(typed["enum"], 0, 1)}
        typed["enum"] = sorted(changed ^ {*typed["enum"]})

    def enum_open(self):
        self.toggle(self.having("enum"), "open", True)

    def member(self):
        union = self.pick(each for each in self.entries if "tag" in each)
        if self.one_in(2):
            union["one_of"].pop()
        else:
            union["one_of"].append(self.add_shape({"fields": {union["tag"]: {"const": "new"}}}))

    def optional(self):
        self.toggle(self.pick(self.all_fields), "optional", True)

    def meaning(self):
        self.pick(self.all_fields).update(self.pick([{"unit": "s"}, {"default": 1}]))

    def add_field(self):
        name = self.pick(["extra", "name", "old name", "count"])
        self.pick(self.holders)[name] = self.field(name)

    def remove_field(self, heir=None):
        holder = self.pick(filter(None, self.holders))
        name = self.pick(holder)
        for each in self.objects:
            if each["fields"] is holder and name in each.get("exactly_one_of", ()):
                each["exactly_one_of"].remove(name)
                each["exactly_one_of"] += [heir] if heir else []
        return holder, name, holder.pop(name)

    def rename_field(self):
        new = self.pick(["renamed", "again"])
        holder, name, field = self.remove_field(heir=new)
        holder[new] = {**field, **({} if self.one_in(4) else {"formerly": [name]})}
        if self.one_in(3):
            self.set_type(holder[new], self.free()[0])

    def merge_fields(self):
        holder, name, _ = self.remove_field()
        self.pick(holder.values()).setdefault("formerly", []).append(name)

    def choice(self):
        holder = self.pick(each for each in self.objects if len(each["fields"]) > 1)
        holder["exactly_one_of"] = self.some(holder["fields"], 2, 3)
        for name in holder["exactly_one_of"]:
            holder["fields"][name]["optional"] = True
            holder["fields"][name].pop("default", None)

    def add_envelope(self):
        envelopes = self.home["protocol"].setdefault("envelopes", {})
        envelopes.setdefault(self.pick(["event", "command"]), {})["id"] = self.field("id")

    def add_message(self):
        section = self.pick(["events", "commands"])
        self.home.setdefault(section, {})[f"new.{section}"] = self.message()

    def payload(self):
        message = self.pick(self.messages)
        for key in ("fields", "exactly_one_of", "data"):
            message.pop(key, None)
        message.update(self.message())

    def tolerance(self):
        self.toggle(self.home["protocol"], "readers", "tolerant")

    def point_elsewhere(self):
        name = self.pick(self.names)
        self.repoint([self.mention_of(name)], name, self.pick(self.names))

    def rename_shape(self):
        name = self.pick(self.names)
        self.repoint(self.mentions(), name, self.add_shape(self.shapes[name]))
        for file in self.files.values():
            file.get("shapes", {}).pop(name, None)

    def copy_shape(self):
        name = self.pick(self.names)
        self.repoint(
            [self.mention_of(name)], name, self.add_shape(copy.deepcopy(self.shapes[name]))
        )

    def extract(self):
        typed = self.pick(self.typed)
        keys = {key: typed.pop(key) for key in list(typed) if key in _TYPE_KEYS}
        typed["type"] = self.add_shape(keys)

    def extract_payload(self):
        message = self.pick(each for each in self.messages if "fields" in each)
        keys = {key: message.pop(key) for key in ("fields", "exactly_one_of") if key in message}
        message["data"] = self.add_shape(keys)

    def reorder(self):
        for each in self.entries + self.all_fields:
            for key in {"fields", "enum", "one_of"} & each.keys():
                listed = each[key]
                each[key] = listed[::-1] if type(listed) is list else dict([*listed.items()][::-1])
            if not re.search("[(<]", each.get("type", "(")):
                each["type"] = " | ".join(each["type"].split(" | ")[::-1])

    def respell_pattern(self):
        typed = self.having("pattern")
        typed["pattern"] = _SAME_PATTERNS.get(typed["pattern"], typed["pattern"])


# The two specs are swapped half the time, which turns each edit into its opposite.
CHANGES = [
    getattr(_Editor, name)
    for name in """retype widen overlap swap_word limit pattern enum_value enum_open member optional
    meaning add_field remove_field rename_field merge_fields choice add_envelope add_message payload
    tolerance point_elsewhere""".split()
]
RESPELLINGS = [
    getattr(_Editor, name)
    for name in "rename_shape copy_shape extract extract_payload reorder respell_pattern".split()
]
