import asyncio

import httpx
import pytest
from fastapi import FastAPI

from support.specs import import_package, load_text

SPEC = """
protocol: {name: demo, version: "1.0.0"}
events:
  noted: {data: Note}
  ended: {fields: {reason: Reason, verb: {type: Verb, optional: true}}}
commands:
  note: {data: Note}
  answer: {data: Answer}
shapes:
  Note:
    fields:
      text: string
      from: {type: string, optional: true}
      parent: {type: string | null, optional: true}
      loud: {type: boolean, optional: true, default: true}
      count: {type: integer, optional: true}
      size: {type: number, optional: true}
      free: {type: any, optional: true}
      at: {type: string, format: date-time, optional: true}
      reason: {type: Reason, optional: true}
      reasons: {type: "Reason[]", optional: true}
      code: {type: integer, enum: [1, 2], optional: true}
      verb: {type: Verb, optional: true}
      verbs: {type: "map<Verb | null>", optional: true}
      counts: {type: "integer[]", optional: true}
      either: {type: string | integer, optional: true}
  Answer:
    fields:
      result: {type: string, optional: true}
      from: {type: string, optional: true}
      refused: {type: string, optional: true}
    exactly_one_of: [result, refused]
  Item:
    fields:
      name: string
      count: integer
      size: number
      tags: "string[]"
      note: {type: string, optional: true}
  Reason: {enum: [done, failed]}
  Verb: {one_of: [Say, End], tag: verb}
  Say: {fields: {verb: {const: say}, text: string}}
  End: {fields: {verb: {const: end}}}
"""


@pytest.fixture(scope="session")
def spec():
    return load_text(SPEC)


@pytest.fixture(scope="session")
def wire(spec, tmp_path_factory):
    return import_package(spec, tmp_path_factory.mktemp("wire"))


@pytest.fixture(scope="session")
def echo():
    """Sends one request to a FastAPI app, in this process, whose `POST /` returns its body."""

    def request(model, body=None, method="POST", path="/"):
        app = FastAPI()

        @app.post("/")
        async def same(body: model) -> model:
            return body

        async def send():
            transport = httpx.ASGITransport(app)
            async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
                return await client.request(method, path, json=body)

        return asyncio.run(send())

    return request
