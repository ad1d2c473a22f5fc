"""A value that fits several members of a union is the one that is written first."""

from support.specs import import_package, load_text

SPEC = """
events:
  e:
    fields:
      a: A | B
      b: B | A
      c: {type: A | B, optional: true}
      d: {type: B | A, optional: true}
      e: AFirst
      f: BFirst
      g: (A | B)[]
      h: (B | A)[]
shapes:
  A: {fields: {n: integer}}
  B: {fields: {n: integer}}
  AFirst: A | B
  BFirst: B | A
"""


def test_each_union_keeps_its_own_order(tmp_path):
    wire = import_package(load_text(SPEC), tmp_path)
    data = {key: {"n": 1} for key in "abcdef"} | {key: [{"n": 1}] for key in "gh"}
    read = wire.decode_event({"type": "e", "data": data}).data
    values = [read.a, read.b, read.c, read.d, read.e, read.f, *read.g, *read.h]
    assert "".join(type(each).__name__ for each in values) == "ABABABAB"
