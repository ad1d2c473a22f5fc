change: "An enum loses a value"
old: &old {MESSAGES: {m: {fields: {x: {enum: [a, b]}}}}}
new: {MESSAGES: {m: {fields: {x: {enum: [a]}}}}}
followed:
  - *old
  - {MESSAGES: {m: {fields: {x: {enum: [a], reserved: [b]}}}}}
accept: enum-value-removed
also:
  - change: "An open enum loses a value"
    old: {MESSAGES: {m: {fields: {x: {enum: [a, b], open: true}}}}}
    new: {MESSAGES: {m: {fields: {x: {enum: [a], open: true}}}}}
