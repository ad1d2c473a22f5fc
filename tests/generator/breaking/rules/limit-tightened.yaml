change: "A limit allows less"
old: &old {MESSAGES: {m: {fields: {x: integer}}}}
new: {MESSAGES: {m: {fields: {x: {type: integer, maximum: 5}}}}}
followed:
  - *old
