# Stored with release 0.2.0, with the schemas and accepted breaks that it wrote. Never edit them.
x-owner: Printing
protocol:
  name: stored
  version: 2.0.0
  readers: tolerant
  null_is_absent: true
  pages: [wire.yaml]
  reserved: [job.pause]
  frames:
    command: {tag: method, payload: params, payload_optional: true}
    event: {tag: event, flat: true}
  envelopes:
    command: {id: integer, job: string}
    event: {job: string | null}
  replies:
    id: id
    result: {event: result, id: id, value: result}
    refusal: {event: failure, id: id, code: error.code, malformed: -32602}
  lifecycle:
    per: job
    states: {new: Not yet known., running: At work., done: Finished.}

commands:
  job/start:
    during: [new]
    lands_as: [job.started]
    refusals: {-32001: Out of paper.}
    returns: {fields: {ticket: {type: string, format: uuid}}}
    extends: Dated
    fields:
      copies: {type: integer, minimum: 1, maximum: 5, optional: true, default: 1}
      ink: {type: Ink, optional: true}
      tray: {type: integer, enum: [1, 2], reserved: [3], optional: true, unstable: true}
  job/cancel: {during: [running], lands_as: [job.done]}

events:
  job.started: {during: [new], enters: running, open: true, fields: {by: string}}
  job.done: {during: [running], enters: done, fields: {took: {type: number, unit: ms}}}
  result: {frame: Success}
  failure: {frame: Failure}
  beat: {frame: Beat}

shapes:
  Dated: {fields: {due: {type: string, format: date-time, optional: true}}, reserved: [day]}
  Ink: {one_of: [Black, Colour], tag: kind, open: true}
  Black: {fields: {kind: {const: 1}}}
  Colour: {fields: {kind: {const: 2}}}
  Success: {fields: {id: integer, result: any}}
  Failure: {fields: {id: integer | null, error: {fields: {code: integer}}}}
  Beat: "integer[]"

conversations:
  Out of paper:
    steps:
      - {client: Desk, command: job/start, data: {copies: 2}, envelope: {id: 7, job: a}}
      - {client: Desk, event: failure, data: {id: 7, error: {code: -32001}}, note: Nothing starts.}
