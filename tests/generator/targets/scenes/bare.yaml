# It has no code for a handler that fails, and a cancel for requests whose answers have no id.
protocol:
  name: bare
  version: 1.0.0
  frames: {flat: true}
  replies:
    command:
      id: id
      refusal: {event: failed, id: id, code: code}
      cancel: {message: stop, id: of}
    event:
      id: id
      refusal: {command: failed, id: id, code: code}
      cancel: {message: stop, id: of}
commands: &messages
  ping: {data: Request, answered_by: pong, refusals: {declined: Declined.}}
  pong: {data: Named}
  stop: {data: Withdrawal}
  failed: {data: Failed}
events: *messages
shapes:
  Named: {fields: {n: string}}
  Request: {fields: {id: integer, n: string}}
  Withdrawal: {fields: {of: integer}}
  Failed: {fields: {id: integer, code: string}}
