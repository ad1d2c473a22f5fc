change: "A new required field"
old: {MESSAGES: {m: {fields: {}}}}
new: {MESSAGES: {m: {fields: {x: string}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: string, optional: true}}}}}
accept: field-added
also:
  - change: "A new optional field"
    new: {MESSAGES: {m: {fields: {x: {type: string, optional: true}}}}}
