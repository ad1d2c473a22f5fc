change: "`optional` is added"
old: {MESSAGES: {m: {fields: {x: string}}}}
new: &new {MESSAGES: {m: {fields: {x: {type: string, optional: true}}}}}
followed:
  - *new
accept: field-made-optional
