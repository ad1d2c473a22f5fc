change: "Fewer values"
old: &old {MESSAGES: {m: {fields: {x: number}}}}
new: {MESSAGES: {m: {fields: {x: integer}}}}
followed:
  - *old
