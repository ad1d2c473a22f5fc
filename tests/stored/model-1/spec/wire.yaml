title: Rooms
doc: A page.
protocol:
  name: stored-rooms
  version: 1.0.0
  doc: A protocol.
  package: rooms
  preset: json-rpc
  readers: tolerant
  null_is_absent: {event: true}
  reserved: [shout]
  lifecycle: {states: {open: In use., closed: Over.}}
  connection:
    address: wss://example.com/{room}
    parameters: {room: string, rate: {enum: [8, -1], optional: true}}
    headers: {Authorization: string}
    subprotocol: rooms.v1

commands:
  watch:
    scope: room
    lands_as: [change]
    during: [open]
    fields: {range: "[integer, ...number]", token: {type: string, pattern: "^t", max_length: 9}}
    returns: string | integer | null
    refusals: {7: Nobody is there.}
    stream: {item: change, end: over, id: params.of, request_id: params.token, cancel: stop}
    examples: [{range: [1], token: t1}]
    example_envelope: {id: 4}
  stop: {fields: {of: string}, closed: true}
  audio: {binary: true, doc: Sound., during: [open]}

events:
  change:
    tag: value changed
    topic: rooms/{room}
    ephemeral: true
    extends: Named
    fields:
      of: {type: string, example: t1, formerly: [for], python_name: whose}
      waitMs: {type: integer, minimum: 0, unit: ms, optional: true, default: 5, deprecated: Unused.}
      parts: {type: "Part[]", max_items: 3}
  over: {fields: {of: string}, enters: closed, unstable: true}

shapes:
  Named:
    fields: {mood: {enum: {calm: At rest., 2x: Twice.}, open: true, reserved: [sad]}}
  Part: {one_of: [Text, Flags], tag: kind, open: true}
  Text: {fields: {kind: {const: text}, text: string}, open: true, examples: [{kind: text, text: a}]}
  Flags:
    exactly_one_of: [one, many]
    fields:
      kind: {const: flags}
      one: {type: boolean, optional: true, null_is_absent: false}
      many: {type: map<boolean>, optional: true}

conversations:
  Watching:
    steps:
      - {command: watch, note: It begins.}
      - {event: result, data: {id: 4, result: null}}
