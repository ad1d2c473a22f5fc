change: "More values, such as null, a union member, `open` or `null_is_absent`"
old: {MESSAGES: {m: {fields: {x: integer}}}}
new: &new {MESSAGES: {m: {fields: {x: number}}}}
followed:
  - *new
accept: type-widened
