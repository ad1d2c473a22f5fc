"""A small spec with a lifecycle and replies."""

JOBS = """
protocol:
  name: jobs
  version: "1"
  frames: {flat: true}
  envelopes:
    command: {id: {type: integer, optional: true}, job: {type: string, optional: true}}
    event: {job: {type: string, optional: true}}
  lifecycle:
    per: job
    states: {new: Unknown., running: At work., paused: Held., done: Over.}
  replies:
    id: id
    result: {event: ok, id: id, value: value}
    refusal: {event: failed, id: id, code: code, malformed: bad}
events:
  started: {during: [new, paused], enters: running}
  paused: {during: [running], enters: paused}
  progress: {during: [running]}
  finished: {during: [running], enters: done}
  ok: {fields: {id: integer, value: any}}
  failed: {fields: {id: integer | null, code: string}}
commands:
  pause: {during: [running], refusals: {idle: It is not running.}}
  count: {returns: integer}
"""
