protocol:
  name: stored
  version: 2.0.0
  preset: json-rpc
  readers: {event: tolerant, command: tolerant}
  null_is_absent: {event: true}
  envelopes:
    request: {id: integer}
  replies:
    command:
      cancel: {message: cancel, id: params.id}
      refusal: {malformed: {payload: -1}, always: {-2: Too busy.}}
  connection:
    address: wss://example.com/{room}
    parameters: {room: string, rate: {type: integer, optional: true}}
    headers: {Authorization: string}
    subprotocol: stored.v2

commands:
  watch:
    fields: {range: "[integer, integer]", token: string}
    returns: "null"
    stream: {item: change, end: over, id: params.of, request_id: params.token, cancel: stop}
  stop: {fields: {of: string}}
  cancel: {fields: {id: integer}, closed: true}
  ping: {answered_by: pong}
  audio: {binary: true}

events:
  change:
    tag: value changed
    topic: ["rooms/{room}/changes", all]
    fields:
      of: {type: string, example: t1}
      row: "[string, ...number]"
      note: {type: string, optional: true}
      by: {type: string, optional: true, null_is_absent: false}
  over: {fields: {of: string}}
  pong:
  confirm: {returns: boolean, refusals: {7: Nobody is there.}}
