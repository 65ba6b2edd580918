"""One run of a client. Each request of its agent loop waits until the test answers it."""

import json
import queue
import socket
import subprocess
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from .home import Home
from .wire import Call, Json, Reply, Result, Wire

PATIENCE_SECONDS = 180


class Session:
    """The model's side of a conversation. Leaving the `with` block ends it.

    `requests` holds each request of the agent loop, and `output` what the client printed.
    Set `prompt_tokens` to report a fuller context than the real one.
    """

    def __init__(
        self,
        home: Home,
        wire: Wire,
        command_for: Callable[[str], list[str]],
        shell_call: Callable[..., Call],
    ) -> None:
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            raise RuntimeError("the network is reachable: start the suite with e2e/run.py")
        self.requests: list[Json] = []
        self.output = ""
        self.prompt_tokens: int | None = None
        self._wire = wire
        self._shell_call = shell_call
        self._asked: queue.Queue[Json | None] = queue.Queue()
        self._replies: queue.Queue[Reply] = queue.Queue()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self._client = subprocess.Popen(
            command_for(f"http://127.0.0.1:{self._server.server_port}"),
            cwd=home.project,
            env=home.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        threading.Thread(target=self._await_exit, daemon=True).start()
        self._running = True

    def __enter__(self) -> Self:
        self._next_request()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            while self._running and failure is None:
                self.say("Done.")
        finally:
            self._client.kill()
            self._server.shutdown()
            self._server.server_close()

    def shell(self, command: str, **options: Any) -> Result:
        """Run a command through the client's shell tool."""
        call = self._shell_call(command, **options)
        return self.call(call.tool, call.arguments)

    def call(self, tool: str, arguments: Json | str) -> Result:
        """Use a tool, and return what the client sent back."""
        call = Call(tool, arguments)
        self._answer(call)
        result = self._wire.result(self.requests[-1], call)
        if result is None:
            raise AssertionError(f"no result for {call}. The client printed:\n{self.output}")
        return result

    def send(self, tool: str, arguments: Json | str) -> None:
        """Use a tool when the next request may lack its result, as one for a compaction does."""
        self._answer(Call(tool, arguments))

    def say(self, text: str) -> None:
        """Answer with text, which ends the turn or gives a compaction its summary."""
        self._answer(text)

    def _answer(self, content: Call | str) -> None:
        if not self._running:
            raise AssertionError(f"the client has exited. It printed:\n{self.output}")
        tokens = self.prompt_tokens or len(json.dumps(self.requests[-1])) // 4
        self._replies.put(Reply(content, tokens))
        self._next_request()

    def _next_request(self) -> None:
        try:
            request = self._asked.get(timeout=PATIENCE_SECONDS)
        except queue.Empty:
            self._client.kill()
            request = None
        if request is None:
            self._running = False
        else:
            self.requests.append(request)

    def _await_exit(self) -> None:
        self.output, _ = self._client.communicate()
        self._asked.put(None)

    def _stream(self, request: Json) -> bytes:
        # Requests without tools ask for titles and the like, outside the agent loop.
        if request.get("tools") or any(item.get("tools") for item in request.get("input", [])):
            self._asked.put(request)
            reply = self._replies.get()
        else:
            reply = Reply("A short summary.", 1)
        frames = (
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in self._wire.events(request, reply)
        )
        return "".join(frames).encode()

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        path, stream = self._wire.path, self._stream

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = self.rfile.read(int(self.headers["Content-Length"]))
                if not self.path.partition("?")[0].endswith(path):
                    self.send_error(404)
                    return
                body = stream(json.loads(request))
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        return Handler
