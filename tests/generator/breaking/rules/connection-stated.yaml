change: "The spec gains a `connection`"
old: {commands: {ping: {}}}
new:
  protocol: {connection: {address: "wss://example.com/v1", headers: {Authorization: string}}}
  commands: {ping: {}}
