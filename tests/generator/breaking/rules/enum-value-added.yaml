change: "An enum gains a value"
old: {MESSAGES: {m: {fields: {x: {enum: [a]}}}}}
new: {MESSAGES: {m: {fields: {x: {enum: [a, b]}}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {enum: [a], open: true}}}}}
  - {MESSAGES: {m: {fields: {x: {enum: [a, b], open: true}}}}}
accept: type-widened
also:
  - change: "An open enum gains a value"
    old: {MESSAGES: {m: {fields: {x: {enum: [a], open: true}}}}}
    new: {MESSAGES: {m: {fields: {x: {enum: [a, b], open: true}}}}}
