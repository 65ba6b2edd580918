#!/usr/bin/env python3
"""An MCP server on standard input and output, whose tools print a line so many times, with its number for {}."""

import json
import sys

PRINT = {"name": "print", "description": "Prints", "inputSchema": {"type": "object"}}
PRINT_MORE = PRINT | {"name": "print_more", "_meta": {"anthropic/maxResultSizeChars": 200_000}}
RESULTS: dict[str, object] = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "shop", "version": "1"},
    },
    "tools/list": {"tools": [PRINT, PRINT_MORE]},
}

for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = RESULTS.get(request["method"], {})
        if request["method"] == "tools/call":
            asked = request["params"]["arguments"]
            text = "".join(asked["line"].format(n) + "\n" for n in range(asked["times"]))
            result = {"content": [{"type": "text", "text": text + asked.get("end", "")}]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
