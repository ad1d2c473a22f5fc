import pytest


@pytest.fixture
def app(gateway):
    return gateway.connect("clinic")


@pytest.fixture
def call(gateway, app):
    """A phone call that `app` serves."""
    return gateway.ring("clinic")
