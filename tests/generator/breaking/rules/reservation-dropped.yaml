change: "A name leaves `reserved`, and is used again"
old: {MESSAGES: {m: {fields: {}, reserved: [x]}}}
new: {MESSAGES: {m: {fields: {x: {type: string, optional: true}}}}}
followed:
  - {MESSAGES: {m: {fields: {y: {type: string, optional: true}}, reserved: [x]}}}
accept: field-added
also:
  - change: "A name leaves `reserved`, and stays unused"
    new: {MESSAGES: {m: {fields: {}}}}
