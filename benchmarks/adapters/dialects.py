"""One turn of a model, as each provider streams it: a call of a tool, or the closing words."""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]
Call = str | tuple[str, Json]  # a shell command, or a tool's name and arguments

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 50  # of every turn; the cached ones are included
CLOSING_WORDS = "The world passes."


def openai_turns_taken(request: Json) -> int:
    return sum(item.get("type", "").endswith("_call_output") for item in request["input"])


def anthropic_turns_taken(request: Json) -> int:
    blocks = (
        block
        for each in request["messages"]
        if isinstance(each["content"], list)
        for block in each["content"]
    )
    return sum(block["type"] == "tool_result" for block in blocks)


def openai_stream(request: Json, turn: int, command: Call | None) -> Iterator[Json]:
    """The Responses API."""
    response = {"id": f"resp_{turn}", "created_at": 1, "model": request["model"]}
    item: Json = {"id": f"item_{turn}", "status": "completed"}
    if command is None:
        text = {"type": "output_text", "text": CLOSING_WORDS, "annotations": []}
        item |= {"type": "message", "role": "assistant", "content": [text]}
    else:
        name, arguments = _tool_call(request, command)
        item |= {"type": "function_call", "call_id": f"call_{turn}", "name": name}
        item["arguments"] = json.dumps(arguments)
    usage = {
        "input_tokens": INPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": OUTPUT_TOKENS,
        "output_tokens_details": {"reasoning_tokens": 20},
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.added", "output_index": 0, "item": item}
    if command is None:
        yield {"type": "response.output_text.delta", "item_id": item["id"], "delta": CLOSING_WORDS}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": response | {"usage": usage, "output": [item]}}


def anthropic_stream(request: Json, turn: int, command: Call | None) -> Iterator[Json]:
    """The Messages API."""
    usage = {
        "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
        "cache_read_input_tokens": CACHED_TOKENS,
        "cache_creation_input_tokens": 0,
        "output_tokens": 1,
    }
    message = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": request["model"]}
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": CLOSING_WORDS}
    if command is not None:
        name, arguments = _tool_call(request, command)
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    ending = {"stop_reason": "end_turn" if command is None else "tool_use", "stop_sequence": None}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _tool_call(request: Json, command: Call) -> tuple[str, Json]:
    if not isinstance(command, str):
        return command
    calls: dict[str, Json] = {
        "exec_command": {"cmd": command, "yield_time_ms": 30_000},
        "Bash": {"command": command},
        "bash": {"command": command, "description": "A step"},
    }
    offered = [tool.get("name") for tool in request["tools"]]
    if not calls.keys() & set(offered):
        raise LookupError(f"No shell that we know is among the tools: {offered}")
    return next(call for call in calls.items() if call[0] in offered)
