change: "A required field has a new name, with `formerly`"
old: {MESSAGES: {m: {fields: {x: string}}}}
new: &new {MESSAGES: {m: {fields: {y: {type: string, formerly: [x]}}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: string, python_name: y}}}}}
  - *new
accept: field-renamed
also:
  - change: "An optional field has a new name, with `formerly`"
    old: {MESSAGES: {m: {fields: {x: {type: string, optional: true}}}}}
    new: {MESSAGES: {m: {fields: {y: {type: string, optional: true, formerly: [x]}}}}}
