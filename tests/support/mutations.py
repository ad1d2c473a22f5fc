"""One-step edits of a JSON value that ignore its type, so the result may still be valid."""

import copy
import json
import math

ODD_VALUES = [
    *(None, True, False, "", "x", "5", "12\n", "١", [], [None], {}, {"x": 1}),
    *(0, 1, -1, 2.0, 0.5, 2**63, -(10**30), math.nan, math.inf, "\ud800"),
]


def mutated(value, random, keys=("x",)):
    """A copy with one edit, somewhere. `keys` are the names worth adding to an object."""
    root = [copy.deepcopy(value)]
    holder, key = random.choice(list(_places(root)))
    near = _neighbours(holder[key], random, keys)
    holder[key] = random.choice(near if near and random.random() < 0.6 else ODD_VALUES)
    return root[0]


def with_each(value, replacements):
    """A copy for every key that `replacements` names, and each of the values that it gives."""
    root = [copy.deepcopy(value)]
    for holder, key in list(_places(root)):
        original = holder[key]
        for replacement in replacements.get(key, ()):
            holder[key] = replacement
            yield copy.deepcopy(root[0])
        holder[key] = original


def is_json(value):
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return False
    return True


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)


def _neighbours(value, random, keys):
    match value:
        case bool():
            return [not value, int(value), str(value).lower()]
        case int() if abs(value) < 2**53:
            return [value + 1, value - 1, value + 0.5, float(value), str(value)]
        case int():
            return [value + 1, value - 1]
        case float():
            return [math.nextafter(value, math.inf), math.nextafter(value, -math.inf), str(value)]
        case str():
            return [value + "\n", value + value[-1:], value[:-1], value.swapcase(), f" {value}"]
        case list():
            return [value[1:], value + value[-1:], [*value, random.choice(ODD_VALUES)], *value[:1]]
        case dict():
            new = random.choice(keys)
            edits = [{**value, new: None}, {**value, new: random.choice(ODD_VALUES)}]
            if value:
                old = random.choice(list(value))
                rest = {key: each for key, each in value.items() if key != old}
                renamed = [{**rest, name: value[old]} for name in (new, f"{old}_", f"old {old}")]
                edits += [rest, rest, *renamed]
            return edits
    return []
