change: "A limit allows some new values, and loses others"
old: {MESSAGES: {m: {fields: {x: {type: integer, minimum: 0, maximum: 5}}}}}
new: {MESSAGES: {m: {fields: {x: {type: integer, minimum: 1, maximum: 6}}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: integer, minimum: 0, maximum: 6}}}}}
accept: limit-loosened
