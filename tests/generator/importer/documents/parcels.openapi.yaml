openapi: 3.0.3
info: {title: Parcels, version: 3.0.0}
paths: {}
components:
  schemas:
    Update:
      oneOf:
        - $ref: "#/components/schemas/Scanned"
        - $ref: "#/components/schemas/Delivered"
      discriminator: {propertyName: status}
    Scanned:
      type: object
      required: [status, depot]
      properties:
        status: {type: string, enum: [scanned]}
        depot: {type: string, nullable: true, maxLength: 8}
        grams: {type: number, minimum: 0, exclusiveMinimum: true}
        size: {type: string, nullable: true, enum: [small, large, null]}
    Delivered:
      type: object
      required: [status, day]
      properties:
        status: {type: string, enum: [delivered]}
        day: {type: string, format: date}
        to: {$ref: "#/components/schemas/Address"}
        proof:
          oneOf: [{type: integer}, {type: number, minimum: 0}]
    Address:
      type: object
      nullable: true
      required: [lines]
      properties:
        lines: {type: array, minItems: 1, items: {type: string}}
    Redirect:
      type: object
      required: [action, to]
      properties:
        action: {type: string, enum: [redirect]}
        to: {$ref: "#/components/schemas/Address"}
