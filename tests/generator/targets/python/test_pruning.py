"""A package holds only the runtime that its spec uses, and that part is whole."""

import asyncio
import importlib
import itertools
import pkgutil
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings

from support.random_specs import load_data, specs
from support.specs import ROOT, import_package, load_text
from wiresmith.loader import load_spec
from wiresmith.targets.python import emit
from wiresmith.targets.python.pruning import pruned
from wiresmith.targets.python.runtime import features, runtime_modules
from wiresmith.worker import format_python

ONE_MESSAGE = "events: {noted: {fields: {text: string}}}"
RPC = "protocol: {name: demo, version: 1, preset: json-rpc%s}\n" + ONE_MESSAGE + "\ncommands: "
STOP = "stop: {fields: {id: string | integer}}"


def with_field(field):
    return f"events: {{noted: {{fields: {{text: {field}}}}}}}"


# Each is a spec, and code that only it needs.
NEEDS = {
    "format": (with_field("{type: string, format: uuid}"), "UUID: TypeAlias"),
    "pattern": (with_field("{type: string, pattern: '^a+$'}"), "class Speller"),
    "tuple": (with_field("'[string, integer]'"), "def _tuple"),
    "union": (with_field("string | integer"), "class FirstFit"),
    "open enum": (with_field("{enum: [a, b], open: true}"), "class FirstFit"),
    "tagged union": (
        with_field("Verb") + "\nshapes: {Verb: {one_of: [A, B], tag: is},"
        " A: {fields: {is: {const: a}}}, B: {fields: {is: {const: b}}}}",
        "class Tagged",
    ),
    "open object": ("events: {noted: {fields: {}, open: true}}", "class Anything"),
    "reply": (ONE_MESSAGE + "\ncommands: {note: {fields: {}, answered_by: noted}}", "def _ask"),
    "stream": (
        ONE_MESSAGE + "\ncommands: {watch: {fields: {}, stream: {item: noted}}}",
        "class Stream",
    ),
    "cancel": (
        RPC % ", replies: {cancel: {message: stop, id: params.id}}"
        + f"{{get: {{fields: {{}}, returns: string}}, {STOP}}}",
        "def _withdraw",
    ),
}
OVER_WEBSOCKET = "protocol: {name: demo, version: 1, connection: {address: 'ws://localhost'}}\n"


def code_of(text):
    return "".join(each for path, each in emit(load_text(text)).items() if path.endswith(".py"))


@pytest.mark.parametrize("feature", NEEDS)
def test_code_is_there_only_for_a_spec_that_needs_it(feature):
    text, code = NEEDS[feature]
    assert code in code_of(text)
    assert code not in code_of(ONE_MESSAGE)


def test_only_a_spec_that_names_a_websocket_goes_without_stdio():
    for code in ("def spawn", "def serve_stdio", "class Pipes"):
        assert code in code_of(ONE_MESSAGE)
        assert code not in code_of(OVER_WEBSOCKET + ONE_MESSAGE)


def test_the_runtime_names_just_the_features_that_a_spec_is_asked_for():
    named = re.findall(r"# Only with (.*)\.", "".join(runtime_modules().values()))
    assert set(named) == set(features(load_text(ONE_MESSAGE)))
    assert "# Only with" not in code_of(NEEDS["cancel"][0])


def test_what_nothing_reaches_is_left_out():
    runtime = {
        "a.py": '''"""A."""

import os
import re

from .b import far, near

_UNUSED = os.sep
"""Its doc."""
_USED = re.escape


def first(x: "near") -> None:
    # Only with wings.
    if far(
        x,
    ):

        x.fly()
    # Only with legs.
    _USED(x)


def second() -> None:
    far()
''',
        "b.py": "from .c import c\n\nfar = c\nnear = int\n",
        "c.py": "c = 1\n",
    }
    users = {"sub/main.py": "from ..a import first as one\n"}
    assert pruned(runtime, {"wings": False, "legs": True}, users) == {
        "a.py": '"""A."""\n\nimport re\n\nfrom .b import near\n\n_USED = re.escape\n\n\n'
        'def first(x: "near") -> None:\n    _USED(x)\n',
        "b.py": "near = int\n",
    }


