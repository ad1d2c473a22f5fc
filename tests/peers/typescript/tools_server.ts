// An MCP server, on standard input and output.
import { once } from "node:events";
import type { CommandsByType, ToolsCallResult } from "./mcp/index.js";
import { Refused, Server } from "./mcp/server.js";

const ZONE = { type: "object", properties: { zone: { type: "string" } } };

class Watch extends Server {
  cancelled?: Promise<unknown>;

  override onInitialize({ params }: CommandsByType["initialize"]) {
    const serverInfo = { name: "watch", version: "1.0" };
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }

  override onPing() {
    return {};
  }

  override onToolsList() {
    const names = ["clock", "wait", "outcome", "broken"];
    return { tools: names.map((name) => ({ name, inputSchema: { type: "object" } })) };
  }

  override async onToolsCall(
    { params }: CommandsByType["tools/call"],
    { signal }: { signal: AbortSignal },
  ): Promise<ToolsCallResult> {
    switch (params.name) {
      case "clock": {
        const form = { message: "In which zone?", requestedSchema: ZONE };
        return said(`09:30 ${(await this.elicitationCreate(form)).content?.["zone"]}`);
      }
      case "wait": {
        this.cancelled = once(signal, "abort");
        const progressToken = params._meta?.["progressToken"] as string | number;
        await this.notificationsProgress({ progressToken, progress: 0, total: 2 });
        await this.cancelled;
        throw signal.reason;
      }
      case "outcome":
        return said((await this.cancelled) ? "wait was cancelled" : "wait never ran");
      case "broken":
        throw new Error("a secret");
      default:
        throw new Refused(-32602, "No such tool.");
    }
  }
}

function said(text: string): ToolsCallResult {
  return { content: [{ type: "text", text }] };
}

await Watch.serveStdio();
