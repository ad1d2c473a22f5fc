"""Specs that between them use every key for exchanges, connections, topics and tuples."""

SOCKET = """
protocol:
  name: listen
  version: 1.0.0
  readers: {event: strict, command: tolerant}
  null_is_absent: {event: true, command: false}
  frames: {tag: op, payload: d}
  envelopes:
    command: {id: integer}
    event: {re: {type: integer, optional: true}}
  connection:
    address: wss://{region}.example.com:8443/v1/listen/{model}
    parameters:
      region: {type: string, example: eu, doc: Where it runs.}
      model: Model
      rate: {type: integer, minimum: 8000, optional: true, default: 16000, unit: Hz}
    headers: {Authorization: {type: string, pattern: "^Token "}}
    subprotocol: listen.v1
  lifecycle: {states: {idle: At first., open: Once it is ready.}}
  replies:
    id: id
    result: {event: done, id: re, value: d.value}
    refusal:
      event: failed
      id: re
      code: d.code
      message: d.text
      malformed: {json: 1, payload: 2}
      always: {3: Too busy.}
commands:
  audio: {binary: true, doc: Raw sound., during: [open]}
  ping: {tag: 0, answered_by: pong}
  watch:
    tag: 2
    fields: {span: Span, note: Note, at: {type: "[number, any]", optional: true}}
    returns: "[string, ...(integer | null)]"
    stream: {item: word, end: over, cancel: {message: unwatch, id: d.watch}}
  unwatch: {tag: 3, fields: {watch: integer}}
  answer: {tag: 4, closed: true, fields: {to: string}}
events:
  speech: {binary: true, deprecated: Use words.}
  ready: {tag: is ready, enters: open}
  pong: {}
  word:
    fields:
      text: {type: string, optional: true}
      speaker: {type: string, optional: true, null_is_absent: false}
      note: Note
  over: {}
  question: {fields: {key: string}, answered_by: {message: answer, id: d.to, request_id: d.key}}
  done: {fields: {value: any}}
  failed: {fields: {code: integer, text: string}}
shapes:
  Model: {enum: [fast, pro]}
  Span: {type: "[number, number | null, Model]"}
  Note:
    closed: true
    fields:
      by: {type: string, optional: true, null_is_absent: true}
      at: {type: number, optional: true, null_is_absent: false}
"""

PRESET = """
protocol:
  name: tools
  version: 1.0.0
  preset: json-rpc
  replies:
    cancel: {message: notifications/cancelled, id: params.requestId}
  connection: {transport: lines}
commands:
  tools/call: {fields: {name: string}, returns: Output, refusals: {-32001: No such tool.}}
  notifications/cancelled: {fields: {requestId: string | integer}}
events:
  elicitation/create: {fields: {message: string}, returns: Answer, refusals: {-1: Declined.}}
  notifications/progress: {fields: {progress: number}}
shapes:
  Output: {fields: {text: string}}
  Answer: {fields: {action: {enum: [accept, decline]}}}
"""

TOPICS = """
commands:
  place: {topic: "orders.{region}.place", frame: Order, answered_by: placed}
  check: {topic: orders/check, lands_as: [placed, shipped]}
  req: {frame: Req, stream: {item: match, id: "1"}}
events:
  placed: {topic: "orders.{region}.placed", frame: Order}
  shipped: {topic: [orders.shipped, orders_shipped], fields: {order: string}}
  match: {frame: Match}
shapes:
  Order: {fields: {order: string}}
  Req: {type: "[ReqVerb, string, ...Order]"}
  ReqVerb: {const: REQ}
  Match: {type: "[boolean, string, Order[], ...(Order[])]"}
"""

ODD = """
protocol:
  name: odd
  version: 1.0.0
  null_is_absent: {event: true, command: false}
  frames: {flat: true}
  envelopes:
    request:
      a.b: string
      trace: {type: string, optional: true}
      span: {type: string, optional: true, null_is_absent: false}
  connection:
    address: ws://broker.example.com/{__proto__}
    parameters:
      __proto__: {type: boolean, optional: true, default: true}
      $ref: {type: string, optional: true}
  replies:
    command: {id: a.b, result: {event: said, id: to}}
    event:
      id: a.b
      result: {command: said, id: to}
      cancel: {message: never, id: ask, request_id: key}
commands:
  ask: {topic: "{__proto__}/caf\u00e9", returns: Said, stream: {item: more}}
  said: {data: Said}
events:
  ask: {name: Asked, fields: {key: string}, returns: Said}
  never: {fields: {ask: string}}
  more: {fields: {a.b: string}}
  said: {data: Said}
shapes:
  Said: {fields: {to: string}}
"""

CONNECTIONS = {"socket": SOCKET, "preset": PRESET, "topics": TOPICS, "odd": ODD}
