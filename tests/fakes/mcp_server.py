"""An MCP server on standard input and output, without the SDK so that it starts at once.

It appends its process id, its environment and each call to the file that is its argument. A query or
URL that holds one of the words in `call` misbehaves. With the variable `MUTE` it never answers, and
with `STUBBORN` it goes on after its input has closed.
"""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("search", "read", "run_code")]


class McpServer:
    """The test's side: the table for the settings, and what the servers have logged."""

    def __init__(self, folder):
        self._log = folder / "mcp.jsonl"
        self._log.touch()

    def table(self, tool, **more):
        return {"command": [sys.executable, "-I", "-S", __file__, str(self._log)], "tool": tool, **more}

    def logged(self, kind):
        entries = map(json.loads, self._log.read_text().splitlines())
        return [entry[kind] for entry in entries if kind in entry]


def log(**entry):
    with Path(sys.argv[1]).open("a") as file:
        file.write(json.dumps(entry) + "\n")


def answer(request, **reply):
    os.write(1, (json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}) + "\n").encode())


def call(request):
    log(call=request["params"])
    asked, is_error = json.dumps(request["params"]["arguments"]), False
    hit = {"url": "https://sea.example/neap", "title": "Neap tide", "description": "A weak tide"}
    text = json.dumps(hit) if request["params"]["name"] == "search" else "# Tides\n\nThey rise twice a day."
    if "crash" in asked:
        os.write(2, f"Out of memory with {os.environ.get('BRAVE_API_KEY')}\n".encode())
        signal.raise_signal(signal.SIGKILL)
    elif "freeze" in asked:
        signal.raise_signal(signal.SIGSTOP)  # at this thread, which would else get to answer first
    elif "forget" in asked:
        return
    elif "dawdle" in asked:
        time.sleep(3)
    elif "nothing" in asked:
        text, is_error = "No web results found", True
    elif "refuse" in asked:
        text, is_error = f"The key {os.environ.get('BRAVE_API_KEY')} has expired", True
    answer(request, result={"content": [{"type": "text", "text": text}], "isError": is_error})


def serve():
    log(pid=os.getpid(), environment=dict(os.environ))
    for request in map(json.loads, sys.stdin):
        if "MUTE" in os.environ or "id" not in request:
            continue
        match request["method"]:
            case "initialize":
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "fake", "version": "1"}}
                answer(request, result={"protocolVersion": request["params"]["protocolVersion"], **about})
            case "tools/list":
                answer(request, result={"tools": TOOLS})
            case "tools/call":
                threading.Thread(target=call, args=[request], daemon=True).start()
            case _:
                answer(request, error={"code": -32601, "message": "Method not found"})
    if "STUBBORN" in os.environ:
        time.sleep(120)


if __name__ == "__main__":
    serve()
