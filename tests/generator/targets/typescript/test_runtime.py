"""The runtime's TypeScript, and the JavaScript that is cut from it, judged by the compiler."""

import re
import shutil
import subprocess

import pytest

from support.node import ESBUILD, MODULES, needs, node
from support.specs import ROOT
from wiresmith.targets.typescript.runtime import modules

pytestmark = [needs("typescript"), needs("esbuild"), pytest.mark.slow]

FLAGS = """
    --strict --module nodenext --target es2022 --lib es2022 --skipLibCheck --declaration
    --exactOptionalPropertyTypes --verbatimModuleSyntax --erasableSyntaxOnly --noUnusedLocals
""".split()


@pytest.fixture(scope="module")
def by_tsc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tsc")
    shutil.copytree(ROOT / "templates/typescript/runtime", folder / "runtime")
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "node_modules").symlink_to(MODULES)
    node(MODULES / "typescript/bin/tsc", *FLAGS, *folder.glob("runtime/*.ts"), cwd=folder)
    return folder


def test_the_javascript_is_what_the_compiler_writes(by_tsc):
    def normal(text):
        command = [ESBUILD, "--minify-whitespace", "--loader=js"]
        return subprocess.check_output(command, input=text, encoding="utf-8")

    written = by_tsc.glob("runtime/*.js")
    theirs = {f"runtime/{each.name}": normal(each.read_text("utf-8")) for each in written}
    assert theirs.pop("runtime/api.js") == "export{};\n"
    assert {p: normal(text) for p, text in modules().items() if p.endswith(".js")} == theirs


@pytest.mark.parametrize("path", [each for each in modules() if each.endswith(".d.ts")])
def test_the_declarations_are_what_the_compiler_writes(by_tsc, path):
    def normal(text):
        words = re.findall(r"\w+|[^\s;,]", text)
        return [each for each in words if each not in ("declare", "override")]

    # The compiler leaves out the comment that heads a file.
    ours = modules()[path].split("\n", 1)[1]
    assert normal(ours) == normal((by_tsc / path).read_text("utf-8"))
