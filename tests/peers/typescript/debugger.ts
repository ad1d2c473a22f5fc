// Runs a program to a line and on to its end, with the adapter that the other arguments start.
import { spawn } from "node:child_process";
import type { EventsByType, Started } from "./dap/index.js";
import { Client, Refused } from "./dap/client.js";

const [program, line, ...adapter] = process.argv.slice(2) as [string, string, ...string[]];

class Editor extends Client {
  override onRunInTerminal({ arguments: asked }: EventsByType["runInTerminal"]): Started {
    const [command, ...args] = asked.args;
    const env = { ...process.env };
    for (const [name, value] of Object.entries(asked.env ?? {})) env[name] = value ?? undefined;
    const terminal = spawn(command!, args, { cwd: asked.cwd, env, stdio: "inherit" });
    console.log("started in a terminal");
    return { processId: terminal.pid! };
  }

  override async onInitialized(): Promise<void> {
    await this.setBreakpoints({ source: { path: program }, breakpoints: [{ line: Number(line) }] });
    await this.configurationDone();
  }

  override async onStopped({ body }: EventsByType["stopped"]): Promise<void> {
    const threadId = body.threadId!;
    const top = (await this.stackTrace({ threadId })).stackFrames[0]!;
    console.log(`${body.reason}: ${top.name}, line ${top.line}`);
    for (const expression of ["spoons", "forks"]) {
      try {
        const value = await this.evaluate({ expression, frameId: top.id, context: "watch" });
        console.log(`${expression}: ${value.result}`);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        console.log("refused:", error.message);
      }
    }
    await this.continue({ threadId });
  }
}

const editor = await Editor.spawn(adapter);
await editor.initialize({
  adapterID: "debugpy",
  pathFormat: "path",
  supportsRunInTerminalRequest: true,
});
await editor.launch({ program, console: "integratedTerminal" });
for await (const event of editor) {
  if (event.event === "exited") console.log("exited:", event.body.exitCode);
  else if (event.event === "terminated") break;
}
await editor.disconnect();
await editor.close();
