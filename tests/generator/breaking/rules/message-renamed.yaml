change: "A message has another type, and keeps its tag or topics"
old: {MESSAGES: {joined: {}}}
new: {MESSAGES: {user.joined: {tag: joined}}}
followed:
  - {MESSAGES: {joined: {}}}