def import_all(spec, folder):
    wire = import_package(spec, folder)
    for each in pkgutil.walk_packages(wire.__path__, f"{wire.__name__}."):
        module = importlib.import_module(each.name)
        assert all(hasattr(module, name) for name in getattr(module, "__all__", ()))
    return wire


def test_the_smallest_package_has_every_name_that_the_manual_promises(tmp_path):
    wire = import_all(load_text(OVER_WEBSOCKET + ONE_MESSAGE), tmp_path)
    promised = {
        wire: "decode_event decode_command encode message_type WireError WireModel Unrecognized"
        " UnrecognizedFrame AnyEvent AnyCommand EventEnvelope CommandEnvelope EVENTS COMMANDS"
        " REPLIES LIFECYCLE EventInfo CommandInfo EventType CommandType RefusalCode",
        wire.unions: "Unrecognized",
        wire.client: "ABSENT Client Closed Connection EventsLost Refused",
        wire.strategies: "ABSENT events commands invalid_events invalid_commands conversations",
    }
    assert [
        n for each, names in promised.items() for n in names.split() if not hasattr(each, n)
    ] == []


def test_the_smallest_client_and_server_talk(tmp_path):
    from websockets.asyncio.server import serve

    text = OVER_WEBSOCKET + ONE_MESSAGE + "\ncommands: {note: {fields: {text: string}}}"
    wire, errors = import_all(load_text(text), tmp_path), []

    class Echo(wire.server.Server):
        async def on_note(self, frame):
            await self.noted(text=frame.data.text)

    async def greet(socket):
        await socket.send("not JSON")
        await Echo.serve(socket)

    async def talk():
        async with serve(greet, "127.0.0.1", 0) as server:
            url = f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}"
            async with wire.client.Client.connect(url, on_error=errors.append) as client:
                await client.note(text="hi")
                return await anext(client)

    assert asyncio.run(asyncio.wait_for(talk(), 30)).data.text == "hi"
    assert [type(each) for each in errors] == [wire.WireError]


def assert_lints(folder, *packages):
    """A name that was pruned, or an import that was not, is an error to one of these."""
    ruff = ["ruff", "check", "--isolated", "--select=F,I", "--exclude=models", "--config"]
    ruff += ["line-length = 100"]
    for command in (ruff, ["mypy", "--strict"]):
        done = subprocess.run(
            [sys.executable, "-m", *command, *packages], cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


def write_all(specs_, folder):
    """Imports each package, and moves it into the folder under a name of its own."""
    for number, spec in enumerate(specs_):
        home = folder / f"home{number}"
        import_all(spec, home)
        (package,) = (each for each in home.iterdir() if each.is_dir())
        yield package.rename(folder / f"wire{number}").name


@pytest.mark.slow
def test_each_features_package_imports_and_passes_the_linters(tmp_path):
    texts = [ONE_MESSAGE, OVER_WEBSOCKET + ONE_MESSAGE, *(text for text, _ in NEEDS.values())]
    assert_lints(tmp_path, *write_all(map(load_text, texts), tmp_path))
    files = tmp_path.glob("wire*/**/*.py")
    for source in {each.read_text("utf-8") for each in files}:
        assert format_python(source) == source


@pytest.mark.slow
def test_each_examples_package_imports_and_passes_the_linters(tmp_path):
    examples = map(load_spec, sorted(ROOT.glob("examples/*/spec")))
    assert_lints(tmp_path, *write_all(examples, tmp_path))


@pytest.mark.slow
def test_the_package_of_any_spec_imports_and_some_pass_the_linters(tmp_path):
    drawn, numbers = {}, itertools.count()

    @settings(max_examples=60)
    @given(specs())
    def imports(files):
        spec = load_data(files)
        wire = import_all(spec, tmp_path / f"any{next(numbers)}")
        for each in (*wire.EVENTS.values(), *wire.COMMANDS.values()):
            wire.validators.build(each.frame)
        drawn[tuple(features(spec).values())] = spec

    imports()
    assert_lints(tmp_path, *write_all([*drawn.values()][-8:], tmp_path))
