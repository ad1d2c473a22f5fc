// mcp_ends.py in JavaScript. It is run from a copy, beside the compiled package.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { RESULTS, HELLO, GREETING } = JSON.parse(readFileSync(new URL("data.json", import.meta.url)));

function cpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

const resultOf = (tool) => RESULTS[tool] ?? { content: [{ type: "text", text: `${cpuTime()}` }] };

async function playRounds(call) {
  async function work(tool, trips) {
    let result;
    while (trips--) result = await call(tool);
    assert.equal(result.content.length, (RESULTS[tool] ?? RESULTS.small).content.length);
  }
  for await (const line of createInterface({ input: process.stdin })) {
    const [tool, inFlight, trips] = JSON.parse(line);
    const [start, cpu] = [performance.now(), cpuTime()];
    await Promise.all(Array.from({ length: inFlight }, () => work(tool, trips / inFlight)));
    console.log(JSON.stringify([(performance.now() - start) / 1000, cpuTime() - cpu]));
  }
}

const ends = {
  async our_client(...argv) {
    const { Client } = await import("./client.js");
    class App extends Client {
      onNotificationsProgress() {}
    }
    const client = await App.spawn(argv);
    await client.initialize(GREETING);
    await client.notificationsInitialized();
    await playRounds((name) => client.toolsCall({ name }));
    await client.close();
  },

  async official_client(command, ...args) {
    const { Client } = await import("@modelcontextprotocol/client");
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
    const client = new Client(GREETING.clientInfo);
    await client.connect(new StdioClientTransport({ command, args }));
    // `callTool` would also look for the tool's output schema.
    await playRounds((name) => client.request({ method: "tools/call", params: { name } }));
    await client.close();
  },

  async our_server() {
    const { Server } = await import("./server.js");
    class Tools extends Server {
      onInitialize() {
        return HELLO;
      }

      async onToolsCall({ id, params }) {
        if (params.name !== "progress") return resultOf(params.name);
        await this.notificationsProgress({ progressToken: id, progress: 0.5 });
        return RESULTS.small;
      }
    }
    await Tools.serveStdio();
  },

  async official_server() {
    const { Server } = await import("@modelcontextprotocol/server");
    const { StdioServerTransport } = await import("@modelcontextprotocol/server/stdio");
    const server = new Server(HELLO.serverInfo, { capabilities: HELLO.capabilities });
    server.setRequestHandler("tools/call", async ({ params }) => resultOf(params.name));
    process.stdout.setMaxListeners(0); // It adds one for each reply that waits.
    await server.connect(new StdioServerTransport());
  },
};

await ends[process.argv[2]](...process.argv.slice(3));
