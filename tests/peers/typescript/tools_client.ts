// Calls the tools of the MCP server that the arguments start.
import assert from "node:assert";
import type { EventsByType, ElicitationCreateResult, ToolsCallResult } from "./mcp/index.js";
import { Client } from "./mcp/client.js";

class Desk extends Client {
  override onElicitationCreate(frame: EventsByType["elicitation/create"]): ElicitationCreateResult {
    console.log("asked:", frame.params.message);
    return { action: "accept", content: { zone: "UTC" } };
  }

  async showProgress(): Promise<void> {
    for await (const event of this) {
      if (event.method === "notifications/progress") {
        const { progressToken, progress, total } = event.params;
        console.log(`progress of ${progressToken}: ${progress} of ${total}`);
        return;
      }
    }
  }
}

function text(result: ToolsCallResult): string {
  return result.content.map((each) => (each.type === "text" ? each.text : "")).join("");
}

const desk = await Desk.spawn(process.argv.slice(2));
const hello = await desk.initialize({
  protocolVersion: "2025-11-25",
  capabilities: { elicitation: {} },
  clientInfo: { name: "desk", version: "1.0" },
});
await desk.notificationsInitialized();
console.log("server:", hello.serverInfo.name);
const time = await desk.toolsCall({ name: "clock", _meta: { progressToken: "clock" } });
console.log("clock:", text(time));
await desk.showProgress();

const giveUp = new AbortController();
const { signal } = giveUp;
const waiting = desk.toolsCall({ name: "wait", _meta: { progressToken: "wait" } }, { signal });
await desk.showProgress();
giveUp.abort();
await assert.rejects(waiting, { name: "AbortError" });
console.log("outcome:", text(await desk.toolsCall({ name: "outcome" })));
await desk.close();
