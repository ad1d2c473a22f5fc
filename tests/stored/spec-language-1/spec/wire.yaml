# Stored with release 0.1.0, with the schemas that it generated. Never edit either.
protocol:
  name: stored
  version: 1.10
  package: stored_frames
  readers: tolerant
  envelopes:
    event: {seq: {type: integer, minimum: 0, example: 12}}

commands:
  order.place:
    scope: order
    lands_as: [ORDER_PLACED]
    refusals: {404: There is no such item.}
    exactly_one_of: [sku, x-sku]
    fields:
      sku: &sku {type: string, pattern: "^[A-Z]{2}-[0-9]+$", optional: true}
      x-sku: {<<: *sku, max_length: 9}
      createdAt: {type: number, unit: seconds}
      created_at: {type: string | null}
      payment: {type: Payment}
  x-again: {data: ORDERPLACED}

events:
  ORDER_PLACED:
    fields:
      total: {type: integer, formerly: [amount], optional: true, default: 0}
      code: {enum: {4001: Bad key., "no": Refused.}}
      level: {enum: {1: Low., 2: High.}, open: true}
      "+1": {type: "map<integer[]>", python_name: up}
  RUN_STARTED:
  chat:sent: {data: RunStarted, ephemeral: true}

shapes:
  RunStarted: {fields: {after: {type: RUNSTARTED}}}
  Unrecognized: {fields: {method: {const: other}}}
  Cash: {fields: {method: {const: cash}}}
  Payment: {one_of: [Cash, Unrecognized], tag: method}
