change: "Values both come and go"
old: {MESSAGES: {m: {fields: {x: string}}}}
new: {MESSAGES: {m: {fields: {x: integer}}}}
followed:
  - {MESSAGES: {m: {fields: {x: string, y: {type: integer, optional: true}}}}}
accept: field-added
