"""A project's own target, through the command line."""

import json
import os
from pathlib import Path

import pytest

from support.manual import blocks
from support.repositories import write
from support.specs import ROOT
from wiresmith.commands import generate
from wiresmith.commands.cli import main, parse
from wiresmith.targets import own, template_folder
from wiresmith.targets.own.filters import comment, literal

STORED = ROOT / "tests/stored/model-1"
COMMAND = ["generate", "--only", "mine"]
OUT = Path("generated/mine")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("spec/wire.yaml"), (STORED / "spec/wire.yaml").read_text("utf-8"))
    write(Path("wiresmith.toml"), '[targets.mine]\ntemplates = "t"\nname = "acme"\n')
    write(Path("outside.txt"), "private")
    Path("t").mkdir()


def put(files):
    for name, content in files.items():
        (Path("t") / name).parent.mkdir(parents=True, exist_ok=True)
        (Path("t") / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def written(files):
    put(files)
    assert main(COMMAND) == 0
    paths = (each for each in OUT.rglob("*") if each.is_file() and each.name != ".wiresmith-files")
    return {each.relative_to(OUT).as_posix(): each.read_bytes().decode() for each in paths}


def refusal(files, capsys):
    put(files)
    assert main(COMMAND) == 2
    assert not OUT.exists()
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_stored_templates_give_what_they_gave():
    files = {each.name: each.read_bytes() for each in (STORED / "templates").iterdir()}
    assert written(files) == {"names.txt": (STORED / "names.txt").read_text("utf-8")}


def test_the_manuals_template_runs():
    (template,) = blocks(ROOT / "docs/targets.md", "jinja")
    text = written({"a.go.jinja": template})["a.go"]
    assert 'client\'s.\nconst Result = "result"\n' in text


def test_only_jinja_files_are_outputs_and_a_removed_one_takes_its_output_along():
    files = {
        "a/__init__.py.jinja": '{% import "parts/m.j2" as m %}{% include "./parts/head.txt" %}'
        "{{ m.version() }}\n",
        ".gitignore.jinja": "build\n",
        "._a.jinja": b"\0\xff",
        "logo.png": b"\x89PNG",
        "parts/head.txt": "{{ package.name }} ",
        "parts/m.j2": "{% macro version() %}{{ protocol.version }}{% endmacro %}",
    }
    assert written(files) == {"a/__init__.py": "acme 1.0.0\n", ".gitignore": "build\n"}
    assert main([*COMMAND, "--check"]) == 0
    Path("t/.gitignore.jinja").unlink()
    assert main([*COMMAND, "--check"]) == 1
    assert [*written({})] == ["a/__init__.py"]


def test_the_variables_are_those_of_model_json():
    assert main(["generate", "--only", "model"]) == 0
    model = json.loads(Path("generated/model/model.json").read_bytes())
    outputs = written({f"{key}.jinja": f"{{{{ {key} | literal }}}}" for key in model})
    assert {key: json.loads(text) for key, text in outputs.items()} == model


def test_a_template_cannot_change_what_another_sees():
    files = {"a.jinja": "{{ events.clear() or '' }}", "b.jinja": "{{ events | length }}"}
    assert written(files) == {"a": "", "b": "4"}


def test_a_byte_order_mark_and_crlf_change_nothing():
    text = "{% if true %}\n{{ 'a\nb' }}\n{% endif %}\n"
    files = {"a.jinja": text, "b.jinja": text.replace("\n", "\r\n").encode("utf-8-sig")}
    assert written(files) == {"a": "a\nb\n", "b": "a\nb\n"}


def test_a_specs_text_is_not_rendered_again():
    write(Path("spec/more.yaml"), "shapes: {A: {type: string, doc: '{{ 1 + 1 }} <b>'}}")
    assert written({"a.html.jinja": "{{ shapes[0].doc }}"}) == {"a.html": "{{ 1 + 1 }} <b>"}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{{ nope }}", "'nope' is undefined"),
        ("{{ [nope] }}", "'nope' is undefined"),
        ("{% if protocol.nope %}{% endif %}", "no attribute 'nope'"),
        *((f"{{{{ nope | {name} }}}}", "'nope' is undefined") for name in own.FILTERS),
        ("{{ events | map(attribute='type') | literal }}", "is `| list` missing?"),
        ("{{ 1 | nope }}", "No filter named 'nope'"),
        ("{{ events | random }}", "No filter named 'random'"),
        ("{% for %}", "Expected an expression"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ 1 + 'a' }}", "unsupported operand"),
        ("{{ fail('no tuples\\nhere') }}", "no tuples\\nhere"),
        ("{{ format ~ '\\ud800' }}", "surrogates not allowed"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "nested too deeply"),
        ("{% include 'sub/a.jinja' %}", "nested too deeply"),
        ("{{ 'a' * 10 ** 12 }}", "over the limit of 64 MiB"),
        ("{{ 9 ** (9 ** 9) }}", "over the limit of 2 ** 4096"),
        ("{{ range(10 ** 9) }}", "Range too big"),
        ("{{ ''.__class__ }}", "is unsafe"),
        ("{{ fail.__globals__ }}", "is unsafe"),
        ("{{ package.templates }}", "no attribute 'templates'"),
        ("{% include '../outside.txt' %}", "has no file '../outside.txt'"),
        ("{% include 'ABSOLUTE' %}", "has no file"),
        ("{% import 'missing.j2' as m %}", "has no file 'missing.j2'"),
    ],
)
def test_an_error_names_the_file_and_line(line, reason, capsys):
    line = line.replace("ABSOLUTE", os.path.abspath("outside.txt"))
    error = refusal({"fine.jinja": "", "sub/a.jinja": f"one\n{{{{ 2 }}}}\n{line}\n"}, capsys)
    assert error.startswith("t/sub/a.jinja:3: ") and reason in error


