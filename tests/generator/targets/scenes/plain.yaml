# The same messages go both ways, so that every scene can be played as client and as server.
protocol:
  name: plain
  version: 1.0.0
  frames: {flat: true}
  envelopes:
    command: {room: {type: string, optional: true}}
    event: {room: {type: string, optional: true}}
  replies:
    command:
      id: id
      result: {event: done, id: id, value: value}
      refusal:
        event: failed
        id: id
        code: code
        message: why
        malformed: {json: bad_json, frame: bad_frame, type: bad_type, payload: bad_payload}
        always: {broken: The handler failed.}
    event:
      id: id
      result: {command: done, id: id, value: value}
      refusal:
        command: failed
        id: id
        code: code
        message: why
        malformed: {json: bad_json, frame: bad_frame, type: bad_type, payload: bad_payload}
        always: {broken: The handler failed.}
commands: &messages
  add: {data: Request, returns: integer, refusals: {declined: Declined.}}
  watch:
    data: Request
    returns: integer
    refusals: {declined: Declined.}
    stream: {item: change, end: end, cancel: {message: unwatch, id: of}}
  follow:
    data: Request
    refusals: {declined: Declined.}
    stream: {item: change, end: end, cancel: {message: unwatch, id: of}}
  tail: {data: Request, returns: integer, stream: {item: line, end: eof}}
  scan: {data: Named, stream: {item: line, cancel: halt}}
  poll: {data: Request, stream: {item: change, cancel: halt}}
  halt: {data: Nothing}
  line: {data: Named}
  eof: {data: Nothing}
  change: {data: Change}
  end: {data: End}
  unwatch: {data: Withdrawal}
  find: {data: Request, answered_by: found, refusals: {declined: Declined.}}
  found: {data: Change}
  look: {data: Lookup, answered_by: {message: seen, id: key}}
  seen: {data: Sighting}
  ping: {data: Named, answered_by: pong}
  pong: {data: Named}
  tick: {data: Named, doc: The program has no handler for it.}
  audio: {binary: true}
  done: {data: Done}
  failed: {data: Failed}
events: *messages
shapes:
  Nothing: {fields: {}}
  Named: {fields: {n: string}}
  Request: {fields: {id: integer, n: string}}
  Change: {fields: {id: integer, level: integer}}
  End: {fields: {id: integer}}
  Withdrawal: {fields: {of: integer}}
  Lookup: {fields: {key: string, n: string}}
  Sighting: {fields: {key: string, level: integer}}
  Done: {fields: {id: integer, value: any}}
  Failed: {fields: {id: integer | null, code: string, why: string}}
