# yaml-language-server: $schema=../../../generator/spec.schema.json
# The records are from kcat -J 1.7.1, reading from librdkafka's mock cluster. The payloads in them
# are ours.
title: Orders
doc: A shop's services write requests to two topics, and the order service reports on three for each region.

protocol:
  name: orders
  version: 1.0.0
  doc: A made-up set of Kafka topics. A record's value has no tag, so only its topic says what it is.
  readers: tolerant

commands:
  order.place: {topic: orders.requests, frame: Basket, lands_as: [order.placed]}
  order.cancel: {topic: orders.cancellations, frame: Order, lands_as: [order.cancelled]}

events:
  order.placed: {topic: "orders.{region}.placed", frame: Charge, doc: The sum is due.}
  order.paid: {topic: "orders.{region}.paid", frame: Charge, doc: The sum was received.}
  order.cancelled: {topic: "orders.{region}.cancelled", frame: Cancellation}

shapes:
  Order:
    fields:
      order: {type: string, example: A1}
  Basket:
    extends: Order
    fields:
      items: {type: "[string, integer][]", min_items: 1, doc: "Each product, and how many."}
  Charge:
    extends: Order
    fields:
      cents: {type: integer, minimum: 0}
  Cancellation:
    extends: Order
    fields: {reason: string}
