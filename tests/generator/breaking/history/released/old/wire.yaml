protocol:
  name: demo
  version: 1.0.0
  envelopes:
    event: {seq: {type: integer}}
commands:
  quit: {}
  paint:
    scope: call
    fields:
      color: {enum: [red, blue]}
      coats: {type: "integer[]", max_items: 3}
      shape: {type: Shape}
      note: {type: string, optional: true, default: none}
events:
  painted:
    fields:
      took: {type: number, unit: s}
      by: {type: string, pattern: "^[a-z]+$"}
shapes:
  Shape: {one_of: [Dot, Line], tag: kind}
  Dot: {fields: {kind: {const: dot}, size: {type: number}}}
  Line: {fields: {kind: {const: line}}}
