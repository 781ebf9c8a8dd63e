"""Calls every tool of the server `COMMAND...` with the official client, by both handshakes, and prints what came back."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

CALLS = {
    "search": {"query": "send a failed upload again", "k": 1},
    "outline": {"path": "net"},
    "calls": {"name": "RetryUpload"},
    "definition": {"name": "RetryUpload"},
    "grep": {"pattern": "RetryUpload"},
    "impact": {"patch": "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x = 1\n"},
    "references": {"name": "RetryUpload"},
    "similar": {"path": "net/upload.go", "line": 4},
    "status": {"skipped": True},
}


async def visit(mode):
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        listed = await client.list_tools()
        texts = {}
        for name, arguments in CALLS.items():
            # The client checks the structured content against the tool's output schema.
            result = await client.call_tool(name, arguments)
            assert not result.is_error and result.structured_content, result
            texts[name] = result.content[0].text
        return {
            "revision": client.protocol_version,
            "read_only": [tool.name for tool in listed.tools if tool.annotations.read_only_hint],
            "texts": texts,
        }


print(json.dumps([asyncio.run(visit(mode)) for mode in ("legacy", "auto")]))
