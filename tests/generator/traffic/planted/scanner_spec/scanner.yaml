protocol:
  name: scanner
  version: 1.0.0
  preset: json-rpc
  replies:
    cancel: {message: call/cancel, id: params.call}

commands:
  scan/start:
    fields: {pages: {type: integer, minimum: 0, maximum: 6}}
    returns: "null"
    stream: {item: scan/page, end: scan/done, id: params.call, request_id: id}
  lamp/watch:
    returns: "null"
    stream:
      item: lamp/changed
      id: params.call
      request_id: id
      cancel: {message: lamp/unwatch, id: params.call}
  lamp/unwatch:
    fields: {call: JsonRpcId}
    returns: "null"
    refusals: {-32001: Nothing watches under that id.}
  lamp/set:
    doc: A notification.
    fields: {level: Level}
  mail/send:
    doc: Asks the user first.
    returns: {fields: {copies: {type: integer, minimum: 0, maximum: 9}}}
    refusals: {-32002: The user gave no usable answer.}
  call/cancel:
    fields: {call: JsonRpcId}

events:
  scan/page: {fields: {call: JsonRpcId, page: {type: integer, minimum: 1, maximum: 6}}}
  scan/done: {fields: {call: JsonRpcId}}
  lamp/changed: {fields: {call: JsonRpcId, level: Level}}
  user/confirm:
    returns: {fields: {copies: {type: integer, minimum: 0, maximum: 9}}}
    refusals: {-32010: Nobody is there.}

shapes:
  Level: {type: integer, minimum: 0, maximum: 10}
