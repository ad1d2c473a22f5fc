"""The other end for every MCP client and server, which does as little as it can.

As a program it is a server that answers from prepared text. `Caller` is a client that parses
nothing while it is timed. So neither hides much of the cost of the side that is measured.
"""

import json
import os
import re
import subprocess
import sys
import time

ROWS = [{"id": n, "name": f"row {n}", "tags": ["a", "b"], "score": n / 7} for n in range(1000)]
# By the name of the tool that gives each.
RESULTS = {
    "small": {"content": [{"type": "text", "text": "42"}]},
    "blocks": {"content": [{"type": "text", "text": f"block {n} " * 5} for n in range(1000)]},
    "rows": {"content": [], "structuredContent": {"rows": ROWS}},
}
PROGRAM = {"name": "bench", "version": "1"}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": PROGRAM}
GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": PROGRAM}


def serve():
    texts = {name.encode(): json.dumps(result).encode() for name, result in RESULTS.items()}
    texts[b"initialize"] = json.dumps(HELLO).encode()
    find_id = re.compile(rb'"id": ?([^,}]+)').search
    find_name = re.compile(b"|".join(texts)).search
    rest = b""
    while chunk := os.read(0, 2**16):
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if id_ := find_id(line):
                result = texts[find_name(line)[0]]
                sys.stdout.buffer.write(
                    b'{"jsonrpc":"2.0","id":%b,"result":%b}\n' % (id_[1], result)
                )
        sys.stdout.buffer.flush()


class Caller:
    def __init__(self, process: subprocess.Popen):
        self.process, self.sent = process, 0
        self.ask("initialize", GREETING)
        process.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        for tool, expected in RESULTS.items():
            result = self.ask("tools/call", {"name": tool})
            assert {key: result[key] for key in expected} == expected

    def send(self, method, params, count):
        head = f'{{"jsonrpc":"2.0","method":"{method}","params":{params},"id":'
        ids = range(self.sent, self.sent + count)
        self.sent += count
        self.process.stdin.write("".join(f"{head}{id_}}}\n" for id_ in ids).encode())
        self.process.stdin.flush()

    def ask(self, method, params):
        self.send(method, json.dumps(params), 1)
        return json.loads(self.process.stdout.readline())["result"]

    def cpu_time(self):
        return float(self.ask("tools/call", {"name": "cpu"})["content"][0]["text"])

    def round(self, tool, in_flight, trips):
        """The seconds that pass, and the server's CPU seconds."""
        params = json.dumps({"name": tool})
        cpu, start = self.cpu_time(), time.perf_counter()
        asked = answered = 0
        while answered < trips:
            if more := min(answered + in_flight, trips) - asked:
                self.send("tools/call", params, more)
                asked += more
            chunk = self.process.stdout.read1(2**20)
            assert chunk and b'"error"' not in chunk[:100], chunk[:300]
            answered += chunk.count(b"\n")
        return time.perf_counter() - start, self.cpu_time() - cpu


if __name__ == "__main__":
    serve()
