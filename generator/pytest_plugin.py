"""The `wiresmith_mock` fixture. Every pytest run loads this, so it imports only when used."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .traffic.mock.answering import Mock
    from .traffic.mock.replay import Replay
    from .traffic.mock.served import ServedMock

_OPTIONS = ("spec", "play", "replay", "seed", "channel")


def pytest_configure(config: pytest.Config) -> None:
    marker = f"wiresmith_mock({', '.join(_OPTIONS)}): flags of `wiresmith mock`, for the fixture"
    config.addinivalue_line("markers", marker)


@pytest.fixture
def wiresmith_mock(request: pytest.FixtureRequest) -> Iterator[ServedMock]:
    """The spec's mock on a loopback port: `.url`, `.push`, `.answer`, `.received`, `.wait_for`."""
    from .errors import FAILURES, format_error
    from .traffic.mock.served import ServedMock

    options: dict[str, object] = {}
    for marker in request.node.iter_markers("wiresmith_mock"):
        if marker.args or set(marker.kwargs) - set(_OPTIONS):
            pytest.fail(f"wiresmith_mock takes only the keywords {', '.join(_OPTIONS)}", False)
        options = {**marker.kwargs, **options}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    try:
        served = ServedMock(*_load(request.config.rootpath, *flags))
    except FAILURES as error:
        raise pytest.fail.Exception(format_error(error), False) from None
    except SystemExit:
        raise pytest.fail.Exception(f"wiresmith_mock: bad value in {options}", False) from None
    with served:
        yield served
    request.node.add_report_section("teardown", "mock traffic", "".join(served.traffic))


@cache
def _load(root: Path, *flags: str) -> tuple[Mock, Replay | None]:
    """What `wiresmith mock` would serve if it were run in `root`."""
    from .commands.cli import parse
    from .commands.mock import load_mock

    with chdir(root):
        return load_mock(parse(["mock", *flags]))
