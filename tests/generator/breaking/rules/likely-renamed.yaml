change: "With tolerant readers, an optional field goes and one of its type comes"
old: {protocol: &p {readers: tolerant}, events: {m: {fields: {x: {type: string, optional: true}}}}}
new: {protocol: *p, events: {m: {fields: {y: {type: string, optional: true}}}}}
followed:
  - {protocol: *p, events: {m: {fields: {x: {type: string, optional: true, python_name: y}}}}}
  - {protocol: *p, events: {m: {fields: {y: {type: string, optional: true}}, reserved: [x]}}}
