change: "A bound, length, pattern or checked `format` allows more"
old: {MESSAGES: {m: {fields: {x: {type: integer, maximum: 5}}}}}
new: &new {MESSAGES: {m: {fields: {x: {type: integer, maximum: 6}}}}}
followed:
  - *new
accept: limit-loosened
