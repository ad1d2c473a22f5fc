change: "A message may travel on a further topic"
old: {MESSAGES: {placed: {topic: orders}}}
new: &new {MESSAGES: {placed: {topic: [orders, sales]}}}
followed:
  - *new
accept: topic-added
