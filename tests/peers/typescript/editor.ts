// Opens a file on the language server that the arguments start.
import type { EventsByType } from "./lsp/index.js";
import { Client } from "./lsp/client.js";

const uri = "file:///project/tea.py";
const text = "tés = 2\nprint(tés, pots)\n";
// An undefined name is an error, unless the server has read this.
const python = { analysis: { diagnosticSeverityOverrides: { reportUndefinedVariable: "warning" } } };

class Editor extends Client {
  override onWorkspaceConfiguration({ params }: EventsByType["workspace/configuration"]) {
    return params.items.map(({ section }) => (section === "python" ? python : null));
  }
}

const editor = await Editor.spawn(process.argv.slice(2));
const capabilities = { workspace: { configuration: true } };
await editor.initialize({ processId: null, rootUri: null, capabilities });
await editor.initialized();
await editor.textDocumentDidOpen({ textDocument: { uri, languageId: "python", version: 1, text } });
for await (const event of editor) {
  if (event.method === "textDocument/publishDiagnostics" && event.params.diagnostics.length) {
    for (const { severity, message } of event.params.diagnostics) {
      console.log(`severity ${severity}: ${message}`);
    }
    break;
  }
}
for (const line of [1, 2]) {
  const position = { line, character: 7 };
  const hover = await editor.textDocumentHover({ textDocument: { uri }, position });
  console.log("hover:", hover?.contents.value ?? "nothing");
}
await editor.shutdown();
await editor.exit();
await editor.close();
