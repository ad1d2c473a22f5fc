old: {MESSAGES: {m: {fields: {x: integer}}}}
new: &new {MESSAGES: {m: {fields: {x: number}}}}
followed:
  - *new
accept: type-widened
