"""`anthropic:MODEL`: Claude's computer tool, over the Messages API."""

import base64
import re
from functools import partial
from typing import Any, NoReturn

from anthropic import Anthropic
from anthropic.types import Message, ToolUseBlock

from deskcert.agents.models.desk import Desk
from deskcert.agents.models.functions import INSTRUCTIONS
from deskcert.agents.models.gestures import CLICKS, UnsupportedError, keys_of, wait
from deskcert.agents.models.screen import Album
from deskcert.agents.models.trial import ContentFilterError, Fields, ModelError, Trial

_MOST_TOKENS = 8192
_NOTCH_PIXELS = 100
_MOST_REPEATS = 100
# Models from before the toolset have a single tool, behind a beta header.
_SINGLE_TOOLS = {
    r"opus-4-[567]|sonnet-4-6": ("computer_20251124", "computer-use-2025-11-24"),
    r"-3-7-|(opus|sonnet|haiku)-4-([015]|\d{8})\b": ("computer_20250124", "computer-use-2025-01-24"),
}


def play(trial: Trial, model: str, retries: int) -> NoReturn:
    client, desk, album = Anthropic(max_retries=retries), Desk(trial), Album()
    computer, headers = computer_tool(model, desk.screen.shown_size)
    tools: list[Any] = [
        computer,
        *(
            {"name": f.name, "description": f.description, "input_schema": f.schema}
            for f in desk.functions.values()
        ),
    ]
    opening = [_text(f"{trial.briefing()}\n{desk.situation}"), _image(desk.screen.png, album)]
    messages: list[Any] = [{"role": "user", "content": opening}]
    while True:
        desk.begin_turn()
        if album.drop_old():
            _drop_thinking(messages)
        reply = client.messages.create(
            model=model,
            max_tokens=_MOST_TOKENS,
            system=INSTRUCTIONS,
            tools=tools,
            messages=messages,
            extra_headers=headers,
        )
        calls = _calls_in(reply, trial)
        messages.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})
        results = [_answer(desk, call, album, last=call is calls[-1]) for call in calls]
        messages.append({"role": "user", "content": results})


def computer_tool(model: str, size: tuple[int, int]) -> tuple[Fields, dict[str, str]]:
    for models, (kind, beta) in _SINGLE_TOOLS.items():
        if re.search(models, model):
            tool = {
                "type": kind,
                "name": "computer",
                "display_width_px": size[0],
                "display_height_px": size[1],
            }
            return tool, {"anthropic-beta": beta}
    return {"type": "computer_toolset_20260801", "configs": {"hold_key": {"enabled": False}}}, {}


def translate(desk: Desk, name: str, given: Fields) -> list[Fields]:
    gestures, point = desk.gestures, desk.screen.point
    at = point(*given["coordinate"]) if given.get("coordinate") else None
    # The single tool has called a click's held keys both `key` and `text`.
    keys = keys_of(given.get("text") or given.get("key"))
    match name:
        case _ if name in CLICKS:
            return gestures.click(name, at, keys)
        case "left_click_drag":
            return gestures.drag(point(*given["start_coordinate"]), point(*given["coordinate"]), keys)
        case "mouse_move":
            return gestures.move(point(*given["coordinate"]))
        case "left_mouse_down":
            return gestures.button_down(at)
        case "left_mouse_up":
            return gestures.button_up(at)
        case "scroll":
            pixels = given["scroll_amount"] * _NOTCH_PIXELS
            at = at or (gestures.pointer if any(gestures.pointer) else None)
            return gestures.scroll_towards(at, given["scroll_direction"], pixels, keys)
        case "type":
            return [{"type": "type", "value": given["text"]}]
        case "key":
            return gestures.press(keys) * min(int(given.get("repeat") or 1), _MOST_REPEATS)
        case "wait":
            return wait(given["duration"])
        case "screenshot":
            return desk.look()
        case "zoom":
            desk.screen.zoomed(given["region"])
            return []
        case "cursor_position":
            return []
    raise UnsupportedError(f"there is no {name} here")


def _calls_in(reply: Message, trial: Trial) -> list[ToolUseBlock]:
    usage = reply.usage
    cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    trial.count(usage.input_tokens + cached, usage.output_tokens)
    said = "\n".join(block.text for block in reply.content if block.type == "text")
    calls = [block for block in reply.content if block.type == "tool_use"]
    if reply.stop_reason == "refusal":
        details = reply.stop_details
        category, explanation = (details.category, details.explanation) if details else (None, None)
        raise ContentFilterError(category or "refusal", explanation or said)
    if reply.stop_reason not in ("tool_use", "end_turn"):
        raise ModelError(f"Its reply was cut short: {reply.stop_reason}.")
    return calls or trial.finish(said)


def _answer(desk: Desk, call: ToolUseBlock, album: Album, *, last: bool) -> Fields:
    given: Fields = call.input
    name = str(given.get("action")) if call.name == "computer" else call.name
    if call.toolset_name or call.name == "computer":
        outcome = desk.play(partial(translate, desk, name, given))
    else:
        outcome = desk.play(partial(desk.function, name, given, desk.screen.point))
    content = [_text(f"{outcome.text}\n{desk.situation}" if last else outcome.text)]
    # The API takes only text in an error.
    if outcome.ok and name == "cursor_position":
        content = [_text("X={}, Y={}".format(*desk.screen.shown(desk.gestures.pointer)))]
    elif outcome.ok and name == "zoom":
        content.append(_image(desk.screen.zoomed(given["region"]), album))
    elif outcome.ok and (last or name == "screenshot"):
        content.append(_image(desk.screen.png, album))
    result = {"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": not outcome.ok}
    return {**result, "toolset_name": call.toolset_name} if call.toolset_name else result


def _text(text: str) -> Fields:
    return {"type": "text", "text": text}


def _image(png: bytes, album: Album) -> Fields:
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png).decode()}
    block: Fields = {"type": "image", "source": source}

    def remove() -> None:
        block.clear()
        block.update(_text("(An old screenshot was removed.)"))

    album.add(remove)
    return block


def _drop_thinking(messages: list[Fields]) -> None:
    """A thinking block is bound to all that came before it, and the API rejects it once that has changed."""
    for message in messages:
        message["content"] = [block for block in message["content"] if "thinking" not in block["type"]]
