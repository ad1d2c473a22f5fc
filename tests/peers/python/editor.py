"""Opens a file on the language server that the arguments start."""

import asyncio
import sys
from typing import Any

from lsp_wire import (
    Position,
    TextDocumentDidOpenTextDocument,
    TextDocumentHoverTextDocument,
    WorkspaceConfigurationEventFrame,
)
from lsp_wire.client import Client

URI = "file:///project/tea.py"
TEXT = "tés = 2\nprint(tés, pots)\n"
# An undefined name is an error, unless the server has read this.
SETTINGS = {
    "python": {"analysis": {"diagnosticSeverityOverrides": {"reportUndefinedVariable": "warning"}}}
}


class Editor(Client):
    async def on_workspace_configuration(
        self, frame: WorkspaceConfigurationEventFrame
    ) -> list[Any]:
        return [SETTINGS.get(item.section or "") for item in frame.params.items]


async def main() -> None:
    async with Editor.spawn(sys.argv[1:]) as editor:
        capabilities = {"workspace": {"configuration": True}}
        await editor.initialize(process_id=None, root_uri=None, capabilities=capabilities)
        await editor.initialized()
        await editor.text_document_did_open(
            text_document=TextDocumentDidOpenTextDocument(
                uri=URI, language_id="python", version=1, text=TEXT
            )
        )
        async for event in editor:
            if event.method == "textDocument/publishDiagnostics" and event.params.diagnostics:
                for each in event.params.diagnostics:
                    print(f"severity {each.severity}: {each.message}")
                break
        for line in (1, 2):
            hover = await editor.text_document_hover(
                text_document=TextDocumentHoverTextDocument(uri=URI),
                position=Position(line=line, character=7),
            )
            print("hover:", hover.contents.value if hover else "nothing")
        await editor.shutdown()
        await editor.exit()


asyncio.run(main())
