import json
from collections import deque
from copy import copy

import pytest

from pinecall_gateway import Gateway
from pinecall_wire import encode


@pytest.fixture
def gateway():
    return Gateway()


@pytest.fixture
def app(gateway):
    return gateway.connect("clinic")


@pytest.fixture
def call(gateway, app):
    """A phone call that `app` serves."""
    return gateway.ring("clinic")


@pytest.fixture
def payloads():
    """Frames as `(type, data)`, with the data just as it is on the wire."""
    return lambda frames: [(each.type, json.loads(encode(each))["data"]) for each in frames]


@pytest.fixture
def refuse(gateway):
    """Sends a command that must be refused and change nothing. Returns `code: message`."""

    def remembered():
        world = gateway.world
        agents = [*world.agents.values()]
        holdings = [each for agent in agents for each in agent.holdings.values()]
        calls = [*world.calls.values()]
        return [
            {
                name: copy(value) if isinstance(value, dict | list | set | deque) else value
                for name, value in vars(each).items()
                # A refused claim still uses up a try.
                if name != "claim_tries"
            }
            for each in [world, *agents, *holdings, *calls, *(call.log for call in calls)]
        ]

    def send(app, type_, call=None, /, **data):
        before = remembered()
        (error,) = app.send(type_, call, **data)
        assert (error.type, error.call) == ("error", None)
        assert (error.data.command, error.data.recoverable) == (type_, True)
        assert app.open
        assert remembered() == before
        return f"{error.data.code}: {error.data.message}"

    return send
