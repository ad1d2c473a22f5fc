"""Small specs with exchanges in both directions, and frames for them."""

RPC = """
protocol:
  name: tools
  version: 1.0.0
  preset: json-rpc
  replies:
    command: {cancel: {message: cancelled, id: params.request}}
    event: {cancel: {message: cancelled, id: params.request}}
commands:
  call: {fields: {name: string}, returns: string, refusals: {-32001: No such tool.}}
  ping: {returns: "null"}
  cancelled: {fields: {request: string | integer}}
events:
  ask: {returns: boolean}
  ping: {name: ServerPing, returns: "null"}
  cancelled: {name: ServerCancelled, fields: {request: string | integer}}
"""

STREAMS = """
protocol:
  name: streams
  version: 1.0.0
  frames: {flat: true}
  replies:
    id: id
    result: {event: ok, id: id, value: value}
    refusal: {event: error, id: id, message: why}
commands:
  subscribe:
    fields: {id: integer}
    stream: {item: next, end: complete, cancel: {message: complete, id: id}}
  watch: {fields: {id: integer}, returns: integer, stream: {item: next}}
  complete: {frame: Complete}
  ping: {answered_by: pong}
  pong: {}
events:
  ok: {fields: {id: integer, value: any}}
  error: {fields: {id: integer | null, why: string}}
  next: {fields: {id: integer}}
  complete: {frame: Complete}
  ping: {name: ServerPing, answered_by: pong}
  pong: {name: ServerPong}
shapes:
  Complete: {fields: {type: {const: complete}, id: integer}}
"""

TUPLES = """
protocol: {name: relay, version: 1.0.0}
commands:
  publish: {frame: Publish, answered_by: {message: stored, id: "1", request_id: 1.id}}
  request: {frame: Request, stream: {item: note, end: closed, id: "1"}}
events:
  stored: {frame: Stored}
  note: {frame: Found}
  closed: {frame: Closed}
shapes:
  Note: {fields: {id: string, size: {type: integer, minimum: 3}}}
  Publish: {type: "[PublishVerb, Note]"}
  Request: {type: "[RequestVerb, string, ...integer]"}
  Stored: {type: "[StoredVerb, string, boolean]"}
  Found: {type: "[FoundVerb, string, Note]"}
  Closed: {type: "[ClosedVerb, string]"}
  PublishVerb: {const: EVENT}
  RequestVerb: {const: REQ}
  StoredVerb: {const: OK}
  FoundVerb: {const: EVENT}
  ClosedVerb: {const: CLOSED}
"""

NUMBERED = """
protocol:
  name: numbered
  version: 1.0.0
  readers: {event: tolerant, command: tolerant}
  frames: {tag: op, payload: d}
commands:
  beat: {tag: 1, fields: {nonce: integer}, answered_by: {message: ack, id: d.nonce}}
  audio: {binary: true}
events:
  ack: {tag: 11, fields: {nonce: integer}}
"""


def rpc(method, id_=None, **params):
    head = {"jsonrpc": "2.0", "method": method, "params": params}
    return head if id_ is None else head | {"id": id_}


def result(id_, value):
    return {"jsonrpc": "2.0", "id": id_, "result": value}


def failure(id_, code):
    return {"jsonrpc": "2.0", "id": id_, "error": {"code": code, "message": "no"}}


def flat(type_, id_=None, **fields):
    return {"type": type_, **fields} | ({} if id_ is None else {"id": id_})
