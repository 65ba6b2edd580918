"""The model APIs, as far as the clients need them: a reply out, a tool's result back."""

import json
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

Json = dict[str, Any]


def new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex[:20]}"


@dataclass(frozen=True)
class Call:
    """The model's use of a tool."""

    tool: str
    arguments: Json | str
    id: str = field(default_factory=lambda: new_id("call"))


@dataclass(frozen=True)
class Reply:
    """What the model answers, and the size of the prompt that it reports."""

    content: Call | str
    prompt_tokens: int


@dataclass(frozen=True)
class Result:
    """What the model received for a call. `status` is None if the client refused the call."""

    text: str
    status: int | None


class Wire(Protocol):
    """One model API."""

    @property
    def path(self) -> str: ...

    def events(self, request: Json, reply: Reply) -> list[Json]: ...

    def result(self, request: Json, call: Call) -> Result | None: ...


def joined(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class Anthropic:
    path = "/v1/messages"

    def events(self, request: Json, reply: Reply) -> list[Json]:
        said = reply.content
        block: Json
        if isinstance(said, Call):
            block = {"type": "tool_use", "id": said.id, "name": said.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(said.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": said}
        message = {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "usage": {"input_tokens": reply.prompt_tokens, "output_tokens": 1},
        }
        reason = "tool_use" if isinstance(said, Call) else "end_turn"
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 20}},
            {"type": "message_stop"},
        ]

    def result(self, request: Json, call: Call) -> Result | None:
        lists = (
            message["content"] for message in request["messages"] if isinstance(message["content"], list)
        )
        for block in (block for blocks in lists for block in blocks):
            if block.get("tool_use_id") == call.id:
                text = joined(block["content"])
                if not block.get("is_error"):
                    return Result(text, 0)
                exited = re.match(r"Exit code (\d+)\n?", text)
                return Result(text[exited.end() :], int(exited[1])) if exited else Result(text, None)
        return None


class OpenAi:
    path = "/v1/responses"

    def events(self, request: Json, reply: Reply) -> list[Json]:
        said = reply.content
        item: Json
        if isinstance(said, Call):
            item = {
                "type": "custom_tool_call",
                "call_id": said.id,
                "name": said.tool,
                "input": said.arguments,
            }
        else:
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": said}],
            }
        response = {"id": new_id("resp")}
        tokens = reply.prompt_tokens
        usage = {"input_tokens": tokens, "output_tokens": 20, "total_tokens": tokens + 20}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]

    def result(self, request: Json, call: Call) -> Result | None:
        for item in request["input"]:
            if item.get("call_id") == call.id and "output" in item:
                text = joined(item["output"])
                assert "exit=undefined" not in text, f"the command did not end:\n{text}"
                exited = re.search(r"^exit=(\d+)\n", text, re.MULTILINE)
                return Result(text[exited.end() :], int(exited[1])) if exited else Result(text, None)
        return None


class Google:
    path = ":streamGenerateContent"

    def events(self, request: Json, reply: Reply) -> list[Json]:
        said = reply.content
        part: Json
        if isinstance(said, Call):
            part = {"functionCall": {"id": said.id, "name": said.tool, "args": said.arguments}}
        else:
            part = {"text": said}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": reply.prompt_tokens}}]

    def result(self, request: Json, call: Call) -> Result | None:
        for part in (part for content in request["contents"] for part in content["parts"]):
            answer = part.get("functionResponse", {})
            if answer.get("id", "").endswith(call.id):
                if "error" in answer["response"]:
                    return Result(answer["response"]["error"], None)
                text = answer["response"]["output"]
                exited = re.search(r"^Exit Code: (\d+)$", text, re.MULTILINE)
                return Result(text, int(exited[1]) if exited else 0)
        return None


@dataclass(frozen=True)
class ChatCompletions:
    """This API has no status for a call, so `status_of` reads it from the client's own words."""

    status_of: Callable[[str], int | None]
    path: str = "/v1/chat/completions"

    def events(self, request: Json, reply: Reply) -> list[Json]:
        said = reply.content
        delta: Json = {"role": "assistant"}
        if isinstance(said, Call):
            function = {"name": said.tool, "arguments": json.dumps(said.arguments)}
            delta["tool_calls"] = [{"index": 0, "id": said.id, "type": "function", "function": function}]
        else:
            delta["content"] = said
        head = {
            "id": new_id("chat"),
            "object": "chat.completion.chunk",
            "created": 1,
            "model": request["model"],
        }
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if isinstance(said, Call) else "stop"}
        tokens = reply.prompt_tokens
        usage = {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20}
        return [
            head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
            head | {"choices": [end], "usage": usage},
        ]

    def result(self, request: Json, call: Call) -> Result | None:
        for message in request["messages"]:
            if message.get("tool_call_id") == call.id:
                text = joined(message["content"])
                return Result(text, self.status_of(text))
        return None
