"""Two fixtures, and each call's log in the report of a test that fails."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from . import Gateway, ServedGateway

_TIMELINES = pytest.StashKey[list[Callable[[], str]]]()
_SERVED = pytest.StashKey["ServedGateway"]()


@pytest.fixture
def gateway(request: pytest.FixtureRequest) -> Gateway:
    """A Pinecall gateway in this process, on virtual time."""
    from . import Gateway

    made = Gateway()
    request.node.stash.setdefault(_TIMELINES, []).append(made.timeline)
    return made


@pytest.fixture
def served_gateway(request: pytest.FixtureRequest) -> Iterator[ServedGateway]:
    """A Pinecall gateway on a loopback port: `.url`, `.key`, and the simulator as `.gateway`."""
    from . import ServedGateway

    with ServedGateway() as served:
        request.node.stash.setdefault(_TIMELINES, []).append(served.gateway.timeline)
        request.node.stash[_SERVED] = served
        yield served
        del request.node.stash[_SERVED]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """What a model raised in the server's thread fails the test itself, and not its teardown."""
    try:
        yield
    finally:
        if served := item.stash.get(_SERVED, None):
            served.raise_failure()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    timelines = item.stash.get(_TIMELINES, [])
    if report.failed:
        report.sections += [("Pinecall logs", text) for show in timelines if (text := show())]
    if report.when == "teardown":
        # pytest keeps every item until the run ends, and would keep its gateways with it.
        timelines.clear()
    return report
