$schema: http://json-schema.org/draft-04/schema#
title: Kiln
definitions:
  Message:
    type: object
    required: [n, role]
    properties:
      n: {type: integer, minimum: 0, exclusiveMinimum: true}
      role: {type: string}
  Report:
    allOf:
      - $ref: "#/definitions/Message"
      - required: [report]
        properties:
          role: {enum: [report]}
          report: {type: string}
          detail: {type: [object, string, "null"]}
  Heated:
    allOf:
      - $ref: "#/definitions/Report"
      - required: [detail]
        properties:
          report: {enum: [heated]}
          detail:
            type: object
            required: [degrees]
            properties:
              degrees: {type: number, maximum: 1300, exclusiveMaximum: true}
              cone: {$ref: "#/definitions/Cone", maxLength: 1}
  Cooled:
    allOf:
      - $ref: "#/definitions/Report"
      - properties:
          report: {enum: [cooled]}
  Cone: {type: string, minLength: 2}
  Fire:
    allOf:
      - $ref: "#/definitions/Message"
      - properties:
          role: {enum: [fire]}
          ramp: {type: number}
          hold: {type: number}
          zones: {type: object, patternProperties: {"^o": {type: integer}}, additionalProperties: false}
        dependencies: {hold: [ramp]}
  Reports:
    oneOf:
      - $ref: "#/definitions/Heated"
      - $ref: "#/definitions/Cooled"
