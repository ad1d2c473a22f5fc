"""Agents, and the sockets that hold them."""
