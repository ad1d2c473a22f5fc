protocol:
  name: printer
  version: 1.0.0
  frames: {tag: method, payload: params, payload_optional: true}
  envelopes:
    command: {jsonrpc: {const: "2.0"}, id: integer}
    event: {jsonrpc: {const: "2.0"}}
  replies:
    id: id
    result: {event: result, id: id, value: result}
    refusal: {event: failure, id: id, code: error.code, malformed: -32602}
  lifecycle:
    states:
      idle: There is no job.
      open: A job takes pages.
      paused: A job waits.
      stopped: The printer is off.

commands:
  job/open:
    during: [idle]
    lands_as: [job/opened]
    fields:
      title: {type: string, min_length: 1, max_length: 40}
      paper: {enum: [a4, a5, letter, legal, photo]}
      copies: {type: integer, minimum: 1, maximum: 99, optional: true}
      tags: {type: "Tag[]", max_items: 4, optional: true}
      due: {type: string, format: date, optional: true}
      note: {type: string | null, optional: true}
    returns: {fields: {sheets: {type: integer, minimum: 1, maximum: 99}}}
    refusals: {-32001: Not now., -32002: Too many copies on photo paper.}
  page/add:
    during: [open]
    lands_as: [page/added]
    fields:
      content: Content
      scale: {type: number, exclusive_minimum: 0, maximum: 4, optional: true}
      rotate: {enum: [0, 90, 180, 270], optional: true}
    returns: {fields: {pages: {type: integer, minimum: 1}}}
    refusals: {-32001: Not now.}
  job/pause:
    during: [open]
    lands_as: [job/paused]
    returns: Done
    refusals: {-32001: Not now.}
  job/resume:
    during: [paused]
    lands_as: [job/resumed]
    returns: Done
    refusals: {-32001: Not now.}
  job/print:
    during: [open]
    lands_as: [job/closed]
    returns: {fields: {pages: {type: integer, minimum: 1}}}
    refusals: {-32001: Not now., -32003: The job has no pages.}
  job/cancel:
    during: [open, paused]
    lands_as: [job/closed]
    returns: Done
    refusals: {-32001: Not now.}
  printer/stop:
    during: [idle]
    lands_as: [printer/stopped]
    returns: Done
    refusals: {-32001: Not now.}
  tray/set:
    exactly_one_of: [number, name]
    fields:
      number: {type: integer, minimum: 0, maximum: 7, optional: true}
      name: {type: string, max_length: 16, optional: true}
      shift: {type: integer, minimum: -25, maximum: 25}
      labels: {type: map<string>, optional: true}
      locked: {type: boolean, optional: true}
    returns: {fields: {shift: {type: integer, minimum: -25, maximum: 25}, locked: boolean}}
  log/read:
    fields:
      offset: {type: integer, minimum: 0}
      limit: {type: integer, minimum: 1, maximum: 50}
    returns: {fields: {lines: {type: "string[]", max_items: 50}}}

events:
  result: {frame: Success}
  failure: {frame: Failure}
  job/opened:
    during: [idle]
    enters: open
    fields:
      title: {type: string, min_length: 1, max_length: 40}
      paper: {enum: [a4, a5, letter, legal, photo]}
      note: {type: string, optional: true}
  page/added:
    during: [open]
    fields:
      page: {type: integer, minimum: 1}
      kind: {enum: [text, image, barcode]}
  job/paused: {during: [open], enters: paused}
  job/resumed: {during: [paused], enters: open}
  job/closed:
    during: [open, paused]
    enters: idle
    fields:
      printed: boolean
  printer/stopped: {during: [idle], enters: stopped}

shapes:
  Tag: {type: string, pattern: "^[a-z]{2,8}$"}
  Content: {one_of: [Text, Image, Barcode], tag: kind}
  Text: {fields: {kind: {const: text}, text: string}}
  Image:
    fields:
      kind: {const: image}
      width: {type: integer, minimum: 1, maximum: 4096}
      height: {type: integer, minimum: 1, maximum: 4096}
  Barcode: {fields: {kind: {const: barcode}, digits: {type: string, pattern: "^[0-9]{8,13}$"}}}
  Done: {fields: {done: {const: true}}}
  Success: {fields: {jsonrpc: {const: "2.0"}, id: integer, result: any}}
  Failure:
    fields:
      jsonrpc: {const: "2.0"}
      id: integer | null
      error: {fields: {code: integer, message: string}}
