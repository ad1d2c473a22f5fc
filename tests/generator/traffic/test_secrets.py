"""What the fuzzer hides, and what it leaves readable."""

import html
import json
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote, quote_plus

import pytest

from support.specs import load_text
from wiresmith.traffic.fuzz.target import Target

SPEC = """
protocol: {name: door, version: 1.0.0, frames: {flat: true}}
commands:
  session/initialize: {fields: {id: integer, password: any, role: {enum: [administrator, guest]}}}
"""
FORMS = {
    "as it is": str,
    "JSON": lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    "JSON in JSON": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "all escaped": lambda text: "\\u" + text.encode("utf-16-be").hex(" ", 2).replace(" ", "\\u"),
    "bytes": lambda text: repr(text.encode())[2:-1],
    "URL": lambda text: quote(quote(text, safe="")),
    "form": quote_plus,
    "HTML": html.escape,
    "hex": lambda text: text.encode().hex(),
    "base64": lambda text: b64encode(text.encode()).decode().rstrip("="),
    "base64url": lambda text: urlsafe_b64encode(text.encode()).decode().rstrip("="),
}


def after_setup(password):
    target = Target("ws://127.0.0.1:1")
    target.secrets.allow(load_text(SPEC))
    frame = {"type": "session/initialize", "password": password, "role": "administrator", "id": 100}
    target.secrets.add_frame(frame, "id")
    return target


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("secret", ["hunter2", 'p/ä "s\\<>?~ &x', "пароль😀", "a%41\nb+c", "4821"])
def test_a_setups_value_is_hidden_in_each_form(secret, form):
    assert after_setup(secret).hide(f"got ({FORMS[form](secret)})") == "got ([hidden])"


@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_base64_of_a_longer_text_is_hidden(before):
    encoded = b64encode(f"{before}correct horse, and more".encode()).decode()
    assert encoded[4:16] not in after_setup("correct horse").hide(encoded)


def test_numbers_keys_and_late_items_are_hidden():
    target = after_setup([0, 1, 2, 3, 4, 4821, {"tenant-key": "x"}])
    assert target.hide("4821 tenant-key 'x' 148210") == "[hidden] [hidden] [hidden] 148210"


@pytest.mark.parametrize("secret", ["my-initialize-password", "session", "a", "admin"])
def test_what_the_spec_holds_stays_readable(secret):
    text = 'a {"type":"session/initialize","id":100,"password":1,"role":"administrator"}'
    assert after_setup(secret).hide(text) == text


def test_a_decoded_basic_login_is_hidden():
    target = Target("ws://127.0.0.1:1", [f"Authorization: Basic {b64encode(b'ada:pw!7').decode()}"])
    assert target.hide("user ada gave pw!7") == "user [hidden] gave [hidden]"


@pytest.mark.parametrize(
    "text",
    [
        '{"type":"session/initialize","password":%s,"id":42}',
        '{"password": [142, "a: }", {"id": 42}, %s, 42.5], "role": 42}',
        "session/initialize: password: must be at least 100, got %s",
        "session/initialize: password[0]: expected string, got %s",
        "['password']: unknown value %s; did you mean 43?",
    ],
)
@pytest.mark.parametrize("secret", [42, -1, 7])
def test_a_short_number_is_hidden_under_its_own_key_alone(secret, text):
    assert after_setup(secret).hide(text % secret) == text % "[hidden]"


def test_a_short_number_of_a_frame_that_is_a_list_is_hidden():
    target = Target("ws://127.0.0.1:1")
    target.secrets.add_frame([3, 42], None)
    texts = ["[3,42,5]", "login: [1]: must be above 50, got 42", "no reply in 3 s"]
    assert list(map(target.hide, texts)) == [
        "[[hidden],[hidden],5]",
        "login: [1]: must be above 50, got [hidden]",
        "no reply in 3 s",
    ]
