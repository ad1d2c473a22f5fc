change: "A required field is gone"
old: {MESSAGES: {m: {fields: {x: string}}}}
new: {MESSAGES: {m: {fields: {}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: string, deprecated: Unused.}}}}}
  - {MESSAGES: {m: {fields: {}, reserved: [x]}}}
accept: deprecated-removed
also:
  - change: "An optional field is gone"
    old: {MESSAGES: {m: {fields: {x: {type: string, optional: true}}}}}
