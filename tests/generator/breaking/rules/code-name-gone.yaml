change: "A generated name is gone, and no other rule explains it"
old: {MESSAGES: {m: {fields: {x: string}}}}
new: {MESSAGES: {m: {fields: {x: {type: string, python_name: y}}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: string, python_name: x}}}}}
