change: "A `format` that is only a label changes"
old: {MESSAGES: {m: {fields: {x: integer}}}}
new: {MESSAGES: {m: {fields: {x: {type: integer, format: int64}}}}}
