"""The protocol's rules. No I/O, threads, wall clock or global randomness.

A message from an app enters at `commands.receive`, which decodes it and calls one handler. The
handler first checks everything, and raises a `Refusal` if it must. Only then does it change
state and write entries, with `Call.write` or `Registration.answer`. Each entry reaches its
socket at once, through a callback. Anything that happens later is a timer on the virtual
`Clock`.

State is plain dataclasses: `SharedState` for sockets and agents, and a `Call` for each call.
Each folder is a subject. Its `state.py` holds its part of a call, and its other modules hold
the rules that work on that part.
"""