@pytest.mark.parametrize("body", ["{{ nope }}", "{% if %}"])
def test_an_error_in_a_macro_names_both_files(body, capsys):
    files = {
        "a.jinja": "\n\n{% import 'm.j2' as m %}{{ m.m() }}",
        "m.j2": f"{{% macro m() %}}\n{body}\n{{% endmacro %}}",
    }
    error = refusal(files, capsys)
    assert error.startswith("t/m.j2:2: ") and error.endswith("(reached from t/a.jinja:3)")


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({"a.jinja": b"\n\xe9"}, "t/a.jinja:2:1: byte 0xE9 is not UTF-8"),
        ({"a.jinja": "{% for _ in [] %}" * 30 + "{% endfor %}" * 30}, "t/a.jinja:1: too many"),
        ({"a.txt": ""}, "t: no file here is named *.jinja"),
        ({"a.jinja": "", "a/b.jinja": ""}, "t/a.jinja: its output cannot be named 'a'"),
        ({"...jinja": ""}, "t/...jinja: its output cannot be named '..'"),
        ({".wiresmith-files.jinja": ""}, "t/.wiresmith-files.jinja: its output cannot"),
    ],
)
def test_files_that_cannot_be_templates(files, start, capsys):
    assert refusal(files, capsys).startswith(start)


@pytest.mark.parametrize(
    ("name", "target"),
    [("b.jinja", "../outside.txt"), ("b.txt", "../outside.txt"), ("b", "../spec")],
)
def test_a_link_out_of_the_folder_is_refused(name, target, capsys):
    Path("t", name).symlink_to(target)
    error = refusal({"a.jinja": ""}, capsys)
    assert error == f"t/{name}: this link leads out of the folder of templates"


def test_a_link_to_a_file_inside_is_followed():
    Path("t/b.jinja").symlink_to("a.jinja")
    assert written({"a.jinja": "same"}) == {"a": "same", "b": "same"}


def test_a_pipe_is_not_waited_for(capsys):
    os.mkfifo("t/a.jinja")
    assert refusal({}, capsys) == "t/a.jinja: not a file, or a link to one"


def test_the_limit_on_output_is_for_all_files_and_stops_a_long_loop(capsys):
    endless = "\n{% for _ in range(99999) %}{{ 'x' * 2 ** 20 }}{% endfor %}"
    error = refusal({"a.jinja": endless}, capsys)
    assert error == "t/a.jinja:2: the target's output is over the limit of 64 MiB"
    half = "{{ 'x' * 2 ** 25 }}."
    assert refusal({"a.jinja": half, "b.jinja": half}, capsys).startswith("t/b.jinja:1: ")


def test_a_huge_folder_is_refused(capsys):
    files = {"a.jinja": "", "big": bytes(template_folder.MAX_FOLDER_BYTES + 1)}
    assert refusal(files, capsys) == "t: over the limit of 16 MiB"


def test_a_watch_reads_the_macros_too():
    put({"a.jinja": "{% include 'm.j2' %}", "m.j2": "old"})
    results = []
    generate._generate(parse(COMMAND), lambda read: results.append(read()) or results[-1])
    assert {"a.jinja": b"{% include 'm.j2' %}", "m.j2": b"old"} in results


def test_a_literal_is_one_line_that_reads_back():
    text = 'a"\\\n\r\0\x85\u2028\u202e\ufeffé😀'
    assert json.loads(literal(text)) == text and literal(text).isprintable()
    assert [literal(each) for each in (True, None, -1, 0.5)] == ["true", "null", "-1", "0.5"]


def test_no_text_leaves_a_comment():
    assert comment("") == ""
    assert comment("a\n\nb\u2028c\rd\0") == "// a\n//\n// b\n// c\n// d\\x00"
    assert comment("*/ /* /*/\n/", " *") == " * * / / * / * /\n * /"
    assert comment("a\\\n\\u000a") == "// a\\ .\n// \\\\u000a"
