change: "A frame is accepted, but [means something else](#misreads) to its reader"
old:
  MESSAGES: {m: {fields: {x: Seconds | Millis}}}
  shapes: &shapes
    Seconds: {fields: {n: {type: integer, unit: s}}}
    Millis: {fields: {n: {type: integer, unit: ms}}}
new: {MESSAGES: {m: {fields: {x: Millis | Seconds}}}, shapes: *shapes}
followed:
  - MESSAGES: {m: {fields: {x: Seconds | Millis, y: {type: Millis, optional: true}}}}
    shapes: *shapes
accept: field-added
