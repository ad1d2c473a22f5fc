old: {MESSAGES: {m: {fields: {x: string}}}}
new: &new {MESSAGES: {m: {fields: {y: {type: string, formerly: [x]}}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: string, python_name: y}}}}}
  - *new
accept: field-renamed
