"""Whatever reaches a decoder, it returns a frame or raises a WireError that says where."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pinecall_wire import WireError, decode_command, decode_event, encode, strategies

SPLICES = st.binary(max_size=3) | st.sampled_from(
    [b"null", b"NaN", b"1e999", b"9" * 5000, b"[" * 300, b'"\\ud800"', b'"type":0,', b"{}", b"-0.0"]
)


@pytest.mark.parametrize(
    ("frames", "decode"),
    [(strategies.events(), decode_event), (strategies.commands(), decode_command)],
    ids=["events", "commands"],
)
@settings(max_examples=settings().max_examples * 3)
@given(data=st.data(), splice=SPLICES, strict=st.booleans())
def test_mutated_text(frames, decode, data, splice, strict):
    text = json.dumps(data.draw(frames), separators=(",", ":")).encode()
    # Cutting at punctuation often leaves JSON, so that the models are reached too.
    cuts = [index + step for index, byte in enumerate(text) if byte in b":," for step in (0, 1)]
    start = data.draw(st.sampled_from(cuts) | st.integers(0, len(text)))
    end = data.draw(st.sampled_from([start, *(cut for cut in cuts if cut > start)][:4]))
    mutated = text[:start] + splice + text[end:]
    for raw in (mutated, mutated.decode(errors="surrogateescape")):
        try:
            frame = decode(raw, strict=strict)
        except WireError as error:
            located = error.path or " line 1 column " in error.reason or " at " in error.reason
            assert located or error.reason == "a frame must be a JSON object"
        else:
            assert encode(decode(encode(frame))) == encode(frame)
