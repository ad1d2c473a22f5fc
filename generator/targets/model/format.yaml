# yaml-language-server: $schema=../../spec.schema.json
protocol: {name: model, version: "1"}

shapes:
  Model:
    doc: >-
      A spec as plain data. Every key is always present. Within one `format`, a later release may add keys,
      but removes none and changes no meaning, so pass over keys that you do not know.
      Left out are places in the spec's files, notices, and the rules of an imported document that a spec cannot express.
    fields:
      format: {const: 1, doc: The version of this format.}
      protocol: Protocol
      directions: {fields: {event: Layout, command: Layout}, doc: What the frames of each direction share.}
      events: {type: "Message[]", doc: "What the server sends, by file and then as written."}
      commands: {type: "Message[]", doc: "What the client sends, by file and then as written."}
      shapes: {type: "Shape[]", doc: Every named type. A shape may refer to a later one or to itself.}
      pages: {type: "Page[]", doc: "The spec's files, in the order of the docs."}

  Identifier:
    doc: A name for code, which may be a keyword of your language. It differs from its siblings' even without underscores.
    type: string
    pattern: "^[a-z][a-z0-9]*(_[a-z0-9]+)*$"
  TypeName: {type: string, pattern: "^[A-Z][A-Za-z0-9_]*$", doc: No two shapes or frames have the same.}
  Direction: {enum: [event, command], doc: "A server sends events, and a client sends commands."}
  Path: {type: "string[]", doc: "The keys from the top of a frame to a value. In a tuple, a key is an index."}
  Scalar: {type: string | integer, doc: "A tag, a code or the value of an enum."}
  Options: {type: map<string>, doc: "Settings for one output, such as `python_name`."}
  Code: {doc: A refusal's code and when it is given., fields: {code: Scalar, when: string}}
  Given: {doc: A value that the spec states. It may be null., fields: {value: any}}
  Documented:
    fields:
      doc: {type: string, doc: Markdown. It may be empty.}
      deprecated: {type: string, doc: What to use instead. Empty unless it is deprecated.}
      unstable: {type: boolean, doc: It may change without notice.}

  Protocol:
    doc: What holds for the whole protocol.
    fields:
      name: {type: string, doc: As the spec has it.}
      identifier: Identifier
      version: {type: string, doc: The protocol's own. It is any text.}
      doc: {type: string, doc: Markdown.}
      stored_events: {type: boolean, doc: "Old events are kept, so new code must read them."}
      reserved: {type: "string[]", doc: Message types that must not be used again.}
      options: Options
      connection: Connection | null
      lifecycle: Lifecycle | null
  Connection:
    doc: How a client reaches a server. Only a WebSocket has more than its transport.
    fields:
      transport: {enum: [websocket, lines, content-length], doc: "`lines` is a frame on each line, and `content-length` is LSP's headers."}
      address: {type: string, doc: "A URL in which `{name}` stands for a parameter. It may be empty."}
      parameters: {type: "Field[]", doc: Those of the address and of the query.}
      query: {type: "string[]", doc: The names of the parameters that go in the query.}
      headers: {type: "Field[]", doc: Those of the opening request.}
      subprotocol: {type: string, doc: Empty if there is none.}
  Lifecycle:
    doc: The order of messages, as states that events move through.
    fields:
      per: {type: string | null, doc: The envelope field that tells lives apart. Null if a connection is one life.}
      states: {type: "State[]", doc: The first is the start.}
  State:
    doc: A state of the lifecycle. No event leads out of a `final` one.
    fields: {name: string, identifier: Identifier, doc: string, final: boolean}

  Layout:
    doc: >-
      A frame is the message that its tag names. Failing that, it is the first message with no tag that it fits:
      exactly, or else with former names, or else tolerantly. Failing that, it is bad if its tag is among a message's
      `claimed_tags`. Only then is its type unknown, and a tolerant reader checks just its tag and `envelope`.
    fields:
      tag: {type: string, doc: The key that holds a message's tag.}
      integer_tags: {type: boolean, doc: "The tags are integers, not text."}
      payload: {type: string | null, doc: The key that holds the payload. Null if its fields stand beside the tag.}
      payload_optional: {type: boolean, doc: A payload that may be empty may be left out.}
      null_is_absent: {type: boolean, doc: The direction's default. Each field says what holds for it.}
      tolerant: {type: boolean, doc: Readers pass over unknown keys and message types.}
      envelope: {type: "Field[]", doc: The fields beside the tag and the payload.}
      request_envelope: {type: "Field[]", doc: "Further ones, of the messages that state what they return."}
      binary: BinaryMessage | null
      replies: Replies | null
      refusal_codes: {type: "Scalar[]", doc: All that this direction's requests may get.}
  BinaryMessage:
    doc: The direction's message of raw bytes.
    extends: Documented
    fields: {type: string, during: "string[] | null"}
  Replies:
    doc: What this direction's requests share. For one message, read its `exchange`.
    fields:
      id: {type: string | null, doc: The key of a request's frame that a reply repeats.}
      result: Result | null
      refusal: Refusal | null
      cancel: FollowUp | null
      failure_code: {type: Scalar | null, doc: The code to refuse with when a handler fails.}

  Message:
    doc: An event or a command of JSON.
    extends: Documented
    fields:
      type: {type: string, doc: Its name in the spec. No other message of its direction has it.}
      direction: Direction
      identifier: Identifier
      name: {type: TypeName, doc: The name for the type of its frame.}
      frame: {type: Type, doc: "The whole frame. An `object` with the tag, envelope and payload, or with no tag a `ref`."}
      tag: {type: Scalar | null, doc: What names it on the wire. Null if only its shape or topic does.}
      claimed_tags: {type: "Scalar[]", doc: "With no tag, the values that its shape lists under the tag's key."}
      topics:
        type: "string[]"
        doc: >-
          Where it travels on a broker, or anywhere if empty. A reader that knows the topic tries only the messages on it,
          and then those with none. `{name}` stands for one level. Levels are split by `/` if there is one, and else by `.`.
      payload: {type: TypeName, doc: "The payload's shape, or with no tag the frame's."}
      may_be_empty: {type: boolean, doc: A sender need give no field of the payload.}
      constants: {type: map<Scalar | boolean>, doc: "What the top of every such frame holds, with its tag."}
      ids: {type: IdRange | IdText | IdList | null, doc: Ids that a sender can make for `replies.id`. Null if it makes none.}
      answer:
        doc: What a call gives back.
        enum: {result: The shared result's value., reply: The payload of a message of its own., stream: Items., id: Its id at once., nothing: Nothing at once.}
      exchange: Exchange | null
      refusals: {type: "Code[]", doc: Its own codes.}
      lands_as: {type: "string[]", doc: The events that a command leads to.}
      scope: {type: string | null, doc: A label that groups commands.}
      ephemeral: {type: boolean, doc: A store may drop this event.}
      during: {type: "string[] | null", doc: The states that it may come in. Null if it may come in any.}
      enters: {type: string | null, doc: The state that this event moves to.}
      examples: {type: "any[]", doc: Payloads.}
      example_envelope: {type: object, doc: Envelope values for those examples.}
  IdRange: {doc: The integers from `first` to `last`., fields: {kind: {const: range}, first: integer, last: integer}}
  IdList: {doc: Only these., fields: {kind: {const: listed}, choices: "any[]"}}
  IdText:
    doc: The prefix, and then `shortest` to `longest` characters of the alphabet.
    fields: {kind: {const: text}, prefix: string, alphabet: string, shortest: integer, longest: integer}
  Exchange:
    doc: All that may follow a request. With only a `refusal`, it succeeds in silence.
    fields:
      result: Result | null
      returns: {type: Type | null, doc: "The type of the result's value, if the spec states one."}
      refusal: Refusal | null
      codes: {type: "Code[]", doc: Those that a valid request may be refused with.}
      item: {type: FollowUp | null, doc: "A stream's items, which come after any result."}
      end: {type: FollowUp | null, doc: "It ends the stream, as a refusal does."}
      cancel: {type: FollowUp | null, doc: It withdraws the request.}
  FollowUp:
    doc: A message that comes after a request. A cancel goes the request's way, and all others the opposite way.
    fields:
      message: {type: string, doc: Its `type`.}
      id: {type: Path | null, doc: Where it repeats the request's id. Null if requests are answered in order.}
      request_id: {type: Path | null, doc: Where the request has that id.}
      skeleton: {type: any, doc: "A frame to fill in: with the envelope, the `copied` keys, the payload, and then the values at its paths. Other required fields are empty, or null if they have no empty value."}
      copied: {type: "string[]", doc: The top keys whose values are the request's.}
      payload: {type: Path, doc: "Where the payload stands. If empty, its keys join the frame's, or it is the frame."}
  Result:
    doc: The answer to a request that was carried out.
    extends: FollowUp
    fields:
      value: {type: Path, doc: Where the result stands. Empty if it is the whole frame.}
  Refusal:
    doc: If it is the result's message too, a frame is a refusal when it has a `code`, or with no such path a `text`.
    extends: FollowUp
    fields:
      code: {type: Path | null, doc: Where the code stands.}
      text: {type: Path | null, doc: Where the words for people stand.}
      always: {type: "Code[]", doc: The codes that any request may get.}
      malformed:
        doc: The codes for text that does not parse, is no frame, names no message, or has a wrong payload.
        fields: {json: Scalar | null, frame: Scalar | null, type: Scalar | null, payload: Scalar | null}

  Shape:
    doc: A named type. Each object, enum, union or tuple that the spec writes in place is one too.
    extends: Documented
    fields:
      name: TypeName
      type: Type
      extends: {type: "TypeName[]", doc: Its type already has the fields of these shapes.}
      examples: {type: "any[]", doc: Valid values.}
      declared_by: {type: DeclaredBy | null, doc: The message whose `fields` these are.}
      written_in: {type: WrittenIn | null, doc: Where it is written in place.}
  DeclaredBy: {doc: A message by its `type`., fields: {direction: Direction, message: string}}
  WrittenIn: {doc: The name of what holds it and its key there., fields: {owner: string, key: string}}
  Field:
    doc: A key of an object.
    extends: Documented
    fields:
      name: {type: string, doc: The key on the wire. It is any text.}
      identifier: Identifier
      type: Type
      optional: {type: boolean, doc: The key may be left out.}
      null_is_absent: {type: boolean, doc: "Null is valid here, and means that the key is left out."}
      refuses_null: {type: boolean, doc: Not even a forgiving reader takes null for absence.}
      default: {type: Given | null, doc: What absence means.}
      example: Given | null
      unit: {type: string, doc: What a number counts. It may be empty.}
      formerly: {type: "string[]", doc: "Earlier keys, which no writer sends. A reader takes the first that is there, after `name`."}
      inherited_from: {type: TypeName | null, doc: "The shape in which it is written, if it came through `extends`."}
      options: Options

  Type:
    doc: An `object`, `enum`, `union` or `tuple` is only ever the whole type of a shape or a frame. A null limit is no limit.
    tag: kind
    one_of: [AnyType, NullType, BooleanType, StringType, IntegerType, NumberType, ConstType, RefType,
      NullableType, ListType, MapType, ObjectType, EnumType, UnionType, TupleType]
  AnyType: {doc: Any JSON value. It may be null., fields: {kind: {const: any}}}
  NullType: {doc: Only null., fields: {kind: {const: "null"}}}
  BooleanType: {doc: True or false., fields: {kind: {const: boolean}}}
  StringType:
    doc: Text. Its length counts Unicode code points.
    fields:
      kind: {const: string}
      min_length: integer | null
      max_length: integer | null
      pattern: {type: string | null, doc: An ECMA-262 search in unicode mode. A checked `format` has its pattern here.}
      format: {type: string | null, doc: A label. It needs no check beyond `pattern`.}
  Bounds:
    fields: {minimum: number | null, maximum: number | null, exclusive_minimum: number | null, exclusive_maximum: number | null, format: string | null}
  IntegerType: {doc: "A whole number of any size, which may be written `1.0`.", extends: Bounds, fields: {kind: {const: integer}}}
  NumberType: {doc: Any number., extends: Bounds, fields: {kind: {const: number}}}
  ConstType: {doc: Only this value., fields: {kind: {const: const}, base: {enum: [string, integer, boolean]}, value: Scalar | boolean}}
  RefType: {doc: The shape of this name., fields: {kind: {const: ref}, name: TypeName}}
  NullableType: {doc: Null or a value `of` this type., fields: {kind: {const: nullable}, of: Type}}
  ListType: {doc: An array `of` this type., fields: {kind: {const: list}, of: Type, min_items: integer | null, max_items: integer | null}}
  MapType: {doc: An object with any keys and values `of` this type., fields: {kind: {const: map}, of: Type}}
  TupleType:
    doc: An array that begins with exactly these `elements`. With `rest`, any number of those follow.
    fields: {kind: {const: tuple}, elements: "Type[]", rest: Type | null}
  ObjectType:
    doc: An object with known keys.
    fields:
      kind: {const: object}
      fields: {type: "Field[]", doc: The inherited ones are among them.}
      exactly_one_of: {type: "string[]", doc: "If any are named, just one of these fields is present."}
      open: {type: boolean, doc: "Writers may send other keys, though never a former name."}
      closed: {type: boolean, doc: Even tolerant readers refuse other keys.}
      reserved: {type: "string[]", doc: Keys that no field may have again.}
  EnumType:
    doc: One of the `choices`. If it is `open`, any value of its `base` is valid. No choice may have a `reserved` value again.
    fields: {kind: {const: enum}, base: {enum: [string, integer]}, choices: "Choice[]", open: boolean, reserved: "Scalar[]"}
  Choice: {doc: A value of an enum., fields: {value: Scalar, identifier: Identifier, doc: string}}
  UnionType:
    doc: A value of one of the `members`. With no `tag` they may overlap, and a reader takes the first that fits, as for frames.
    fields:
      kind: {const: union}
      members: "Member[]"
      tag: {type: string | null, doc: The key that tells the members apart. Each is then a `ref` to an object.}
      open: {type: boolean, doc: Any object with another tag of the same JSON type is valid too.}
  Member: {doc: A member of a union with its value under the union's `tag`., fields: {identifier: Identifier, type: Type, tag: Scalar | null}}

  Page:
    doc: A file of the spec, with its messages, binary ones included, and the shapes that it names.
    fields: {file: string, title: string, doc: string, messages: "Listed[]", shapes: "TypeName[]", conversations: "Conversation[]"}
  Listed: {doc: A message of a page., fields: {direction: Direction, type: string}}
  Conversation: {doc: An example for readers., fields: {name: string, doc: string, steps: "Step[]"}}
  Step:
    doc: One `frame` on the connection of a `client`. `stated` is what its author wrote of the payload.
    fields: {direction: Direction, type: string, frame: any, stated: any, client: string, note: string, follows: Link | null}
  Link: {doc: The index of the step whose id this one repeats and the paths of both ids., fields: {step: integer, id: Path, request_id: Path}}
