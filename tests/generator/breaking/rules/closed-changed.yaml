change: "An object becomes `closed`"
old: {protocol: {readers: tolerant}, MESSAGES: {note: {fields: {text: string}}}}
new: &closed {protocol: {readers: tolerant}, MESSAGES: {note: {fields: {text: string}, closed: true}}}
