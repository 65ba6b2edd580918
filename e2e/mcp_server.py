#!/usr/bin/env python3
"""An MCP server on standard input and output, whose one tool returns a log that squeeze would cut."""

import json
import sys

RESULTS: dict[str, object] = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "shop", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "log", "description": "A log", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "test case ... ok\n" * 500}]},
}

for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = RESULTS.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
