protocol:
  name: demo
  version: 2.0.0
  envelopes:
    event: {seq: {type: string}, at: {type: number}}
commands:
  paint:
    scope: agent
    fields:
      color: {enum: [red]}
      coats: {type: "integer[]", max_items: 2}
      shape: {type: Dot}
      note: {type: string}
events:
  dried: {}
  painted:
    fields:
      took: {type: "number | null", unit: ms}
      painter: {type: string, pattern: "^[a-y]+$", formerly: [by]}
shapes:
  Dot: {fields: {kind: {const: dot}, size: {type: integer}}}
