"""Two fixtures, and each call's log in the report of a test that fails.

Every pytest run in an environment loads this, so it uses only what pytest 6 and pluggy 0.13
have too: no stash, and wrappers of the old style.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import pytest

if TYPE_CHECKING:
    from . import Gateway, ServedGateway

_timelines: WeakKeyDictionary[pytest.Item, list[Callable[[], str]]] = WeakKeyDictionary()
_served: dict[pytest.Item, ServedGateway] = {}


@pytest.fixture
def gateway(request: pytest.FixtureRequest) -> Gateway:
    """A Pinecall gateway in this process, on virtual time."""
    from . import Gateway

    made = Gateway()
    _timelines.setdefault(request.node, []).append(made.timeline)
    return made


@pytest.fixture
def served_gateway(request: pytest.FixtureRequest) -> Iterator[ServedGateway]:
    """A Pinecall gateway on a loopback port: `.url`, `.key`, and the simulator as `.gateway`."""
    from . import ServedGateway

    with ServedGateway() as served:
        _timelines.setdefault(request.node, []).append(served.gateway.timeline)
        _served[request.node] = served
        yield served
        del _served[request.node]


def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    """Runs an `async def` test of the served gateway. anyio and pytest-asyncio get theirs first."""
    if pyfuncitem not in _served or not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    import asyncio

    wanted = inspect.signature(test).parameters
    asyncio.run(test(**{k: v for k, v in pyfuncitem.funcargs.items() if k in wanted}))
    return True


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    if call.when == "call" and item in _served:
        _report_server_failure(call, _served[item])
    outcome = yield
    if item not in _timelines or outcome.excinfo:
        return
    report = outcome.get_result()
    if report.failed:
        report.sections += [
            ("Pinecall logs", text) for show in _timelines[item] if (text := show())
        ]
    if report.when == "teardown":
        # pytest keeps every item until the run ends, and would keep its gateways with it.
        del _timelines[item]


def _report_server_failure(call: pytest.CallInfo[None], served: ServedGateway) -> None:
    """What a model raised in the server's thread fails the test itself, and not its teardown."""
    if raised := call.from_call(served.raise_failure, "call").excinfo:
        if call.excinfo:
            raised.value.__context__ = call.excinfo.value
        call.excinfo = raised
