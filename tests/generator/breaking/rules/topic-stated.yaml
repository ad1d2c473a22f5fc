change: "A message gains its first `topic`"
old: {MESSAGES: {placed: {}}}
new: {MESSAGES: {placed: {topic: orders}}}
