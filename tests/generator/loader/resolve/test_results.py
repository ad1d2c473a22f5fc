import pytest

from support.specs import load_text


def notices(value, returns):
    spec = load_text(f"""
        protocol:
          name: demo
          version: 1.0.0
          replies: {{result: {{event: done, value: data.value}}}}
        events:
          done: {{fields: {{value: {value}}}}}
        commands:
          ask: {{returns: {returns}}}
        """)
    return [each.under("") for each in spec.notices]


@pytest.mark.parametrize(
    ("value", "returns"),
    [
        ("string", "integer"),
        ("string", "object"),
        ("object", "object | string"),
        ("{fields: {a: string}}", "{fields: {b: string}}"),
    ],
)
def test_a_result_that_its_event_cannot_hold_is_noticed(value, returns):
    [notice] = notices(value, returns)
    assert notice.startswith("wire.yaml:9:3: 'ask' may return ")
    assert "which 'data.value' of the event 'done' cannot hold" in notice


@pytest.mark.parametrize(
    ("value", "returns"),
    [
        ("any", "string"),
        ("number", "integer"),
        ("object", "{fields: {b: string}}"),
        ("{fields: {a: string}}", "object"),
        ("{type: string, optional: true}", "string | null"),
    ],
)
def test_a_result_that_fits_is_not(value, returns):
    assert notices(value, returns) == []
