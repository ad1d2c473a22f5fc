"""Stands in for the copy of `generator/transports/`, so that the runtime can be type-checked."""

from generator.transports import Closed as Closed
from generator.transports import Transport as Transport
from generator.transports import adapt as adapt
