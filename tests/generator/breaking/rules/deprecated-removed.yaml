change: "A deprecated field is gone"
old: {MESSAGES: {m: {fields: {x: {type: string, deprecated: Unused.}}}}}
new: &new {MESSAGES: {m: {fields: {}}}}
followed:
  - *new
accept: deprecated-removed
also:
  - change: "A deprecated message is gone"
    old: {MESSAGES: {m: {fields: {}}, b: {deprecated: Use m.}}}
  - change: "A union loses a deprecated shape"
    old:
      MESSAGES: {m: {fields: {x: "A | string"}}}
      shapes: {A: {fields: {}, deprecated: Send text.}}
    new: {MESSAGES: {m: {fields: {x: string}}}}
