change: "A frame is refused, and no other rule explains it"
old: &old {MESSAGES: {m: {fields: {x: string}}}}
new: {MESSAGES: {m: {fields: {x: integer}}}}
followed:
  - *old
