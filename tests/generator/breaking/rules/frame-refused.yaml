old: &old {MESSAGES: {m: {fields: {x: string}}}}
new: {MESSAGES: {m: {fields: {x: integer}}}}
followed:
  - *old
