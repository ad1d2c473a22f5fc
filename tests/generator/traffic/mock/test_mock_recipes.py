"""The pytest fixture, the manual's recipes, and the official MCP clients starting the mock."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.manual import blocks
from support.node import FOLDER, MODULES, needs, node
from support.specs import ROOT
from wiresmith.commands.cli import main

PAGE = ROOT / "docs/mock.md"
MCP = ROOT / "examples/mcp/spec"
ON_STDIO = [sys.executable, "-m", "wiresmith", "mock", "--stdio", "--spec", str(MCP)]


@pytest.fixture
def project(pytester, monkeypatch):
    assert main(["init", str(pytester.path)]) == 0
    (pytester.path / "spec/stories.yaml").write_text(blocks(PAGE, "yaml")[0])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return pytester


def run(project, text):
    project.makepyfile(test_client=text)
    flags = "-p", "wiresmith.pytest_plugin", "-W", "error", "--strict-markers"
    return project.runpytest_subprocess(*flags, timeout=120)


def test_the_manuals_pytest_recipe_passes(project):
    run(project, blocks(PAGE, "python")[0]).assert_outcomes(passed=2)


def test_the_fixture_follows_the_settings_and_explains_failures(project):
    (project.path / "spec").rename(project.path / "wire")
    (project.path / "wiresmith.toml").write_text('spec = "wire"')
    result = run(
        project,
        """
        import pytest
        from websockets.sync.client import connect

        def test_fails(wiresmith_mock):
            with connect(wiresmith_mock.url) as client:
                client.send('{"type": "book.return", "data": {"loan": 17}}')
                assert not wiresmith_mock.wait_for("book.return")

        @pytest.mark.wiresmith_mock(spec="gone")
        def test_no_spec(wiresmith_mock): ...

        @pytest.mark.wiresmith_mock(plays="Damaged")
        def test_bad_keyword(wiresmith_mock): ...
        """,
    )
    result.assert_outcomes(failed=1, errors=2)
    result.stdout.fnmatch_lines(
        ["*'gone' does not*", "*only the keywords*", "1 ! book.return: *17"]
    )


def test_the_plugin_imports_nothing_of_ours_until_it_is_used():
    code = "import sys, wiresmith.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60).split()
    assert {each for each in loaded if each.startswith("wiresmith.")} == {"wiresmith.pytest_plugin"}


@needs("ws")
def test_the_manuals_node_recipe_passes(project):
    (project.path / "node_modules").symlink_to(MODULES)
    (project.path / "mock.test.mjs").write_text(blocks(PAGE, "js")[0])
    assert "# pass 1\n" in node("--test", "--test-reporter=tap", cwd=project.path)


@pytest.mark.slow
def test_the_official_python_mcp_client_starts_it():
    code = """if True:
        import sys, anyio, mcp

        async def main():
            program = mcp.StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])
            async with mcp.stdio_client(program) as pipes, mcp.ClientSession(*pipes) as session:
                await session.initialize()
                [tool] = (await session.list_tools()).tools
                print(tool.name, (await session.call_tool(tool.name)).content[0].text)

        anyio.run(main)
    """
    command = [sys.executable, "-c", code, *ON_STDIO]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "clock 12:00\n"), done.stderr
    assert "1 ! " not in done.stderr


@pytest.mark.slow
@needs("@modelcontextprotocol/client")
def test_the_official_typescript_mcp_client_starts_it():
    code = """
        import { Client } from "@modelcontextprotocol/client";
        import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

        const [command, ...args] = process.argv.slice(1);
        const client = new Client({ name: "desk", version: "1.0" });
        await client.connect(new StdioClientTransport({ command, args }));
        const [{ name }] = (await client.listTools()).tools;
        console.log(name, (await client.callTool({ name })).content[0].text);
        await client.close();
    """
    command = ["node", "--input-type=module", "-e", code, "--", *ON_STDIO]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=FOLDER)
    assert (done.returncode, done.stdout) == (0, "clock 12:00\n"), done.stderr
    assert "1 ! " not in done.stderr
