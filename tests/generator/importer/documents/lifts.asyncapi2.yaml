asyncapi: 2.6.0
info: {title: Lifts, version: 1.2.0}
channels:
  /lifts:
    publish:
      message:
        oneOf:
          - $ref: "#/components/messages/Call"
          - $ref: "#/components/messages/Hold"
          - name: Ping
            payload: {type: string}
    subscribe:
      message:
        oneOf:
          - $ref: "#/components/messages/Arrived"
          - $ref: "#/components/messages/Faulted"
components:
  messages:
    Call:
      payload:
        type: object
        required: [op, floor]
        properties:
          op: {const: call}
          floor: {$ref: "#/components/schemas/Floor"}
          stops: {type: array, items: {type: integer, minimum: 0, maximum: 1}, uniqueItems: true}
    Hold:
      payload:
        type: object
        additionalProperties: false
        properties:
          op: {type: string, enum: [hold]}
          seconds: {type: [number, "null"], exclusiveMinimum: 0, maximum: 90}
    Arrived:
      payload:
        allOf:
          - $ref: "#/components/schemas/Stamped"
          - required: [op, floor]
            properties:
              op: {const: arrived}
              floor: {$ref: "#/components/schemas/Floor"}
              load: {type: object, additionalProperties: {type: number}}
    Faulted:
      payload:
        allOf:
          - $ref: "#/components/schemas/Stamped"
          - required: [op, cause]
            properties:
              op: {const: faulted}
              cause:
                oneOf:
                  - type: object
                    required: [part, side]
                    properties: {part: {const: door}, side: {enum: [front, back]}}
                  - type: object
                    required: [part]
                    properties: {part: {const: motor}, code: {type: string, pattern: "^M[0-9]{2}$"}}
  schemas:
    Floor: {type: integer, minimum: -2, maximum: 40}
    Stamped:
      type: object
      required: [at, car]
      properties:
        at: {type: string, format: date-time}
        car: {type: string, minLength: 1, maxLength: 3}
