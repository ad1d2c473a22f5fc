// The official MCP SDK's client, on the server that the arguments start.
import assert from "node:assert";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "desk", version: "1.0" }, { capabilities: { elicitation: {} } });
client.setRequestHandler("elicitation/create", ({ params }) => {
  console.log("asked:", params.message);
  return { action: "accept", content: { zone: "UTC" } };
});
await client.connect(new StdioClientTransport({ command, args }));
console.log("server:", client.getServerVersion().name);
console.log("tools:", ...(await client.listTools()).tools.map((tool) => tool.name));
console.log("clock:", (await client.callTool({ name: "clock" })).content[0].text);

const waiting = new AbortController();
function onprogress({ progress, total }) {
  console.log(`progress: ${progress} of ${total}`);
  waiting.abort();
}
await assert.rejects(client.callTool({ name: "wait" }, { onprogress, signal: waiting.signal }));
console.log("outcome:", (await client.callTool({ name: "outcome" })).content[0].text);

for (const request of [
  () => client.callTool({ name: "sundial" }),
  () => client.request({ method: "prompts/list" }),
  () => client.callTool({ name: "broken" }),
]) {
  await request().catch((error) => {
    assert.doesNotMatch(JSON.stringify([error.message, error.data]), /secret/);
    console.log("refused:", error.code);
  });
}
await client.ping();
await client.close();
