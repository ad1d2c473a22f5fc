old: {MESSAGES: {m: {fields: {x: string}}}}
new: {MESSAGES: {m: {fields: {x: {type: string, python_name: y}}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: string, python_name: x}}}}}
