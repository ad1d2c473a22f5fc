old: &old {MESSAGES: {m: {fields: {x: {enum: [a, b]}}}}}
new: {MESSAGES: {m: {fields: {x: {enum: [a]}}}}}
followed:
  - *old
  - {MESSAGES: {m: {fields: {x: {enum: [a], reserved: [b]}}}}}
accept: enum-value-removed
