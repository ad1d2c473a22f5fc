change: "The transport, address or subprotocol changes, or `connection` goes"
old: &old
  protocol: {connection: {address: "wss://example.com/v1"}}
  commands: {ping: {}}
new:
  protocol: {connection: {address: "wss://example.com/v2"}}
  commands: {ping: {}}
followed:
  - *old
