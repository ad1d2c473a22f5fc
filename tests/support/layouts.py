"""Specs that between them use every frame layout and every kind of type, for the outputs' tests."""

RPC = r"""
protocol:
  name: tools
  version: 1.0.0
  null_is_absent: true
  reserved: [tools/old]
  frames: {tag: method, payload: params, payload_optional: true}
  envelopes:
    command: {jsonrpc: {const: "2.0"}, id: integer}
    event: {jsonrpc: {const: "2.0"}}
  replies:
    id: id
    result: {event: result, id: id, value: result}
    refusal: {event: failure, id: id, code: error.code, malformed: -32602}
commands:
  tools/call:
    fields:
      name: string
      at: {type: string, format: date-time, optional: true}
      trace: {type: string, format: uuid, optional: true, unstable: true}
    returns: Output
    refusals: {-32001: No such tool.}
  tools/list: {returns: "string[]", unstable: true}
  $/pick:
    fields:
      day: {type: string, format: date, optional: true}
      level: {type: Level, optional: true}
    exactly_one_of: [day, level]
events:
  progress: {fields: {part: Part, code: {enum: [1, 2], open: true}, op: Op}}
  result: {frame: Success}
  failure: {frame: Failure}
  row: {frame: Row}
shapes:
  Level: {enum: [0, 1, 5], reserved: [3]}
  Base: {fields: {size: {type: integer, format: int32}}}
  Output:
    extends: Base
    open: true
    unstable: true
    reserved: [blob]
    fields:
      text: {type: string, formerly: [body]}
      link: {type: string, format: uri, optional: true}
  Part: {one_of: [Words, Picture], tag: kind, open: true}
  Words: {open: true, fields: {kind: {const: words}, text: string}}
  Picture: {fields: {kind: {const: picture}, width: integer}}
  Op: {one_of: [Hello, Bye], tag: op, open: true}
  Hello: {fields: {op: {const: 0}, every: number}}
  Bye: {fields: {op: {const: 1}}}
  Success: {fields: {jsonrpc: {const: "2.0"}, id: integer, result: any}}
  Failure:
    open: true
    fields:
      jsonrpc: {const: "2.0"}
      id: integer | null
      method: {type: string, optional: true}
      error: {fields: {code: integer, message: string}}
  Row: {type: "integer[]", min_items: 1, max_items: 3}
"""

FLAT = r"""
protocol:
  name: feed
  version: 1.0.0
  frames:
    event: {tag: event, flat: true}
    command: {tag: command, payload: arguments}
  envelopes:
    event: {seq: {type: integer, optional: true}}
events:
  delta: {fields: {text: string, from: {type: string, optional: true}}}
  delta_: {name: Raw, open: true, fields: {text: string}}
  either:
    fields: {a: {type: string, optional: true}, b: {type: integer, optional: true}}
    exactly_one_of: [a, b]
  done: {}
  note: {frame: Note}
commands:
  stop: {}
  ack: {frame: Ack}
shapes:
  Note: {fields: {text: string}}
  Ack: {type: string | integer}
"""
