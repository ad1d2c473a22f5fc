"""The routes, a module for each subject."""

from . import agents, apps, calls, chat, logs, org, sim

ROUTES = [route for each in (agents, apps, calls, chat, logs, org, sim) for route in each.routes]
