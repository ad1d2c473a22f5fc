"""The gateway over HTTP and WebSocket. The protocol's rules are all in the core."""
