asyncapi: 3.0.0
info: {title: Auction, version: "2"}
channels:
  floor:
    address: /floor
    messages:
      bid:
        payload:
          type: object
          required: [kind, body]
          properties:
            kind: {const: bid}
            ref: {type: string, format: uuid}
            body:
              type: object
              required: [lot, cents]
              properties:
                lot: {type: string, pattern: "^(?!00)[0-9]{2}$"}
                cents: {type: integer, minimum: 5, multipleOf: 5}
      taken:
        payload:
          type: object
          required: [kind, body]
          properties:
            kind: {const: bid.taken}
            body: {$ref: "#/components/schemas/Lot"}
      closed:
        payload:
          type: object
          required: [kind, body]
          properties:
            kind: {const: lot.closed}
            body:
              type: object
              required: [sold]
              properties:
                sold: {type: boolean}
                buyer: {type: string, not: {const: ""}}
              if: {properties: {sold: {const: true}}}
              then: {required: [buyer]}
      tick:
        payload:
          type: array
          items: [{type: integer}, {type: string}]
          minItems: 2
          additionalItems: false
operations:
  bid:
    action: receive
    channel: {$ref: "#/channels/floor"}
    messages: [{$ref: "#/channels/floor/messages/bid"}]
    reply:
      channel: {$ref: "#/channels/floor"}
      messages: [{$ref: "#/channels/floor/messages/taken"}]
  announce:
    action: send
    channel: {$ref: "#/channels/floor"}
    messages:
      - $ref: "#/channels/floor/messages/closed"
      - $ref: "#/channels/floor/messages/tick"
components:
  schemas:
    Lot:
      type: object
      required: [title]
      additionalProperties: true
      properties:
        title: {type: string}
        grade: {enum: [1, 2, mint, null]}
        parts: {type: array, maxItems: 3, items: {$ref: "#/components/schemas/Lot"}}
