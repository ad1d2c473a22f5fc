"""Guesses at values of a source's schema, which reach what an import may have left out."""

from support.source_schemas import item_schema, key_schema

_SCALARS = [
    *("", "a", "Ab1", "añ😀 b", "12", "2024-02-29", "2024-02-29T23:59:59Z"),
    *("3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c", 0, 1, -1, 10, 0.5, 2**40, True, False, None),
]
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_MAX_OPTIONAL_DEPTH = 6


def guess(source, schema, random, texts, depth=0):
    """A value that the schema is likely to accept. `texts` are tried where a pattern stands."""
    (way,) = source.conjuncts(schema, lambda members: [random.choice(members)])

    def stated(keyword):
        return [each[keyword] for each in way if keyword in each]

    def inner(schema):
        return guess(source, schema, random, texts, depth + 1)

    def fits(value):
        return source.accepts({"allOf": way}, value)

    if listed := stated("const") or [value for values in stated("enum") for value in values]:
        return next(filter(fits, random.sample(listed, len(listed))), None)
    if True in stated("nullable") and random.random() < 0.2:
        return None
    types = [random.choice(each) if isinstance(each, list) else each for each in stated("type")]
    share = random.choice([0.2, 0.6, 1]) if depth < _MAX_OPTIONAL_DEPTH else 0
    if "object" in types or (not types and stated("properties")):
        keys = [key for each in stated("properties") for key in each]
        if not keys or any(each is not False for each in stated("additionalProperties")):
            keys.append("other")
        keys = [key for key in keys if random.random() < share]
        keys += [key for each in stated("required") for key in each]
        return {key: inner(key_schema(way, key)) for key in dict.fromkeys(keys)}
    if "array" in types:
        tuples = [
            len(each) for each in stated("prefixItems") + stated("items") if isinstance(each, list)
        ]
        count = max([int(2 * share), *stated("minItems"), *tuples])
        return [inner(item_schema(way, n)) for n in range(min([count, *stated("maxItems")]))]
    values = _SCALARS + [
        each + step for key in _BOUNDS for each in stated(key) for step in (-1, 0, 1)
    ]
    values += ["a" * each for each in stated("minLength") + stated("maxLength") if each < 5000]
    values += [*stated("default"), *(texts if stated("pattern") else ())]
    return next(filter(fits, random.sample(values, len(values))), None)
