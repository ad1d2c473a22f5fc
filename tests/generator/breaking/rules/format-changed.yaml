old: {MESSAGES: {m: {fields: {x: integer}}}}
new: {MESSAGES: {m: {fields: {x: {type: integer, format: int64}}}}}
