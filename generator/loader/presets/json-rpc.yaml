# What `preset: json-rpc` is short for: JSON-RPC 2.0, in which either side may ask.
protocol:
  name: json-rpc
  version: "2.0"
  frames:
    command: &layout {tag: method, payload: params, payload_optional: true}
    event: *layout
  envelopes:
    command: &version {jsonrpc: {const: "2.0"}}
    event: *version
    request:
      id: {type: JsonRpcId, doc: The sender's label for this request. The reply repeats it.}
  replies:
    command:
      id: id
      result: {event: result, id: id, value: result}
      refusal:
        event: failure
        id: id
        code: error.code
        message: error.message
        malformed: &malformed {json: -32700, frame: -32600, type: -32601, payload: -32602}
        always: &always {-32603: Something went wrong inside the side that was asked.}
    event:
      id: id
      result: {command: result, id: id, value: result}
      refusal:
        command: failure
        id: id
        code: error.code
        message: error.message
        malformed: *malformed
        always: *always

commands:
  result: {doc: Answers a request of the server's., frame: JsonRpcResult}
  failure: {doc: Refuses a request of the server's., frame: JsonRpcFailure}

events:
  result: {doc: Answers a request of the client's., frame: JsonRpcResult}
  failure: {doc: Refuses a request of the client's., frame: JsonRpcFailure}

shapes:
  JsonRpcId: {type: string | integer, doc: Pairs a reply with its request.}
  JsonRpcResult:
    doc: The reply to a request that was carried out.
    fields:
      jsonrpc: {const: "2.0"}
      id: JsonRpcId
      result: {type: any, doc: What the request returns.}
  JsonRpcFailure:
    doc: The reply to a request that was refused.
    fields:
      jsonrpc: {const: "2.0"}
      id: {type: JsonRpcId | null, doc: Null if the request's id could not be read.}
      error: JsonRpcError
  JsonRpcError:
    doc: Why a request was refused.
    fields:
      code: integer
      message: {type: string, doc: The reason in words.}
      data: {type: any, optional: true, doc: Further details.}
